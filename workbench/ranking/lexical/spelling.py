"""What to search for in place of a word that no document holds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

from workbench.ranking.lexical.clauses import Terms
from workbench.ranking.lexical.postings import PostingsReader

LONGEST_WORD = 40
MOST_PARTS = 4
LONG_PART = 3
ONE_EDIT_FROM = 4  # letters
TWO_EDITS_FROM = 7

_ByLetter = Mapping[str, list[str]]


class Speller:
    """Corrects words by those of the searched fields."""

    def __init__(self, reader: PostingsReader) -> None:
        self._reader = reader
        self._analyzer = reader.index.analyzer
        self.corrected = lru_cache(maxsize=10_000)(self._corrected)
        self._words_by_ends = cache(self._group_words)

    def _corrected(self, word: str) -> Terms:
        """The terms to search for, if there are any.

        Parts that some document has side by side are the surest sign, so they come first. Then
        comes the nearest word, and last two words that the documents only have apart.
        """
        word = self._analyzer.folded(word)
        if len(word) > LONGEST_WORD or word.isdigit():
            return ()
        return self._joined(word) or self._nearest(word) or self._two_words(word)

    def _joined(self, word: str) -> Terms:
        """The split into fewest parts that some document has side by side."""
        ranked = []
        for parts in self._splits(word, (), ()):
            terms = self._terms(parts)
            if len(terms) > 1 and self._is_telling(parts):
                ranked.append((len(parts), -self._df(terms), terms))
        return min(ranked)[2] if ranked else ()

    def _splits(self, rest: str, parts: Terms, terms: Terms) -> Iterator[Terms]:
        """The ways to cut `rest` into words that go on from `terms` in some document."""
        if not rest:
            yield parts
        elif len(parts) < MOST_PARTS:
            for size in range(1, len(rest) + 1):
                longer = terms + self._terms([rest[:size]])
                if longer == terms or self._df(longer):
                    yield from self._splits(rest[size:], (*parts, rest[:size]), longer)

    def _is_telling(self, parts: Terms) -> bool:
        """Almost any word can be cut into initials and stop words, as `nissan` into n is s an."""
        searched = [part for part in parts if self._analyzer.term(part)]
        short = [part for part in searched if not _is_long(part)]
        return not short or (len(short) == 1 and len(searched) == len(parts))

    def _nearest(self, word: str) -> Terms:
        """Within one edit, or two in a long word. A swap of neighbours is one edit."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        # A changed digit makes another number or model, and not a slip.
        if len(word) < ONE_EDIT_FROM or any(map(str.isdigit, word)):
            return ()
        edits = 1 if len(word) < TWO_EDITS_FROM else 2
        # People seldom get the first letter wrong, so that may be the only edit. Then the last
        # letter is right.
        others: list[str] = []
        for length in range(len(word) - edits, len(word) + edits + 1):
            by_first, by_last = self._words_by_ends(length)
            others += by_first.get(word[0], ())
            others += by_last.get(word[-1], ()) if abs(length - len(word)) <= 1 else ()
        near = extract(word, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
        ranked = []
        for other, distance, _ in near:
            other_start = other[0] != word[0]
            term = self._analyzer.term(other)
            if not (other_start and distance > 1) and (df := self._df((term,))):
                ranked.append((distance, other_start, -df, term))
        return (min(ranked)[-1],) if ranked else ()

    def _group_words(self, length: int) -> tuple[_ByLetter, _ByLetter]:
        """The words of one length, by their first letter and by their last."""
        words = self._reader.positions().words
        first = bisect_left(words, length, key=len)
        end = bisect_left(words, length + 1, key=len)
        by_first = defaultdict(list)
        by_last = defaultdict(list)
        for word in words[first:end]:
            by_first[word[0]].append(word)
            by_last[word[-1]].append(word)
        return by_first, by_last

    def _two_words(self, word: str) -> Terms:
        """The split whose rarer word is commonest. One may be a stop word, as in `themask`."""
        ranked = []
        for size in range(1, len(word)):
            parts = (word[:size], word[size:])
            terms = self._terms(parts)
            if (
                terms
                and all(map(_is_long, parts))
                and (df := min(self._df((term,)) for term in terms))
            ):
                ranked.append((-df, terms))
        return min(ranked)[1] if ranked else ()

    def _terms(self, words: Iterable[str]) -> Terms:
        return tuple(filter(None, map(self._analyzer.term, words)))

    def _df(self, terms: Terms) -> int:
        postings = self._reader.phrases([terms]) if len(terms) > 1 else self._reader.terms(terms)[0]
        return len(postings.docs)


def _is_long(part: str) -> bool:
    """Whether it is unlikely to be part of a word by chance."""
    return len(part) >= LONG_PART or part.isdigit()
