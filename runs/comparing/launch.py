"""Start a comparison, or go on with one."""

import logging
import os
import signal
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt

from hardware.errors import InputError
from hardware.strict import Strict
from runs.comparing.comparison import Comparison
from runs.comparing.record import ComparisonRecord, outcome, read_comparison, runs_table
from runs.comparing.variants import MAX_RUNS, Variant, make_variants
from runs.data.table import Data, ReadOnce
from runs.files import csv_text, write_json, write_text
from runs.folder import check_unused, new_folder, sole_writer
from runs.founders import Source
from runs.launch import Sources, begin, gather, prepare_inputs
from runs.layout import COMPARISON, RUN, RUNS
from runs.problem import check_budgets
from runs.progress import counted
from runs.resuming import go_on
from runs.running import Host
from runs.settings import restore
from runs.signals import act_on, deferred_signals
from runs.workers.start import start_pool

log = logging.getLogger("evocircuit")
_MOST_AT_ONCE = 256


class _Seeds(Strict):
    seeds: list[NonNegativeInt] = Field(min_length=1)


def compare(
    data: Data,
    fitness: object = None,
    target: Any = None,
    *,
    seeds: int | Iterable[int] = 5,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    terms: Iterable[object] = (),
    start_from: Source | Sequence[Source] | None = None,
    config: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Run each fitness function on the same seeds. The other arguments are those of `evolve`.

    Args:
        fitness: A list of fitness functions, or a dict of them by name.
        seeds: How many, counting from the setting `seed`, or the seeds themselves.
        sweep: Values to try, by key: a setting, a budget such as `max.area_mm2`, or a weight that a fitness names.
        out: A new folder, or that of an earlier call, whose runs are resumed or kept.
    """
    given, labels = gather(config, settings, target)
    variants, sources = make_variants(fitness, sweep or {}, terms, given), Sources(data, labels, start_from, ReadOnce())
    first = variants[0].settings
    chosen = range(first.search.seed, first.search.seed + min(seeds, MAX_RUNS + 1)) if isinstance(seeds, int) else seeds
    seeds = list(dict.fromkeys(_Seeds.checked({"seeds": chosen}).seeds))
    if len(seeds) * len(variants) > MAX_RUNS:
        raise InputError(f"A comparison can have at most {MAX_RUNS:,} runs.")
    name, digest = _checked_data(sources, variants)
    folder = new_folder(f"{name.partition('.')[0]}-comparison") if out is None else Path(out)
    if not (folder / COMPARISON).exists():
        check_unused(folder)
    with sole_writer(folder):
        known = (folder / COMPARISON).exists()
        record = read_comparison(folder) if known else ComparisonRecord(data_name=name, data_digest=digest)
        record = record.extended(digest, variants, seeds)
        write_json(folder / COMPARISON, record.model_dump(mode="json"))
        runs = [(own, seed, record.run_folder(folder, own.name, seed)) for seed in seeds for own in variants]
        pending = [run for run in runs if not outcome(run[2])]
        log.info("Writing the comparison to %s. %d of its %d runs are still to do.", folder, len(pending), len(runs))
        try:
            signals = _run_all(sources, pending, progress) if pending else []
        finally:
            write_text(folder / RUNS, csv_text(runs_table(folder, record)))
        if signals:
            log.warning("Interrupted. To go on, repeat the comparison with --out %s", folder)
            act_on(signals)
        if first.execution.report:
            Comparison(folder).report()
    return Comparison(folder)


def _checked_data(sources: Sources, variants: Sequence[Variant]) -> tuple[str, str]:
    """Return the name and the digest of the data, unless a budget is out of reach on it."""
    first = variants[0].settings
    inputs = prepare_inputs(sources, restore({**first.flat(), "seed": 0}), variants[0].goal, Host())
    for variant in variants:
        if (variant.settings.hardware, variant.settings.data) == (first.hardware, first.data):
            check_budgets(variant.settings, variant.goal, inputs)
    return inputs.record.data_name, inputs.record.data_digest


def _run_all(sources: Sources, runs: Sequence[tuple[Variant, int, Path]], progress: bool) -> list[int]:
    """Drive enough runs at once to keep all workers busy, and return the signals that stopped them."""
    first, goals = runs[0][0].settings, {own.name: own.goal for own, _, _ in runs}
    islands = max(own.settings.search.islands for own, _, _ in runs)
    with start_pool(first.execution, goals.values(), islands, len(runs)) as pool, deferred_signals() as signals:
        host = Host(pool=pool, signals=signals)

        def run(variant: Variant, seed: int, folder: Path) -> None:
            if signals:
                return
            if (folder / RUN).exists():
                go_on(folder, None, variant.goal.own_terms().values(), {}, host)
            else:
                settings = restore({**variant.settings.flat(), "seed": seed, "report": False})
                begin(sources, settings, variant.goal, folder, host)

        # One more run fills the gaps while others read and write, unless it would eat into their time.
        timed = any(own.settings.limits.time for own, _, _ in runs)
        at_once = max(pool.size // islands, 1) if timed else -(-pool.size // islands) + 1
        with ThreadPoolExecutor(min(at_once, _MOST_AT_ONCE)) as drivers:
            futures = [drivers.submit(run, *own) for own in runs]
            try:
                for future in counted(progress, as_completed(futures), len(futures), signals):
                    future.result()
            except BaseException:
                signals.append(signal.SIGTERM)  # the other runs stop at their next safe point
                raise
    return signals
