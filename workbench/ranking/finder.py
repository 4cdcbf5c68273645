"""Finding quoted text in the corpus: a golden set's quotes, and the chunks that others have cut."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from workbench.passages.span import Span
from workbench.passages.unspaced import Needles, Unspaced, unspaced

if TYPE_CHECKING:
    from workbench.ranking.collection import Collection

_MOST_PLACES = 1000  # of one quote
_NOT_WORDS = r"\]\([^()\s]{1,500}\)|[^\w\s]|_"
_LEAST_LETTERS = 20  # of a quote that is looked for without its punctuation
_KEPT_DOCUMENTS = 256
_KEPT_CHARACTERS = 200_000_000  # of a corpus that is searched again for query after query


class Quote(NamedTuple):
    """A text, with what is known of where it is."""

    text: str
    source: str = ""  # its document, by id, path or file name
    start: int | None = None


class Finder:
    """Finds texts in one collection, however they are spaced."""

    def __init__(self, collection: "Collection", *, loose: bool = False) -> None:
        """If it is `loose`, punctuation and markup do not count either."""
        self._collection = collection
        self._loose = loose
        self.text = lru_cache(_KEPT_DOCUMENTS)(self._text)
        self.document = lru_cache(_KEPT_DOCUMENTS)(collection.document)
        self._letters: list[tuple[str, str]] | None = None

    def places(self, quotes: Sequence[Quote]) -> list[list[Span]]:
        """Where each quote is. One with a start has one place, and the others every occurrence."""
        places = self._places(quotes)
        # Loaders often take the markup out of a text before it is cut or quoted.
        missed = {}
        for number, quote in enumerate(quotes):
            words = "" if places[number] else _words_only(quote.text).strip()
            if len(unspaced(words)) >= _LEAST_LETTERS:
                missed[number] = quote._replace(text=words)
        for number, spans in zip(missed, self._loosely._places([*missed.values()]), strict=True):
            places[number] = spans
        return places

    @cached_property
    def _loosely(self) -> "Finder":
        return Finder(self._collection, loose=True)

    def _places(self, quotes: Sequence[Quote]) -> list[list[Span]]:
        places: list[list[Span]] = [[] for _ in quotes]
        by_document = defaultdict(list)
        anywhere = defaultdict(list)
        for number, quote in enumerate(quotes):
            if doc_id := self.document_named(quote.source):
                by_document[doc_id].append(number)
            else:
                anywhere[unspaced(quote.text)].append(number)
        for doc_id, needles in self.documents_holding(anywhere):
            by_document[doc_id] += [number for needle in needles for number in anywhere[needle]]
        for doc_id, numbers in by_document.items():
            for number in numbers:
                if len(places[number]) < _MOST_PLACES:
                    places[number] += self._within(doc_id, quotes[number])
        return [
            _chosen(sorted(spans), quote.start) for quote, spans in zip(quotes, places, strict=True)
        ]

    def documents_holding(self, needles: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        """The documents that have any of these texts, which must have no white space."""
        if wanted := list(needles):
            search = Needles(wanted).within
            for doc_id, letters in self._scan():
                if found := search(letters):
                    yield doc_id, found

    def document_named(self, source: str) -> str | None:
        """The id that a name stands for: itself, a longer or shorter path, or one with a suffix."""
        if not source:
            return None
        endings = path_endings(source)
        absent = self._collection.absent(endings)
        exact = (ending for ending in endings if ending not in absent)
        loose = (self._by_short_name.get(ending) for ending in endings)
        return next(exact, None) or next(filter(None, loose), None)

    @cached_property
    def _by_short_name(self) -> dict[str, str | None]:
        """Documents by file name, and by path or name without the suffix. None if several fit."""
        names: dict[str, str | None] = {}
        for doc_id in self._collection.ids():
            file = doc_id.rpartition("/")[2]
            for name in {file, file.rpartition(".")[0], doc_id.rpartition(".")[0]} - {doc_id}:
                names[name] = None if name in names else doc_id
        return names

    def _within(self, doc_id: str, quote: Quote) -> list[Span]:
        text = self.text(doc_id)
        letters = unspaced(quote.text)
        if not (text and letters):
            return []
        if quote.start is not None and text.text.startswith(quote.text, quote.start):
            return [Span(doc_id, quote.start, quote.start + len(quote.text))]
        found = zip(text.occurrences(letters), range(_MOST_PLACES), strict=False)
        return [
            _with_margins(doc_id, text, quote.text, *text.to_text(at, len(letters)))
            for at, _ in found
        ]

    def _text(self, doc_id: str) -> Unspaced | None:
        document = self.document(doc_id)
        if document and self._loose:
            return Unspaced(_words_only(document.text))
        return document.unspaced if document else None

    def _scan(self) -> Iterator[tuple[str, str]]:
        if self._letters is not None:
            yield from self._letters
            return
        kept = []
        size = 0
        for document in self._collection.scan():
            text = _words_only(document.text) if self._loose else document.text
            entry = document.id, unspaced(text)
            size += len(entry[1]) + 200  # the objects take room too
            if size <= _KEPT_CHARACTERS:
                kept.append(entry)
            yield entry
        self._letters = kept if size <= _KEPT_CHARACTERS else None


def _words_only(text: str) -> str:
    """The text with spaces for its punctuation, markup and link targets, so its offsets stay."""
    return re.sub(_NOT_WORDS, lambda match: " " * len(match[0]), text)


def path_endings(source: str) -> list[str]:
    """A loader gives a file's whole path, while its id is its path inside the corpus."""
    parts = source.replace("\\", "/").split("/")
    return [source, *("/".join(parts[start:]) for start in range(len(parts)))]


def _with_margins(doc_id: str, text: Unspaced, quote: str, start: int, end: int) -> Span:
    """The span, with the white space at the quote's ends if the document has just that."""
    opening = start - (len(quote) - len(quote.lstrip()))
    if opening >= 0 and text.text.startswith(quote, opening):
        return Span(doc_id, opening, opening + len(quote))
    return Span(doc_id, start, end)


def _chosen(spans: list[Span], start: int | None) -> list[Span]:
    if start is None or not spans:
        return spans
    return [min(spans, key=lambda span: abs(span.start - start))]
