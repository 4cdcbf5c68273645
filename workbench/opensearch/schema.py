"""What the index's mapping and settings say about its fields and their similarity."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.opensearch.replies import Definition, Version
from workbench.settings.setting import Setting

_TEXT = ("text", "match_only_text", "search_as_you_type")
_METADATA = ("_id", "_index", "_routing")
_OPEN_ENDED = ("flat_object", "flattened", "search_as_you_type", "rank_features", "join")


class Schema:
    """k1 and b belong to one similarity: the one that most of the searched fields use."""

    def __init__(
        self,
        indices: Mapping[str, Definition],
        version: Version,
        chosen: Sequence[str],
        in_template: Sequence[str],
    ) -> None:
        self._mapped = {
            name: field for index in indices.values() for name, field in _fields(index.mappings)
        }
        self.fields = self._expanded(chosen) or tuple(
            name
            for name, field in self._mapped.items()
            if field.get("type") in _TEXT and field.get("index", True) and not field["nested"]
        )
        for name in self.fields:
            field = self._mapped.get(name, {})
            if not in_template and (field.get("nested") or self._is_object(name)):
                raise WorkbenchError(
                    f"a multi_match cannot search {name!r}, which is an object or is nested. "
                    "Choose other fields, or use --template."
                )
        if not self.fields:
            raise WorkbenchError("the index has no text fields. Choose others with --field.")
        # A multi-field repeats its parent's text.
        self.shown = [name for name in self.fields if name.rpartition(".")[0] not in self.fields]

        settings = [index.settings for index in indices.values()]
        self.limit = min(int(s.get("index.max_result_window", 10_000)) for s in settings)
        self.uuids = sorted(str(s.get("index.uuid")) for s in settings)
        self.searched = self._expanded(in_template) or self.fields
        texts = [name for name in self.searched if self._mapped.get(name, {}).get("type") in _TEXT]
        used = Counter(map(self._similarity_of, texts or self.searched)).most_common()
        bm25 = (name for name, _ in used if "BM25" in _parameters(settings[0], name)[0])
        self.similarity = next(bm25, "default")
        if len(found := {_parameters(s, self.similarity) for s in settings}) > 1:
            raise WorkbenchError(
                f"the indices {', '.join(indices)} differ in similarity. Name one of them."
            )
        self.type, k1, b = found.pop()
        self.default = Setting(k1=k1, b=b, fields=dict.fromkeys(self.fields, 1))
        # Whether each term's boost holds a factor of k1 + 1. An explanation does not tell.
        self.legacy = (
            self.type == "LegacyBM25"
            or version.distribution != "opensearch"
            or version.number.startswith(("1.", "2."))
        )

    def tunes(self, field: str) -> bool:
        return self._similarity_of(field) == self.similarity and "BM25" in self.type

    def _similarity_of(self, field: str) -> str:
        return str(self._mapped.get(field, {}).get("similarity", "default"))

    def _expanded(self, patterns: Sequence[str]) -> tuple[str, ...]:
        """To the server, a misspelt field is no error: it just matches nothing."""
        names = []
        for pattern in patterns:
            found = [n for n in self._mapped if n == pattern or fnmatchcase(n, pattern)]
            if not found and not self._implied(pattern):
                raise WorkbenchError(unknown("field", pattern, self._mapped))
            # Explanations name the field that an alias stands for.
            names += [self._mapped[name].get("path", name) for name in found] or [pattern]
        return tuple(dict.fromkeys(names))

    def _implied(self, name: str) -> bool:
        """Whether it is metadata, an object, or a part of a field whose parts are not mapped."""
        wholes = (f"{n}." for n, field in self._mapped.items() if field.get("type") in _OPEN_ENDED)
        return name in _METADATA or self._is_object(name) or name.startswith(tuple(wholes))

    def _is_object(self, name: str) -> bool:
        return name not in self._mapped and any(n.startswith(f"{name}.") for n in self._mapped)


def _fields(
    mapping: Mapping[str, Any], path: str = "", nested: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    for section in "properties", "fields", "runtime", "derived":
        for name, field in mapping.get(section, {}).items():
            if "properties" not in field:
                yield path + name, {**field, "nested": nested}
            yield from _fields(field, f"{path}{name}.", nested or field.get("type") == "nested")


def _parameters(settings: Mapping[str, Any], similarity: str) -> tuple[str, float, float]:
    key = f"index.similarity.{similarity}"
    kind = settings.get(f"{key}.type", "BM25" if similarity == "default" else similarity)
    return kind, float(settings.get(f"{key}.k1", 1.2)), float(settings.get(f"{key}.b", 0.75))
