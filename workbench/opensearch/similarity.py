"""The one BM25 similarity of an index that k1 and b belong to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.errors import WorkbenchError
from workbench.opensearch.schema import Schema


@dataclass(frozen=True)
class Similarity:
    """A similarity as the index defines it."""

    name: str
    type: str
    k1: float
    b: float
    # Whether each term's boost holds a factor of k1 + 1, as it does before OpenSearch 3.
    scaled: bool = False

    @classmethod
    def most_used(cls, schema: Schema, searched: Sequence[str]) -> "Similarity":
        """Of the BM25 similarities, the one that most of the searched text fields use."""
        fields = list(filter(None, map(schema.mapped, searched)))
        texts = [field for field in fields if field.is_text]
        used = Counter(field.similarity for field in texts or fields)
        settings = [index.settings for index in schema.indices.values()]
        tunable = (name for name, _ in used.most_common() if _defined(settings[0], name).is_bm25)
        name = next(tunable, "default")
        definitions = {_defined(of_index, name) for of_index in settings}
        if len(definitions) > 1:
            raise WorkbenchError(
                f"the indices {', '.join(schema.indices)} differ in similarity. Name one of them."
            )
        return definitions.pop()

    @property
    def is_bm25(self) -> bool:
        return "BM25" in self.type

    def scores(self, field: str, schema: Schema) -> bool:
        """Whether k1 and b apply to the field. Several that are combined use the default."""
        mapped = schema.mapped(field)
        return self.is_bm25 and self.name == (mapped.similarity if mapped else "default")


def _defined(settings: Mapping[str, Any], name: str) -> Similarity:
    key = f"index.similarity.{name}"
    kind = settings.get(f"{key}.type", "BM25" if name == "default" else name)
    k1 = float(settings.get(f"{key}.k1", 1.2))
    b = float(settings.get(f"{key}.b", 0.75))
    return Similarity(name, kind, k1, b)
