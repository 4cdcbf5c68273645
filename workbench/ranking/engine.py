"""The one place where a setting's ranker is put together."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.files import file_stamp
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.setting import Setting
from workbench.settings.sources import API, FunctionName, Untrusted, is_api
from workbench.threads import OncePerKey

if TYPE_CHECKING:
    from workbench.formats.run import Run
    from workbench.models.embedder import Embedder
    from workbench.ranking.functions.retriever import Retriever
    from workbench.ranking.listed import ListRanker

_KEPT_WRAPPERS = 32  # each holds a lexical ranker, with its open files


def _read_run(path: Path) -> "Run":
    from workbench.formats.runs import read_run

    return read_run(path)


@dataclass
class ExternalAccess:
    """How an engine reaches what lies outside its collection, as the user has set that up."""

    endpoint: str | None = None  # the URL that the user typed, if any
    # Told how much text is about to go to an endpoint. It may raise, and then nothing is sent.
    notice: Callable[[str], None] = lambda text: None
    status: Callable[[str], None] = lambda text: None  # told of a wait that has no progress
    read_run: Callable[[Path], "Run"] = _read_run
    # The id that the judgments give a query with this text, or "". A run knows only ids.
    query_id: Callable[[str], str] = lambda text: ""


class Engine:
    """Builds the ranker that a setting needs for a collection, and keeps it for the next.

    The collection's own ranker comes first. A second ranking is fused with it, and a reranker
    wraps the result. Plain BM25 imports none of that.
    """

    def __init__(self, collection: Collection, access: ExternalAccess | None = None) -> None:
        self.collection = collection
        self.access = access or ExternalAccess()
        self._sources = OncePerKey[Any]()  # models, vectors, runs and functions
        self._wrappers = OncePerKey[Ranker](limit=_KEPT_WRAPPERS)
        self._retrievers: set[Retriever] = set()

    def ranker(self, setting: Setting, progress: Progress = quiet) -> Ranker:
        """Settings that can share a ranker get the same one. Only the first call is slow."""
        setting = self.completed(setting)
        ranker = self.collection.ranker(setting, progress)
        if setting.embedder or setting.fuse:
            key = ranker, _second_key(ranker, setting)
            ranker = self._wrappers.get(key, partial(self._fused, ranker, setting, progress))
        if setting.reranker:
            key = ranker, setting.reranker
            ranker = self._wrappers.get(key, partial(self._reranked, ranker, str(setting.reranker)))
        return ranker

    def ready(self, setting: Setting) -> bool:
        """Whether `ranker` would return at once."""
        if not self.collection.ready(setting):
            return False
        if not (setting.embedder or setting.fuse):
            return True
        lexical = self.collection.ranker(setting, quiet)
        return _second_key(lexical, self.completed(setting)) in self._sources

    def completed(self, setting: Setting) -> Setting:
        """The setting with the fields that its models read. One that cannot rank is refused.

        They are fixed when a model is first named, so that tuning a weight embeds nothing again.
        """
        for value in (setting.embedder, setting.fuse):
            if isinstance(value, Untrusted):
                raise WorkbenchError("a function or an endpoint must be named by the user.")
        if setting.embedder and setting.fuse:
            raise WorkbenchError(
                "embedder and fuse each give the second ranking, and there is only one. "
                "Turn one off with embedder= or fuse=."
            )
        fields = None
        if setting.is_active("model_fields"):
            named = setting.model_fields or setting.searched
            keys = (self.collection.key(f"fields.{name}") for name in named)
            fields = tuple(key.removeprefix("fields.") for key in keys)
        if fields == setting.model_fields:
            return setting
        return setting.changed({"model_fields": fields})

    def forget_results(self) -> None:
        """Have each function asked again, since what it searches may have changed."""
        self._wrappers = OncePerKey(limit=_KEPT_WRAPPERS)  # a fusion keeps its last candidates
        for retriever in self._retrievers:
            retriever.hits.cache_clear()

    def _fused(self, lexical: Ranker, setting: Setting, progress: Progress) -> Ranker:
        from workbench.ranking.dense import DenseRanker, document_vectors
        from workbench.ranking.external import FunctionRanker, RunRanker
        from workbench.ranking.fused import FusedRanker

        key = _second_key(lexical, setting)
        second: ListRanker
        if model := setting.embedder:
            embedder = self._sources.get(("embedder", model), partial(self._embedder, str(model)))
            embed = partial(document_vectors, lexical.collection, embedder, setting, progress)
            second = DenseRanker(lexical, embedder, self._sources.get(key, embed))
        elif isinstance(path := setting.fuse, Path):
            run = self._sources.get(key, partial(self.access.read_run, path))
            second = RunRanker(lexical, run, path.name, lambda text: self.access.query_id(text))
        else:
            retriever = self._sources.get(key, partial(self._retriever, setting.fuse))
            second = FunctionRanker(lexical, retriever)
        return FusedRanker(lexical, second)

    def _embedder(self, model: str) -> "Embedder":
        if is_api(model):
            from workbench.models.api import ApiEmbedder
            from workbench.remote.endpoint import Endpoint

            endpoint = Endpoint(self.access.endpoint)
            return ApiEmbedder(model.removeprefix(API), endpoint, lambda t: self.access.notice(t))

        from workbench.models.embedder import LocalEmbedder

        return LocalEmbedder(model, self._report)

    def _report(self, text: str) -> None:
        self.access.status(text)  # the app replaces it when it takes over the terminal

    def _retriever(self, function: Any) -> "Retriever":
        from workbench.ranking.functions.retriever import Retriever

        retriever = Retriever(function)
        self._retrievers.add(retriever)
        return retriever

    def _reranked(self, wrapped: Ranker, name: str) -> Ranker:
        from workbench.models.cross_encoder import CrossEncoder
        from workbench.ranking.reranked import RerankedRanker

        model = self._sources.get(("reranker", name), partial(CrossEncoder, name, self._report))
        return RerankedRanker(wrapped, model)


def _second_key(lexical: Ranker, setting: Setting) -> Hashable:
    """All that the source of a second ranking depends on. A file that is saved again is new."""
    if setting.embedder:
        return lexical.collection, setting.embedder, setting.model_fields, setting.document_prefix
    source = setting.fuse
    path = source.path if isinstance(source, FunctionName) else source
    with suppress(OSError):
        if isinstance(path, Path) and path.is_file():
            return source, file_stamp(path)
    return source, None
