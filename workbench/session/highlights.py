"""Where a query's terms are in a text, and which line shows them best."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

from workbench.index.analysis import Analyzer, Token
from workbench.ranking.document import Document
from workbench.ranking.ranker import Ranker, Word

_STRETCH = 5_000  # a snippet comes from the first stretch of this length that has a match
_SEARCHED = 500_000  # characters of a field in which to look for one
_WINDOW = 70  # terms this close count as meeting
_LEAD = 24  # characters shown before the first match
_LENGTH = 300

Marked = tuple[str, Sequence[Token]]  # a text, and the query's words in it


def marks(analyzer: Analyzer, text: str, terms: Collection[str]) -> list[Token]:
    """The tokens that match, in order. The analysis of each piece between spaces is cached."""
    pieces = set(text.split())
    matching = {
        piece for piece in pieces if not _terms(analyzer, piece[:_STRETCH]).isdisjoint(terms)
    }
    if not matching:
        return []
    found = []
    for piece in re.finditer(r"\S+", text):
        if piece[0] in matching:
            for start, end, term in analyzer.tokens(piece[0]):
                if term in terms:
                    found.append(Token(piece.start() + start, piece.start() + end, term))
    return found


@lru_cache(maxsize=100_000)
def _terms(analyzer: Analyzer, piece: str) -> frozenset[str]:
    return frozenset(analyzer.terms(piece))


def snippet(analyzer: Analyzer, document: Document, terms: Collection[str]) -> Marked:
    """One line from the field where most different terms meet, named unless it is the longest."""
    title = document.title_field
    fields = {name: text for name, text in document.prose.items() if name != title and text.strip()}
    if not fields:
        return "", []
    excerpts = {name: _excerpt(analyzer, text, terms) for name, text in fields.items()}
    best = max(fields, key=lambda name: (excerpts[name].variety, len(fields[name])))
    is_longest = len(fields[best]) == max(map(len, fields.values()))
    label = "" if is_longest else f"{best}: "
    text = excerpts[best].text
    shift = len(label)
    found = marks(analyzer, text, terms)
    return label + text, [Token(start + shift, end + shift, term) for start, end, term in found]


class _Excerpt(NamedTuple):
    text: str
    variety: int  # how many different terms stand close together at its start


def _excerpt(analyzer: Analyzer, body: str, terms: Collection[str]) -> _Excerpt:
    """From a little before the place where most different terms meet."""
    searched = min(len(body), _SEARCHED) if terms else 0
    for offset in range(0, searched, _STRETCH):
        text = " ".join(body[offset : offset + _STRETCH + _LENGTH].split())
        if found := marks(analyzer, text, terms):
            varieties = [_variety(found[n : n + 8]) for n in range(len(found))]
            variety = max(varieties)
            match = found[varieties.index(variety)].start
            if match <= _LEAD and not offset:
                return _Excerpt(text[:_LENGTH], variety)
            space = text.find(" ", max(match - _LEAD, 0), match)
            start = space + 1 if space >= 0 else max(match - 8, 0)
            return _Excerpt("…" + text[start : start + _LENGTH], variety)
    return _Excerpt(" ".join(body.lstrip()[:_LENGTH].split()), 0)


def _variety(tokens: list[Token]) -> int:
    return len({token.term for token in tokens if token.end - tokens[0].start <= _WINDOW})


def telling_words(ranker: Ranker, document: Document, limit: int = 8) -> str:
    """A query for documents like this one: its words with the highest tf-idf."""
    text = "\n".join(document.prose.values())[:20_000]
    words = [word for word in ranker.words(text) if word.term and word.df != 1]
    tf = Counter(word.term for word in words)

    def weight(word: Word) -> float:
        return (1 + log(tf[word.term])) * log(1 + ranker.collection.size / (word.df or 1))

    distinct = {word.term: word for word in words}
    best = sorted(distinct.values(), key=weight, reverse=True)[:limit]
    return " ".join(text[word.start : word.end].lower() for word in best)
