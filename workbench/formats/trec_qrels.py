"""The lines of TREC qrels."""

from workbench.formats.grades import GradeValues, conflict
from workbench.formats.options import ReadOptions
from workbench.formats.textfile import TextFile
from workbench.formats.trec import escape, split_lines, unescape
from workbench.judgments.model import Query


def read_trec_qrels(file: TextFile, options: ReadOptions) -> dict[str, Query]:
    values = GradeValues(file, options)
    by_query: dict[str, dict[str, float]] = {}
    width = 0  # four, or three where the file leaves out the unused second field
    for first, block in file.blocks():
        for line, fields in split_lines(block, first, 4):
            width = width or (3 if len(fields) == 3 else 4)
            if len(fields) != width or fields[1].startswith("qid:"):
                raise file.error(_not_qrels(fields), line)
            grade = values.known.get(fields[-1])
            if grade is None:
                grade = values.of(fields[-1], line) or 0
            doc_id = unescape(fields[-2])
            earlier = by_query.setdefault(fields[0], {}).setdefault(doc_id, grade)
            if earlier != grade:
                raise conflict(file, unescape(fields[0]), doc_id, earlier, grade, line)
    if not by_query:
        raise file.error("has no judgments. Check that it is the right file.")
    queries = (Query(unescape(query_id), grades=grades) for query_id, grades in by_query.items())
    return {query.id: query for query in queries}


def _not_qrels(fields: list[str]) -> str:
    """Why a line is not one of qrels."""
    layout = "TREC qrels (query 0 document grade)"
    if any(field.startswith("qid:") for field in fields[1:2]):
        return f"holds SVMrank's or RankLib's features. Export the judgments as {layout}."
    if len(fields) == 6 and fields[1] == "Q0":
        return f"expected {layout}, and this is a run. Give it with --run."
    return (
        f"expected {layout}, or a header above the columns query, doc_id and grade. "
        f"In qrels, write a space in an id as {escape(' ')}."
    )
