"""From a query's text to the clauses that are scored, each with its postings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.bm25 import Formula
from workbench.ranking.lexical.clauses import Clause, Phrase, Term
from workbench.ranking.lexical.postings import Postings, PostingsReader
from workbench.ranking.lexical.spelling import Speller
from workbench.ranking.lexical.synonyms import SynonymMap
from workbench.ranking.ranker import checked_query

KEPT_POSTINGS = 64  # phrases and synonyms, which a slider's next step will ask for again
KEPT_TERMS = 5000


class Wording(NamedTuple):
    """What is done to a query's terms after analysis. None of it needs an index of its own."""

    stop_words: frozenset[str] = frozenset()
    synonyms: SynonymMap | None = None
    corrects: bool = False  # whether a word that no document holds is replaced


class Rewritten(NamedTuple):
    """A clause, with the stretch of the query's words that it stands for."""

    clause: Clause
    first: int
    last: int
    corrects: str = ""  # the unknown word that it is searched in place of
    share: float = 1  # of that word, if the word was split


class ScoredClause(NamedTuple):
    """A distinct clause of a query. It adds `weight` times its saturation times its levers."""

    clause: Clause
    postings: Postings
    repeats: int
    idf: float
    levers: tuple[str, ...] = ()  # the keys of the setting that multiply its score
    share: float = 1  # how many of the query's terms a document holds by holding it
    corrects: str = ""

    @property
    def weight(self) -> float:
        return self.repeats * self.idf


class ParsedQuery(NamedTuple):
    """A query as it is scored."""

    # In the order in which every path adds them, so that all paths round alike. Those that no
    # document holds are listed too, since they count among the query's terms.
    clauses: list[ScoredClause]
    terms: list[str]  # all that it spells out, with synonyms and the setting's own stop words

    @property
    def term_count(self) -> int:
        """Its distinct terms. Synonyms count as one, and so do the parts of a split word."""
        corrected = {scored.corrects for scored in self.clauses if scored.corrects}
        return len(corrected) + sum(1 for s in self.clauses if s.share and not s.corrects)

    def terms_held(self, docs: Ints) -> Floats:
        """How many of those each document holds."""
        held = np.zeros(len(docs))
        for scored in self.clauses:
            if scored.share:
                held[scored.postings.lookup(docs)[0]] += scored.share
        return held


class QueryParser:
    """Reads queries as plain words, and applies synonyms, corrections and stop words to them."""

    def __init__(self, reader: PostingsReader, wording: Wording) -> None:
        self.reader = reader
        self._analyzer = reader.index.analyzer
        self._synonyms = wording.synonyms
        self._speller = Speller(reader) if wording.corrects else None
        self._stopped = {Term(t) for word in wording.stop_words for t in self._analyzer.terms(word)}
        self.is_plain = wording == Wording()
        self._kept_postings = lru_cache(KEPT_POSTINGS)(lambda clause: clause.postings(reader))
        # Queries share most of their terms. Postings that are copies take too much room to keep.
        self._kept_term = lru_cache(0 if reader.copies else KEPT_TERMS)(self._scored_term)

    def parse(self, text: str, formula: Formula, *, pairs: bool) -> ParsedQuery:
        """With `pairs`, the clauses end with a phrase for each two neighbours."""
        checked_query(text)
        if self.is_plain and not pairs:
            return self._parse_terms(text, formula)
        sequence = list(self.rewritten(self._analyzer.words(text)))
        searched = [at for at, item in enumerate(sequence) if not self.stops(item.clause)]
        items = (sequence[at] for at in searched)
        clauses = []
        counts = Counter((item.clause, item.corrects, item.share) for item in items)
        for (clause, corrects, share), repeats in counts.items():
            postings, idf = self._read(clause, formula)
            levers = ("fuzzy",) if corrects else ()
            clauses.append(ScoredClause(clause, postings, repeats, idf, levers, share, corrects))
        # The setting's own stop words are in the index, so a pair keeps any that are inside it.
        stretches = (sequence[first : last + 1] for first, last in pairwise(searched) if pairs)
        for (phrase, pair_levers), repeats in Counter(map(_pair, stretches)).items():
            postings, idf = self._read(phrase, formula)
            clauses.append(ScoredClause(phrase, postings, repeats, idf, pair_levers, share=0))
        return ParsedQuery(clauses, [term for item in sequence for term in item.clause.terms])

    def stops(self, clause: Clause) -> bool:
        """Whether the clause is one of the setting's own stop words."""
        return clause in self._stopped

    def rewritten(self, words: Sequence[str]) -> Iterator[Rewritten]:
        """The clauses for the analyser's words, in their order. Its stop words have none."""
        analysed = list(map(self._analyzer.term, words))
        places = [place for place, term in enumerate(analysed) if term]
        terms = list(filter(None, analysed))
        at = 0
        while at < len(terms):
            rule = self._synonyms.longest_at(terms, at) if self._synonyms else None
            size, clause = rule or (1, Term(terms[at]))
            first = places[at]
            last = places[at + size - 1]
            at += size
            corrections = () if rule else self._corrections(words[first], clause)
            searched = sum(not self.stops(Term(term)) for term in corrections)
            for term in corrections:
                yield Rewritten(Term(term), first, last, words[first], 1 / max(searched, 1))
            if not corrections:
                yield Rewritten(clause, first, last)

    def _parse_terms(self, text: str, formula: Formula) -> ParsedQuery:
        """The usual case, in which each term is a clause. On a small corpus this time counts."""
        terms = self._analyzer.terms(text)
        repeats = dict.fromkeys(terms, 0)
        for term in terms:
            repeats[term] += 1
        clauses = [self._kept_term(term, count, formula) for term, count in repeats.items()]
        return ParsedQuery(clauses, terms)

    def _scored_term(self, term: str, repeats: int, formula: Formula) -> ScoredClause:
        [postings] = self.reader.terms([term])
        return ScoredClause(Term(term), postings, repeats, self._idf(postings, formula))

    def _corrections(self, word: str, clause: Clause) -> Sequence[str]:
        if self._speller is None or self.stops(clause) or len(clause.postings(self.reader).docs):
            return ()
        return self._speller.corrected(word)

    def _read(self, clause: Clause, formula: Formula) -> tuple[Postings, float]:
        """The clause's postings and its idf."""
        cheap = isinstance(clause, Term)
        postings = clause.postings(self.reader) if cheap else self._kept_postings(clause)
        return postings, self._idf(postings, formula)

    def _idf(self, postings: Postings, formula: Formula) -> float:
        df = len(postings.docs)
        return formula.idf(self.reader.index.size, df) if df else 0.0


def _pair(stretch: Sequence[Rewritten]) -> tuple[Phrase, tuple[str, ...]]:
    """The phrase for two neighbours, and its levers."""
    corrected = stretch[0].corrects or stretch[-1].corrects
    phrase = Phrase(tuple(item.clause for item in stretch))
    return phrase, ("phrase", "fuzzy") if corrected else ("phrase",)
