"""A document store together with all that is built from it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from workbench.errors import WorkbenchError, unknown
from workbench.formats.batch import Batch
from workbench.formats.corpus import Corpus
from workbench.formats.summary import Summary
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import ArrayFile
from workbench.index.cache import STORE, CachedFiles, CacheKey, Files, TemporaryFiles, digest
from workbench.index.inverted import Index
from workbench.index.store import Block, DocumentStore, StoreWriter
from workbench.progress import Progress, quiet

if TYPE_CHECKING:
    from workbench.index.columns import Column
    from workbench.index.positions import Positions

Blocks = Iterable[tuple[Block, float]]
BlockWriter = Callable[[Blocks, Sequence[str], Analyzer, BinaryIO, BinaryIO, Progress], None]


def corpus_key(corpus: Corpus) -> CacheKey:
    return CacheKey(corpus.reading, corpus.stamp())


class Directory:
    """Serves a store, and builds indexes, positions and columns from it when they are first wanted.

    The batches are read only if the store is not there yet. That pass also indexes the default
    fields with `analyzer`, if there is one. An exception from a `progress` stops its build and
    leaves nothing behind.
    """

    def __init__(
        self,
        batches: Callable[[], Iterable[Batch]],
        analyzer: Analyzer | None,
        key: CacheKey | None = None,
        *,
        name: str = "",
        summary: Summary | None = None,
        progress: Progress = quiet,
    ) -> None:
        """Without a `key`, nothing is kept in the cache.

        Errors give `name` as their place. `summary` is saved once the batches have been read.
        """
        self.key = key
        self._name = name
        self._files: Files = CachedFiles(key) if key else TemporaryFiles()

        def write_store(file: BinaryIO) -> None:
            writer = StoreWriter(file, name)
            fields: list[str] = []
            blocks = _storing(batches(), writer, fields, summary or Summary())
            if analyzer:
                self._open_index(_prefix(writer.key, analyzer), blocks, fields, analyzer, progress)
            else:
                for _, done in blocks:
                    progress(done)

        self.store = DocumentStore(self._files.open(STORE, write_store, progress))

    @classmethod
    def of_corpus(
        cls, corpus: Corpus, analyzer: Analyzer | None, progress: Progress = quiet
    ) -> "Directory":
        key = corpus_key(corpus)
        name = str(corpus.path)
        return cls(corpus.read, analyzer, key, name=name, summary=corpus.summary, progress=progress)

    def index(
        self, analyzer: Analyzer, fields: Collection[str] = (), progress: Progress = quiet
    ) -> Index:
        """An index that has the default fields and `fields`. It may have others too."""
        self.check(fields)
        wanted = [name for name in self.store.fields if name in {*self.store.searched, *fields}]
        prefix = _prefix(self.store.key, analyzer)
        built = self._files.starting_with(prefix)
        fitting = [file for file in built if set(wanted) <= set(file.header["fields"])]
        if fitting:
            file = min(fitting, key=lambda file: len(file.header["fields"]))
        else:
            prefix += f"-{digest(wanted)}"
            file = self._open_index(prefix, self._blocks(wanted), wanted, analyzer, progress)
        index = Index(file, analyzer)
        if not len(index.terms):
            raise WorkbenchError(
                "nothing could be indexed: no document holds a word that is not a stop word.",
                self._name,
            )
        return index

    def positions(
        self, analyzer: Analyzer, fields: Sequence[str], progress: Progress = quiet
    ) -> "Positions":
        """The positions in exactly these fields."""
        from workbench.index.positions import Positions, write_positions

        name = f"{digest(self.store.key, analyzer.key, list(fields))}.positions"
        blocks = self._blocks(fields)
        return Positions(self._open(name, write_positions, blocks, fields, analyzer, progress))

    def column(self, field: str, progress: Progress = quiet) -> "Column":
        from workbench.index.columns import Column, write_column

        self.check([field])
        cells = ((columns[0], done) for columns, done in self.store.columns([field]))
        write = partial(write_column, cells, progress=progress)
        file = self._files.open(f"{digest(self.store.key, field)}.column", write, progress)
        return Column(file, self.store.size)

    def check(self, fields: Iterable[str]) -> None:
        """Refuse a field that the store does not have."""
        for name in fields:
            if name not in self.store.fields:
                raise WorkbenchError(unknown("field", name, self.store.fields))

    def _blocks(self, fields: Sequence[str]) -> Blocks:
        for columns, done in self.store.columns(fields):
            yield Block.of(columns, len(columns[0])), done

    def _open_index(
        self, stem: str, blocks: Blocks, fields: list[str], analyzer: Analyzer, progress: Progress
    ) -> ArrayFile:
        from workbench.index.build import write_index

        return self._open(f"{stem}.index", write_index, blocks, fields, analyzer, progress)

    def _open(
        self,
        name: str,
        write_blocks: BlockWriter,
        blocks: Blocks,
        fields: Sequence[str],
        analyzer: Analyzer,
        progress: Progress,
    ) -> ArrayFile:
        def write(file: BinaryIO) -> None:
            with self._files.scratch() as scratch:
                write_blocks(blocks, fields, analyzer, file, scratch, progress)

        return self._files.open(name, write, progress)


def _prefix(store_key: str, analyzer: Analyzer) -> str:
    """How the names of a store's indexes under one analysis start."""
    return digest(store_key, analyzer.key)


def _storing(
    batches: Iterable[Batch], writer: StoreWriter, fields: list[str], summary: Summary
) -> Iterator[tuple[Block, float]]:
    """Store each batch and yield its searched fields, whose names are added to `fields`."""
    partial_fields = set()
    for batch in batches:
        new = [name for name in batch.searched if name not in fields]
        partial_fields |= set(new).intersection(writer.stored_order)
        fields += new
        stored = writer.add(batch)
        yield stored if fields == writer.stored_order else Block.of_batch(batch, fields), batch.done
    writer.finish(summary)
    # A field that came to be searched late lacks its first documents here. It loses its name, so
    # that it is indexed again from the store.
    fields[:] = ["" if name in partial_fields else name for name in fields]
