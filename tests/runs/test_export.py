import io
import json
import logging
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

import evocircuit as ec
from evo.rounding import Rounding
from evocircuit.cli import main
from hardware.printed.curves import ACTIVATIONS
from tests.support import HOSTILE, SHARED, checker, long_evolved, needs_shared, python, sensor_arrays


@pytest.fixture(scope="module")
def evolved():
    """Deep designs that have all activations and negation circuits, and the rows that they read."""
    problem, island = long_evolved()
    header = {"classes": ["a", "b", "c"]}
    designs = [ec.Design(problem.family.blueprint(island.genomes.take([at]), header)) for at in range(0, 100, 9)]
    assert {own.circuit for design in designs for own in design.blueprint.neurons} == set(ACTIVATIONS)
    assert any(design.blueprint.negations for design in designs)
    return designs, pd.DataFrame(sensor_arrays()[0], columns=list("abc"))


def test_ngspice_agrees_within_a_millivolt(evolved, finished, table):
    designs, rows = evolved
    for design, data in [*((own, rows) for own in designs), *((own, table) for own in finished.designs[::5])]:
        report = design.verify(data)
        assert report["rows"] == 240
        assert report["max_deviation_v"] < 1e-3


def test_the_netlist_works_in_a_users_own_deck_with_default_options(evolved):
    design, row = evolved[0][0], evolved[1][:1]
    design.export("spice", "design.cir")
    volts = [np.clip((row[own.column][0] - own.low) / (own.high - own.low), 0, 1) for own in design.blueprint.inputs]
    deck = ["mine", ".include design.cir", *(f"V{at} p{at} 0 {own}" for at, own in enumerate(volts))]
    deck += [f"X1 {' '.join(f'p{at}' for at in range(len(volts)))} ya yb yc design", ".op", ".end"]
    Path("deck.cir").write_text("\n".join(deck))
    printed = subprocess.run(["ngspice", "-b", "deck.cir"], capture_output=True, text=True, check=True).stdout
    found = dict(line.split() for line in printed.splitlines() if line.split()[:1] in (["ya"], ["yb"], ["yc"]))
    assert [float(found[name]) for name in ("ya", "yb", "yc")] == pytest.approx(design.outputs(row)[0], abs=1e-3)


def test_verify_fails_when_the_netlist_is_wrong(finished, table, monkeypatch, capsys):
    from hardware.printed import spice

    table.to_csv("data.csv", index=False)
    assert main(["verify", str(finished.folder), "data.csv", "--json", "--rows", "7"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 7
    monkeypatch.setattr(spice, "_CURVES", {name: f"{text}+0.002" for name, text in spice._CURVES.items()})
    assert main(["verify", str(finished.folder), "data.csv"]) == 1
    assert "1 mV or more" in capsys.readouterr().err


def test_the_parts_list_has_every_device_under_its_name_in_the_netlist(evolved):
    for design in evolved[0]:
        parts, report = pd.read_csv(io.StringIO(design.export("bom"))), design.evaluate(evolved[1], ["a"] * 240)
        cards = {line.split()[0]: line.split() for line in design.export("spice").splitlines() if line}
        assert len(parts) == report["devices"]
        assert all(float(cards[own.part][3]) == own.ohm for own in parts.itertuples() if own.circuit == "crossbar")
        assert {name.partition(".")[0] for name in parts.part} == {name for name in cards if name[0] in "RX"}


def test_the_graph_is_enough_to_find_each_crossbar(evolved, spiking):
    design = evolved[0][0]
    graph = nx.parse_graphml(design.export("graphml"))
    assert nx.is_directed_acyclic_graph(graph)
    assert nx.utils.edges_equal(graph.edges(data=True), design.to_networkx().edges(data=True))
    for neuron in design.blueprint.neurons:
        ohms = [ohm for ohm in (neuron.bias_ohm, neuron.ground_ohm, *(own.ohm for own in neuron.edges)) if ohm]
        assert sorted(ohm for *_, ohm in graph.in_edges(neuron.name, data="ohm")) == sorted(ohms)
    network = nx.parse_graphml(spiking.best.export("graphml"))
    assert (len(network), network.size()) == (spiking.metrics["neurons"], spiking.metrics["synapses"])


def test_the_torch_module_gives_the_same_volts_and_can_be_trained(evolved):
    designs, rows = evolved
    for design in designs:
        module = design.to_torch()
        outputs = module(torch.tensor(rows[design.features].to_numpy()))
        assert np.abs(outputs.detach().numpy() - design.outputs(rows)).max() < 1e-3
        outputs.sum().backward()
        assert module.log_ohm.grad.abs().sum() > 0


def test_without_torch_the_message_says_how_to_install_it(finished):
    code = "import sys; sys.modules['torch'] = None; import evocircuit as ec; ec.Design.load('.').to_torch()"
    assert "pip install torch" in python(code, cwd=finished.folder).stderr


@pytest.mark.parametrize("hardware", ["printed", "mrdanna"])
def test_hostile_names_stay_text_in_every_format(hostile, hardware):
    result, table = hostile[hardware]
    design = result.best
    assert set(design.classes) == set(HOSTILE["classes"])
    for name in ("svg", "graphml"):
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(design.export(name)).iter()}
        assert tags <= {"svg", "g", "rect", "polyline", "text", "graphml", "key", "graph", "node", "edge", "data"}
    cells = pd.read_csv(io.StringIO(design.export("bom")), dtype=str).stack().dropna()
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    if hardware == "printed":
        assert all(line.startswith("* ") for line in design.export("spice").splitlines() if "touch" in line)
        assert design.verify(table)["max_deviation_v"] < 1e-3
    else:
        assert json.loads(design.export("tennlab"))["Associated_Data"]["evocircuit"]["classes"] == design.classes


def test_the_e_series_are_the_standard_ones():
    assert Rounding(series="e12").grid(10, 100).tolist() == [10, 12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82, 100]
    assert Rounding(series="E96").grid(4.5e5, 5e5).tolist() == [453e3, 464e3, 475e3, 487e3, 499e3]
    assert Rounding(series="E192").grid(900, 935).tolist() == [909, 920, 931]


def test_rounding_puts_all_resistors_on_the_series_and_keeps_the_budgets(finished, table):
    for design in finished.designs[::4]:
        rounded = design.rounded("E12")
        ohms = pd.read_csv(io.StringIO(rounded.export("bom"))).ohm.dropna()
        assert set(ohms) <= set(Rounding(series="E12").grid(1, 1e8))
        assert rounded.evaluate(table)["load"] <= 0.1


def test_the_repair_wins_back_accuracy_and_says_so(finished, table, caplog):
    gains = []
    for design in finished.designs[len(finished.designs) // 2 :: 2]:
        unrepaired = ec.Design(design.blueprint).rounded(levels=4)
        with caplog.at_level(logging.INFO, "evocircuit"):
            repaired = ec.Design(design.blueprint).rounded(levels=4, data=table)
        assert len({own.ohm for neuron in repaired.blueprint.neurons for own in neuron.resistors()}) <= 4
        gains.append(repaired.evaluate(table)["accuracy"] - unrepaired.evaluate(table)["accuracy"])
        assert f"{repaired.evaluate(table, seed=1)['accuracy']:.3f} repaired" in caplog.text
    assert np.mean(gains) > 0.02


@needs_shared
def test_the_checker_accepts_a_rounded_design(capsys):
    data = SHARED / "data/tabular/seeds.csv"
    result = ec.evolve(data, generations=3, report=False)
    assert main(["export", str(result.folder), "--format", "json", "--series", "E24", "--out", "rounded.json"]) == 0
    assert "Accuracy on test rows" in capsys.readouterr().err
    found = checker().check("rounded.json", data)
    assert found["broken_rules"] == []
    assert found["accuracy"] == pytest.approx(ec.Design.load("rounded.json").evaluate(data, variation=0)["accuracy"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "printed", "--format", "tennlab"], "no format 'tennlab'"),
        (["export", "printed", "--format", "bom", "--series", "E7"], "E24"),
        (["export", "printed", "--format", "bom", "--series", "E6", "--levels", "4"], "either"),
        (["export", "printed", "--format", "svg", "--out", "printed/best.json"], "the design itself"),
        (["export", "spiking", "--format", "bom", "--levels", "4"], "no resistors"),
        (["verify", "spiking", "data.csv"], "no SPICE netlist"),
    ],
)
def test_what_cannot_be_exported_is_refused(arguments, message, finished, spiking, table, capsys):
    table.to_csv("data.csv", index=False)
    Path("printed").symlink_to(finished.folder)
    Path("spiking").symlink_to(spiking.folder)
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
