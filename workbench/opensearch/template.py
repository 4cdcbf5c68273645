"""The user's own query, as JSON with a place for the typed text."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import read_toml_text

PLACEHOLDER = "{{query}}"
# Nothing else is sent. A search pipeline, for one, can do more than read.
_PARTS = ("query", "post_filter", "rescore", "min_score", "collapse")
# With these, scores decide more than the explanations show.
_OPAQUE = ("rescore", "min_score", "collapse", "has_child", "has_parent", "hybrid")
_BY_FIELD = (
    *("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "term", "terms"),
    *("prefix", "wildcard", "regexp", "fuzzy", "range", "span_term", "intervals"),
)


class Template:
    def __init__(self, name: Path | str, root: Path) -> None:
        path = root / name
        if not path.is_file():
            raise WorkbenchError("there is no such template. Check the path.", path)
        if isinstance(name, str) and not path.resolve().is_relative_to(root.resolve()):
            raise WorkbenchError(
                "a template that workbench.toml names must be inside the project. "
                "Move it there, or name it with --template.",
                path,
            )
        try:
            body = json.loads(read_toml_text(path))
            entries = list(_entries(body))
        except json.JSONDecodeError as error:
            message = f'not valid JSON: {error.msg}. The text\'s place is "{PLACEHOLDER}", quoted.'
            raise WorkbenchError(message, path, error.lineno) from None
        except RecursionError:
            raise WorkbenchError("the JSON is nested too deeply. Simplify it.", path) from None

        places = {v for _, v in entries if isinstance(v, str) and PLACEHOLDER in v}
        in_keys = any(PLACEHOLDER in key for key, _ in entries)
        if not isinstance(body, dict) or places != {PLACEHOLDER} or in_keys:
            raise WorkbenchError(
                f'a template is a JSON object with "{PLACEHOLDER}" as a whole value, '
                "where the typed text goes. It cannot be part of a longer string or a key.",
                path,
            )
        self.body = body if "query" in body or len(body) > 1 else {"query": body}
        if extra := [key for key in self.body if key not in _PARTS]:
            message = f"remove {extra[0]!r}. A template may hold: {', '.join(_PARTS)}."
            raise WorkbenchError(message, path)
        if "query" not in self.body:
            raise WorkbenchError('the template needs a "query".', path)
        self.opaque = next((f"the template uses {k}" for k, _ in entries if k in _OPAQUE), "")
        self.fields = [name for entry in entries for name in _fields(*entry) if name != PLACEHOLDER]

    def filled(self, text: str) -> dict[str, Any]:
        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: fill(item) for key, item in value.items()}
            if isinstance(value, list):
                return [fill(item) for item in value]
            return text if value == PLACEHOLDER else value

        return dict(fill(self.body))


def _entries(value: Any, parent: str = "") -> Iterator[tuple[str, Any]]:
    """Every value with its key. A list's items go by the key of the list."""
    yield parent, value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _entries(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item, parent)


def _fields(key: str, value: Any) -> list[str]:
    if key in ("fields", "field", "default_field") and isinstance(value, str):
        return [value.partition("^")[0]]
    # A field may share its name with a kind of query. Then the value holds its parameters.
    if key in _BY_FIELD and isinstance(value, dict):
        names = [name for name in value if name not in ("boost", "_name")]
        if len(names) == 1 and names[0] not in ("query", "value", "gt", "gte", "lt", "lte"):
            return names
    return []
