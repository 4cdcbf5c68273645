"""Lists that are written in one cell: `["a", "b"]`, or `a; b`."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from workbench.formats import names
from workbench.formats.document_roles import is_expectation, may_hold_several
from workbench.formats.names import best
from workbench.formats.roles import filled


def opens_with_a_bracket(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("[", "{"))


def parsed_cell(value: Any) -> Any:
    """The list or the object that a cell spells, in JSON or as Python prints it.

    Any other value comes back as it is.
    """
    if not opens_with_a_bracket(value):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(value, parse_float=str)
    # numpy prints no commas, and Python would join the strings.
    with_commas = value if "," in value else re.sub(r"(?<=['\d])\s+(?=['\d])", ", ", value)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        content = ast.literal_eval(with_commas[:1_000_000])
        return list(content) if isinstance(content, set) else content
    if re.fullmatch(r"\[[^\[\]{}'\"]*\]", value):
        return [part.strip() for part in value[1:-1].split(",")]
    return value


def id_separator(name: str, values: list[Any]) -> str | None:
    """A pattern for what stands between the ids in a field's cells.

    It is "" if only brackets make a list there, and None if a cell is always one id.
    """
    cells = [value for value in filled(values) if isinstance(value, str)]
    if best([name], [names.DOC_ID, names.ITEM_ID]):
        is_list = cells and all(re.fullmatch(r"\[.*\]", cell) for cell in cells)
        return "" if is_list else None
    marks = ""
    if may_hold_several(name):
        marks = ";|\n,"
    elif is_expectation(name):
        marks = ";|"
    bare = [cell for cell in cells if not opens_with_a_bracket(cell)]
    used = [mark for mark in marks if any(mark in cell for cell in bare)]
    if "," in used and not all(map(_is_list_with_commas, bare)):
        used.remove(",")
    if used:
        return f"[{''.join(used)}]"
    if "," in marks and cells:
        are_codes = all(re.search(r"\d", part) for cell in bare for part in cell.split())
        return r"[\s,;|]+" if are_codes else "[;|]"
    return "" if len(bare) < len(cells) else None


def _is_list_with_commas(cell: str) -> bool:
    """`a.md, b.md` is a list, and `notes, old.md` is one file."""
    parts = re.split("[;|\n,]", cell)
    return len({bool(re.search(r"\.[a-zA-Z]\w{1,4}\b", part)) for part in parts}) == 1
