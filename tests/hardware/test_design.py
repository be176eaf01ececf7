import json

import numpy as np
import pytest

from genomes.printed import decode
from genomes.validation import check_genomes
from hardware.design import read_blueprint
from hardware.errors import InputError
from hardware.printed.forward import pack_rows
from hardware.printed.inputs import input_volts
from hardware.printed.simulate import output_volts
from tests.support import long_evolved, sensor_arrays

HEADER = {"classes": ["a", "b", "c"]}


def evolved_record():
    problem, island = long_evolved()
    records = (problem.family.blueprint(island.genomes.take([at]), HEADER).model_dump() for at in range(100))
    return next(record for record in records if record["negations"] and len(record["neurons"]) > 3)


def test_genomes_their_files_and_the_genomes_made_from_those_agree():
    problem, island = long_evolved()
    family, (values, labels) = problem.family, sensor_arrays()
    rows = pack_rows(input_volts(family.inputs, values), labels, 3)
    for at in range(0, 100, 3):
        genome = island.genomes.take([at])
        blueprint = read_blueprint(json.loads(family.blueprint(genome, HEADER).model_dump_json()))
        again = family.genome(blueprint)
        check_genomes(family.schema, again)
        expected = output_volts(decode(family.process, family.schema, genome), rows)
        from_file = blueprint.scores(values[:, ["abc".index(own.column) for own in blueprint.features()]])
        for volts in (from_file, output_volts(decode(family.process, family.schema, again), rows)):
            assert np.quantile(np.abs(volts - expected), 0.99) < 2e-3


def test_a_file_holds_only_parts_that_reach_an_output_at_the_highest_resistances():
    problem, island = long_evolved()
    for at in range(100):
        design = problem.family.blueprint(island.genomes.take([at]), HEADER)
        edges = [edge for neuron in design.neurons for edge in neuron.edges]
        read = {edge.source for edge in edges} | set(design.outputs)
        assert read == {part.name for part in (*design.inputs, *design.neurons)}
        assert {edge.source for edge in edges if edge.negated} == {own.source for own in design.negations}
        for neuron in design.neurons:
            ohms = [ohm for ohm in (neuron.bias_ohm, neuron.ground_ohm, *(own.ohm for own in neuron.edges)) if ohm]
            assert max(ohms) == 1e7
            assert min(ohms) >= 1e5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda record: record.update(format=2), "format 2"),
        (lambda record: record.update(hardware="printd"), "Did you mean 'printed'"),
        (lambda record: record["neurons"].reverse(), "not listed before it"),
        (lambda record: record["negations"].clear(), "no negation circuit"),
        (lambda record: record["outputs"].pop(), "one neuron for each class"),
        (lambda record: record["neurons"][0]["eta"].pop(), "numbers in 'eta'"),
        (lambda record: record["neurons"][0].update(bias_ohm=-1), "neurons.0.bias_ohm"),
        (lambda record: record["neurons"][0]["q"].pop("r1_ohm"), "entries in 'q'"),
        (lambda record: record["inputs"][0].update(low=1, high=1), "'high' that differ"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(damage, message):
    record = evolved_record()
    damage(record)
    with pytest.raises(InputError, match=message):
        read_blueprint(record)
