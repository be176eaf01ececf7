import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import evocircuit as ec
from evo.family import family_class
from evocircuit.arguments import make_parser
from evocircuit.cli import main
from hardware.design import family_names
from runs.settings import resolve
from tests.support import ROOT
from tests.timed import series_table

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_in_the_docs_runs_and_finds_designs(page, table):
    table.to_csv("sensors.csv", index=False)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["result"].metrics["test"]["accuracy"] > 0.7


def test_the_commands_in_the_docs_run(table):
    """They run in order in one folder, cut short. Those for a process take minutes, and have tests of their own."""
    shorter = {"run": "--generations 1", "compare": "--generations 1 --seeds 2 --population 4"}
    shorter |= {"resume": "--generations 2 --time 5", "train": "--epochs 5", "split": "--epochs 5"}
    for name in ("sensors", "new", *"abcd"):
        table.to_csv(f"{name}.csv", index=False)
    series_table().to_csv("series.csv", index=False)
    lines = [line for page in PAGES for line in re.findall(r"^    evocircuit (.*)", page.read_text("utf-8"), re.M)]
    assert len(lines) > 20
    for line in lines:
        words = shlex.split(line, comments=True)
        make_parser().parse_args(words)
        assert "process" in line or main([*words, *shorter.get(words[0], "").split()]) == 0, line


def test_the_settings_page_lists_every_setting_with_its_defaults():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    defaults = dict(re.findall(r"^\| `(\w+)` \| ([^`|]*) \|", page, re.MULTILINE))
    presets = re.findall(r"^\| `(\w+)` \| `(\w+)` \| `(.*?)` \| (.*) ?\|", page, re.MULTILINE)
    assert {own[:2] for own in presets} == {
        (name, own) for name in family_names() for own in family_class(name).presets
    }
    assert set(defaults) == {key for name in family_names() for key in resolve({"hardware": name}).flat()}
    for hardware, preset, fitness, changes in presets:
        ours = resolve({"hardware": hardware, "preset": preset}).flat()
        stated = defaults | dict(re.findall(r"`(\w+)` ([^,]*)", changes))
        assert ours["fitness"] == fitness
        assert set(ours) <= set(defaults)
        for key, value in ours.items():
            if type(value) in (int, float):
                assert float(stated[key]) == value, (hardware, preset, key)


def test_the_config_in_the_docs_is_accepted(table):
    Path("run.toml").write_text(blocks(ROOT / "docs/settings.md", "toml")[0], encoding="utf-8")
    assert ec.evolve(table, config="run.toml", generations=1).settings["max"]["area_mm2"] == 150


def test_links_lead_to_files():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!https:)([\w./-]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []


@pytest.mark.xdist_group("ray")
def test_the_job_script_begins_a_run_and_then_resumes_it():
    environment = {**os.environ, "WHERE": "local", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    job = [ROOT / "examples/run_or_resume.sh", "run", "iris", "--generations", "2"]
    first, second = (subprocess.run(job, env=environment, capture_output=True, text=True, check=True) for _ in range(2))
    assert "Resuming after generation 2" in second.stderr
    assert first.stdout == second.stdout
