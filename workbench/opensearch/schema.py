"""What the index's mapping and settings say about its fields."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.opensearch.replies import Definition

_TEXT = ("text", "match_only_text", "search_as_you_type")
_METADATA = ("_id", "_index", "_routing", "_seq_no", "_primary_term", "_version", "_ignored")
# Their parts can be searched, though the mapping does not list them.
_OPEN_ENDED = ("flat_object", "flattened", "search_as_you_type", "rank_features", "join", "object")
# The server makes these for phrases and prefixes, and names them in explanations.
_GENERATED = ("_index_phrase", "_index_prefix", "_2gram", "_3gram", "_4gram")


@dataclass(frozen=True)
class Field:
    """One field of the mapping that holds values, as opposed to an object that holds fields."""

    options: Mapping[str, Any]
    nested: bool = False
    computed: bool = False  # by a script, at each search
    parent: str = ""  # of a multi-field, which indexes its parent's text in another way

    @property
    def type(self) -> str:
        return str(self.options.get("type", "object"))

    @property
    def is_text(self) -> bool:
        return self.type in _TEXT

    @property
    def similarity(self) -> str:
        return str(self.options.get("similarity", "default"))


class Schema:
    """The fields and limits of the indices that a URL stands for."""

    def __init__(self, indices: Mapping[str, Definition]) -> None:
        self.indices = indices
        self.fields = {
            name: field for index in indices.values() for name, field in _fields(index.mappings)
        }
        self.text_fields = tuple(
            name
            for name, field in self.fields.items()
            if field.is_text and field.options.get("index", True) and not field.nested
        )
        self.max_hits = min(map(int, self.setting("index.max_result_window", 10_000)))
        pipelines = set(self.setting("index.search.default_pipeline", "_none")) - {"_none"}
        self.default_pipeline: str = min(pipelines, default="")

    def setting(self, key: str, default: Any = None) -> list[Any]:
        """Each index's value."""
        return [index.settings.get(key, default) for index in self.indices.values()]

    @property
    def default_patterns(self) -> list[str]:
        """The fields that a query searches if it names none."""
        patterns = self.setting("index.query.default_field", "*")[0]
        return [patterns] if isinstance(patterns, str) else patterns

    @property
    def without_pipeline(self) -> dict[str, str]:
        """What a search needs so that the default pipeline does not cut or change its hits."""
        return {"search_pipeline": "_none"} if self.default_pipeline else {}

    def expanded(self, patterns: Iterable[str]) -> tuple[str, ...]:
        """The fields that these names, aliases and wildcards stand for.

        An unknown name is refused. To the server it is no error: it just matches nothing.
        """
        names = []
        for pattern in patterns:
            if pattern in self.fields:
                found = [pattern]
            else:
                found = [name for name in self.fields if fnmatchcase(name, pattern)]
            if not found and not self.implies(pattern):
                raise WorkbenchError(unknown("field", pattern, self.fields))
            # Explanations name the field that an alias stands for.
            names += [self.fields[name].options.get("path", name) for name in found] or [pattern]
        return tuple(dict.fromkeys(names))

    def implies(self, name: str) -> bool:
        """Whether it is metadata, an object, or a part of a field whose parts are not mapped."""
        wholes = (f"{whole}." for whole, field in self.fields.items() if field.type in _OPEN_ENDED)
        return name in _METADATA or self.is_object(name) or name.startswith(tuple(wholes))

    def is_object(self, name: str) -> bool:
        inside = (other.startswith(f"{name}.") for other in self.fields)
        return name not in self.fields and any(inside)

    def mapped(self, name: str) -> Field | None:
        """The field of this name, or the one that the server generated it from."""
        while name not in self.fields and name.rpartition(".")[2] in _GENERATED:
            name = name.rpartition(".")[0]
        return self.fields.get(name)


def _fields(
    mapping: Mapping[str, Any], path: str = "", nested: bool = False
) -> Iterator[tuple[str, Field]]:
    for name, options in mapping.get("properties", {}).items():
        if "properties" in options:
            yield from _fields(options, f"{path}{name}.", nested or options.get("type") == "nested")
            continue
        yield path + name, Field(options, nested)
        for suffix, own_options in options.get("fields", {}).items():
            yield f"{path}{name}.{suffix}", Field(own_options, nested, parent=path + name)
    for section in "runtime", "derived":
        for name, options in mapping.get(section, {}).items():
            yield name, Field(options, computed=True)
            # A derived object gives only the type of each part.
            for suffix, part in (options.get("properties") or options.get("fields", {})).items():
                own_options = {"type": part} if isinstance(part, str) else part
                yield f"{name}.{suffix}", Field(own_options, computed=True)
