"""The parts of the server's replies that are read. Typed decoding is far faster than dicts."""

from typing import Any

from msgspec import Struct, field


class Step(Struct, gc=False):
    """A node of an explanation."""

    value: float
    description: str
    details: "tuple[Step, ...]" = ()


class Hit(Struct, gc=False):
    id: str = field(name="_id")
    score: float = field(name="_score")
    explanation: Step | None = field(name="_explanation", default=None)
    fields: dict[str, Any] | None = None


class Total(Struct):
    value: int = 0


class Hits(Struct):
    hits: list[Hit]
    total: Total = field(default_factory=Total)


class Shards(Struct):
    total: int = 0
    successful: int = 0
    failed: int = 0
    failures: list[dict[str, Any]] = []


class Result(Struct):
    """One search's outcome, or any request's failure."""

    status: int = 200
    error: Any = None
    timed_out: bool = False
    shards: Shards = field(name="_shards", default_factory=Shards)
    hits: Hits | None = None


class Results(Struct):
    responses: list[Result]


class Version(Struct):
    number: str
    distribution: str = "elasticsearch"


class About(Struct):
    version: Version


class Definition(Struct):
    """An index's mapping, and its settings by their dotted names."""

    mappings: dict[str, Any]
    settings: dict[str, Any]
