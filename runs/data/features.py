"""Decide which numbers a design gets from each column, and compute them for any table."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hardware.arrays import Bools, Floats
from hardware.design import Feature
from hardware.errors import InputError, listed
from runs.data.cells import holds_numbers, match, only_numbers, read_categories, read_numbers, spellings
from runs.data.limits import MAX_COLUMNS, check_size
from runs.data.settings import DataSettings
from runs.data.table import Table, find, require

MAX_CATEGORIES = 64
_ID_NAME = re.compile(
    r"(?i:(^|[\s_.-])(id|uuid|index|idx)$|^(row|no\.?|nr\.?|#|unnamed: \d+|timestamp)$)|[a-z](Id|ID)$"
)
_DATE_NAME = re.compile(r"(^|[\s_.-])date(_?time)?$", re.IGNORECASE)  # a spreadsheet may write it as a count of days
_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1(\d\d?|\d{4})\b|\d\d?:\d\d"  # 2024-01-31, 31.1.24, 09:30
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d\d|[A-Za-z]{3,9} \d\d?, \d{4}"  # 31 Jan 2024, January 31, 2024
)


def learn_features(table: Table, names: Sequence[str], train: Bools, settings: DataSettings) -> list[Feature]:
    """Return the features of the named columns, judged on the training rows. Columns left out get a note."""
    as_text = {require(name, table.names, "text column") for name in settings.text_columns}
    features: list[Feature] = []
    left_out: dict[str, list[str]] = {}
    for name in names:
        found = _column_features(table, table.cells[name], train, name in as_text, settings)
        if isinstance(found, str):
            left_out.setdefault(found, []).append(name)
        else:
            features += found
    table.notes += [f"Left out {listed(columns)}: {reason}." for reason, columns in left_out.items()]
    if not features:
        raise InputError(" ".join(["No column is left to use as an input.", *table.notes]))
    if len(features) > MAX_COLUMNS:
        raise InputError(f"The columns make {len(features):,} inputs; the limit is {MAX_COLUMNS:,}.")
    return features


def _column_features(
    table: Table, column: pd.Series, train: Bools, as_text: bool, settings: DataSettings
) -> list[Feature] | str:
    """Return a column's features, or the reason to leave it out."""
    name, asked_for = str(column.name), as_text or settings.columns is not None
    if _ID_NAME.search(name) and not asked_for:
        return "named like an ID (the setting `columns` keeps one)"
    if not asked_for and (_DATE_NAME.search(name) or (not holds_numbers(column) and _holds_dates(column))):
        return "dates or times"
    if not as_text and column.dtype.kind != "b":
        numbers, words = read_numbers(table, column)
        known = numbers[~np.isnan(numbers)]
        if words.sum() <= 0.1 * len(known) or len(np.unique(known)) > max(10, column[words].nunique()):
            advice = " If the column holds categories, name it in the setting `text_columns`."
            known = only_numbers(table, column, numbers, words, advice)[train & ~np.isnan(numbers)]
            if not len(known) or known.min() == known.max():
                return "the same in all training rows"
            if _counts_rows(numbers) and not asked_for:
                return "counts the rows, like an ID (the setting `columns` keeps one)"
            return [Feature(name, fill=float(np.median(known)))]
    distinct, rows = column[train].nunique(), train.sum()
    if distinct > max(rows / 2, 10) and not as_text:
        return "text that differs in most rows, like an ID"
    codes, texts = read_categories(table, column, settings.letter_case)
    seen = sorted(texts[code] for code in np.unique(codes[train]))
    if len(seen) < 2:
        return "the same in all training rows"
    if len(seen) > MAX_CATEGORIES:
        raise InputError(
            f"Column {name!r} has {len(seen)} different texts, such as {listed(seen, 3)}, and each would be an input; "
            f"the limit is {MAX_CATEGORIES}. Make it numeric, or name it in the setting `ignore`."
        )
    return [Feature(name, equals=text) for text in seen if text]


def _holds_dates(column: pd.Series) -> bool:
    sample = column.dropna().head(50)
    return column.dtype.kind in "mM" or (len(sample) > 0 and all(_DATE.match(str(cell)) for cell in sample))


def _counts_rows(numbers: Floats) -> bool:
    """Tell whether all numbers are whole and differ, and run in sequence or in equal steps."""
    if len(numbers) < 20 or (numbers != np.rint(numbers)).any():
        return False
    steps = np.diff(numbers)
    return bool((steps == steps[0]).all() or (np.diff(np.sort(numbers)) == 1).all())


def feature_values(
    table: Table, features: Sequence[Feature], known: Mapping[str, Sequence[str]] | None = None
) -> Floats:
    """Return (rows, features), matching columns by name. Filled gaps and texts outside the `known` ones get a note."""
    check_size(len(table.cells), len(features))
    values = np.empty((len(table.cells), len(features)), order="F")
    places: dict[str, list[int]] = {}
    for at, feature in enumerate(features):
        places.setdefault(feature.column, []).append(at)
    if absent := [name for name in places if find(name, table.names) is None]:
        raise InputError(f"The data lacks the column(s) {listed(absent)}. It has {listed(table.names, 20)}.")
    for name, own in places.items():
        column = table.cells[require(name, table.names, "column")]
        if wanted := {at: text for at in own if (text := features[at].equals) is not None}:
            choices = list(dict.fromkeys([*wanted.values(), *(known or {}).get(name, ())]))
            codes, texts = spellings(column)
            matched = match(texts, choices)[codes]
            for at, text in wanted.items():
                values[:, at] = matched == choices.index(text)
            if (strange := (matched < 0) & (codes != texts.index(""))).any():
                table.notes.append(
                    f"{table.where(column, strange)}: {texts[codes[strange.argmax()]]!r} was not in the training rows, "
                    f"so it turns no input on ({strange.sum()} such cell(s))."
                )
        for at in (at for at in own if at not in wanted):
            values[:, at] = _filled(table, column, features[at].fill)
    return values


def _filled(table: Table, column: pd.Series, fill: float | None) -> Floats:
    numbers = only_numbers(table, column, *read_numbers(table, column))
    if not (missing := np.isnan(numbers)).any():
        return numbers
    if fill is None:
        raise InputError(f"{table.where(column, missing)}: the value is missing, and the design has no `fill` for it.")
    table.notes.append(
        f"Column {column.name!r} lacks {missing.sum()} value(s); the training median {fill:g} stands in."
    )
    return np.where(missing, fill, numbers)


def categories(features: Sequence[Feature]) -> dict[str, list[str]]:
    """Return the texts that each text column is known to hold."""
    found: dict[str, list[str]] = {}
    for feature in features:
        if feature.equals is not None:
            found.setdefault(feature.column, []).append(feature.equals)
    return found
