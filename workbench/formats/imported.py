"""Judgments in the formats of other tools: TREC qrels, tables and JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats import roles
from workbench.formats.beir import beir_files, find_part
from workbench.formats.containers import open_table
from workbench.formats.document_roles import is_expectation
from workbench.formats.grades import NO_GRADES, GradeValues, conflict, grade_field, rater_fields
from workbench.formats.names import alike, best, choices, listed
from workbench.formats.options import DEFAULTS, ReadOptions
from workbench.formats.pair_tables import expected_pairs
from workbench.formats.pairs import Item, Pairs
from workbench.formats.queries import check_same_text, queries_among, read_queries
from workbench.formats.records import Cells, Record, Sheet, Table, text_of
from workbench.formats.textfile import TextFile
from workbench.formats.trec_qrels import read_trec_qrels
from workbench.judgments.descriptions import completed, described
from workbench.judgments.model import Judgments, Query, new_query_id, query_key
from workbench.judgments.toml import is_toml
from workbench.text import from_cell

_Rows = Iterable[tuple[int, Record]]


def read_imported(
    path: Path, queries: Mapping[str, Query] | None, options: ReadOptions
) -> Judgments:
    """What `read_judgments` gives for any format but TOML."""
    table, known = _open(path, queries, options)
    if isinstance(table, TextFile):
        return described(Judgments(read_trec_qrels(table, options)), known)
    pairs = Pairs(table, options, is_run=False)
    wanted = options.grade_column
    field = grade_field(pairs, wanted)
    rows = None
    judge = None
    if wanted and wanted != NO_GRADES and not alike([field], wanted):
        rows = list(pairs.rows())
        judge = _judge_named(pairs, field, rows, wanted)
    judgments = _Collector(pairs, field, known, options, judge).read(rows)
    has_usual_grades = pairs.others == [field] and best([field], [roles.GRADES, "score"])
    if table.name or not (pairs.is_row_a_pair and has_usual_grades):
        read = [field, *pairs.place_fields]
        unread = [name for name in pairs.others if name not in read and "." not in name]
        grades = f"grades: {field or 'as given, or else 1 for each listed document'}"
        options.tell(pairs.describe(grades, *([f"not read: {listed(unread)}"] if unread else [])))
    return judgments


def read_raters(
    path: Path, queries: Mapping[str, Query] | None = None, options: ReadOptions = DEFAULTS
) -> dict[str, Judgments]:
    """Each rater's judgments, from a column for each rater or from a field that names them."""
    table, known = (None, {}) if is_toml(path) else _open(path, queries, options)
    if not isinstance(table, Table):
        raise WorkbenchError("holds one judge's grades. Give a CSV with a column a rater.", path)
    pairs = Pairs(table, options, is_run=False)
    rows = list(pairs.rows())
    # A rater may have graded only the last rows.
    pairs.fields = {name: [record.get(name) for _, record in rows] for name in pairs.fields}
    columns = rater_fields(pairs) if pairs.is_row_a_pair else []
    # Each rater's field of grades, and the name that picks their rows if they share the field.
    raters: dict[str, tuple[str, str | None]] = {}
    if len(columns) < 2 or (pairs.judge_field and len(best(pairs.others, [roles.GRADES])) == 1):
        field = grade_field(pairs, options.grade_column)
        raters = {judge: (field, judge) for judge in _judges(pairs, field, rows)}
    raters = raters or {column: (column, None) for column in columns}
    if not raters:
        raise table.error(
            f"no column holds a rater's grades among: {listed(pairs.fields)}. Add one."
        )
    return {
        name: replace(_Collector(pairs, field, known, options, judge).read(rows), judge=name)
        for name, (field, judge) in raters.items()
    }


def queries_beside(path: Path) -> Path:
    """Where the queries go that a judgments file has no room for."""
    return path.with_name(f"{path.name}.queries.jsonl")


def _open(
    path: Path, queries: Mapping[str, Query] | None, options: ReadOptions
) -> tuple[Table | TextFile, Mapping[str, Query]]:
    """The file's records, and the queries that go with them."""
    if path.is_dir() and (files := beir_files(path)):
        path = files[1]
    table = open_table(path, options, expected_pairs(options, is_run=False))
    if isinstance(table, Table) and not table.sample:
        raise table.error("has no judgments. Check that it is the right file.")
    own = queries_among(table.others, options) if isinstance(table, Table) else {}
    return table, {**own, **(_queries_near(path, options) if queries is None else queries)}


def _queries_near(path: Path, options: ReadOptions) -> dict[str, Query]:
    """The queries that `convert` left beside the file, or those of the BEIR folder it is in."""
    beside = queries_beside(path) if path.name else path / "queries.jsonl"
    found = next(filter(Path.is_file, [beside, beside.with_name(f"{beside.name}.gz")]), None)
    folder = path.absolute().parent
    if not found and (folder.name == "qrels" or beir_files(folder.parent)):
        found = find_part(folder.parent, "queries")
    # These are in UTF-8 whatever the judgments are in, unless they are named themselves.
    own_encodings = tuple(entry for entry in options.encoding if "=" in entry)
    return read_queries(found, ReadOptions(own_encodings)) if found else {}


class _Collector:
    """Gathers the grades in one field, or one judge's share of them, query by query."""

    def __init__(
        self,
        pairs: Pairs,
        field: str,
        known: Mapping[str, Query],
        options: ReadOptions,
        judge: str | None,
    ):
        self._pairs = pairs
        self._table = pairs.table
        self._field = field
        self._known = known
        self._judge = judge
        self._values = GradeValues(pairs.table, options)
        self._ids_by_text = {query_key(query.text): query.id for query in known.values()}
        self._queries: dict[str, Query] = {}
        self._grades: dict[str, dict[str, float]] = {}

    def read(self, rows: _Rows | None = None) -> Judgments:
        """From the table, or from its `rows` if they have been read already."""
        if rows is None and isinstance(self._table, Sheet) and self._has_plain_rows:
            sample, rest = self._table.sample_and_rest()
            self._add_rows(sample)
            self._add_plain_rows(rest)
        else:
            self._add_rows(self._pairs.rows() if rows is None else rows)
        queries = {query.id: self._graded(query) for query in self._queries.values()}
        return described(Judgments(queries), self._known)

    @property
    def _has_plain_rows(self) -> bool:
        """Whether each row is one document's id and its grade."""
        pairs = self._pairs
        has_one_id = pairs.is_row_a_pair and len(pairs.documents) == 1
        return has_one_id and bool(self._field) and not pairs.rows_give_places

    def _add_rows(self, rows: _Rows) -> None:
        about_query = self._pairs.query.fields
        last = None
        for line, record in rows:
            query_cells = [record.get(name) for name in about_query]
            if query_cells != last:
                last = query_cells
                query = self._add_query(record, line)
            self._add_grades(query, record, line)

    def _add_plain_rows(self, sheet: Cells) -> None:
        """As `_add_rows`. Most rows have a grade that was seen before, and take a shorter way."""
        query_cells = itemgetter(*map(sheet.names.index, self._pairs.query.fields))
        doc_column = sheet.names.index(next(iter(self._pairs.documents)))
        grade_column = sheet.names.index(self._field)
        seen = self._values.known
        last = None
        for line, cells in sheet.rows:
            if query_cells(cells) != last:
                last = query_cells(cells)
                query = self._add_query(sheet.record(cells), line)
                grades = self._grades[query.id]
            grade = seen.get(cells[grade_column])
            doc_id = cells[doc_column]
            is_plain_id = doc_id and doc_id[0] != "'"
            if grade is None or not is_plain_id or grades.setdefault(doc_id, grade) != grade:
                self._add_grades(query, sheet.record(cells), line)

    def _add_grades(self, query: Query, record: Record, line: int) -> None:
        is_guarded = self._table.is_sheet and bool(self._pairs.query.text)
        for item in _graded_items(self._pairs, self._field, record, line):
            doc_id = from_cell(item.doc_id) if is_guarded else item.doc_id
            self._add_grade(query, doc_id, item, line)

    def _graded(self, query: Query) -> Query:
        grades = self._grades[query.id]
        quoted = self._pairs.quoted
        details = {t: {"quote": quoted[t].text} for t in grades if t in quoted} if quoted else {}
        return replace(query, grades=grades, details=details)

    def _add_query(self, record: Record, line: int) -> Query:
        query = self._pairs.query_of(record, line)
        if not query.id:
            # The query takes the id that the queries file has for its text. Or its text is an id.
            query_id = self._ids_by_text.get(query_key(query.text))
            if not query_id and query.text in self._known:
                query = replace(query, id=query.text, text="")
            else:
                query = replace(query, id=query_id or new_query_id(query.text))
        if first := self._queries.get(query.id):
            if first.text and query.text:
                check_same_text(self._table, query.id, first.text, query.text, line)
            query = completed(first, query)
        self._queries[query.id] = query
        self._grades.setdefault(query.id, {})
        return query

    def _add_grade(self, query: Query, doc_id: str, item: Item, line: int) -> None:
        if self._judge is not None and item.judge != self._judge:
            return
        column = self._pairs.fields.get(self._field)
        grade = self._values.of(item.value, line, column)
        if grade is None:
            return
        if not doc_id:
            raise self._table.error("the row has a grade and no document. Add its id.", line)
        first = self._grades[query.id].setdefault(doc_id, grade)
        if first != grade:
            remedy = "Keep one of them."
            if item.judge and self._judge is None:
                remedy = (
                    f"Read one judge's grades, as with {choices('--grade-column', [item.judge])}. "
                    "`workbench convert --each-rater` writes a file for each."
                )
            raise conflict(self._table, query.text or query.id, doc_id, first, grade, line, remedy)


def _graded_items(pairs: Pairs, field: str, record: Record, line: int) -> list[Item]:
    """A record's documents, each with its grade: the one in `field`, its own, or else 1."""
    given = pairs.parsed(record.get(field), line) if field else None
    judge = text_of(record.get(pairs.judge_field))
    listed_items = [
        item._replace(value=grade) if item.value is None else item
        for name, grade in pairs.documents.items()
        for item in pairs.items(record, name, line)
    ]
    if len(listed_items) > 1:  # beside one id, `0,5` is a half
        given = pairs.split_like_the_ids(given)
    if not field:
        items = listed_items
    elif pairs.is_row_a_pair and not isinstance(given, dict):
        items = _pair(pairs, listed_items, given)
    elif isinstance(given, list) and given and not isinstance(given[0], dict):
        # The grades stand in the order of the ids.
        if len(given) != len(listed_items):
            problem = f"there are {len(listed_items)} ids, and {field} has {len(given)} grades."
            raise pairs.table.error(f"{problem} Give each id one.", line)
        items = [item._replace(value=g) for item, g in zip(listed_items, given, strict=True)]
    elif isinstance(given, list | dict):
        # The grades name their documents, and any other listed document keeps its own.
        items = pairs.items({field: given}, field, line)
        graded = {item.doc_id for item in items}
        items += [item for item in listed_items if item.doc_id not in graded]
    else:
        is_given = bool(roles.filled([given]))
        items = [item._replace(value=given) if is_given else item for item in listed_items]
    return [item._replace(judge=item.judge or judge) for item in items] if judge else items


def _pair(pairs: Pairs, items: list[Item], given: Any) -> list[Item]:
    """A row's one document, with its grade or once for each judge's rating in a list."""
    if not items and not any(map(is_expectation, pairs.documents)):
        items = [Item("")]  # a grade that has no document is a fault, to be reported
    ratings = [(given, "")]
    if isinstance(given, list):
        ratings = [_rating(entry) if isinstance(entry, dict) else (entry, "") for entry in given]
    return [Item(item.doc_id, grade, judge=judge) for item in items for grade, judge in ratings]


def _rating(entry: Record) -> tuple[Any, str]:
    found = roles.item_roles(tuple(entry))
    return entry.get(found.grade), text_of(entry.get(found.judge))


def _judges(pairs: Pairs, field: str, rows: _Rows) -> list[str]:
    items = (item for line, record in rows for item in _graded_items(pairs, field, record, line))
    return list(dict.fromkeys(item.judge for item in items if item.judge))


def _judge_named(pairs: Pairs, field: str, rows: _Rows, wanted: str) -> str | None:
    """The judge whom --grade-column names. None if it names a field of the listed objects."""
    judges = _judges(pairs, field, rows)
    if found := alike(judges, wanted):
        return found[0]
    lists = (pairs.items(record, name, line) for line, record in rows for name in pairs.documents)
    if any(wanted in (item.fields or ()) for items in lists for item in items):
        return None
    raise pairs.table.error(
        f"has no column {wanted!r}. Choose --grade-column from: {listed(judges or pairs.others)}."
    )
