"""The command line's grammar. It imports nothing heavy, so that help is instant."""

import argparse
import tomllib
from importlib import metadata
from typing import Any

_DATA_HELP = "a table (CSV with any separator, .gz or a workbook), or iris, wine, breast_cancer or digits"
_PROCESS_HELP = "your own printing process, from fit-process"
_DESIGN_HELP = "a design file, or a run folder for its best design"


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value


def _sweep(text: str) -> tuple[str, list[Any]]:
    key, equals, values = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=V1,V2,..., not {text!r}")
    return key.strip(), [_assignment(f"{key}={value.strip()}")[1] for value in values.split(",")]


def _add_conditions(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what happens after printing").add_argument
    add("--variation", type=float, metavar="E", help="each printed value is off by up to this share, such as 0.05")
    add("--aging", action=argparse.BooleanOptionalAction, help="copies are between 0 and 37 days old")
    add("--noise", type=float, metavar="SIGMA", help="each input is multiplied by N(1, SIGMA)")
    add("--faults", type=int, metavar="N", help="broken parts in each copy")
    add("--margin", type=float, metavar="VOLTS", help="the lead that the right output needs, such as 0.01")


def _add_execution(parser: argparse.ArgumentParser, time_help: str) -> None:
    add = parser.add_argument_group("limits and workers").add_argument
    add("--generations", type=int, metavar="N", help="run exactly N generations in all")
    add("--time", type=float, metavar="SECONDS", help=time_help)
    add("--workers", type=int, metavar="N", help="threads or Ray actors (default: all that can be used)")
    add("--ray", metavar="local|auto|HOST:PORT", help="use Ray actors in place of threads")
    add("--checkpoint-every", type=float, metavar="SECONDS", help="time between checkpoints (default: 30)")
    add("--set", type=_assignment, action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    add("--quiet", action="store_true", help="show no progress")


def _add_task(parser: argparse.ArgumentParser, fitness_action: str = "store") -> None:
    add = parser.add_argument_group("data").add_argument
    add("--target", metavar="COLUMN", help="the labels (default: `label`, or else the last column)")
    add("--group", metavar="COLUMN", help="keep rows with the same value together in the split")
    add("--chronological", action="store_const", const=True, help="split in row order")
    add = parser.add_argument_group("search").add_argument
    add("--hardware", metavar="printed|mrdanna|recurrent|spiking", help="the hardware family")
    add("--preset", metavar="thesis|gradient|eons", help="a published search in place of ours")
    add("--process", metavar="FILE", help=_PROCESS_HELP)
    add(
        "--fitness",
        action=fitness_action,
        metavar="EXPR",
        help="what to maximise, such as 'accuracy - 0.0002*area_mm2'",
    )
    add("--max", type=_assignment, action="append", metavar="TERM=VALUE", help="a hard budget, such as area_mm2=120")
    add("--seed", type=int, metavar="N", help="decides the split and the search (default: 0)")
    add("--population", type=int, metavar="N", help="genomes on all islands together")
    add("--islands", type=int, metavar="N", help="populations that evolve apart; each keeps one worker busy")
    _add_conditions(parser)


def _add_start(parser: argparse.ArgumentParser, out_help: str = "an unused folder") -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    parser.add_argument("--out", metavar="DIR", help=f"{out_help} (default: a new one under results/)")
    parser.add_argument("--config", metavar="FILE", help="a TOML file of settings, or a neat-python config file")
    parser.add_argument("--start-from", action="append", metavar="PATH", help="a run folder or a design to begin with")


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("gradient training").add_argument
    add("--layers", metavar="N,N", help="the neurons of each hidden layer (default: 3)")
    add("--epochs", type=int, metavar="N", help="the most gradient steps")
    add("--penalty-weights", metavar="W,W", help="these train as one batch")
    add("--device", metavar="cpu|cuda", help="where torch trains")


def _add_split(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tasks", nargs="+", metavar="DATA", help="a table for each task")
    add("--mask", metavar="PATH", help="an existing mask, which stays as it is")
    add("--keep", type=float, metavar="SHARE", help="of the individual circuits' accuracy (default: 0.99)")
    add("--out", metavar="DIR", help="an unused folder (default: a new one under results/)")
    add("--config", metavar="FILE", help="a TOML file of settings")
    add("--target", metavar="COLUMN", help="the labels (default: `label`, or else the last column)")
    add("--process", metavar="FILE", help=_PROCESS_HELP)
    add("--seed", type=int, metavar="N", help="decides the splits and the training (default: 0)")
    add("--set", type=_assignment, action="append", default=[], metavar="KEY=VALUE", help="any other setting")
    add("--quiet", action="store_true", help="show no notes")
    _add_training(parser)
    _add_conditions(parser)


def _add_fit_process(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recipe", metavar="RECIPE", help="a TOML file that names your tables, areas and ranges")
    add("--out", metavar="FILE", help="the process file (default: the recipe's name with .json), or the sample's CSV")
    add("--data", metavar="DIR", help="where the tables are (default: beside the recipe)")
    add("--sample", metavar="CIRCUIT", help="fit nothing, but write component values to simulate for this circuit")
    add("--count", type=int, metavar="N", help="designs in the sample (default: 1024)")


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", metavar="DESIGN", help=_DESIGN_HELP)
    parser.add_argument(
        "--format", required=True, help="spice (printed, recurrent), tennlab (mrdanna), bom, graphml, svg or json"
    )
    parser.add_argument("--out", metavar="FILE", help="default: stdout")
    add = parser.add_argument_group("round the resistors first, and repair what that costs").add_argument
    add("--series", metavar="E6..E192", help="to this E-series")
    add("--levels", type=int, metavar="N", help="those of the crossbars, to N printable values")
    add("--data", metavar="DATA", help="labelled rows for the repair (default: the run's training rows)")
    add("--target", metavar="COLUMN", help="their labels (default: as in training)")


def _add_design_and_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("design", metavar="DESIGN", help=_DESIGN_HELP)
    parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    parser.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if the data leaves it open"
    )


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of all commands."""
    parser = argparse.ArgumentParser(prog="evocircuit", description="Design neuromorphic hardware by evolution.")
    parser.add_argument("--version", action="version", version=f"evocircuit {metadata.version('evocircuit')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".", allow_abbrev=False
        )

    run = command("run", "design a circuit that classifies a table")
    _add_start(run)
    _add_task(run)
    _add_execution(run, "search for this long")

    train = command("train", "train printed circuits by gradient, or fine-tune the design in --start-from")
    _add_start(train)
    _add_training(train)
    _add_task(train)
    _add_execution(train, "start no batch after this long")

    resume = command("resume", "go on with a run, or extend a finished one")
    resume.add_argument("folder", metavar="DIR")
    _add_execution(resume, "search for this much longer")
    # Taken only so that a change can be refused by name.
    fixed = argparse.ArgumentParser(add_help=False)
    _add_task(fixed)
    for action in fixed._actions:  # noqa: SLF001
        action.help = argparse.SUPPRESS
        resume._add_action(action)  # noqa: SLF001

    compare = command("compare", "run each --fitness, or each swept value, on the same seeds")
    _add_start(compare, "an unused folder, or an earlier comparison to go on with")
    compare.add_argument("--seeds", type=int, metavar="N", help="how many seeds, counting from --seed (default: 5)")
    compare.add_argument(
        "--sweep",
        type=_sweep,
        action="append",
        metavar="KEY=V1,V2",
        help="a setting, max.TERM or a weight in a fitness",
    )
    _add_task(compare, "append")
    _add_execution(compare, "search for this long in each run")

    command("show", "describe a run, a comparison or a mask").add_argument("folder", metavar="DIR")
    command("report", "write report.html for a run or a comparison").add_argument("folder", metavar="DIR")
    _add_design_and_data(command("predict", "write the class of each row as CSV"))

    evaluate = command("evaluate", "measure a design, by default under the conditions that it was made for")
    _add_design_and_data(evaluate)
    evaluate.add_argument("--target", metavar="COLUMN", help="the labels (default: as in training)")
    evaluate.add_argument(
        "--split", choices=["train", "valid", "test", "all"], help="default: test, if there is a split column"
    )
    evaluate.add_argument("--copies", type=int, metavar="N", help="printed copies to simulate (default: up to 1000)")
    evaluate.add_argument("--yield-at", type=float, metavar="ACCURACY", help="default: 0.05 below the mean")
    evaluate.add_argument("--seed", type=int, metavar="N", help="decides the copies")
    evaluate.add_argument("--json", action="store_true", help="write JSON")
    _add_conditions(evaluate)

    _add_split(command("split", "design one mask for many tasks, and the reprints for each"))
    _add_fit_process(command("fit-process", "make a printing process from your SPICE runs or measurements"))
    _add_export(command("export", "write a design for other people and tools"))
    verify = command("verify", "run a design in ngspice, and fail if that is 1 mV or more from our simulator")
    _add_design_and_data(verify)
    verify.add_argument(
        "--rows", type=int, metavar="N", help="the most rows to simulate (default: 10000, or 40 series)"
    )
    verify.add_argument("--json", action="store_true", help="write JSON")
    return parser
