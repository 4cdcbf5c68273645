"""The one place where a setting's ranker is put together."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.setting import Setting
from workbench.settings.sources import API, FunctionName, Untrusted, is_api
from workbench.threads import OncePerKey

if TYPE_CHECKING:
    from workbench.formats.runs import Run
    from workbench.models.embedder import Embedder
    from workbench.ranking.functions.retriever import Retriever
    from workbench.ranking.listed import ListRanker


def _read_run(path: Path) -> "Run":
    from workbench.formats.runs import read_run

    return read_run(path)


@dataclass
class Access:
    """How an engine reaches what lies outside its collection, as the user has set that up."""

    endpoint: str | None = None  # the URL that the user typed, if any
    # Told how much text is about to go to an endpoint. It may raise, and then nothing is sent.
    notice: Callable[[str], None] = lambda text: None
    read_run: Callable[[Path], "Run"] = _read_run


class Engine:
    """Builds the ranker that a setting needs for a collection, and keeps it for the next.

    The collection's own ranker comes first. A second ranking is fused with it, and a reranker
    wraps the result. Plain BM25 imports none of that.
    """

    def __init__(self, collection: Collection, access: Access | None = None) -> None:
        self.collection = collection
        self.access = access or Access()
        self._kept = OncePerKey[Any]()
        self._retrievers: list[Retriever] = []

    def ranker(self, setting: Setting, progress: Progress = quiet) -> Ranker:
        """Settings that can share a ranker get the same one. Only the first call is slow."""
        setting = self.completed(setting)
        ranker = self.collection.ranker(setting, progress)
        if setting.embedder or setting.fuse:
            ranker = self._fused(ranker, setting, progress)
        if setting.reranker:
            ranker = self._reranked(ranker, setting)
        return ranker

    def ready(self, setting: Setting) -> bool:
        """Whether `ranker` would return at once."""
        if not self.collection.ready(setting):
            return False
        if not (setting.embedder or setting.fuse):
            return True
        lexical = self.collection.ranker(setting, quiet)
        return (lexical, _second_key(self.completed(setting))) in self._kept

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
        return (
            setting if fields == setting.model_fields else setting.changed({"model_fields": fields})
        )

    def forget_results(self) -> None:
        """Have each function asked again, since what it searches may have changed."""
        for retriever in self._retrievers:
            retriever.hits.cache_clear()

    def _fused(self, lexical: Ranker, setting: Setting, progress: Progress) -> Ranker:
        from workbench.ranking.fused import FusedRanker

        def build() -> Ranker:
            if setting.embedder:
                return FusedRanker(lexical, self._dense(lexical, setting, progress))
            return FusedRanker(lexical, self._external(lexical, setting.fuse))

        ranker: Ranker = self._kept.get((lexical, _second_key(setting)), build)
        return ranker

    def _dense(self, lexical: Ranker, setting: Setting, progress: Progress) -> "ListRanker":
        from workbench.ranking.dense import DenseRanker

        model = setting.embedder
        embedder = self._kept.get(("embedder", model), lambda: self._embedder(str(model)))
        return DenseRanker(lexical, embedder, setting, progress)

    def _embedder(self, model: str) -> "Embedder":
        if is_api(model):
            from workbench.models.api import ApiEmbedder
            from workbench.remote.endpoint import Endpoint

            endpoint = Endpoint(self.access.endpoint)
            return ApiEmbedder(model.removeprefix(API), endpoint, lambda t: self.access.notice(t))

        from workbench.models.embedder import LocalEmbedder

        return LocalEmbedder(model)

    def _external(self, lexical: Ranker, source: Any) -> "ListRanker":
        from workbench.ranking.external import FunctionRanker, RunRanker

        if isinstance(source, Path):
            run = self._kept.get(_stamped(source), lambda: self.access.read_run(source))
            return RunRanker(lexical, run, source.name)

        from workbench.ranking.functions.retriever import Retriever

        def build() -> Retriever:
            retriever = Retriever(source)
            self._retrievers.append(retriever)
            return retriever

        return FunctionRanker(lexical, self._kept.get(_stamped(source), build))

    def _reranked(self, wrapped: Ranker, setting: Setting) -> Ranker:
        from workbench.models.cross_encoder import CrossEncoder
        from workbench.ranking.reranked import RerankedRanker

        name = str(setting.reranker)
        model = self._kept.get(("reranker", name), lambda: CrossEncoder(name))
        ranker: Ranker = self._kept.get((wrapped, model), lambda: RerankedRanker(wrapped, model))
        return ranker


def _second_key(setting: Setting) -> Hashable:
    """All that a second ranking is built from."""
    if setting.embedder:
        return setting.embedder, setting.model_fields, setting.document_prefix
    return _stamped(setting.fuse)


def _stamped(source: Hashable) -> Hashable:
    """A run or a function with its file's time, so that a file which is saved again is reread."""
    path = source.path if isinstance(source, FunctionName) else source
    with suppress(OSError):
        if isinstance(path, Path) and path.is_file():
            return source, path.stat().st_mtime_ns
    return source, None
