"""The folder of a comparison: compare.json, and a run folder for each variant and seed."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from evo.family import family_class
from hardware.errors import InputError, listed
from hardware.strict import Strict
from runs.comparing.variants import Variant
from runs.data.split import SPLITS
from runs.files import read_json
from runs.layout import COMPARISON, RESULT
from runs.search import INTERRUPTED
from runs.settings import Execution


class Entry(Strict):
    """A variant, as it is stored."""

    name: str
    labels: dict[str, Any]
    settings: dict[str, Any]


class ComparisonRecord(Strict):
    """The contents of compare.json. Variants and seeds are only ever added."""

    format: Literal[1] = 1
    data_name: str
    data_digest: str
    variants: list[Entry] = []  # noqa: RUF012 (pydantic copies defaults)
    seeds: list[int] = []  # noqa: RUF012

    def extended(self, digest: str, variants: Sequence[Variant], seeds: Sequence[int]) -> "ComparisonRecord":
        """Return the record with all that is new. A variant that it has must not have changed."""
        if digest != self.data_digest:
            raise InputError("The folder holds a comparison on other data. Choose another folder.")
        entries = {entry.name: entry for entry in self.variants}
        for variant in variants:
            flat = {key: own for key, own in variant.settings.flat().items() if key not in Execution.model_fields}
            labels = {key: own if own is None or _is_plain(own) else str(own) for key, own in variant.labels.items()}
            new = Entry(name=variant.name, labels=labels, settings=json.loads(json.dumps(flat)))
            old = entries.setdefault(variant.name, new).settings
            if changed := [key for key in old if key != "seed" and old[key] != new.settings.get(key)]:
                raise InputError(
                    f"The folder holds the variant {variant.name!r} with another {listed(changed)}. "
                    "Repeat the earlier settings, or choose another folder."
                )
        return self.model_copy(update={"variants": list(entries.values()), "seeds": sorted({*self.seeds, *seeds})})

    def run_folder(self, folder: Path, variant: str, seed: int) -> Path:
        """Return where a run is."""
        return folder / f"variant-{[entry.name for entry in self.variants].index(variant)}" / f"seed-{seed}"


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and abs(value) < float("inf"))


def read_comparison(folder: Path) -> ComparisonRecord:
    """Read compare.json."""
    if not (folder / COMPARISON).is_file():
        raise InputError(f"{folder} is not a comparison: it has no {COMPARISON}.")
    return ComparisonRecord.checked(read_json(folder / COMPARISON), f"{COMPARISON} entry")


def outcome(run: Path) -> dict[str, Any] | None:
    """Return the result of a run that has come to its end."""
    result = read_json(run / RESULT) if (run / RESULT).exists() else None
    return result if result and result["stopped"] != INTERRUPTED else None


def runs_table(folder: Path, record: ComparisonRecord) -> pd.DataFrame:
    """Return a row for each run that has come to its end."""
    rows = []
    for entry in record.variants:
        sizes = family_class(entry.settings["hardware"]).sizes
        for seed in record.seeds:
            if result := outcome(run := record.run_folder(folder, entry.name, seed)):
                row = {"variant": entry.name, **entry.labels, "seed": seed}
                row |= {f"{split}_accuracy": (result[split] or {}).get("accuracy") for split in SPLITS}
                row["test_balanced_accuracy"] = (result["test"] or {}).get("balanced_accuracy")
                row |= {name: result[name] for name in (*sizes, "generations", "seconds") if name not in row}
                rows.append(row | {"run": run.relative_to(folder).as_posix()})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["variant", "fitness", "seed", "test_accuracy"])
