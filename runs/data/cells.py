"""Read one column of a table as numbers or as text."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hardware.arrays import Bools, Floats, Ints
from hardware.errors import InputError, listed
from runs.data.numbers import MISSING, decimal_mark, readings
from runs.data.table import Table


def spellings(column: pd.Series) -> tuple[Ints, list[str]]:
    """Return each row's code and the distinct texts that the codes stand for. A missing cell is the empty text."""
    codes, values = pd.factorize(column)
    texts = [str(int(own)) if isinstance(own, float) and own.is_integer() else str(own).strip() for own in values]
    merged, distinct = pd.factorize(np.array([*texts, ""], object))
    return merged[codes], list(distinct)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text


def holds_numbers(column: pd.Series) -> bool:
    """Tell whether a column has a numeric type."""
    return column.dtype.kind in "iuf"


def read_numbers(table: Table, column: pd.Series) -> tuple[Floats, Bools]:
    """Return a column's numbers, with NaN for cells that are missing or not numbers, and which are the latter.

    Reading text is slow, so the numbers take the column's place in the table if that loses no word.
    """
    if holds_numbers(column) or column.dtype.kind == "b":
        return column.to_numpy(float, na_value=np.nan), np.zeros(len(column), bool)
    codes, texts = spellings(column)
    found = [readings(text) for text in texts]
    unclear = [len(set(own.values())) > 1 for own in found]
    mark = (decimal_mark(texts) or table.decimal) if any(unclear) else "."
    if mark is None and any(commas := [doubt and "," in text for doubt, text in zip(unclear, texts, strict=True)]):
        raise InputError(
            f"{table.where(column, np.array(commas)[codes])}: the comma in {texts[commas.index(True)]!r} could mark "
            "decimals or thousands. Say which is the decimal mark with the setting decimal=',' or decimal='.'."
        )
    numbers = np.array([own.get(mark or ".", next(iter(own.values()), np.nan)) for own in found])[codes]
    words = np.array([not own and text.casefold() not in MISSING for own, text in zip(found, texts, strict=True)])
    if not words.any():
        table.cells[column.name] = numbers
    return numbers, words[codes]


def only_numbers(table: Table, column: pd.Series, numbers: Floats, words: Bools, advice: str = "") -> Floats:
    """Refuse a column that `read_numbers` found words or infinities in."""
    if words.any():
        raise InputError(f"{table.where(column, words)}: {str(column[words].iloc[0])!r} is not a number.{advice}")
    if (huge := np.abs(numbers) > 1e150).any():
        raise InputError(f"{table.where(column, huge)}: the number is infinite or too large.")
    return numbers


def read_categories(table: Table, column: pd.Series, letter_case: str | None) -> tuple[Ints, list[str]]:
    """Like `spellings`, after settling whether texts that differ only by letter case are the same."""
    codes, texts = spellings(column)
    alike: dict[str, list[int]] = defaultdict(list)
    for code in (-np.bincount(codes, minlength=len(texts))).argsort(kind="stable"):
        alike[_folded(texts[code])].append(code)
    if letter_case == "keep":
        return codes, texts
    # Unicode's two ways to write an accented letter look the same and mean the same.
    clashes = (own for own in alike.values() if len({unicodedata.normalize("NFC", texts[code]) for code in own}) > 1)
    if letter_case is None and (clash := next(clashes, None)):
        raise InputError(
            f"{table.where(column, codes == clash[1])}: {listed(texts[code] for code in clash)} differ only in letter "
            "case, width or a full stop. Use the setting letter_case=merge if they are the same, or "
            "letter_case=keep if not."
        )
    return np.array([alike[_folded(text)][0] for text in texts])[codes], texts


def match(texts: Sequence[str], known: Sequence[str]) -> Ints:
    """Return each text's place in `known`, or -1. Letter case and the spelling of a number count only if they must."""

    def loosely(text: str) -> object:
        return readings(text).get(".", _folded(text))

    exact, loose = {text: at for at, text in enumerate(known)}, {}
    for text, at in exact.items():
        loose[loosely(text)] = -1 if loosely(text) in loose else at
    return np.array([exact[text] if text in exact else loose.get(loosely(text), -1) for text in texts], int)
