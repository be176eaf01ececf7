"""How the columns of a wide table make up series: t0, t1, ..., or c0_t0, c0_t1, ... for several channels."""

import re
from collections.abc import Sequence

STEP_COLUMN = re.compile(r"(?:(.+)[_ .-])?t(\d{1,9})", re.IGNORECASE)
ONLY_CHANNEL = "signal"


def channels_of(columns: Sequence[str]) -> dict[str, list[str]]:
    """Return the columns of each channel. Columns that are not named as steps are all one channel."""
    channels: dict[str, list[str]] = {}
    for column in columns:
        found = STEP_COLUMN.fullmatch(column)
        channels.setdefault(found[1].lower() if found and found[1] else ONLY_CHANNEL, []).append(column)
    return channels
