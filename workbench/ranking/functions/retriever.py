"""A function from a query's text to its results."""

import sys
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from functools import cache, lru_cache, partial
from itertools import islice
from typing import Any

from workbench.errors import WorkbenchError
from workbench.ranking.functions.hits import (
    FunctionHit,
    Known,
    UnreadableError,
    doc_ids_of,
    falling_scores,
    read_hit,
)
from workbench.ranking.functions.loading import described, load_function
from workbench.ranking.functions.thread import FunctionThread
from workbench.ranking.placing import Chunk
from workbench.ranking.ranker import Ranking
from workbench.settings.sources import FunctionName, name_of_function

MAX_RESULTS = 10_000  # read for one query, since a generator may never end
KEPT_QUERIES = 20_000

PlaceChunks = Callable[[list[Chunk]], list[str | None]]


class Retriever:
    """Calls the user's function once for each query, and turns its results into a ranking.

    A failure is raised with the query that caused it, so that it never counts as no results.
    """

    def __init__(self, function: FunctionName | Callable[[str], Any]) -> None:
        """A FunctionName's file is run now, so only the user may have named it."""
        self.name = name_of_function(function)
        self.remarks: set[str] = set()  # on the scores that it has returned so far
        self.hits = lru_cache(KEPT_QUERIES)(self._hits)
        # A function is called where its objects were made: on its file's thread, or the caller's.
        self._home: FunctionThread | None = None
        if isinstance(function, FunctionName):
            with _prints_set_aside():
                function, self._home = load_function(*function)
        self._function = function
        self._filename = getattr(getattr(function, "__code__", None), "co_filename", "")

    def ranking(self, text: str, known: Known, place: PlaceChunks | None = None) -> Ranking:
        """The results in the function's order. Without `place`, a chunk stands for its document."""
        hits = self.hits(text)
        scores: dict[str, float | None] = {}
        doc_ids = doc_ids_of(hits, known)
        if place:
            each = zip(hits, doc_ids, strict=True)
            doc_ids = place([Chunk(doc_id, hit.text, hit.names, hit.start) for hit, doc_id in each])
        for hit, doc_id in zip(hits, doc_ids, strict=True):
            if doc_id is None:
                raise WorkbenchError(
                    f"{self.name} returned a chunk that names no document, for the query "
                    f"{text!r:.200}. Give it an id or a source in its metadata."
                )
            scores.setdefault(doc_id, hit.score)
        falling, remark = falling_scores(list(scores.values()))
        if remark:
            self.remarks.add(f"{self.name} returned {remark}.")
        return Ranking(falling, lambda: list(scores))

    def _hits(self, text: str) -> list[FunctionHit]:
        """All that the function returns for a query, with each chunk's text and start."""
        if not text.strip():
            return []
        try:
            returned = self._call(partial(self._function, text))
            if isinstance(returned, Awaitable | AsyncIterable):
                with _prints_set_aside():
                    returned = (self._home or _shared_thread()).awaited(returned)
            results = self._call(partial(_listed, returned))
        except (Exception, SystemExit) as error:
            cause = described(error, self._filename)
            raise WorkbenchError(
                f"{self.name} failed on the query {text!r:.200}: {cause}"
            ) from error
        if results is None:
            raise self._misfit(returned, text)
        hits = []
        for result in results:
            try:
                hits.append(read_hit(result))
            except UnreadableError:
                raise self._misfit([result], text) from None
        return hits

    def _call(self, work: Callable[[], Any]) -> Any:
        if not self._home:
            return work()
        with _prints_set_aside():
            return self._home.call(work)

    def _misfit(self, results: object, text: str) -> WorkbenchError:
        return WorkbenchError(
            f"{self.name} must return a list of document ids, best first, not {results!r:.80}, "
            f"as it did for the query {text!r:.200}. Pairs of an id and a finite score will do "
            "too, and so will the results of LangChain and LlamaIndex."
        )


@cache
def _shared_thread() -> FunctionThread:
    """For coroutines that are given in Python, where a notebook's own loop may be running."""
    return FunctionThread()


def _listed(returned: Any) -> list[Any] | None:
    """The results in their order, or None if they have none."""
    returned = getattr(returned, "source_nodes", returned)  # a LlamaIndex response
    if isinstance(returned, str | bytes | Mapping) or not isinstance(returned, Iterable):
        return None
    if isinstance(returned, set | frozenset) or hasattr(returned, "columns"):  # or a data frame
        return None
    return list(islice(returned, MAX_RESULTS))


def _prints_set_aside() -> AbstractContextManager[object]:
    """Keep the user's `print` out of a command's output. The app, with its threads, has none."""
    if threading.current_thread() is threading.main_thread():
        return redirect_stdout(sys.stderr)
    return nullcontext()
