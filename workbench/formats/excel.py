"""The sheets of an Excel workbook."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats.limits import BOMB, MAX_CELLS, is_bomb
from workbench.formats.records import Expected, Sheet, Table, text_of
from workbench.formats.tables import (
    TITLE_LINES,
    NumberedCells,
    TopRow,
    named_header,
    under_header,
    unnamed_header,
    without_header,
)

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def read_sheets(path: Path, expected: Expected) -> list[Table]:
    """A table for each sheet that is neither hidden nor empty."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = {
                sheet.name: _values(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
                for sheet in workbook.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except WorkbenchError:
        raise
    except (CalamineError, *ZIP_ERRORS) as error:
        raise WorkbenchError(
            f"cannot be read as an Excel workbook ({error}). Save it again, with no password.", path
        ) from None
    tables = []
    faults = []
    for name, values in sheets.items():
        try:
            tables.append(_table(str(path), name, values, expected))
        except WorkbenchError as fault:  # a sheet of notes need not be a table
            faults.append((len(values), fault))
    tables = [table for table in tables if table.sample]
    if faults and not any(map(expected.fit, tables)):
        raise max(faults, key=lambda fault: fault[0])[1]
    return tables


def check_zip(archive: zipfile.ZipFile, path: Path | None = None) -> None:
    """Refuse an archive that unpacks past the limit. No member is read past its stated size."""
    members = archive.infolist()
    if is_bomb(sum(m.compress_size for m in members), sum(m.file_size for m in members)):
        raise WorkbenchError(f"{BOMB} If you trust it, export it as text.", path)


def _values(sheet: Any) -> list[list[Any]]:
    """A cell that is merged downwards, such as a query beside its results, is in each row."""
    values: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in values[top + 1 : bottom + 1]:
            row[column : column + 1] = values[top][column : column + 1]
    return values


def _table(source: str, name: str, values: list[list[Any]], expected: Expected) -> Table:
    def rows(first: int) -> Iterator[NumberedCells]:
        for index in range(first, len(values)):
            yield index + 1, [_text(value) for value in values[index]]

    top = islice(rows(0), TITLE_LINES)
    candidates = [TopRow(line, cells) for line, cells in top if any(cells)]
    header = named_header(candidates, expected) or unnamed_header(candidates)
    if header:
        cells = under_header(source, header, rows(header.line), expected.least_cells)
    else:
        cells = without_header(source, rows(0), expected)
    return Sheet(source, cells, name)


def _text(value: object) -> str:
    """Excel holds every number as a float, though it shows the id 7 as `7`."""
    is_whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if is_whole else text_of(value).strip()


def _check_size(path: Path) -> None:
    """The library fills in every empty cell and copies every shared string, so count them first."""
    with zipfile.ZipFile(path) as archive:
        check_zip(archive, path)
        lengths: list[int] = []
        uses: Counter[bytes] = Counter()
        cells = 0
        for member in archive.namelist():
            if "sharedstrings" in member.lower():
                lengths = list(map(len, re.split(rb"<(?:\w+:)?si\b", archive.read(member))[1:]))
            elif member.lower().endswith(".xml"):
                content = archive.read(member)
                columns = set(re.findall(rb""" r=["']([A-Z]{1,7})\d""", content))
                rows = set(re.findall(rb""" r=["'][A-Z]*(\d{1,10})""", content))
                width = max(map(_column_number, columns), default=0)
                height = max(map(int, rows), default=0)
                cells += width * height
                uses.update(re.findall(rb't="s"[^<>]*><(?:\w+:)?v>(\d{1,10})', content))
    if cells > MAX_CELLS:
        raise WorkbenchError(
            f"its sheets span more than the limit of {MAX_CELLS:,} cells. Save it as CSV.", path
        )
    text = sum(lengths[int(index)] * n for index, n in uses.items() if int(index) < len(lengths))
    if is_bomb(path.stat().st_size, text):
        raise WorkbenchError(f"{BOMB} If you trust it, save it as CSV.", path)


def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
