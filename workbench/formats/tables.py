"""CSV and TSV as people save them: any usual separator, blank rows, a title above the header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice, repeat, starmap
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT
from workbench.formats.names import listed
from workbench.formats.records import Cells, Expected, Sheet, Table, is_code, is_number
from workbench.formats.textfile import TextFile, lines_of

NumberedCells = tuple[int, list[str]]  # a line and its cells

TITLE_LINES = 30
_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 200
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]|"")*+)(?:"(?=[\t\n])|\Z)')


class TopRow(NamedTuple):
    """A row near the top of a sheet, which may be its header."""

    line: int
    cells: list[str]
    separator: str = ""

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))


def read_delimited(file: TextFile, expected: Expected) -> Table | None:
    """The table in a CSV or TSV, or None if the file is not one."""
    candidates = list(_candidates(file))
    is_tabbed = file.suffix in (".tsv", ".tab") or bool(re.match(r"\s*.*\t.*\S", file.head))
    # A spreadsheet may have saved the file with commas under its old name, or with quotes.
    is_resaved = "\t" not in file.head and bool(re.match(r'(?:"?[\w-]*\d"?[,;].*\n){2}', file.head))
    is_csv = file.suffix == ".csv" or (is_tabbed and is_resaved)
    is_sheet = is_tabbed or is_csv
    if is_tabbed and not is_csv:  # commas in a row of prose are no separators
        likely = [row for row in candidates if row.separator == "\t"]
    else:
        likely = candidates
    may_be_trec = not (is_csv or file.head.startswith('"') or _open_with_a_query(likely))
    header = named_header(candidates, expected, least_roles=1 if is_sheet else 2)
    if not header and expected.reads_lines and not is_sheet:
        top = [row for row in candidates[:1] if not row.cells[0].startswith("#")]
        spaced = [TopRow(row.line, row.cells[0].split(), " ") for row in top]
        header = named_header(spaced, expected, 2)
    if not header and is_sheet:
        header = unnamed_header(likely)
    rows: Iterator[NumberedCells]
    if header:
        rows = dropwhile(lambda row: row[0] <= header.line, _rows(file, header))
        cells = under_header(file.name, header, rows, expected.least_cells)
    elif likely and is_sheet and not (expected.reads_lines and may_be_trec):
        separator = Counter(row.separator for row in likely).most_common(1)[0][0]
        rows = _rows(file, TopRow(1, [], separator))
        cells = without_header(file.name, rows, expected, separator)
    else:
        return None
    return Sheet(file.name, cells, done=lambda: file.done)


def named_header(
    candidates: Sequence[TopRow], expected: Expected, least_roles: int = 1
) -> TopRow | None:
    """The first row that names what is expected. One name may be a value, such as `title`."""
    for row in candidates:
        roles = expected.roles_named(row.cells)
        above = [other for other in candidates if other.line < row.line]
        is_set_apart = all(other.line < row.line - 1 for other in above)
        is_widest = all(other.width < row.width for other in above)
        is_first = is_set_apart or is_widest
        if roles > 1 or (roles >= least_roles and is_first and _could_be_names(row.cells)):
            return row
    return None


def unnamed_header(candidates: Sequence[TopRow]) -> TopRow | None:
    """The first of the widest rows, if its cells look like names though none is a usual one."""
    widths = Counter((row.separator, len(row.cells)) for row in candidates if row.width > 1)
    if not widths:
        return None
    [(shape, _)] = widths.most_common(1)
    rows = [row for row in candidates if (row.separator, len(row.cells)) == shape]
    top = next(row for row in rows if row.width > 1)
    if not _could_be_names(top.cells):
        return None
    below = [row.cells for row in rows if row.line > top.line]
    columns = list(zip(*below, strict=True))
    for name, cells in zip(top.cells, columns, strict=False):
        if is_code(name) and set(map(_without_digits, cells)) == {_without_digits(name)}:
            return None  # `q1` above `q2` and `q3` is one of them
    # A CSV nearly always has a header. In a TSV, some column must set the first row apart.
    stands_out = any(not any(_could_be_names([cell]) for cell in cells) for cells in columns)
    is_prose = any(len(cell.split()) > 2 or not cell.isascii() for cell in top.cells)
    return top if top.separator != "\t" or (stands_out and not is_prose) else None


def under_header(
    source: str, header: TopRow, rows: Iterable[NumberedCells], least_cells: int | None
) -> Cells:
    """The rows that are not blank."""
    filled = [name for name in header.cells if name]
    if len(set(filled)) < len(filled):
        message = f"two columns share a name: {listed(filled)}. Rename one."
        raise WorkbenchError(message, source, header.line)
    return Cells(header.cells, _as_wide_as_header(source, header, rows, least_cells))


def _as_wide_as_header(
    source: str, header: TopRow, rows: Iterable[NumberedCells], least_cells: int | None
) -> Iterator[NumberedCells]:
    names = header.cells
    width = len(names)
    for line, raw in rows:
        cells = [*map(str.strip, raw)]
        # Files that are joined end to end repeat the header.
        if not any(cells) or (cells == names and width > 1):
            continue
        if len(cells) != width:
            if any(cells[width:]) or any(names[len(cells) : least_cells]):
                raise WorkbenchError(
                    f"the row has {len(cells)} cells, and the header has {width}. Add what is "
                    f"missing, or put quotes around text that holds {header.separator!r}.",
                    source,
                    line,
                )
            cells = cells[:width] + [""] * (width - len(cells))
        yield line, cells


def without_header(
    source: str, rows: Iterable[NumberedCells], expected: Expected, separator: str = ""
) -> Cells:
    """The rows that are not blank, with the names that the first rows' values suggest."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    sample = list(islice(filled, _SAMPLE_ROWS))
    if not sample:
        return Cells([], iter([]))
    while len(sample) > 1 and _is_title(sample[0][1], sample[-1][1]):
        del sample[0]
    [(width, _)] = Counter(len(cells) for _, cells in sample).most_common(1)
    usual = [[*map(str.strip, cells)] for _, cells in sample if len(cells) == width]
    while not any(cells[width - 1] for cells in usual):
        width -= 1
    names = expected.name_columns([cells[:width] for cells in usual])
    return Cells(names, _of_width(source, chain(sample, filled), names, width, separator))


def _of_width(
    source: str, rows: Iterable[NumberedCells], names: Sequence[str], width: int, separator: str
) -> Iterator[NumberedCells]:
    for line, cells in rows:
        if len(cells) > width and (separator == "\t" or not any(cells[width:])):
            cells[width - 1 :] = ["\t".join(cells[width - 1 :])]  # spare tabs stay in the text
        if len(cells) != width or len(names) != width:
            between = "tabs" if separator == "\t" else repr(separator or ",")
            raise WorkbenchError(
                f"expected {listed(names)} with {between} between. "
                "For other columns, add a header that names them.",
                source,
                line,
            )
        yield line, [*map(str.strip, cells)]


def _open_with_a_query(rows: Sequence[TopRow]) -> bool:
    """Whether rows of three cells start with words, and not with TREC's `301 0` or `301 Q0`."""
    has_words = any(re.match(r"[^\s#]+ +(?!Q0)[^\W\d]", row.cells[0]) for row in rows)
    return has_words and all(row.width == 3 for row in rows)


def _is_title(cells: list[str], usual: list[str]) -> bool:
    """Whether a row is only some words, where a usual row has an id and more."""
    if any(cells[1:]) or " " in usual[0] or not any(usual[1:]):
        return False
    return " " in cells[0].strip() or (is_code(usual[0]) and not is_code(cells[0]))


def _without_digits(text: str) -> str:
    return re.sub(r"\d+", "", text)


def _could_be_names(cells: list[str]) -> bool:
    if re.search(r"\d", cells[0]) and not cells[0].startswith("Unnamed"):  # as pandas has it
        return False
    return not any(is_number(c) or "://" in c or len(c.split()) > 4 or len(c) > 60 for c in cells)


def _candidates(file: TextFile) -> Iterator[TopRow]:
    """Each of the first lines, split by each separator that it has."""
    for line, text in enumerate(file.head.split("\n", TITLE_LINES)[:TITLE_LINES], 1):
        present = sorted(filter(text.count, _SEPARATORS), key=text.count, reverse=True)
        for separator in present or ["," if file.suffix == ".csv" else "\t"]:
            cells = text.split(separator)
            with suppress(csv.Error):
                cells = next(_reader(iter([text]), separator), [])
            if any(map(str.strip, cells)):
                yield TopRow(line, [*map(str.strip, cells)], separator)


def _rows(file: TextFile, first: TopRow) -> Iterator[NumberedCells]:
    """The rows from the line of `first` on."""
    if first.separator != "\t":
        yield from _quoted_rows(file, islice(file.lines(), first.line - 1, None), first.separator)
        return
    # Some programs quote a TSV as they do a CSV, and for others a quote is only a character.
    # The first quotes in the file decide for all of it.
    blocks = file.blocks()
    is_literal = False
    for start, block in blocks:
        if not is_literal and '"' in block:
            if _has_quoted_cells(block):
                lines = chain.from_iterable(starmap(lines_of, chain([(start, block)], blocks)))
                yield from _quoted_rows(file, lines, "\t")
                return
            is_literal = True
        yield from enumerate(map(str.split, block.split("\n")[:-1], repeat("\t")), start)


def _has_quoted_cells(block: str) -> bool:
    """Whether a program that quotes cells could have written these lines of a TSV."""
    if '"' in _QUOTED_CELL.sub("", block):
        return False
    cells = _QUOTED_CELL.findall(block)
    if any("\n" in cell for cell in cells):
        return len({line.count("\t") for line in block.split("\n") if line}) > 1
    quotes_everything = block.lstrip().startswith('"')
    needed = [bool(re.search('["\t]', cell)) for cell in cells]
    # Excel also quotes text with a comma or a semicolon.
    by_excel = all(not cell or "," in cell or ";" in cell for cell in cells)
    return quotes_everything or any(needed) or by_excel


def _quoted_rows(
    file: TextFile, lines: Iterator[tuple[int, str]], separator: str
) -> Iterator[NumberedCells]:
    csv.field_size_limit(max(MAX_DOCUMENT, csv.field_size_limit()))
    between = re.escape(separator)
    # Quepid doubles the quotes in a cell without putting quotes around it: 27"" monitor.
    is_suspect = re.compile(f'(?:^|{between})(?:[^"{between}]++""|""[^"{between}])').search
    cell = re.compile(
        f'(?<![^{between}])(?: *"(?:[^"]|"")*+(?:"(?={between}|$)|$)'
        f'|(?P<bare>(?:[^"{between}]|"")++)(?={between}|$))'
    )
    start = 0  # the line of the row that is being read

    def texts() -> Iterator[str]:
        nonlocal start
        for line, text in lines:
            if not start:
                start = line
                if '""' in text and is_suspect(text):
                    text = cell.sub(lambda found: f'"{found[0]}"' if found[1] else found[0], text)
            yield text + "\n"

    try:
        for cells in _reader(texts(), separator):
            yield start, cells
            start = 0
    except csv.Error as error:
        quoting = 'a quote is out of place. Close it, and write a quote inside text as "".'
        raise file.error(LONG_DOCUMENT if "limit" in str(error) else quoting, start) from None


def _reader(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True)
