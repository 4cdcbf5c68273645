"""The user's own query: JSON with a place for the typed text, and for variables."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.files import read_toml_text

QUERY = "{{query}}"
MAX_BYTES = 1_000_000
MAX_DEPTH = 100

# Nothing else is sent, so that a template can only search.
_PARTS = ("query", "post_filter", "rescore", "min_score", "collapse", "search_pipeline")
_VARIABLE = re.compile(r"\{\{\s*([^\W\d][\w.-]*)\s*\}\}")
_STRING_OR_VARIABLE = re.compile(rf'"(?:[^"\\]|\\.)*+"|{_VARIABLE.pattern}')
_MUSTACHE_SECTION = re.compile(r"\{\{\s*[#^/]")


class Template:
    """A template file as it was read."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        content = self._parsed(text)
        params = content.pop("params", {})
        if content.keys() == {"source"}:  # the body of a request to _search/template
            content = content["source"]
        if not isinstance(content, dict) or not isinstance(params, dict):
            raise WorkbenchError('"source" and "params" must be JSON objects.', path)
        self._body = content if "query" in content or len(content) > 1 else {"query": content}
        self._check()

        self.variables: dict[str, tuple[str, str]] = {}  # the key and text of each one's first use
        for key, value in entries(self._body):
            string = value if isinstance(value, str) else ""
            for name in _VARIABLE.findall(f"{key} {string}"):
                self.variables.setdefault(name, (key, string))
        del self.variables["query"]
        self.defaults = {name: params[name] for name in self.variables if name in params}
        for name, value in self.defaults.items():
            if isinstance(value, bool) or not isinstance(value, int | float | str):
                raise WorkbenchError(f'{name} in "params" must be a number or text.', path)

    @staticmethod
    def read(path: Path) -> "Template":
        """The file as it is now. It is parsed again only if its text has changed."""
        if not path.is_file():
            raise WorkbenchError("there is no such template. Check the path.", path)
        if path.stat().st_size > MAX_BYTES:
            raise WorkbenchError(f"a template may have at most {MAX_BYTES:,} bytes.", path)
        return _template(path, read_toml_text(path))

    def check_variable(self, name: str) -> None:
        if name not in self.variables:
            raise WorkbenchError(unknown("variable", name, self.variables), self.path)

    def body(self, given: Mapping[str, float | str]) -> dict[str, Any]:
        """A search body with these values for the variables. The query's place stays open."""
        for name in given:
            self.check_variable(name)
        values = as_sent({"query": QUERY, **self.defaults, **given})
        for name in self.variables:
            if name not in values:
                raise WorkbenchError(
                    f"{{{{{name}}}}} has no value. Give one with var.{name}=1 in the setting, "
                    f'or with "params": {{"{name}": 1}} in the template.',
                    self.path,
                )

        def filled(text: str) -> Any:
            if whole := _VARIABLE.fullmatch(text):
                return values[whole[1]]
            return _VARIABLE.sub(lambda match: str(values[match[1]]), text)

        return dict(with_strings(self._body, filled))

    def _parsed(self, text: str) -> dict[str, Any]:
        if section := _MUSTACHE_SECTION.search(text):
            message = 'Mustache sections are not read. Give default values in "params".'
            raise WorkbenchError(message, self.path, text.count("\n", 0, section.start()) + 1)
        # A variable may stand where a number would, with no quotes.
        quoted = _STRING_OR_VARIABLE.sub(lambda m: json.dumps(m[0]) if m[1] else m[0], text)
        too_deep = WorkbenchError("the JSON is nested too deeply. Simplify it.", self.path)
        try:
            content = json.loads(quoted, object_pairs_hook=self._object)
            if _depth(content) > MAX_DEPTH:
                raise too_deep
        except json.JSONDecodeError as error:
            raise WorkbenchError(f"not valid JSON: {error.msg}.", self.path, error.lineno) from None
        except RecursionError:
            raise too_deep from None
        if not isinstance(content, dict):
            raise WorkbenchError("a template is a JSON object: a query, or a search.", self.path)
        return content

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """Python would keep only the last of two equal keys, and so search for something else."""
        content: dict[str, Any] = {}
        for key, value in pairs:
            if key in content:
                raise WorkbenchError(f"an object has {key!r} twice. Use a list.", self.path)
            content[key] = value
        return content

    def _check(self) -> None:
        keys = [key for key, _ in entries(self._body)]
        strings = [value for _, value in entries(self._body) if isinstance(value, str)]
        places = [text for text in strings if "query" in _VARIABLE.findall(text)]
        # Inside a longer string, such as a script, the typed text could be read as code.
        whole = all(map(_VARIABLE.fullmatch, places))
        if not places or not whole or any("query" in _VARIABLE.findall(key) for key in keys):
            raise WorkbenchError(
                f'a template needs "{QUERY}" as a whole value, where the typed text goes. '
                "It cannot be part of a longer string or a key.",
                self.path,
            )
        for key in self._body:
            if key not in _PARTS:
                message = f"remove {key!r}. A template may hold: {', '.join(_PARTS)}, params."
                raise WorkbenchError(message, self.path)
        if "query" not in self._body:
            raise WorkbenchError('the template needs a "query".', self.path)
        pipeline = self._body.get("search_pipeline", "")
        if not isinstance(pipeline, str) or "query" in _VARIABLE.findall(pipeline):
            message = "search_pipeline must be the name of a pipeline that the cluster has."
            raise WorkbenchError(message, self.path)


_template = lru_cache(maxsize=32)(Template)


def as_sent(values: Mapping[str, float | str]) -> dict[str, float | str]:
    """With 2 for 2.0, which the server refuses where it wants a whole number."""
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in values.items()
    }


def entries(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every value in some JSON, with its key. A list's items go by the key of the list."""
    yield key, value
    if isinstance(value, dict):
        for own_key, item in value.items():
            yield from entries(item, own_key)
    elif isinstance(value, list):
        for item in value:
            yield from entries(item, key)


def with_strings(value: Any, replaced: Callable[[str], Any]) -> Any:
    """A copy of some JSON, with each string and key replaced."""
    if isinstance(value, dict):
        return {str(replaced(key)): with_strings(item, replaced) for key, item in value.items()}
    if isinstance(value, list):
        return [with_strings(item, replaced) for item in value]
    return replaced(value) if isinstance(value, str) else value


def _depth(value: Any) -> int:
    items = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, items), default=0) if isinstance(items, list) else 0
