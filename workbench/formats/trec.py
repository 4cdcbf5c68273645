"""The lines of TREC's qrels and runs, whose fields have only whitespace between them."""

import re
from collections.abc import Iterator

from workbench.errors import WorkbenchError

# Not %20, which URLs hold, and which must mean itself in other people's files. `%` sorts before
# letters and digits, as a space does, so trec_eval breaks ties between escaped ids as we do.
ESCAPE = "%u"
_CODE = "u(00[01][0-9A-F]|002[035]|0085|00A0|1680|200[0-9A]|202[89F]|205F|3000|FEFF)"
_ESCAPED = re.compile(f"%{_CODE}")
_UNSAFE = re.compile(rf"[\s\0\ufeff]|%(?={_CODE})")


def escape(name: str) -> str:
    """An id as one field: `my%u0020notes.md`."""
    if not name:
        raise WorkbenchError("a TREC file cannot hold an empty id. Give it a name.")
    if name.isalnum():
        return name
    return _UNSAFE.sub(lambda found: f"{ESCAPE}{ord(found[0]):04X}", name)


def escape_query(query_id: str) -> str:
    """A query's id opens the line, where `#` would make it a comment."""
    return re.sub("^#", f"{ESCAPE}0023", escape(query_id))


def unescape(field: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), field) if ESCAPE in field else field


def split_lines(block: str, first: int, width: int) -> Iterator[tuple[int, list[str]]]:
    """Numbered lines of fields, without comments. Between tabs, an id may hold spaces."""
    for line, text in enumerate(block.split("\n"), first):
        fields = text.replace("\t", " ").split(" ")
        if "" in fields:
            fields = list(filter(None, fields))
        if len(fields) > width and text.strip().count("\t") == width - 1:
            fields = [field for cell in text.split("\t") if (field := cell.strip())]
        if fields and not fields[0].startswith("#"):
            yield line, fields
