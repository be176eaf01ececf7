"""Settings from a file: our TOML, or the config file of neat-python."""

import configparser
import logging
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from hardware.errors import InputError, listed

log = logging.getLogger("evocircuit")

_NEAT_CHANCES = {
    "node_add_prob": "add_node",
    "node_delete_prob": "delete_node",
    "conn_add_prob": "add_edge",
    "conn_delete_prob": "delete_edge",
    "enabled_mutate_rate": "toggle",
    "activation_mutate_rate": "move_pointer",
    "weight_mutate_rate": "perturb",
    "compatibility_threshold": "species_threshold",
}
# Each with the least value that we take. A run never loses its best genome, so an elitism of 0 becomes 1.
_NEAT_COUNTS = {
    "pop_size": ("population", None),
    "seed": ("seed", None),
    "num_hidden": ("start_hidden", None),
    "max_stagnation": ("stagnation", None),
    "species_elitism": ("protected_species", 1),
    "elitism": ("elites", 1),
}
_NEAT_STEP = ("weight_mutate_power", "weight_min_value", "weight_max_value")


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the settings in a file. One with a [NEAT] section is neat-python's."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        if not re.search(r"^\s*\[NEAT\]", text, re.MULTILINE | re.IGNORECASE):
            return tomllib.loads(text)
        parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
        parser.read_string(text)
    except (OSError, UnicodeError, tomllib.TOMLDecodeError, configparser.Error) as error:
        raise InputError(f"Cannot read the config file {os.fspath(path)}: {error}") from None
    return from_neat({key: value for section in parser.values() for key, value in section.items()})


def from_neat(given: Mapping[str, str], without: Collection[str] = ()) -> dict[str, Any]:
    """Return our settings for neat-python's keys. Log those that have no counterpart, or that we do `without`."""
    left = {key: value for key, value in given.items() if (key, value.lower()) != ("seed", "none")}

    def take(key: str, kind: type[int] | type[float]) -> Any:
        try:
            return kind(left.pop(key))
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise InputError(f"The neat-python key {key!r} must be {wanted}, not {given[key]!r}.") from None

    settings = {ours: take(key, float) for key, ours in _NEAT_CHANCES.items() if key in left}
    for key, (ours, least) in _NEAT_COUNTS.items():
        if key in left and key not in without:
            settings[ours] = take(key, int) or least or 0
    if left.keys() >= set(_NEAT_STEP):
        power, low, high = (take(key, float) for key in _NEAT_STEP)
        if high <= low:
            raise InputError("The neat-python key 'weight_max_value' must be above 'weight_min_value'.")
        settings["step"] = min(2 * power / (high - low), 2)  # our values span -1 to 1
    if left:
        log.warning("These keys of neat-python have no counterpart, and no effect: %s.", listed(left, len(left)))
    return settings
