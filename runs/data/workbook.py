"""Find the sheet of a workbook that holds the table."""

import csv
import io
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from hardware.errors import InputError, listed, unknown
from runs.data.limits import check_size

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ASIDE = 0.1  # a sheet with under this share of the largest one's cells holds notes or a summary


def sheet_text(path: Path, wanted: str | None, notes: list[str]) -> bytes:
    """Return the wanted sheet as CSV, with a line for each row. By default it is the only one that holds a table."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            if wanted is not None and wanted not in book.sheet_names:
                raise unknown("sheet", wanted, book.sheet_names)
            shown = [own.name for own in book.sheets_metadata if own.visible == SheetVisibleEnum.Visible]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in ([wanted] if wanted else shown)]
    except (OSError, CalamineError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if not (sheets := [own for own in sheets if own.start]):
        return b""
    sheet, text = _largest(path, sheets), io.StringIO()
    check_size(sheet.height, sheet.width)
    if len(sheets) > 1:
        notes.append(f"Read the sheet {sheet.name!r}. For another, give the data as '{path.name}#SHEET'.")
    text.write("\n" * (sheet.start or (0, 0))[0])
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python()
    )
    return text.getvalue().encode()


def _largest(path: Path, sheets: list[CalamineSheet]) -> CalamineSheet:
    largest = max(sheets, key=lambda own: own.height * own.width)
    tables = [own.name for own in sheets if own.height * own.width >= _ASIDE * largest.height * largest.width]
    if len(tables) > 1:
        raise InputError(f"The sheets {listed(tables)} could all be the table. Name one, as in '{path}#{tables[0]}'.")
    return largest
