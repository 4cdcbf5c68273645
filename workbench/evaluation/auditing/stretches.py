"""Where the graded stretches of text are in the corpus as it is now."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from workbench.judgments.model import Anchor, Judgment, Query
from workbench.passages.anchors import AnchorMatch, clues, find, find_edited
from workbench.passages.span import Span, nowhere, quote_place
from workbench.passages.unspaced import Unspaced
from workbench.ranking.collection import Collection
from workbench.ranking.finder import Finder, Quote
from workbench.ranking.fingerprint import Fingerprint

_RESEMBLES = 0.6  # the least similarity of an edited stretch to the one that was judged


class StretchPlace(NamedTuple):
    """Where an anchored stretch was found."""

    span: Span
    edited: bool


def find_stretches(
    judgments: Iterable[Judgment], collection: Collection
) -> dict[Judgment, StretchPlace | None]:
    """Each anchored stretch's place. Other documents are read only if its own has lost it."""
    finder = collection.finder
    places: dict[Judgment, StretchPlace | None] = {}
    lost = defaultdict(list)
    for judgment in sorted(judgments, key=lambda judgment: judgment.target):
        old = Span.parse(judgment.target)
        if old and judgment.anchor:
            text = finder.text(old.doc_id)
            found = _search(judgment, text, old.start) if text else None
            places[judgment] = _place(old.doc_id, text, found, old) if text and found else None
            if not found:
                for clue in clues(judgment.anchor):
                    lost[clue].append((judgment, old))
    return places | _elsewhere(lost, finder)


def _elsewhere(
    lost: Mapping[str, list[tuple[Judgment, Span]]], finder: Finder
) -> dict[Judgment, StretchPlace | None]:
    """The stretches that one other document has, in more of their old context than any other."""
    matches = defaultdict(list)
    for doc_id, held in finder.documents_holding(lost):
        text = finder.text(doc_id)
        for judgment, old in {entry for clue in held for entry in lost[clue]}:
            found = _search(judgment, text, old.start) if text else None
            # While its own file is there, the same few words in another are another text.
            is_gone = finder.document(old.doc_id) is None
            if text and found and (is_gone or found.context or _is_long(judgment.anchor)):
                merit = (found.context, not found.edited)
                matches[judgment].append((merit, _place(doc_id, text, found, old)))
    places: dict[Judgment, StretchPlace | None] = {}
    for judgment, choices in matches.items():
        most = max(merit for merit, _ in choices)
        best = [place for merit, place in choices if merit == most]
        if len(best) > 1:  # copies of a file, of which the one that was moved keeps its name
            name = judgment.target.rpartition("#")[0].rpartition("/")[2]
            best = [place for place in best if place.span.doc_id.rpartition("/")[2] == name]
        if len(best) == 1:
            places[judgment] = best[0]
    return places


def _is_long(anchor: Anchor | None) -> bool:
    return bool(anchor and anchor.closing)


def _search(judgment: Judgment, text: Unspaced, near: int) -> AnchorMatch | None:
    assert judgment.anchor
    old = Fingerprint.parse(judgment.fingerprint)

    def resembles(words: str) -> bool:
        fields = {"text": words}
        return bool(old and old.sketch and old.similarity(fields, fields) >= _RESEMBLES)

    return find(judgment.anchor, text, near) or find_edited(judgment.anchor, text, near, resembles)


def _place(doc_id: str, text: Unspaced, found: AnchorMatch, old: Span) -> StretchPlace:
    """The old offsets stay if they still have these words, since a chunk may start with a space."""
    margins = text.text[old.start : found.start] + text.text[found.end : old.end]
    span = Span(doc_id, found.start, found.end)
    kept = old._replace(doc_id=doc_id)
    if kept.holds(span) and kept.end <= len(text.text) and not margins.strip():
        span = kept
    return StretchPlace(span, found.edited)


@dataclass(frozen=True)
class Quotes:
    """The places of texts that the judgments name otherwise than by their offsets."""

    places: Mapping[tuple[str, str], list[Span]] = field(default_factory=dict)  # by target and text
    chunks: Mapping[str, str] = field(default_factory=dict)  # a passage's id, by the user's own

    @classmethod
    def find(cls, queries: Iterable[Query], collection: Collection) -> "Quotes":
        queries = list(queries)
        quoted = list({key for query in queries for key in _quotes(query)})
        quotes = [Quote(text, *quote_place(target)) for target, text in quoted]
        places = collection.finder.places(quotes) if quotes else []
        targets = (target for query in queries for target in query.grades)
        return cls(dict(zip(quoted, places, strict=True)), collection.passage_ids(targets))

    def behind(self, query: Query, ids: Iterable[str]) -> list[str]:
        """The stored targets that are measured under these ids."""
        wanted = set(ids)
        placed = self._placed(query).items()
        return [target for target, (first, *_) in placed if first in wanted and first != target]

    def measured(self, query: Query) -> Query:
        """The query with these grades on their places. A grade that is there already stays."""
        placed = self._placed(query)
        if not placed:
            return query
        rest = query.without(placed)
        moved = [
            replace(judgment, target=ids[0], copies=tuple(ids[1:]))
            for judgment in sorted(query.judgments(), key=lambda judgment: judgment.grade)
            if (ids := placed.get(judgment.target)) and ids[0] not in rest.grades
        ]
        return rest.with_judgments(moved)

    def _placed(self, query: Query) -> dict[str, list[str]]:
        placed = {target: [self.chunks[target]] for target in self.chunks.keys() & query.grades}
        for target, text in _quotes(query):
            if (spans := self.places.get((target, text))) is not None:
                placed[target] = [span.id for span in spans or [nowhere(text)]]
        return placed


def _quotes(query: Query) -> list[tuple[str, str]]:
    return [(t, details["quote"]) for t, details in query.details.items() if "quote" in details]
