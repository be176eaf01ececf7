"""Random numbers for kernels. They come from a key that the caller passes in, never from hidden state."""

import numpy as np

from hardware.arrays import Ints
from hardware.kernels import inline

_ODD = np.uint64(0x9E3779B97F4A7C15)


@inline
def scramble(key: int, counter: int) -> np.uint64:
    """Return 64 random bits for a key and a counter (the SplitMix64 generator)."""
    bits = np.uint64(key) + _ODD * np.uint64(counter)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def pick(key: int, counter: int, count: int) -> int:
    """Return a whole number in [0, count) for a key and a counter. `count` is below 2**32."""
    return int(np.int64(((scramble(key, counter) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@inline
def below(stream: Ints, count: int) -> int:
    """Draw a whole number in [0, count). `stream` holds a key and a counter."""
    stream[1] += 1
    return pick(stream[0], stream[1], count)


@inline
def uniform(stream: Ints) -> float:
    """Draw from [0, 1)."""
    return below(stream, 1 << 24) / (1 << 24)


def new_key(rng: np.random.Generator) -> int:
    """Draw a key to hand to a kernel."""
    return int(rng.integers(1 << 62))
