"""Why a document has its score."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class TermScore:
    """One query term's part. In the embedded index, score = count * idf * saturation."""

    term: str
    count: int  # times that the query holds it
    tf: float  # weighted over the fields
    df: int
    idf: float
    length_factor: float
    saturation: float
    score: float
    fields: Mapping[str, float] = field(default_factory=dict)  # plain tf where it occurs


@dataclass(frozen=True)
class Explanation:
    """The terms' scores sum to `score`."""

    doc_id: str
    score: float
    terms: tuple[TermScore, ...]
    missing: tuple[str, ...]  # query terms that the document lacks
    length: float
    average_length: float
    note: str = ""  # why there is no breakdown, if there is none
