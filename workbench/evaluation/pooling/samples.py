"""Random samples of unjudged pairs, and the files that record them.

A grade does not show how its pair came to be judged. So a sample records every pair that it was
drawn from, and a later comparison can tell whether the sample speaks for its unjudged results.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Annotated

import msgspec

from workbench.evaluation.pooling.pool import Pair, Pool
from workbench.evaluation.records import read_record, write_record

USUAL_SIZE = 50
# A judge skips the hard or the dull pairs, so what is left after many skips is not random.
LEAST_GRADED = 0.9
# A sample for other systems may happen to cover these, and still hold next to none of their pairs.
LEAST_SHARED = 10

_HEADING = """A random sample of unjudged results. Commit it with the judgments.
It is `size` of the pairs below, chosen by a hash of them all."""


@dataclass(frozen=True)
class Sample:
    """The pairs that were unjudged in some systems' top results, and how many of them are drawn."""

    systems: Sequence[str]  # their names, for a reader of the file
    depth: Annotated[int, msgspec.Meta(ge=1)]
    size: Annotated[int, msgspec.Meta(ge=0)]
    unjudged: Mapping[str, Sequence[str]]  # document ids by query id

    @cached_property
    def population(self) -> frozenset[Pair]:
        listed = self.unjudged.items()
        return frozenset(Pair(query_id, doc) for query_id, docs in listed for doc in docs)

    @cached_property
    def key(self) -> str:
        """Names the file and seeds the shuffle, so that everyone draws the same pairs."""
        return _digest([self.depth, sorted(self.population)])[:12]

    @cached_property
    def drawn(self) -> list[Pair]:
        """Stratified by query: each has a share of the sample in proportion to its pairs.

        A query's pairs are shuffled and spaced evenly over 0 to 1, from a random start, and the
        lowest places are drawn. A larger size only adds pairs, so a sample can be extended.
        """
        places = {}
        for query_id, doc_ids in self.unjudged.items():
            start = self._uniform(query_id)
            shuffled = sorted(doc_ids, key=partial(self._uniform, query_id))
            for number, doc_id in enumerate(shuffled):
                places[Pair(query_id, doc_id)] = (start + number) / len(shuffled)
        return sorted(places, key=places.__getitem__)[: self.size]

    def _uniform(self, *names: str) -> float:
        """A random number from 0 to 1. A hash, unlike a generator, is the same in every release."""
        return int(_digest([self.key, *names])[:12], 16) / 16**12

    def covers(self, pool: Pool) -> bool:
        """Whether every unjudged pair of the pool had the same chance of being drawn."""
        shared = set(self.drawn).intersection(pool.pairs())
        enough = len(shared) >= min(self.size, LEAST_SHARED)
        return enough and self.population.issuperset(pool.unjudged())

    def waiting(self, pool: Pool) -> list[Pair]:
        """The drawn pairs of the pool that have no grade yet."""
        unjudged = set(pool.unjudged())
        return [pair for pair in self.drawn if pair in unjudged]

    def is_graded(self, pool: Pool) -> bool:
        shared = set(self.drawn).intersection(pool.pairs())
        return len(shared) - len(self.waiting(pool)) >= LEAST_GRADED * len(shared) > 0


def draw(pool: Pool, size: int, systems: Sequence[str], earlier: Iterable[Sample] = ()) -> Sample:
    """A sample of the pool's unjudged pairs. One that was drawn for it before is carried on."""
    pairs = set(pool.pairs())
    for sample in earlier:
        if sample.depth == pool.depth and sample.population <= pairs and sample.covers(pool):
            return replace(sample, size=min(max(size, sample.size), len(sample.population)))
    unjudged: dict[str, list[str]] = {}
    for query_id, doc_id in pool.unjudged():
        unjudged.setdefault(query_id, []).append(doc_id)
    available = sum(map(len, unjudged.values()))
    return Sample(list(systems), pool.depth, min(size, available), unjudged)


def read_samples(folder: Path) -> list[Sample]:
    return [_read(path, path.read_bytes()) for path in sorted(folder.glob("sample-*.toml"))]


@lru_cache(maxsize=32)
def _read(path: Path, content: bytes) -> Sample:
    """The app reads the samples after every grade, so each is parsed and drawn only once."""
    return read_record(path, Sample)


def write_sample(sample: Sample, folder: Path) -> Path:
    path = folder / f"sample-{sample.key}.toml"
    write_record(path, sample, _HEADING)
    return path


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
