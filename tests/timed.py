"""Circuits in time, in plain numpy from their design files: all neurons advance together, one step after the other."""

import numpy as np
import pandas as pd

from tests.torch_model import tensor, transfer


def series_table(rows=150, steps=24, seed=0):
    """A bump that is early, late or missing, beside a channel of noise. Only memory tells the first two apart."""
    rng, kind, time = np.random.default_rng(seed), np.arange(rows) % 3, np.linspace(0, 1, steps)
    centre = np.array([0.25, 0.75, 9])[kind] + rng.normal(0, 0.03, rows)
    values = rng.normal(0, 0.05, (rows, 2, steps))
    values[:, 0] += np.exp(-(((time - centre[:, None]) / 0.1) ** 2))
    names = [f"{channel}_t{step}" for channel in ("strain", "hum") for step in range(steps)]
    return pd.DataFrame(values.reshape(rows, -1).round(4), columns=names).assign(
        label=np.array(["early", "late", "none"])[kind]
    )


def curve(circuit, eta, x):
    return transfer(circuit, tensor([*eta, 0][:5]), tensor(x)).numpy()


def gate(x, centre, slope):
    u = np.clip(0.5 + slope * (x - centre) / 2, 0, 1)
    return 3 * u**2 - 2 * u**3


def generator_step(c, state, x):
    membrane, fire, delay = state
    output = c["rest_v"] + c["swing_v"] * gate(fire, c["output_centre"], c["output_slope"]) + 0 * x
    membrane = membrane + c["charging"] * gate(x, c["input_centre"], c["input_slope"]) * (1 - membrane)
    membrane = membrane * (1 - c["leak"]) * (1 - c["discharging"] * gate(delay, c["reset_centre"], c["reset_slope"]))
    on = gate(membrane, c["fire_centre"], c["fire_slope"])
    fire = fire + c["fire_rise"] * on * (1 - fire) - c["fire_fall"] * (1 - on) * fire
    on = gate(fire, c["delay_centre"], c["delay_slope"])
    return output, (membrane, fire, delay + c["delay_rise"] * on * (1 - delay) - c["delay_fall"] * (1 - on) * delay)


def simulate(record, table, rng=None):
    """Return the outputs, (rows, steps, classes), and the resistors' watts. `rng` draws couplings and first volts."""
    state, coupling, outputs, watts = {}, {}, [], 0
    negations = {own["source"]: own["eta"] for own in record["negations"]}
    for neuron in record["neurons"]:
        coupling[neuron["name"]], start = (rng.uniform(1, 1.3), rng.uniform()) if rng else (1, 0.5)
        state[neuron["name"]] = (0, 0, 0) if "generator" in record else start
    for step in range(record["steps"]):
        volts = {}
        for own in record["inputs"]:
            column = table[own["columns"][step] if "columns" in own else own["column"]]
            x = (
                column == own["equals"]
                if own.get("equals")
                else np.clip((column - own["low"]) / (own["high"] - own["low"]), 0, 1)
            )
            volts[own["name"]] = np.asarray(2 * x - 1 if "columns" in own else x, float)
        for neuron in record["neurons"]:
            name = neuron["name"]
            branches = [
                (np.full(len(table), v), neuron[key])
                for v, key in ((1.0, "bias_ohm"), (0.0, "ground_ohm"))
                if neuron[key]
            ]
            for edge in neuron["edges"]:
                v = volts[edge["source"]]
                branches.append(
                    (curve("negation", negations[edge["source"]], v) if edge["negated"] else v, edge["ohm"])
                )
            middle = sum(v / ohm for v, ohm in branches) / sum(1 / ohm for _, ohm in branches)
            watts += sum(((v - middle) ** 2).mean() / ohm for v, ohm in branches)
            if "generator" in record:
                volts[name], state[name] = generator_step(record["generator"], state[name], middle)
                continue
            volts[name] = fresh = curve(neuron["circuit"], neuron["eta"], middle)
            if parts := neuron["filter"]:
                seconds = coupling[name] * parts["r_ohm"] * parts["c_f"]
                beta = seconds / (seconds + record["sample_period_s"])
                volts[name] = state[name] = beta * state[name] + (1 - beta) * fresh
                watts += ((fresh - volts[name]) ** 2).mean() / parts["r_ohm"]
        outputs.append([volts[name] for name in record["outputs"]])
    return np.transpose(outputs, (2, 0, 1)), watts / record["steps"]


def right(outputs, labels, margin=0.01):
    """Return the share of rows, and of any steps, at which the right output leads by the margin."""
    is_own = (labels[:, None] == np.arange(outputs.shape[-1])).reshape(len(labels), *[1] * (outputs.ndim - 2), -1)
    return ((outputs * is_own).sum(axis=-1) - np.where(is_own, -9, outputs).max(axis=-1) >= margin).mean()
