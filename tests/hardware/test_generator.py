import numpy as np
import pandas as pd

from benchmarks.generator import spikes
from hardware.spiking.fitting import read_waveforms, responses
from hardware.spiking.generator import fitted
from tests.support import SHARED, needs_shared
from tests.timed import generator_step


def test_the_kernel_steps_the_documented_equations():
    inputs, state, expected = np.random.default_rng(0).uniform(0, 1.6, (40, 10)).repeat(12, axis=1), (0, 0, 0), []
    for x in inputs.T:
        output, state = generator_step(fitted()._asdict(), state, x)
        expected.append(output)
    assert np.abs(responses(fitted(), inputs) - np.transpose(expected)).max() < 1e-3
    assert np.max(expected) > 0.9


@needs_shared
def test_the_shipped_model_fires_like_the_spice_runs():
    _, inputs, outputs = read_waveforms(SHARED / "data")
    ours, theirs = ([spikes(own) for own in volts] for volts in (responses(fitted(), inputs), outputs))
    assert [len(own) for own in theirs[:15]] == list(pd.read_csv(SHARED / "data/spike/constant_response.csv").spikes)
    alike = [np.abs(own - other) for own, other in zip(ours, theirs, strict=True) if len(own) == len(other)]
    assert len(alike) >= 0.85 * len(inputs)
    assert (np.concatenate(alike).mean(axis=0) < 10).all()
