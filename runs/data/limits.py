"""The largest data that a run takes."""

from hardware.errors import InputError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 10_000_000, 2000, 200_000_000
MAX_FILE_BYTES = 2 << 30


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    sizes = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for what, size, limit in sizes:
        if size > limit:
            raise InputError(f"The data has {size:,} {what}; the limit is {limit:,}.")
