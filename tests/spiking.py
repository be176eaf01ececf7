"""mrDANNA and RISP in plain Python, one row and one neuron at a time, and random designs to run on them."""

from collections import Counter, defaultdict

from hypothesis import strategies as st

from hardware.design import read_blueprint

EDGES = [None, 1.0, 2.0, 3.0, None]


@st.composite
def designs(draw):
    """Small and dense, so that loops, ties, the floor and the refractory period all occur."""
    ids = draw(st.lists(st.integers(0, 99), min_size=4, max_size=10, unique=True))
    neuron, weight = st.sampled_from(ids), st.one_of(st.integers(-7, 7), st.integers(4, 7))
    delay = st.one_of(st.integers(1, 7), st.integers(1, 2))
    synapses = draw(st.dictionaries(st.tuples(neuron, neuron), st.tuples(weight, delay), min_size=6, max_size=40))
    bins = draw(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3)), min_size=2, max_size=4, unique=True))
    record = {
        "format": 1,
        "hardware": "mrdanna",
        "classes": ["x", "y", "z"],
        "outputs": draw(st.permutations(ids))[:3],
        "cycles": draw(st.integers(1, 40)),
        "inputs": [
            {"neuron": own, "column": column, "low": EDGES[level], "high": EDGES[level + 1]}
            for own, (column, level) in zip(ids, bins, strict=False)
        ],
        "neurons": [{"id": own, "threshold": draw(st.one_of(st.integers(1, 15), st.integers(1, 4)))} for own in ids],
        "synapses": [
            {"source": source, "target": target, "weight": weight, "delay": delay}
            for (source, target), (weight, delay) in synapses.items()
        ],
    }
    return read_blueprint(record)


def stimulated(design, row):
    """Return the input neurons that fire for a row of the design's features."""
    found = []
    for entry in design.inputs:
        x = row[design.features().index(entry.feature)]
        inside = (entry.low is None or entry.low <= x) and (entry.high is None or x < entry.high)
        if x == 1 if entry.equals is not None else inside:
            found.append(entry.neuron)
    return found


def mrdanna(design, row):
    """Return the spikes as (cycle, neuron), and the picojoules."""
    charge, arriving, spikes, picojoules = Counter(), Counter(), set(), 0
    arriving.update({(0, neuron): 15 for neuron in stimulated(design, row)})
    for cycle in range(design.cycles):
        for neuron in design.neurons:
            gain = 0 if (cycle - 1, neuron.id) in spikes else arriving[cycle, neuron.id]
            charge[neuron.id] = max(charge[neuron.id] + gain, -15)
            if charge[neuron.id] >= neuron.threshold:
                spikes.add((cycle, neuron.id))
                charge[neuron.id] = 0
            picojoules += 12.5 if (cycle, neuron.id) in spikes else 9.81 if gain else 7.2
        for synapse in design.synapses:
            active = (cycle, synapse.source) in spikes
            arriving[cycle + synapse.delay, synapse.target] += synapse.weight * active
            picojoules += 0.48 if active else 0.002
    return spikes, picojoules


def risp(network, inputs, cycles):
    """Return the spikes as (cycle, node), by RISP's rules: the floor applies before a cycle's charges are added."""
    parameters = network["Associated_Data"]["proc_params"]
    charge = Counter()
    arriving = defaultdict(list)
    spikes = set()
    for node in inputs:
        arriving[0, node].append(parameters["spike_value_factor"])
    for cycle in range(cycles):
        for node in network["Nodes"]:
            if own := arriving[cycle, node["id"]]:
                charge[node["id"]] = max(charge[node["id"]], parameters["min_potential"]) + sum(own)
                if charge[node["id"]] >= node["values"][0]:
                    spikes.add((cycle, node["id"]))
                    charge[node["id"]] = 0
        for edge in network["Edges"]:
            if (cycle, edge["from"]) in spikes:
                arriving[cycle + edge["values"][1], edge["to"]].append(edge["values"][0])
    return spikes
