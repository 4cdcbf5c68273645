"""CSV and TSV as people save them: any usual separator, blank rows, a title above the header."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT
from workbench.formats.names import listed
from workbench.formats.textfile import TextFile

Row = tuple[int, list[str]]

_SEPARATORS = "\t,;|"
_TITLE_LINES = 30


@dataclass
class Table:
    """A header, and the rows below it."""

    file: TextFile
    header: list[str]
    line: int
    separator: str

    def records(self, least: int | None = None) -> Iterator[tuple[int, dict[str, str]]]:
        for line, cells in self.rows(least):
            record = dict(zip(self.header, cells, strict=True))
            record.pop("", None)  # a data frame's row numbers, or a spreadsheet's spare column
            yield line, record

    def rows(self, least: int | None = None) -> Iterator[Row]:
        """Numbered rows as wide as the header. A row may end after its first `least` cells."""
        header, width = self.header, len(self.header)
        names = [name for name in header if name]
        if len(set(names)) < len(names):
            raise self.file.error(
                f"two columns share a name: {listed(names)}. Rename one.", self.line
            )
        csv.field_size_limit(max(MAX_DOCUMENT, csv.field_size_limit()))
        lines = islice(self.file.lines(), self.line - 1, None)
        _, header_text = next(lines)
        if self.separator == "\t":
            rows = self._tab_rows(lines, all_quoted='"' in header_text)
        else:
            rows = self._quoted_rows(self.line + 1, (text for _, text in lines))
        for line, raw in rows:
            cells = [*map(str.strip, raw)]
            if not any(cells) or cells == header:  # files joined end to end repeat the header
                continue
            if len(cells) != width:
                if any(cells[width:]) or any(header[len(cells) : least]):
                    raise self.file.error(
                        f"the row has {len(cells)} cells, and the header has {width}. Add what is "
                        f"missing, or put quotes around text that holds {self.separator!r}.",
                        line,
                    )
                cells = (cells + [""] * width)[:width]
            yield line, cells

    def _quoted_rows(self, first: int, texts: Iterator[str]) -> Iterator[Row]:
        reader = _reader((text + "\n" for text in texts), self.separator)
        line = first
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            quoting = 'a quote is out of place. Close it, and write a quote inside text as "".'
            raise self.file.error(
                LONG_DOCUMENT if "limit" in str(error) else quoting, line
            ) from None

    def _tab_rows(self, lines: Iterator[tuple[int, str]], *, all_quoted: bool) -> Iterator[Row]:
        """Some programs quote TSV as they do CSV, and for others a quote is only a character."""
        width = len(self.header)
        pairs = pairwise(chain(lines, [(0, "\t" * (width - 1))]))
        for (line, text), (_, following) in pairs:
            cells = text.split("\t")
            if '"' not in text or not (text.startswith('"') or '\t"' in text):
                yield line, cells
                continue
            try:
                quoted = next(_reader(iter([text]), "\t"))
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                if len(cells) != width or (unclosed and following.count("\t") != width - 1):
                    below = (text for (_, text), _ in pairs)
                    _, cells = next(self._quoted_rows(line, chain([text], below)))
            else:
                needed = any(mark in cell for cell in quoted for mark in '",\t')
                if all_quoted or needed or "" in quoted:
                    cells = quoted
            yield line, cells


def is_table(file: TextFile) -> bool:
    first = file.head.lstrip().partition("\n")[0]
    return file.suffix in (".csv", ".tsv", ".tab") or "\t" in first.rstrip()


def find_table(file: TextFile, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line that `is_header` accepts, split by any separator."""
    for table in _candidates(file):
        if is_header(table.header):
            return table
    return None


def headerless(
    file: TextFile, layouts: Sequence[Sequence[str]]
) -> Iterator[tuple[int, dict[str, str]]]:
    """A TSV's records, in the layout that fits its first row. Spare tabs stay in the text."""
    header: Sequence[str] = ()
    for line, text in file.lines():
        if text.strip():
            header = header or next(
                (n for n in layouts if len(n) == text.rstrip().count("\t") + 1), ()
            )
            cells = text.split("\t", len(header) - 1)
            if text.startswith('"'):  # a quoted id shows that quotes are not just characters here
                with suppress(csv.Error):
                    cells = next(_reader(iter([text]), "\t"))
            if len(cells) != len(header):
                raise file.error(
                    f"expected {listed(header or layouts[0])} with tabs between. "
                    "For other columns, add a header that names them.",
                    line,
                )
            yield line, dict(zip(header, map(str.strip, cells), strict=True))


def first_row(file: TextFile) -> list[str]:
    """The first of the widest rows near the top, to show what the file has for a header."""
    rows = (table.header for table in _candidates(file))
    return max(rows, key=lambda row: sum(map(bool, row)), default=[])


def _candidates(file: TextFile) -> Iterator[Table]:
    for line, text in enumerate(file.head.split("\n", _TITLE_LINES)[:_TITLE_LINES], 1):
        present = sorted(filter(text.count, _SEPARATORS), key=text.count, reverse=True)
        for separator in present or ["\t" if file.suffix == ".tsv" else ","]:
            with suppress(csv.Error):
                cells = [cell.strip() for cell in next(_reader(iter([text]), separator))]
                if any(cells):
                    yield Table(file, cells, line, separator)


def _reader(lines: Iterator[str], separator: str) -> "csv.Reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True)
