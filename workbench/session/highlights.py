"""Where a query's terms are in a text, and which passage shows them best."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from math import log

from workbench.index.analysis import Analyzer, Token
from workbench.ranking.document import Document
from workbench.ranking.ranker import Ranker

_STRETCH = 5_000  # a snippet comes from the first stretch of this length that has a match
_SEARCHED = 500_000
_WINDOW, _LEAD, _LENGTH = 70, 24, 300


def marks(analyzer: Analyzer, text: str, terms: Collection[str]) -> list[Token]:
    """The tokens that match, in order. Only the pieces that hold one are analysed in place."""
    pieces = {p for p in set(text.split()) if not _terms(analyzer, p[:_STRETCH]).isdisjoint(terms)}
    found = []
    for match in re.finditer(r"\S+", text) if pieces else ():
        if match[0] in pieces:
            at = match.start()
            tokens = (token for token in analyzer.tokens(match[0]) if token.term in terms)
            found += [Token(at + start, at + end, term) for start, end, term in tokens]
    return found


@lru_cache(maxsize=100_000)
def _terms(analyzer: Analyzer, piece: str) -> frozenset[str]:
    return frozenset(analyzer.terms(piece))


def snippet(analyzer: Analyzer, body: str, terms: Collection[str]) -> str:
    """One line, from a little before the place where most different terms meet."""
    for start in range(0, min(len(body), _SEARCHED) if terms else 0, _STRETCH):
        text = " ".join(body[start : start + _STRETCH + _LENGTH].split())
        if found := marks(analyzer, text, terms):
            at = found[max(range(len(found)), key=lambda n: _variety(found[n : n + 8]))].start
            if at <= _LEAD and not start:
                return text[:_LENGTH]
            space = text.find(" ", max(at - _LEAD, 0), at)
            return "…" + text[space + 1 if space >= 0 else max(at - 8, 0) :][:_LENGTH]
    return " ".join(body.lstrip()[:_LENGTH].split())


def _variety(tokens: list[Token]) -> int:
    return len({token.term for token in tokens if token.end - tokens[0].start <= _WINDOW})


def telling_words(ranker: Ranker, document: Document, limit: int = 8) -> str:
    """A query for documents like this one: its words with the highest tf-idf."""
    text = "\n".join(document.fields.values())[:20_000]
    words = [word for word in ranker.words(text) if word.term and word.df != 1]
    tf = Counter(word.term for word in words)
    ranked = sorted(
        {word.term: word for word in words}.values(),
        key=lambda word: (
            -(1 + log(tf[word.term])) * log(1 + ranker.collection.size / (word.df or 1))
        ),
    )
    return " ".join(text[word.start : word.end].lower() for word in ranked[:limit])
