"""The parts of the server's replies that are read. Typed decoding is far faster than dicts."""

from typing import Any

from msgspec import Struct, field


class ExplanationStep(Struct, gc=False):
    """A node of an explanation."""

    value: float
    description: str
    details: "tuple[ExplanationStep, ...]" = ()


class ServerHit(Struct, gc=False):
    """One document that a search found."""

    id: str = field(name="_id")
    score: float = field(name="_score")
    explanation: ExplanationStep | None = field(name="_explanation", default=None)
    fields: dict[str, Any] | None = None


class Total(Struct):
    """How many documents match."""

    value: int = 0


class Hits(Struct):
    """The documents that one search found, best first."""

    hits: list[ServerHit]
    total: Total = field(default_factory=Total)


class Shards(Struct):
    """How many of the index's shards took part in a search."""

    total: int = 0
    successful: int = 0
    failed: int = 0
    failures: list[dict[str, Any]] = []


class SearchReply(Struct):
    """One search's outcome, or any request's failure."""

    status: int = 200
    error: Any = None
    timed_out: bool = False
    shards: Shards = field(name="_shards", default_factory=Shards)
    hits: Hits | None = None


class MultiSearchReply(Struct):
    """The reply to an `_msearch`."""

    responses: list[SearchReply]


class Version(Struct):
    """Which server this is. Elasticsearch names no distribution."""

    number: str
    distribution: str = "elasticsearch"


class About(Struct):
    """The reply to `GET /`."""

    version: Version


class Definition(Struct):
    """An index's mapping, and its settings by their dotted names."""

    mappings: dict[str, Any]
    settings: dict[str, Any]
    data_stream: str = ""  # the stream that it is part of, if any
