"""Which fields of a table of judgments hold grades, and what number a grade is."""

import math
import re
from typing import Any

from workbench.errors import WorkbenchError
from workbench.formats import roles
from workbench.formats.cells import parsed_cell
from workbench.formats.document_roles import is_expectation
from workbench.formats.names import alike, best, choices, is_id, listed, plain, shown, words
from workbench.formats.options import ReadOptions
from workbench.formats.pairs import Pairs
from workbench.formats.records import Table, is_number, text_of
from workbench.formats.roles import filled
from workbench.formats.textfile import TextFile
from workbench.judgments.toml import plain_grade

NO_GRADES = "none"  # as the name of the grades' column: every listed document is relevant

_GRADE_WORD = re.compile("grade|rating|rater|relevan|label|judg|annotat|assessor|score|verdict")
_PLURAL_GRADES = "grades ratings relevances"
_CONSENSUS = "(final|consensus|gold|majority|average|avg|mean|median)"
_IS_CONSENSUS = re.compile(f"({_GRADE_WORD.pattern})?{_CONSENSUS}(({_GRADE_WORD.pattern}).*)?")
_NOT_GRADES = {"id", "rank", "position", "page", "year", "count", "index", "difficulty", "unnamed"}
_NOT_GRADES |= {"iteration", "iter", "k", "start", "end", "number", "num", "price", "later"}


class GradeValues:
    """Turns what a file has for a grade into a number."""

    def __init__(self, source: Table | TextFile, options: ReadOptions):
        self._source = source
        self._words: dict[str, float] = dict(roles.YES_OR_NO)
        self.known: dict[str, float] = {}  # by the text, to spare parsing it on every row
        entries = options.grade_values.split(",") if options.grade_values else []
        for entry in entries:
            word, _, number = entry.rpartition("=")
            grade = _number(number)
            if not word or grade is None:
                raise WorkbenchError("write --grade-values as words with numbers: good=2,bad=0.")
            self._words[word.strip().lower()] = grade

    def of(self, value: object, line: int, column: list[Any] | None = None) -> float | None:
        """The grade, or None for a blank. `column` has other values, for the error to show."""
        text = text_of(value).strip()
        if not text:
            return None
        if text in self.known:
            return self.known[text]
        grade = self._words.get(text.lower(), _number(text))
        if grade is None:
            labels = dict.fromkeys([text, *map(text_of, filled(column or ()))])
            advice = "Write one such as 2 or 0.5"
            if len(labels) < 10 and all(re.fullmatch(r"[^\W\d][\w -]{0,30}", w) for w in labels):
                template = ",".join(f"{label}=N" for label in labels)
                advice += (
                    f", or add {choices('--grade-values', [template])} with a grade for each N"
                )
            raise self._source.error(f"the grade {shown(text)!r} is not a number. {advice}.", line)
        self.known[text] = grade
        return grade


def conflict(
    source: Table | TextFile,
    query: str,
    doc_id: str,
    first: float,
    second: float,
    line: int,
    remedy: str = "Keep one of them.",
) -> WorkbenchError:
    """The error for a pair that has two different grades."""
    problem = f"query {shown(query)!r} grades {shown(doc_id)!r} both {first} and {second}."
    return source.error(f"{problem} {remedy}", line)


def grade_field(pairs: Pairs, wanted: str | None) -> str:
    """The field with the grades of a record's documents, or "" if it has none."""
    others = pairs.others
    if wanted and (found := alike(others, wanted)):
        return found[0]
    if wanted == NO_GRADES:
        return ""
    if nested := [name for name in others if _holds_several_grades(pairs, name)]:
        return _only(pairs, nested)
    needs_no_grades = not pairs.is_row_a_pair or any(map(is_expectation, pairs.documents))
    named = best(others, [roles.GRADES] if pairs.is_row_a_pair else [roles.GRADES, _PLURAL_GRADES])
    if needs_no_grades:  # here `label` may well be the kind of query
        named = [name for name in named if any(map(roles.is_grade, pairs.fields[name]))]
    if named or needs_no_grades:
        # A document's own `rating` may follow the judge's `Rating`.
        distinct = {plain(name): name for name in reversed(named)}
        return _only(pairs, [name for name in named if name in distinct.values()])

    numeric = _numeric_fields(pairs)
    worded = [name for name in others if _GRADE_WORD.search(plain(name))]
    worded = [name for name in worded if name in numeric] or worded
    raters = rater_fields(pairs)
    if len(raters) > 1 or len(worded) > 1:
        return _only(pairs, list(dict.fromkeys([*raters, *worded])))
    if worded:
        return worded[0]
    if raters and others == raters:
        return raters[0]
    possible = raters or [name for name in others if _is_yes_and_no(pairs.fields[name])]
    if unclear := possible or best(others, roles.RANKS):
        named_grades = f"{choices('--grade-column', possible)}, or " if possible else ""
        raise pairs.table.error(
            f"cannot tell whether {listed(unclear)} is a grade. Add {named_grades}"
            f"--grade-column {NO_GRADES} if every row's document is relevant."
        )
    return ""


def rater_fields(pairs: Pairs) -> list[str]:
    """The columns that each hold one rater's grades. A consensus, like `final_rating`, is none."""
    numeric = [
        name
        for name in _numeric_fields(pairs)
        if not _IS_CONSENSUS.fullmatch(plain(name)) and plain(name) != "score"
    ]
    worded = [name for name in numeric if _GRADE_WORD.search(plain(name))]

    def numbers(name: str) -> list[float]:
        return [_number(text_of(value)) or 0 for value in pairs.fields[name]]

    # A column with a person's name is a rater's if it is on the scale of the others.
    highest = max([10, *(max(numbers(name)) for name in worded)]) if worded else 100
    return [name for name in numeric if name in worded or max(numbers(name)) <= highest]


def _numeric_fields(pairs: Pairs) -> list[str]:
    return [
        name
        for name in pairs.others
        if not (is_id(name) or words(name) & _NOT_GRADES or not plain(name).strip("0"))
        and any(map(is_number, pairs.fields[name]))
        and sum(map(is_number, pairs.fields[name])) * 2 >= len(filled(pairs.fields[name]))
    ]


def _is_yes_and_no(values: list[Any]) -> bool:
    meanings = {roles.YES_OR_NO.get(text_of(value).strip().lower()) for value in filled(values)}
    return meanings == {0, 1}


def _holds_several_grades(pairs: Pairs, name: str) -> bool:
    """Whether a field is like {"a": 3}, [3, 1], or a list of judges' ratings."""
    values = filled(pairs.fields[name])
    if not values or not _GRADE_WORD.search(plain(name)):
        return False
    cells = (pairs.split_like_the_ids(parsed_cell(value)) for value in values)
    first = next((cell for cell in cells if isinstance(cell, list | dict)), None)
    if isinstance(first, list) and first:
        if isinstance(first[0], dict):
            return bool(roles.item_roles(tuple(first[0])).grade)
        # A list of numbers under `relevant_pages` is not one of grades.
        is_grades = re.search("grade|rating|relevance|label|judg|score", plain(name))
        return bool(is_grades) and all(map(roles.is_grade, first))
    return isinstance(first, dict) and roles.is_map_of_ids(first)


def _only(pairs: Pairs, found: list[str]) -> str:
    if len(found) > 1:
        raise pairs.table.error(
            f"has several columns of grades: {listed(found)}. "
            f"Add {choices('--grade-column', found)}. `workbench convert --each-rater` writes a "
            "file for each rater, and `workbench agree` compares them."
        )
    return found[0] if found else ""


def _number(text: str) -> float | None:
    number = float(text.replace(",", ".")) if is_number(text) else math.inf
    return plain_grade(number) if math.isfinite(number) else None
