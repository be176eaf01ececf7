"""Fit one surrogate by Levenberg-Marquardt, to the error in volts that its curves make."""

from typing import NamedTuple

import numpy as np

from hardware.arrays import Floats
from hardware.printed.curves import ETAS, curve_slopes, has_gain
from hardware.printed.fitting.table import SWEEP_V, SpiceTable, gap_v, sweep
from hardware.printed.surrogate import GAIN, POWER, SIZES, TARGETS, saturate

_STEPS = 150
_DECAY = 1e-3  # small weights keep the fit smooth beyond the table
_POWER_WEIGHT = 0.1
_GAIN_WEIGHT = 1e-3  # a steep curve hardly shows its gain, which still decides how it passes on variation


class Network(NamedTuple):
    """The coefficients of one kind of circuit, shaped as in `Surrogates`."""

    into: Floats
    out: Floats
    linear: Floats

    def raw(self, sizing: Floats) -> Floats:
        """Return the targets as fitted, with gain and power as logarithms."""
        inputs = _with_constant(sizing)
        targets: Floats = saturate(inputs @ self.into.T)[0] @ self.out + inputs @ self.linear.T
        return targets

    def eta(self, kind: int, sizing: Floats) -> Floats:
        """Return the curve parameters, (rows, ETAS)."""
        eta = self.raw(sizing)[:, :ETAS]
        if has_gain(kind):
            eta[:, GAIN] = np.exp(eta[:, GAIN])
        return eta


def fit_network(table: SpiceTable, units: int) -> Network:
    """Fit to the table's training rows. The loss is a smoothed mean of each row's RMS curve error."""
    targets, metric = _targets_and_metric(table)
    used = metric.any(axis=(1, 2))
    sizing, targets, metric = table.sizing[used], targets[used], metric[used]
    into = np.random.default_rng(0).normal(0, 0.6, (units, SIZES + 1))
    into[:, table.components.count : SIZES] = 0
    mean = np.zeros((TARGETS, SIZES + 1))
    mean[:, SIZES] = np.median(targets, axis=0)
    weights = np.concatenate([into.ravel(), np.zeros(units * TARGETS), mean.ravel()])

    def network(flat: Floats) -> Network:
        into, out, linear = np.split(flat, np.cumsum([units * (SIZES + 1), units * TARGETS]))
        return Network(into.reshape(units, -1), out.reshape(units, -1), linear.reshape(TARGETS, -1))

    def squared_errors(flat: Floats) -> Floats:
        miss = network(flat).raw(sizing) - targets
        squares: Floats = np.einsum("ri,rij,rj->r", miss, metric, miss)
        return squares

    def loss(flat: Floats, floor: float) -> float:
        return float(2 * np.sqrt(squared_errors(flat) / floor + 1).mean() + _DECAY * flat @ flat)

    damping, identity = 1.0, np.eye(len(weights))
    for _ in range(_STEPS):
        errors = squared_errors(weights)
        floor = 0.3 * float(errors.mean())
        jacobian = _jacobian(network(weights), sizing)
        row_weight = 1 / (np.sqrt(errors / floor + 1) * floor * len(errors))
        weighted = ((metric * row_weight[:, None, None]) @ jacobian).reshape(-1, len(weights)).T
        curvature = weighted @ jacobian.reshape(-1, len(weights)) + _DECAY * identity
        gradient = weighted @ (network(weights).raw(sizing) - targets).ravel() + _DECAY * weights
        while damping < 1e9:
            trial = weights - np.linalg.solve(curvature + damping * identity, gradient)
            if loss(trial, floor) < loss(weights, floor):
                weights, damping = trial, damping / 4
                break
            damping *= 3
    return network(weights)


def held_out_errors(table: SpiceTable, network: Network, balls: Floats) -> dict[str, float]:
    """Return the counts of designs, and the errors on the test rows."""
    gap = gap_v(sweep(table.kind, network.eta(table.kind, table.sizing)), sweep(table.kind, table.eta))
    power = np.abs(np.exp(network.raw(table.sizing)[:, POWER]) / table.rows.power_w - 1)
    inside = (np.linalg.norm(table.sizing[:, None] - balls[:, :-1], axis=2) <= balls[:, -1]).any(axis=1)
    return {
        "designs": len(table.rows),
        "rejected": len(table.rejected),
        "held_out": int((table.rows.split == "test").sum()),
        "curve_rms_mv": 1e3 * float(gap[table.rows.split == "test"].mean()),
        "power_error": float(power[table.rows.power_split == "test"].mean()),
        "usable_share": float(inside.mean()),
    }


def _with_constant(sizing: Floats) -> Floats:
    return np.column_stack([sizing, np.ones(len(sizing))])


def _targets_and_metric(table: SpiceTable) -> tuple[Floats, Floats]:
    """Return the targets, and per row the matrix that turns their errors into a mean squared error in volts."""
    targets = np.column_stack([table.eta, np.log(table.rows.power_w)])
    _, by_eta = curve_slopes(table.kind, tuple(table.eta.T[:, :, None]), SWEEP_V)
    slopes = np.stack(np.broadcast_arrays(*by_eta), axis=1)
    metric = np.zeros((len(targets), TARGETS, TARGETS))
    if has_gain(table.kind):
        targets[:, GAIN] = np.log(targets[:, GAIN])
        slopes[:, GAIN] *= table.eta[:, GAIN, None]
        metric[:, GAIN, GAIN] = _GAIN_WEIGHT
    # The extra weight on the diagonal stops errors in two parameters from hiding each other.
    metric[:, :ETAS, :ETAS] += slopes @ slopes.transpose(0, 2, 1) / len(SWEEP_V) * (1 + 0.03 * np.eye(ETAS))
    metric[(table.rows.split != "train").to_numpy()] = 0
    metric[:, POWER, POWER] = _POWER_WEIGHT * (table.rows.power_split == "train")
    return targets, metric


def _jacobian(network: Network, sizing: Floats) -> Floats:
    """Return the derivatives, (rows, TARGETS, weights), in the order into, out, linear."""
    inputs, own = _with_constant(sizing), np.eye(TARGETS)
    activity, slope = saturate(inputs @ network.into.T)
    blocks = (
        np.einsum("ut,ru,ri->rtui", network.out, slope, inputs, optimize=True),
        np.einsum("ru,ts->rtus", activity, own),
        np.einsum("ts,ri->rtsi", own, inputs),
    )
    return np.concatenate([block.reshape(len(inputs), TARGETS, -1) for block in blocks], axis=2)
