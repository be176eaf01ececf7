import numpy as np
import pytest

from evo.printed.descent import Loss
from evo.printed.layout import lay_out
from evo.recurrent.descent import find_gradient, studio
from genomes.printed_draft import Draft
from hardware.printed.effects import Conditions, draw
from hardware.printed.in_time import pack_series
from hardware.printed.process import ProcessChanges, process_of
from hardware.recurrent.filters import FILTER
from tests.torch_model import NAMES, surrogate, tensor, transfer


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_through_time_is_torchs(seed):
    rng, process, steps = np.random.default_rng(seed), process_of(ProcessChanges()), 12
    kinds = np.array([3, 2, 3, 2, 3])
    sizing = np.column_stack([process.parts.balls[kinds, :6, 0], [0.4, 0.2, -1, 0.55, -1]]).astype(np.float32)
    conductance = np.tril(rng.uniform(0.1, 1, (5, 9)), 3).astype(np.float32)
    circuit = lay_out(
        Draft(np.arange(5), kinds, sizing, conductance, np.array([3, 4]), np.zeros(11, np.float32))
    ).circuit
    volts, labels = rng.uniform(-0.3, 1, (32, steps, 2)), rng.integers(2, size=32)
    room, draws = studio(circuit, steps, (0.01, 1.0), 0.0), draw(Conditions(variation=0), process.aging, rng, 32, 100)
    loss = Loss(0.0, 5.0, 0.0, np.ones(2, np.float32))
    find_gradient(process.parts, circuit, pack_series(volts, labels, 2, steps), draws, loss, room, seed)

    siemens, values = (tensor(own).requires_grad_() for own in (circuit.siemens, circuit.sizing))
    signals = [tensor(np.zeros((32, steps))), tensor(np.ones((32, steps))), *tensor(volts).unbind(-1)]
    for node, kind in enumerate(kinds):
        own = range(*circuit.branch_start[node : node + 2])
        middle = sum(siemens[at] * signals[circuit.source[at]] for at in own) / sum(siemens[at] for at in own)
        signal = transfer(NAMES[kind], surrogate(NAMES[kind], values[node, :6])[0], middle)
        if sizing[node, FILTER] > 0:
            drawn, held = tensor(room.timing.printed[node])
            lag = drawn / (1 - drawn) * 1e4 ** (values[node, FILTER] - values[node, FILTER].detach())
            assert ((lag / (0.1 * 1e4 ** sizing[node, FILTER]) - 1.15).abs() < 0.151).all()
            for step in range(steps):
                held = (lag * held + signal[:, step]) / (lag + 1)
                signal = signal.select_scatter(held, 1, step)
        signals.append(signal)
    lead = 5 * (signals[-1] - signals[-2]).mean(1) * tensor(2 * labels - 1)
    (-lead).exp().log1p().mean().backward()
    for ours, theirs in ((room.by_step.gradient.siemens, siemens), (room.by_step.gradient.sizing, values)):
        np.testing.assert_allclose(ours, theirs.grad, atol=2e-5, rtol=2e-3)
    assert np.abs(values.grad[[0, 1, 3], FILTER].numpy()).min() > 1e-4
