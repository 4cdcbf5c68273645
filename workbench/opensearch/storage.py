"""Where the index keeps each field's text: in `_source`, stored, as doc values, or elsewhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from workbench.formats.records import text_of
from workbench.opensearch.schema import Schema

MAX_DOC_VALUE_FIELDS = 100  # the server's usual limit for one search

_UNREADABLE = (
    *("alias", "binary", "object", "nested", "percolator"),
    *("knn_vector", "dense_vector", "sparse_vector", "rank_features"),
)
_WITH_DOC_VALUES = (
    *("keyword", "boolean", "date", "date_nanos", "ip"),
    *("long", "integer", "short", "byte", "unsigned_long"),
    *("double", "float", "half_float", "scaled_float"),
)


class Storage:
    """Says what to ask the server for, and makes each field's text from what it returns."""

    def __init__(self, schema: Schema, searched: Sequence[str], shown: Sequence[str]) -> None:
        """`searched` are the fields whose text a judge is to read, and `shown` any beside them."""
        self._schema = schema
        self._sources = [index.mappings.get("_source", {}) for index in schema.indices.values()]
        self._copied_from: dict[str, list[str]] = defaultdict(list)
        for name, field in schema.fields.items():
            targets = field.options.get("copy_to", [])
            for target in [targets] if isinstance(targets, str) else targets:
                self._copied_from[target].append(name)

        # A multi-field repeats its parent's text.
        self.prose = tuple(name for name in searched if name.rpartition(".")[0] not in searched)
        self.unavailable = [name for name in self.prose if not self._is_available(name)]
        if self.unavailable:  # the other text is better than a blank page
            self.prose = tuple(dict.fromkeys([*self.prose, *self._readable(text_only=True)]))

        names = (*self.prose, *self._readable(), *shown)
        self._holders = {name: self._holders_of(name) for name in names}
        wanted: dict[str, list[str]] = defaultdict(list)
        for holder in dict.fromkeys(name for names in self._holders.values() for name in names):
            wanted[self._option_for(holder)].append(holder)
        del wanted["docvalue_fields"][MAX_DOC_VALUE_FIELDS:]
        self.request = {option: names for option, names in wanted.items() if option and names}

    def texts(self, returned: Mapping[str, Any]) -> dict[str, str]:
        """Each field's text, from the `fields` of a hit."""
        texts = {}
        for name, holders in self._holders.items():
            own, *copied = (text_of(returned.get(holder)) for holder in holders)
            # Elasticsearch returns what was copied to a field, and OpenSearch does not.
            parts = [own, *(text for text in copied if text not in own)]
            texts[name] = "\n".join(filter(None, parts))
        return texts

    def _readable(self, *, text_only: bool = False) -> list[str]:
        """A computed field is left out unless it is named, since its script may fail."""
        return [
            name
            for name, field in self._schema.fields.items()
            if not (field.parent or field.computed or field.type in _UNREADABLE)
            and (field.is_text or not text_only)
            and self._is_available(name)
        ]

    def _holders_of(self, name: str) -> list[str]:
        """The fields whose values make up this one's text, without repeating any of the prose."""
        own, *copied = self._indexed_from(name)
        if name in self.prose:
            copied = [source for source in copied if source not in self.prose]
        return [own, *copied]

    def _indexed_from(self, name: str) -> list[str]:
        field = self._schema.fields.get(name)
        owner = field.parent if field and field.parent else name
        return [name if self._option_for(name) else owner, *self._copied_from.get(owner, ())]

    def _is_available(self, name: str) -> bool:
        return any(map(self._option_for, self._indexed_from(name)))

    def _option_for(self, name: str) -> str:
        """The key of a search that fetches this field, or "" if the index does not keep it."""
        field = self._schema.fields.get(name)
        path = field.parent if field and field.parent else name
        kept = [_keeps(source, path) for source in self._sources]
        if field and not all(kept):
            if field.options.get("store"):
                return "stored_fields"
            if field.type in _WITH_DOC_VALUES and field.options.get("doc_values", True):
                return "docvalue_fields"
        # `fields` fails outright on an index whose `_source` is off.
        enabled = all(source.get("enabled", True) for source in self._sources)
        return "fields" if enabled and (any(kept) or (field and field.computed)) else ""


def _keeps(source: Mapping[str, Any], path: str) -> bool:
    """Whether a mapping's `_source` holds the field."""

    def matches(patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(path, p) or fnmatchcase(path, f"{p}.*") for p in patterns)

    included = matches(source.get("includes") or ["*"])
    return source.get("enabled", True) and included and not matches(source.get("excludes", []))
