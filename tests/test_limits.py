"""Past a limit, and for damaged input, the answer is a quick and clear error."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocircuit as ec
from fitness.goal import make_goal
from hardware.design import family_names, read_blueprint
from hardware.views import views_of
from tests.support import FIXTURES, python

CAPPED = """
import resource, numpy as np, evocircuit as ec
ec.evolve
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + (2 << 30),) * 2)
for case in {}:
    try:
        eval("ec.evolve(" + case + ")")
    except ec.InputError as error:
        print(error)
"""
PAST_THE_LIMITS = {
    "'long.csv.gz'": "rows; the limit is 10,000,000",
    "'huge.csv'": "more than 2 GB",
    "'stray.xlsx'": "limit exceeded",
    "np.broadcast_to(0.0, (10**9, 3))": "rows; the limit is 10,000,000",
    "np.broadcast_to(0.0, (10, 10**7))": "columns; the limit is 2,000",
    "np.broadcast_to(0.0, (10**6, 1000))": "cells; the limit is 200,000,000",
    "np.broadcast_to(0.0, (10**6, 100, 100)), hardware='recurrent'": "columns; the limit is 2,000",
    "np.arange(3000.0)[:, None] % 7, np.arange(3000) % 300": "300 classes; the limit is 200",
    "'iris', population=10**9": "less than or equal to 200000",
    "'iris', islands=10**9": "less than or equal to",
    "'iris', fitness='-' * 500 + 'accuracy'": "100 operations deep",
    "'iris', fitness='(' * 900 + 'accuracy' + ')' * 900": "too many nested",
    "'iris', fitness='accuracy+' * 10**6 + '1'": "longer than 2000",
}


def test_what_is_past_a_limit_is_refused_under_a_memory_cap():
    Path("long.csv.gz").write_bytes(gzip.compress(b"x,label\n" + b"1,a\n2,b\n" * 5_100_000, 1))
    with Path("huge.csv").open("wb") as sparse:
        sparse.truncate(3 << 30)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save("stray.xlsx")
    done = python(CAPPED.format(list(PAST_THE_LIMITS)), timeout=100)
    assert done.stderr == ""
    for expected, message in zip(PAST_THE_LIMITS.values(), done.stdout.splitlines(), strict=True):
        assert expected in message


def test_a_pipe_has_the_same_limit_as_a_file(monkeypatch):
    monkeypatch.setattr("runs.data.text_file.MAX_FILE_BYTES", 100)
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as pipe:
        pipe.write(b"x,label\n" + b"1,a\n2,b\n" * 20)
    with os.fdopen(reader, "rb"), pytest.raises(ec.InputError, match="which is the limit"):
        ec.evolve(f"/dev/fd/{reader}")


@pytest.mark.parametrize("hardware", family_names())
@given(st.data())
def test_any_damage_to_a_design_is_refused_or_leaves_one_that_runs_and_exports(hardware, data):
    record = holder = json.loads((FIXTURES / hardware / "best.json").read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or not holder[key] or data.draw(st.integers(0, 4)) == 0:
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, -1, 0, 1, 7, 10**12, 1e300, np.nan, "n0", "x0", "", [], {}, True]))
    try:
        blueprint = read_blueprint(record)
    except ec.InputError:
        return
    assert np.isfinite(blueprint.scores(np.ones((40, len(blueprint.features()))))).all()
    assert views_of(blueprint).drawing().svg().startswith("<svg")


WORDS = [
    "accuracy",
    "area_mm2",
    "1",
    "0",
    "1e308",
    "9" * 400,
    "-",
    "+",
    "*",
    "/",
    "**",
    "(",
    ")",
    ",",
    "log(",
    "max(",
    ".",
    "[",
    "'",
    "\0",
    "j",
]


@given(st.one_of(st.lists(st.sampled_from(WORDS), max_size=9).map("".join), st.text(max_size=12)))
def test_any_text_as_a_fitness_is_refused_or_gives_scores(text):
    try:
        goal = make_goal(text, {}, ["accuracy", "area_mm2"])
    except ec.InputError:
        return
    assert not np.isnan(goal.score({"accuracy": np.array([0, 0.5]), "area_mm2": np.array([0, 90.0])})).any()
