"""Giving the chunks that a run or a function returns the ids of their places in the corpus."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workbench.errors import WorkbenchError
from workbench.judgments.model import Query
from workbench.passages.grades import has_stretches
from workbench.passages.span import Span, document_of, nowhere
from workbench.passages.unspaced import unspaced
from workbench.ranking.collection import Collection
from workbench.ranking.finder import Quote
from workbench.ranking.ranker import Ranking
from workbench.text import count

if TYPE_CHECKING:
    from workbench.formats.run import Run


class Chunk(NamedTuple):
    """One result, with all that it says of itself."""

    id: str | None  # what it is called if it cannot be placed
    text: str | None = None
    sources: tuple[str, ...] = ()  # names that its document may have, the likeliest first
    start: int | None = None


class Placer:
    """Places one system's chunks. The corpus is opened only when a result calls for it."""

    def __init__(
        self, corpus: Callable[[], Collection | None] = lambda: None, *, own_ids: bool = False
    ) -> None:
        """`own_ids` says that the corpus is of chunks, which results may name by their own ids."""
        self.corpus = corpus
        self.own_ids = own_ids
        self._places: dict[Chunk, list[str]] = {}
        self._missed: set[str] = set()
        self._prepared: Run | None = None

    def in_corpus(self, doc_ids: set[str]) -> set[str]:
        collection = self.corpus()
        return doc_ids - collection.absent(doc_ids) if collection else set()

    def prepare(self, chunks: Sequence[Chunk]) -> None:
        """Find these chunks. Those that name no document share one pass over the corpus."""
        wanted = (chunk for chunk in chunks if chunk.text or self.own_ids)
        new = list(dict.fromkeys(chunk for chunk in wanted if chunk not in self._places))
        if new:
            collection = self.corpus()
            places = _in_corpus(new, collection) if collection else list(map(_as_stated, new))
            self._places.update(zip(new, places, strict=True))

    def ids(self, chunks: Sequence[Chunk], queries: "JudgedTargets") -> list[str | None]:
        """One query's results. A text that occurs several times takes each place in turn."""
        self.prepare(chunks)
        seen: Counter[Chunk] = Counter()
        ids = []
        for chunk in chunks:
            places = self._places.get(chunk)
            if queries.names_chunk(chunk, places):
                ids.append(chunk.id)
            elif places:
                key = chunk._replace(id=None)
                ids.append(places[min(seen[key], len(places) - 1)])
                seen[key] += 1
            elif chunk.text and queries.on_stretches:
                ids.append(self._unplaced(chunk.text))
            else:
                ids.append(chunk.id)
        return ids

    def ranking(self, run: "Run", query_id: str, judged: "JudgedTargets") -> Ranking:
        """A run's results for one query, under the ids of their places."""
        if run is not self._prepared:
            self.prepare([_chunk_of(run, doc_id) for doc_id in run.chunks])
            self._prepared = run
        pairs = run.ranking(query_id)
        ids = self.ids([_chunk_of(run, doc_id) for doc_id, _ in pairs], judged)
        scores: dict[str, float] = {}
        for placed, (doc_id, score) in zip(ids, pairs, strict=True):
            scores.setdefault(placed or doc_id, score)
        return Ranking.of(list(scores.items()))

    def notes(self, name: str) -> list[str]:
        if not self._missed:
            return []
        return [
            f"{name} returned {count(len(self._missed), 'chunk')} that the corpus lacks, such as "
            f"{min(self._missed)[:60]!r}. Such a chunk is read, and holds nothing relevant."
        ]

    def _unplaced(self, text: str) -> str:
        """Under its document's id, a chunk would earn the grades of all that document's text."""
        if not self.corpus():
            raise WorkbenchError(
                "chunks without offsets can be measured only against their documents. "
                "Name the corpus in --corpus."
            )
        self._missed.add(text)
        return nowhere(text).id


class JudgedTargets:
    """What the judgments of some queries call their targets."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self.targets = {target for query in queries for target in query.grades}
        self.on_stretches = has_stretches(queries)
        self.documents = set(map(document_of, self.targets)) if self.on_stretches else self.targets

    def names_chunk(self, chunk: Chunk, places: list[str] | None) -> bool:
        """Whether the chunk is graded under an id of its own, which is not its document's."""
        if not (places and chunk.id in self.targets):
            return False
        return document_of(places[0]) != chunk.id


def _chunk_of(run: "Run", doc_id: str) -> Chunk:
    if quoted := run.chunks.get(doc_id):
        return Chunk(
            quoted.id or quoted.source or None, quoted.text, (quoted.source,), quoted.start
        )
    return Chunk(doc_id)


def _as_stated(chunk: Chunk) -> list[str]:
    if chunk.id and Span.parse(chunk.id):
        return [chunk.id]
    # A function's names start with the id that was chosen. A run's source is apart from its id.
    doc_id = chunk.id if chunk.id in chunk.sources else next(iter(chunk.sources), None)
    if not (doc_id and chunk.text) or chunk.start is None or chunk.start < 0:
        return []
    return [Span(doc_id, chunk.start, chunk.start + len(chunk.text)).id]


def _in_corpus(chunks: Sequence[Chunk], collection: Collection) -> list[list[str]]:
    finder = collection.finder
    own = collection.passage_ids(chunk.id for chunk in chunks if chunk.id)
    places = {chunk: [own[chunk.id]] for chunk in chunks if chunk.id in own}
    places |= {chunk: [chunk.id] for chunk in chunks if chunk.id and Span.parse(chunk.id)}
    quotes = {}
    for chunk in chunks:
        if chunk.text and chunk not in places:
            named = map(finder.document_named, (chunk.id or "", *chunk.sources))
            quotes[chunk] = Quote(chunk.text, next(filter(None, named), ""), chunk.start)
    for (chunk, quote), spans in zip(
        quotes.items(), finder.places(list(quotes.values())), strict=True
    ):
        doc_id = spans[0].doc_id if spans else quote.source
        is_whole = doc_id and _is_whole(quote.text, doc_id, collection)
        places[chunk] = [doc_id] if is_whole else [span.id for span in spans]
    return [places.get(chunk, []) for chunk in chunks]


def _is_whole(text: str, doc_id: str, collection: Collection) -> bool:
    """Whether a chunk has all of a document's text, with or without its title."""
    document = collection.finder.document(doc_id)
    own = document.fields.get(document.text_field, "") if document else ""
    return len(own) < 2 * len(text) and unspaced(own) in unspaced(text)
