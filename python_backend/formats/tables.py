"""Tables of numbers as people save them, and as we write them.

Cells may be split by commas, semicolons, tabs or spaces, and be quoted. A title may stand above
the header, empty rows may stand anywhere, and the decimal mark may be a comma.
"""

import csv
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import mode

import msgspec
import numpy as np

from python_backend.core.errors import FormatError
from python_backend.core.motion import Floats
from python_backend.formats.text import read_blocks

MAX_CELLS = 250_000_000
_SEPARATORS = "\t;, "
_LINES_SEARCHED = 40
_JSON_NUMBERS = msgspec.json.Decoder(list[float])
_JSON_CELLS = msgspec.json.Decoder(list[float | None])
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|#{3,}[,;\t])")  # But not a spreadsheet's #DIV/0!
_UNIT = re.compile(r"[\[(]?(-|%|°|deg|rad|sec|[cmkuµ]?[msgnv](/s|.?m)?)?[\])]?", re.IGNORECASE)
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
    cells, number = bytearray(), shape.start + 1  # Grows in place, so memory is needed once.
    for lines in chain([top[shape.start :]], pieces):
        cells += _parse(shape, lines, number).tobytes()
        number += len(lines)
        if len(cells) > 8 * MAX_CELLS:
            raise FormatError(f"{path} has over {MAX_CELLS:,} cells. Split it into parts.")
    values = np.frombuffer(cells).reshape(-1, len(shape.columns))
    if not len(values):
        raise FormatError(f"{path} has no rows of numbers. Check that it was saved whole.")
    names = tuple(shape.names[i] for i in shape.columns) if shape.names else ()
    return Table(names, values, "\n".join(top[: shape.start]))


def format_rows(
    values: Floats, decimals: int, separator: str = ",", absent: str = ""
) -> Iterator[bytes]:
    """Yield rows of text in pieces, with `absent` for what is not a finite number."""
    for start in range(0, len(values), 256):
        rows = np.round(values[start : start + 256], decimals) + 0.0
        # JSON's encoder prints floats ten times as fast as Python's formatting does.
        text = msgspec.json.encode(rows.tolist())[2:-1] + b",["
        if not np.isfinite(rows).all():
            text = text.replace(b"null", absent.encode())
        text = text.replace(b".0,", b",").replace(b".0]", b"]").replace(b"],[", b"\n")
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
    return bool(line.strip(_SEPARATORS + '"\xa0')) and not _COMMENT.match(line)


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
    filled = (i for i, line in enumerate(top) if _has_content(line.removeprefix("#")))
    sample = {i: top[i][bool(_COMMENT.match(top[i])) :] for i in islice(filled, _LINES_SEARCHED)}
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
    width = _width(names) or mode(_width(row) for i, row in rows.items() if i >= start)
    columns = [i for i in range(width) if wanted is None or wanted(names[i])]
    cells = (cell for i, row in rows.items() if i >= start for cell in row)
    decimal_point = any("." in cell and _number(cell) is not None for cell in cells)
    return _Shape(path, separator, not decimal_point, names, width, columns, start)


def _width(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _only_units(row: list[str]) -> bool:
    return any(row) and all(map(_UNIT.fullmatch, row))


def _find_header(
    path: Path, rows: dict[int, list[str]], wanted: Callable[[str], bool] | None
) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and that at which the numbers start."""
    if wanted is not None:
        found = {
            i: sum(wanted(cell) for cell in row if _number(cell) is None) for i, row in rows.items()
        }
        header = max(found, key=found.__getitem__)
        if not found[header]:
            raise FormatError(f"{path} has none of the columns needed. Check its header.")
        return header, header + 1 + _only_units(rows.get(header + 1, []))
    filled = {i: sum(map(bool, row)) for i, row in rows.items()}
    first = next((i for i, row in rows.items() if len(_numbers_in(row)) * 2 > filled[i]), None)
    if first is None:
        raise FormatError(f"{path} has no rows of numbers. Check that it is the right file.")
    # A title that a spreadsheet has padded with empty cells is not a header.
    above = [i for i in rows if i < first and filled[i] * 2 > filled[first]]
    if len(above) > 1 and _only_units(rows[above[-1]]):
        above.pop()
    return (above[-1] if above else None), first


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
    mark = shape.separator
    if mark != ",":
        point = "." if shape.decimal_comma else "?"
        lines = [line.replace(",", point) for line in lines]
        lines = [(_squeezed(line) if mark == " " else line).replace(mark, ",") for line in lines]
    if len({line.count(",") for line in lines}) != 1:
        raise ValueError
    values = _numbers(",".join(lines)).reshape(len(lines), -1)
    if values.shape[1] < shape.width or not np.isnan(values[:, shape.width :]).all():
        raise ValueError
    return (
        values[:, : shape.width] if len(shape.columns) == shape.width else values[:, shape.columns]
    )


def _squeezed(line: str) -> str:
    return " ".join(line.split()) if "  " in line or "\t" in line else line.strip()


def _numbers(cells: str) -> Floats:
    """Read cells split by commas. JSON's decoder is the fastest at hand, where they suit it."""
    with suppress(msgspec.DecodeError):
        numbers = _JSON_NUMBERS.decode(f"[{cells}]")
        return np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))
    filled = f",{cells},".replace(",,", ",null,").replace(",,", ",null,")[1:-1]
    with suppress(msgspec.DecodeError):
        return np.array(_JSON_CELLS.decode(f"[{filled}]"), dtype=float)
    return np.array(filled.replace("null", "nan").split(","), dtype=float)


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
