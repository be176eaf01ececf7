"""The `evocircuit` command. Results go to stdout, and all else to stderr."""

import csv
import gc
import io
import json
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import evocircuit as ec
from evocircuit.arguments import make_parser
from hardware.errors import EvocircuitError, InputError
from runs.layout import BEST, COMPARISON, MASK

_TOLERANCE_V = 1e-3


def program() -> NoReturn:
    """Be the whole process. Collecting garbage among the libraries' objects would take a third of a short command."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. The exit status is 2 for bad input, 1 for another failure and 130 after Ctrl-C."""
    options = {key: value for key, value in vars(make_parser().parse_args(arguments)).items() if value is not None}
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log, handler = logging.getLogger("evocircuit"), _Notes()
    log.setLevel(logging.WARNING if options.get("quiet") else logging.INFO)
    log.addHandler(handler)
    try:
        _COMMANDS[options.pop("command")](**options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (EvocircuitError, OSError) as error:
        print(*getattr(error, "__notes__", ()), f"evocircuit: error: {error}", sep="\n", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
    return 0


class _Notes(logging.Handler):
    """Looks stderr up for each message, since a progress bar redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    """Fold --max and --set into the other options. `--set a.b=1` sets an entry of the table `a`."""
    assignments = [*((f"max.{term}", most) for term, most in options.pop("max", ())), *options.pop("set")]
    options["progress"] = not options.pop("quiet")
    for key, value in assignments:
        table, dot, entry = key.partition(".")
        if table in ("data", "folder", "terms", "progress", "callbacks", "sweep", "tasks"):
            raise InputError(f"{table!r} is not a setting.")
        known = options.get(table)
        options[table] = {**(known if isinstance(known, dict) else {}), entry: value} if dot else value
    if "target" in options:
        options["target"] = str(options["target"])
    return options


def _run(data: str, **options: Any) -> None:
    print(ec.evolve(data, **_settings(options)))


def _train(data: str, **options: Any) -> None:
    print(ec.train(data, **_settings(options)))


def _split(tasks: list[str], **options: Any) -> None:
    print(ec.split(tasks, **{key: value for key, value in _settings(options).items() if key != "progress"}))


def _fit_process(recipe: str, out: str | None = None, sample: str | None = None, **options: Any) -> None:
    if sample is not None:
        table = ec.sample_process(recipe, sample, options.get("count", 1024))
        table.to_csv(out or sys.stdout, index=False, mode="x")
        return
    errors = ec.fit_process(recipe, out or Path(recipe).with_suffix(".json"), options.get("data"))
    print(errors.to_string(float_format="{:.3g}".format))


def _resume(folder: str, **options: Any) -> None:
    print(ec.resume(folder, **_settings(options)))


def _compare(data: str, **options: Any) -> None:
    print(ec.compare(data, sweep=dict(options.pop("sweep", ())), **_settings(options)))


def _show(folder: str) -> None:
    from runs.summary import run_summary

    if Path(folder, COMPARISON).exists():
        print(ec.Comparison(folder))
    else:
        print(ec.SplitResult(folder) if Path(folder, MASK).exists() else run_summary(Path(folder)))


def _report(folder: str) -> None:
    print((ec.Comparison if Path(folder, COMPARISON).exists() else ec.Result)(folder).report())


def _predict(design: str, data: str, decimal: str | None = None) -> None:
    from runs.data.numbers import inert

    loaded = ec.Design.load(design)
    cells = [[inert(name)] for name in loaded.classes]
    votes = loaded.outputs(data, decimal).argmax(axis=1).tolist()
    csv.writer(sys.stdout, lineterminator="\n").writerows([["prediction"], *(cells[vote] for vote in votes)])


def _evaluate(design: str, data: str, **options: Any) -> None:
    from runs.summary import evaluation_summary

    as_json, loaded = options.pop("json"), ec.Design.load(design)
    report = loaded.evaluate(data, **options)
    print(json.dumps(report, indent=1) if as_json else evaluation_summary(loaded, report))


def _export(design: str, out: str | None = None, **options: Any) -> None:
    loaded, name = ec.Design.load(design), options.pop("format")
    if out and Path(out).exists() and Path(out).samefile(Path(design, BEST) if Path(design).is_dir() else design):
        raise InputError(f"{out} is the design itself. Choose another --out.")
    text = (loaded.rounded(**options) if options else loaded).export(name, out)
    if out is None:
        sys.stdout.buffer.write(text.encode())


def _verify(design: str, data: str, **options: Any) -> None:
    as_json = options.pop("json")
    report = ec.Design.load(design).verify(data, **options)
    text = "largest deviation {millivolts:.4f} mV over {rows} rows, of which {other_class} get another class"
    print(
        json.dumps(report, indent=1) if as_json else text.format(millivolts=1e3 * report["max_deviation_v"], **report)
    )
    if report["step_error_v"] and not as_json:
        print(f"our simulator's step error is {1e3 * report['step_error_v']:.4f} mV")
    if not report["max_deviation_v"] < _TOLERANCE_V + 1.05 * report["step_error_v"]:
        raise EvocircuitError("ngspice and our simulator differ by 1 mV or more, beyond any step error.")


_COMMANDS: dict[str, Any] = {
    command.__name__[1:].replace("_", "-"): command
    for command in (
        _run,
        _train,
        _split,
        _fit_process,
        _resume,
        _compare,
        _show,
        _report,
        _predict,
        _evaluate,
        _export,
        _verify,
    )
}
