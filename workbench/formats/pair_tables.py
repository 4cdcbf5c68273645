"""Which table of a file holds judgments or a run, and what its columns are if it has no header."""

from collections.abc import Sequence

from workbench.errors import WorkbenchError
from workbench.formats import names
from workbench.formats.document_roles import document_fields, is_list_of_pairs
from workbench.formats.names import KEY, VALUE, alike, best
from workbench.formats.options import ReadOptions
from workbench.formats.pairs import Pairs
from workbench.formats.records import Expected, Table, is_number
from workbench.formats.roles import Samples

TREC_RUN = ["query_id", "Q0", "doc_id", "rank", "score", "tag"]


def expected_pairs(options: ReadOptions, *, is_run: bool) -> Expected:
    """How a container knows a header or a table of judgments, or of a run."""

    def roles_named(cells: list[str]) -> int:
        if any(len(cell) > 80 for cell in cells):
            return 0
        fields: Samples = {cell: ["a1"] for cell in cells if cell}
        chosen = [options.query_field, options.query_id_field]
        has_query = best(cells, [names.QUERY_ID, "topic", *names.QUERY_TEXTS])
        has_query = has_query or [name for name in chosen if name and alike(cells, name)]
        named = options.results_field if is_run else options.doc_field
        has_documents = document_fields(fields, is_run=is_run) or alike(cells, named or "")
        if has_query and has_documents:
            return 2
        return int(bool(has_query) and len(fields) > 1)

    def name_columns(rows: list[list[str]]) -> Sequence[str]:
        query = "query" if any(" " in row[0] for row in rows) else "query_id"
        if is_run:
            return [query, *run_columns(rows)[1:]]
        return [query, "doc_id", "grade"] if len(rows[0]) != 4 else [query, "0", "doc_id", "grade"]

    def fit(table: Table) -> float:
        """Named fields beat a map's keys and values, and a name such as `qrels` adds to either."""
        try:
            pairs = Pairs(table, options, is_run=is_run)
        except WorkbenchError:
            return 0
        is_announced = table.is_named or is_list_of_pairs(table.name, is_run=is_run)
        if VALUE not in pairs.documents:
            return (2 if KEY in pairs.fields else 3) + is_announced
        if table.name:
            return 2.5 if is_announced else 0
        return 0 if any(map(_is_field_name, pairs.fields.get(KEY, ()))) else 1

    return Expected(roles_named, name_columns, fit, least_cells=2, reads_lines=True)


def run_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Names for the columns of a run with no header. MS MARCO's has a query, an id and a rank."""
    width = len(rows[0])
    if width not in (3, 4) or {row[1] for row in rows} <= {"0", "Q0"}:
        return TREC_RUN

    def is_rank(column: int) -> bool:
        by_query: dict[str, list[float]] = {}
        for row in rows:
            cell = row[column]
            number = float(cell) if is_number(cell) and "," not in cell else -1.0
            if number < 0 or not number.is_integer():
                return False
            by_query.setdefault(row[0], []).append(number)
        lists = by_query.values()
        # Whole numbers are scores if they never come to 1, or only ever fall down the file.
        falls = all(numbers == sorted(numbers, reverse=True) for numbers in lists)
        is_flat = all(len(numbers) == 1 for numbers in lists)
        return min(map(min, lists)) <= 1 and (is_flat or not falls)

    if width == 3:
        return ["query_id", "doc_id", "rank" if is_rank(2) else "score"]
    last = ["score", "rank"] if is_rank(3) and not is_rank(2) else ["rank", "score"]
    return ["query_id", "doc_id", *last]


def _is_field_name(key: str) -> bool:
    """Whether a key shows that its object is a record or a whole file, and no map of queries."""
    parts = "id corpus documents metadata meta version"
    return bool(best([key], [parts, names.QUERY_ID, *names.QUERY_TEXTS[:2]]))
