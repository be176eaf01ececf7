"""Find the sizings at which a surrogate is backed by the nearby rows of its table.

A search drives component values into the corners of their ranges, where a table has few rows and a surrogate
promises curves that no simulation has shown. So designs are kept inside a few balls of backed sizings, placed
to offer as wide a choice of curves, powers and output resistors as possible.
"""

import numpy as np
from scipy.spatial import KDTree

from hardware.arrays import Bools, Floats
from hardware.errors import InputError
from hardware.printed.curves import CIRCUITS, has_gain
from hardware.printed.fitting.network import Network
from hardware.printed.fitting.table import SWEEP_V, SpiceTable, gap_v, sweep
from hardware.printed.support import BALLS
from hardware.printed.surrogate import GAIN, POWER, SIZES

_NEIGHBOURS, _PLANE_ROWS = 10, 60
_THRESHOLD, _THRESHOLD_SLACK_V, _GAIN_SLACK = 2, 0.017, 1.21
_PROBES, _PROBES_PER_BALL = 60_000, 2000
_WORKING_V = np.linspace(-0.5, 1, 16)


def fit_balls(table: SpiceTable, network: Network, output_size: int, tolerance_v: float) -> Floats:
    """Return (BALLS, SIZES + 1): each ball's centre and radius."""
    rng, in_use = np.random.default_rng(0), np.arange(SIZES) < table.components.count
    probes = np.vstack([np.clip(rng.uniform(-1.2, 1.2, (_PROBES, SIZES)), -1, 1) * in_use, table.sizing])
    backed = _backed(table, network, probes, tolerance_v)
    if not backed.any():
        raise InputError(
            f"Nowhere is the {CIRCUITS[table.kind]} surrogate within tolerance_v of its table. Simulate more."
        )
    clearance = 0.95 * np.minimum(KDTree(np.vstack([probes[~backed], table.rejected])).query(probes[backed])[0], 3)
    probes = probes[backed]
    behaviour = np.column_stack(
        [
            sweep(table.kind, network.eta(table.kind, probes), _WORKING_V),
            network.raw(probes)[:, POWER] / 2,
            probes[:, output_size] / 4,
        ]
    )
    balls, unlike = [], clearance
    for _ in range(BALLS):
        wanted = probes[unlike.argmax()]
        chosen = np.where(np.linalg.norm(probes - wanted, axis=1) <= clearance, clearance, 0).argmax()
        centre, radius = probes[chosen], clearance[chosen]
        while radius > 1e-9 and not _backed(table, network, _in_ball(centre, radius, in_use, rng), tolerance_v).all():
            radius *= 0.85
        clearance[chosen] = radius
        balls.append([*centre, radius])
        offered = behaviour[np.linalg.norm(probes - centre, axis=1) <= radius]
        gap = KDTree(offered[:: len(offered) // 500 + 1]).query(behaviour)[0]
        unlike = gap if len(balls) == 1 else np.minimum(unlike, gap)
    return np.array(balls)


def _in_ball(centre: Floats, radius: float, in_use: Bools, rng: np.random.Generator) -> Floats:
    """Return probes, half of them on the surface, where a search that presses outward ends up."""
    offsets = rng.normal(size=(_PROBES_PER_BALL, SIZES)) * in_use
    lengths = radius * np.minimum(2 * rng.random((_PROBES_PER_BALL, 1)), 1) ** 0.5
    probes: Floats = np.clip(centre + offsets / np.linalg.norm(offsets, axis=1, keepdims=True) * lengths, -1, 1)
    return probes


def _backed(table: SpiceTable, network: Network, probes: Floats, tolerance_v: float) -> Bools:
    """Tell for each probe whether its curve, threshold and gain are like those that the nearest rows suggest."""
    near = _witnesses(table, probes)
    eta, low, high, volts = network.eta(table.kind, probes), near.min(axis=0), near.max(axis=0), SWEEP_V[::2]
    own = sweep(table.kind, eta, volts)
    backed = np.zeros(len(probes), bool)
    for witness in near:
        backed[~backed] = gap_v(own[~backed], sweep(table.kind, witness[~backed], volts)) < tolerance_v
    backed &= np.abs(eta - np.clip(eta, low, high))[:, _THRESHOLD] < _THRESHOLD_SLACK_V
    if has_gain(table.kind):
        backed &= (eta[:, GAIN] > low[:, GAIN] / _GAIN_SLACK) & (eta[:, GAIN] < high[:, GAIN] * _GAIN_SLACK)
    if len(table.rejected):
        backed &= KDTree(table.sizing).query(probes)[0] <= KDTree(table.rejected).query(probes)[0]
    return backed


def _witnesses(table: SpiceTable, probes: Floats) -> Floats:
    """Return eta, (witnesses, probes, ETAS), of a plane through the rows around each probe and of the nearest few."""
    sizing, probes = table.sizing[:, : table.components.count], probes[:, : table.components.count]
    around = KDTree(sizing / sizing.std(axis=0)).query(probes / sizing.std(axis=0), _PLANE_ROWS)[1]
    basis = np.insert(sizing[around] - probes[:, None], 0, 1, axis=2)
    share = np.linalg.solve(basis.swapaxes(1, 2) @ basis, basis.swapaxes(1, 2))[:, 0]
    eta = table.eta[around]
    plane = np.einsum("pr,pre->pe", share, eta)
    if has_gain(table.kind):
        plane[:, GAIN] = np.exp((share * np.log(eta[:, :, GAIN])).sum(axis=1))
    return np.concatenate([plane[None], eta[:, :_NEIGHBOURS].swapaxes(0, 1)])
