"""Tables of numbers as people save them, and as we write them.

Cells may be split by commas, semicolons, tabs or spaces, and be quoted. A title may stand above
the header, empty rows may stand anywhere, and the decimal mark may be a comma.
"""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np

from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats
from python_backend.formats.text import read_blocks

MAX_CELLS = 250_000_000
_SEPARATORS = "\t;, "
_LINES_SEARCHED = 40
_ABSENT = {"", "na", "n/a", "#n/a", "null", "none", "-nan(ind)"}


@dataclass(frozen=True, slots=True)
class Table:
    """A header's names, or none if there is no header, and a number or NaN for each cell."""

    names: tuple[str, ...]
    values: Floats  # (rows, columns)
    title: str = ""  # What stands above the numbers, header and all.


def read_table(path: Path, wanted: Callable[[str], bool] | None = None) -> Table:
    """Read a plain or compressed table. Empty cells become NaN, and empty rows are left out.

    With `wanted`, only columns whose names it accepts are read, so the others may hold text.
    """
    return parse_table(path, read_blocks(path), wanted)


def parse_table(
    path: Path, blocks: Iterable[str], wanted: Callable[[str], bool] | None = None
) -> Table:
    """Do the work of `read_table` on pieces of whole lines. The path is for messages."""
    pieces = (block.removesuffix("\n").split("\n") for block in blocks)
    top: list[str] = []
    for lines in pieces:
        top += lines
        if sum(map(_has_content, top)) >= _LINES_SEARCHED:
            break
    shape = _find_shape(path, top, wanted)
    parts, number, cells = [], shape.start + 1, 0
    for lines in chain([top[shape.start :]], pieces):
        parts.append(_parse(shape, lines, number))
        number, cells = number + len(lines), cells + parts[-1].size
        if cells > MAX_CELLS:
            raise FormatError(f"{path} has over {MAX_CELLS:,} cells. Split it into parts.")
    values = np.concatenate(parts)
    if not len(values):
        raise FormatError(f"{path} has no rows of numbers. Check that it was saved whole.")
    names = tuple(shape.names[i] for i in shape.columns) if shape.names else ()
    return Table(names, values, "\n".join(top[: shape.start]))


def format_rows(
    values: Floats, decimals: int, separator: str = ",", absent: str = ""
) -> Iterator[bytes]:
    """Yield rows of text in pieces, with `absent` for what is not a finite number."""
    for start in range(0, len(values), 256):
        rows = (np.round(values[start : start + 256], decimals) + 0.0).tolist()
        # JSON's encoder prints floats ten times as fast as Python's formatting does.
        text = msgspec.json.encode(rows)[2:-2].replace(b"],[", b",\n") + b",\n"
        text = text.replace(b"null", absent.encode()).replace(b".0,", b",").replace(b",\n", b"\n")
        yield text.replace(b",", separator.encode())


@dataclass(frozen=True, slots=True)
class _Shape:
    path: Path
    separator: str
    decimal_comma: bool
    names: list[str]
    width: int
    columns: Sequence[int]
    start: int  # The index of the first line below the header.


def _has_content(line: str) -> bool:
    return bool(line.strip(_SEPARATORS + '"\xa0')) and not line.startswith("#")


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        cells = line.split(None if separator == " " else separator)
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
    return [cell.strip() for cell in cells]


def _number(cell: str, decimal_comma: bool = True) -> float | None:
    if cell.lower() in _ABSENT:
        return np.nan
    try:
        return float((cell.replace(",", ".") if decimal_comma else cell).replace("−", "-"))
    except ValueError:
        return None


def _numbers_in(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell and _number(cell) is not None]


def _find_shape(path: Path, top: list[str], wanted: Callable[[str], bool] | None) -> _Shape:
    filled = (i for i, line in enumerate(top) if _has_content(line.lstrip("#")))
    sample = {i: top[i].lstrip("#") for i in islice(filled, _LINES_SEARCHED)}
    if not sample:
        raise FormatError(f"{path} is empty. Check that it was saved whole.")
    last = list(sample.values())[-3:]
    separator = max(
        (s for s in _SEPARATORS if s == " " or s in last[-1]),
        key=lambda s: sum(len(_numbers_in(_split(line, s))) for line in last),
    )
    if separator == " " and len(last[-1].split()) == 1:
        separator = ";"  # One column, whose name may have spaces.
    rows = {i: _split(line, separator) for i, line in sample.items()}
    header, start = _find_header(path, rows, wanted)
    names = [] if header is None else rows[header]
    width = max(i + 1 for i, cell in enumerate(names or rows[start]) if cell)
    columns = [i for i in range(width) if wanted is None or wanted(names[i])]
    numbers = "".join(
        cell for i, row in rows.items() if i >= start for cell in _numbers_in(row[:width])
    )
    return _Shape(path, separator, "." not in numbers, names, width, columns, start)


def _find_header(
    path: Path, rows: dict[int, list[str]], wanted: Callable[[str], bool] | None
) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and that at which the numbers start."""
    if wanted is not None:
        header = max(rows, key=lambda i: sum(map(wanted, rows[i])))
        if not any(map(wanted, rows[header])):
            raise FormatError(f"{path} has none of the columns needed. Check its header.")
        return header, header + 1
    filled = {i: sum(map(bool, row)) for i, row in rows.items()}
    numeric = [i for i, row in rows.items() if len(_numbers_in(row)) * 2 > filled[i]]
    if not numeric:
        raise FormatError(f"{path} has no rows of numbers. Check that it is the right file.")
    above = [i for i in rows if i < numeric[0] and len(rows[i]) * 2 > len(rows[numeric[0]])]
    # A title that a spreadsheet has padded with empty cells is not a header.
    above = [i for i in above if filled[i] * 2 > filled[numeric[0]]]
    return (above[-1] if above else None), numeric[0]


def _parse(shape: _Shape, lines: list[str], number: int) -> Floats:
    try:
        return _parse_regular(shape, [line for line in lines if _has_content(line)])
    except ValueError:
        rows = [
            _parse_row(shape, line, at)
            for at, line in enumerate(lines, number)
            if _has_content(line)
        ]
        return np.array(rows, dtype=float).reshape(-1, len(shape.columns))


def _parse_regular(shape: _Shape, lines: list[str]) -> Floats:
    """Read rows of nothing but numbers and empty cells at C speed, or raise ValueError."""
    if not lines:
        raise ValueError
    mark = shape.separator
    if shape.decimal_comma and mark != ",":
        lines = [line.replace(",", ".") for line in lines]
    if mark != " ":
        gap, filled = mark * 2, f"{mark}nan{mark}"
        lines = [
            f"{mark}{line}{mark}".replace(gap, filled).replace(gap, filled)[1:-1] for line in lines
        ]
    values = np.loadtxt(lines, delimiter=mark.strip(" ") or None, comments=None, ndmin=2)
    if values.shape[1] < shape.width or not np.isnan(values[:, shape.width :]).all():
        raise ValueError
    return values[:, shape.columns]


def _parse_row(shape: _Shape, line: str, number: int) -> list[float]:
    cells = _split(line, shape.separator)
    if len(cells) < shape.width or any(cells[shape.width :]):
        raise FormatError(
            f"{shape.path}, line {number}: {shape.width} cells were expected, but there are "
            f"{len(cells)}. Correct or delete that line."
        )
    row = []
    for column in shape.columns:
        value = _number(cells[column], shape.decimal_comma)
        if value is None:
            name = shape.names[column] if shape.names else column + 1
            raise FormatError(
                f"{shape.path}, line {number}, column {name}: {cells[column][:40]!r} is not a "
                "number. Write it like -1.25, or leave the cell empty."
            )
        row.append(value)
    return row
