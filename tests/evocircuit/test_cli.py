import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

import evocircuit as ec
from evocircuit.cli import main
from tests.support import QUICK, command, python

SMALL = ["--generations", "3", "--population", "8", "--set", "refine_steps=60"]


def test_run_show_predict_and_evaluate_work_together(capsys, table):
    table.to_csv("data.csv", index=False)
    assert main(["run", "data.csv", "--max", "area_mm2=125", "--set", "max.power_uw=300", "--aging", *SMALL]) == 0
    summary, notes = capsys.readouterr()
    assert "Target 'state'" in notes
    assert "generation 3  best accuracy" in notes
    assert "\x1b" not in notes
    assert "area_mm2 <= 125" in summary
    assert "power_uw <= 300" in summary

    shutil.move("results/data", "moved")
    assert main(["show", "moved"]) == 0
    assert capsys.readouterr().out == summary

    assert main(["predict", "moved/best.json", "data.csv"]) == 0
    header, *predictions = capsys.readouterr().out.split()
    assert main(["evaluate", "moved", "data.csv", "--variation", "0", "--margin", "0", "--no-aging", "--json"]) == 0
    assert header == "prediction"
    assert json.loads(capsys.readouterr().out)["accuracy"] == (table.state == predictions).mean()

    assert main(["evaluate", "moved", "data.csv", "--faults", "1"]) == 0
    assert "day 37" in capsys.readouterr().out
    assert main(["resume", "moved", "--generations", "5", "--quiet"]) == 0
    assert "5 generations" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.csv"], "There is no file 'absent.csv'"),
        (["run", "iris", "--set", "stagnaton=3"], "Did you mean 'stagnation'"),
        (["run", "iris", "--max", "area_mm2=big"], "max.area_mm2"),
        (["show", "."], "not a run folder"),
        (["predict", "absent.json", "iris"], "Cannot read absent.json"),
        (["resume", "run", "--variation", "0.2"], "'variation' cannot change"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(arguments, message, capsys, finished):
    shutil.copytree(finished.folder, "run")
    assert main(arguments) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error


def test_labels_stay_text_in_spreadsheets_and_terminals(table, capsys):
    table["state"] = table.state.map({"dry": "=1+1", "damp": "-1", "wet": "a,\x1b[2Jb"})
    table.to_csv("data.csv", index=False)
    result = ec.evolve(table, **QUICK)
    assert "\x1b" not in str(result)
    main(["predict", str(result.folder), "data.csv"])
    assert set(capsys.readouterr().out.splitlines()[1:]) == {"'=1+1", "-1", '"a,\x1b[2Jb"'}


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command("run", "iris", *SMALL), stderr=theirs, stdout=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                shown += terminal.read(4096)
    assert all(part in shown.decode() for part in ("━", "best accuracy", "mm²", "s left"))
    assert Path("results/iris/best.json").exists()


def test_help_loads_no_heavy_library_and_a_run_neither_ray_nor_torch():
    loaded = "import sys; print(sorted({'numpy', 'ray', 'torch'} & set(sys.modules)))"
    assert python(f"import evocircuit.cli; evocircuit.cli.make_parser().format_help(); {loaded}").stdout == "[]\n"
    assert python(f"import evocircuit as ec; ec.evolve('iris', **{QUICK}); {loaded}").stdout == "['numpy']\n"
