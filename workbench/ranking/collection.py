"""A corpus that is open, wherever it is kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from workbench.errors import WorkbenchError, unknown
from workbench.formats.names import alike
from workbench.judgments.model import Query, query_key
from workbench.passages.span import Span
from workbench.progress import Progress
from workbench.ranking.document import Document
from workbench.ranking.finder import Finder
from workbench.ranking.ranker import Ranker
from workbench.settings.parameter import Backend, Parameter
from workbench.settings.parameters import PARAMETERS, parameter_of
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes


class Collection(ABC):
    """Serves documents by id, and supplies the ranker that searches their words.

    Threads may share one.
    """

    name: str
    size: int
    fields: tuple[str, ...]  # all that a setting may name
    default: Setting  # plain BM25, with a weight of 1 for each field that is usually searched
    backend: Backend
    has_passages = False  # whether its documents are passages of those of `whole`

    @property
    def whole(self) -> "Collection":
        """The collection of whole documents."""
        return self

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of the content, for reports."""

    @abstractmethod
    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        """Those of the documents that it has."""

    @abstractmethod
    def ranker(self, setting: Setting, progress: Progress) -> Ranker:
        """The lexical ranker for this setting. It is built at first use, and then kept."""

    def ready(self, setting: Setting) -> bool:
        """Whether `ranker` has nothing slow left to build for this setting."""
        return True

    @property
    def remote(self) -> bool:
        """Whether a call can wait on a network."""
        return self.backend is Backend.CLUSTER

    def document(self, doc_id: str) -> Document | None:
        return self.documents([doc_id]).get(doc_id)

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        wanted = set(doc_ids)
        return wanted - self.documents(wanted).keys()

    def own_documents(self, queries: Iterable[Query]) -> set[str]:
        """The ids of the queries that are themselves documents, with the same id and text.

        Such a query must not find itself, unless it has been judged to be its own answer.
        """
        asked = [q for q in queries if q.id and q.text and q.grades.get(q.id, 0) <= 0]
        if new := {query.id for query in asked} - self._text_hashes.keys():
            documents = self.documents(new)
            self._text_hashes.update({doc_id: _hashes(documents.get(doc_id)) for doc_id in new})
        known = self._text_hashes
        return {q.id for q in asked if known[q.id] and hash(query_key(q.text)) in known[q.id]}

    @cached_property
    def _text_hashes(self) -> dict[str, tuple[int, ...]]:
        """For the documents whose ids queries have. Each is fetched once."""
        return {}

    def scan(self) -> Iterator[Document]:
        """Every document, where reading them all is reasonable."""
        return iter(())

    def ids(self) -> Iterator[str]:
        """The ids of the documents that `scan` gives."""
        return (document.id for document in self.scan())

    def ranks_passages(self, setting: Setting) -> bool:
        return False

    def long_documents(self, setting: Setting) -> int | None:
        """Their usual length, if they are ranked whole and would be better ranked as passages."""
        return None

    def passages_over(self, span: Span) -> list[str]:
        """The ids of its passages that have any of this text."""
        return []

    def ranked_as(self, doc_id: str) -> list[str]:
        """What it ranks of a document or a stretch, starting with what has most of it."""
        return [doc_id]

    def passage_ids(self, ids: Iterable[str]) -> dict[str, str]:
        """`DOC#START-END` for each of these that is the user's own id for a chunk."""
        return {}

    def lengths(self, doc_ids: Sequence[str]) -> list[int]:
        """The characters in each document's text, or 0 for one that it lacks."""
        if new := set(doc_ids) - self._lengths.keys():
            found = {doc_id: len(document.text) for doc_id, document in self.documents(new).items()}
            self._lengths.update(dict.fromkeys(new, 0) | found)
        return [self._lengths[doc_id] for doc_id in doc_ids]

    @cached_property
    def _lengths(self) -> dict[str, int]:
        return {}

    @cached_property
    def finder(self) -> Finder:
        return Finder(self)

    def stale(self) -> bool:
        """Whether the corpus has changed since it was opened."""
        return False

    def choices(self, name: str) -> Sequence[str]:
        """The values that a parameter with a few named values can take here."""
        return PARAMETERS[name].tried

    def subjects(self, name: str) -> Sequence[str]:
        """The fields or variables that suit a parameter such as `boost`. Others may be named."""
        return self.fields if PARAMETERS[name].per == "field" else ()

    def parameter(self, setting: Setting, key: str) -> Parameter:
        """The key's declaration, with a slider's stops and tuning's values that suit it here."""
        return parameter_of(key)

    def key(self, key: str) -> str:
        """The key, with any field in it spelt as the collection spells it."""
        name, _, field = key.partition(".")
        if parameter_of(key).per != "field" or field in self.fields:
            return key
        if spellings := alike(self.fields, field):
            return f"{name}.{spellings[0]}"
        if name == "fields":  # `phrse=1` is read as a field's weight too
            raise WorkbenchError(unknown("field or parameter", field, [*self.fields, *PARAMETERS]))
        raise WorkbenchError(unknown("field", field, self.fields))

    def changed(self, setting: Setting, changes: Changes) -> Setting:
        """The setting after changes that a user wrote. What cannot apply here is refused."""
        setting = setting.changed({self.key(key): value for key, value in changes.items()})
        for key in setting.values:
            if self.backend not in parameter_of(key).backends:
                raise WorkbenchError(_cannot_apply(key, self.remote))
        # The usual fields always have a weight, and the others only while they are searched.
        usual = self.default.weights
        weights = {**usual, **setting.weights}
        return setting.changed(
            {
                f"fields.{field}": weight if weight or field in usual else None
                for field, weight in weights.items()
            }
        )


def _hashes(document: Document | None) -> tuple[int, ...]:
    """Of each field, and of the title and the body together."""
    if not document:
        return ()
    texts = [*document.fields.values(), f"{document.title} {document.body}"]
    return tuple(hash(query_key(text)) for text in texts)


def _cannot_apply(key: str, remote: bool) -> str:
    if remote:
        return f"a cluster cannot apply {key}. Write it into a template, or use a local corpus."
    return f"{key} applies only to an OpenSearch index, and this corpus is local."
