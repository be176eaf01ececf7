"""Keep sizings where the SPICE tables back the surrogates: inside any of a few balls."""

import numpy as np

from hardware.arrays import Floats
from hardware.kernels import inline
from hardware.lanes import LANES, least, load, spread
from hardware.printed.surrogate import SIZES

BALLS = LANES
_BALL_NUMBERS = np.arange(BALLS, dtype=np.float32)[None]


@inline
def keep_backed(balls: Floats, kind: int, sizing: Floats) -> None:
    """Move a sizing, in place, to the nearest point of the nearest ball."""
    squares = spread(0.0)
    for size in range(SIZES):
        offset = sizing[size] - load(balls, kind, size)
        squares += offset * offset
    outside = np.sqrt(squares) - load(balls, kind, SIZES)
    gap = least(outside)
    if gap > 1e-5:
        ball = int(least(load(_BALL_NUMBERS, 0) + BALLS * (outside > gap)))
        share = gap / (gap + balls[kind, SIZES, ball])
        for size in range(SIZES):
            sizing[size] += share * (balls[kind, size, ball] - sizing[size])
