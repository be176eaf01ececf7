"""Start a run from the population or the designs of another."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evo.family import Family
from genomes.genes import Genomes, concatenate
from hardware.errors import InputError, listed
from runs.data.dataset import Dataset
from runs.design import Design
from runs.folder import Inputs, read_inputs
from runs.result import Result

log = logging.getLogger("evocircuit")
Source = str | os.PathLike[str] | Result | Design


@dataclass(frozen=True)
class Ancestry:
    """What a new run inherits. It keeps the features and scaling of the earlier run, so its circuits still fit."""

    run: Inputs | None = None
    genomes: tuple[Genomes, ...] = ()
    designs: tuple[Design, ...] = ()

    def with_earlier_split(self, dataset: Dataset) -> Dataset:
        """On the same data, keep the split: rows that the founders were trained on must not become test rows."""
        earlier = self.run.dataset if self.run else None
        if earlier and len(earlier.split) == len(dataset.split):
            alike = replace(dataset, split=earlier.split)
            if alike.digest() == earlier.digest():
                return alike
        if self.run or self.designs:
            log.warning("The test accuracy holds only if the founders were not trained on this run's test rows.")
        return dataset

    def founders(self, family: Family, dataset: Dataset) -> Genomes | None:
        """Return all inherited genomes."""
        description = dataset.description
        for design in self.designs:
            if design.classes != description.classes:
                raise InputError(
                    f"A design has the classes {listed(design.classes)}, not {listed(description.classes)}."
                )
            known = {feature[:2] for feature in description.features}
            if absent := [own.column for own in design.blueprint.features() if own[:2] not in known]:
                raise InputError(f"A design reads {listed(absent)} in a way that this data does not offer.")
        groups = [*(family.genome(design.blueprint) for design in self.designs), *self.genomes]
        return concatenate(groups) if groups else None


def read_ancestry(sources: Source | Sequence[Source] | None, hardware: str) -> Ancestry:
    """Read run folders, results, design files and designs."""
    run, genomes, designs = None, [], []
    for source in [sources] if isinstance(sources, str | os.PathLike | Result | Design) else sources or ():
        if isinstance(source, Design):
            designs.append(source)
            folder = source.run_folder
        elif (path := source.folder if isinstance(source, Result) else Path(source)).is_dir():
            genomes.append(Result(path).genomes())
            folder = path
        else:
            designs.append(Design.load(path))
            folder = designs[-1].run_folder
        if folder is not None:
            own = read_inputs(folder)
            if run and (own.record.encoding, own.record.data_digest) != (run.record.encoding, run.record.data_digest):
                raise InputError("A run can start from several runs only if they had the same data and split.")
            run = own
    families = {design.blueprint.hardware for design in designs} | ({run.record.settings["hardware"]} if run else set())
    if families - {hardware}:
        raise InputError(f"A run for {hardware} hardware cannot start from {listed(families - {hardware})} designs.")
    return Ancestry(run, tuple(genomes), tuple(designs))
