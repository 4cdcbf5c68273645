"""Finding the words of a query that have synonyms."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.wordlists import SynonymRule
from workbench.index.analysis import Analyzer
from workbench.ranking.lexical.clauses import Clause, Terms, any_of


class SynonymMap:
    """The rules of a synonyms file, analysed as the documents are. Rules for one word add up."""

    def __init__(self, rules: Iterable[SynonymRule], analyzer: Analyzer, path: Path) -> None:
        def analysed(entry: str, line: int) -> Terms:
            if terms := analyzer.terms(entry):
                return tuple(terms)
            cause = "has only stop words" if analyzer.words(entry) else "has no letters or digits"
            raise WorkbenchError(f"{entry!r} {cause}, so it cannot be a synonym.", path, line)

        self._searched: dict[Terms, list[Terms]] = {}
        self.has_phrases = False
        for rule in rules:
            searched = [analysed(entry, rule.line) for entry in rule.searched]
            self.has_phrases |= any(len(terms) > 1 for terms in searched)
            for entry in rule.typed:
                self._searched.setdefault(analysed(entry, rule.line), []).extend(searched)
        self._sizes = sorted(set(map(len, self._searched)), reverse=True)

    def longest_at(self, terms: Sequence[str], start: int) -> tuple[int, Clause] | None:
        """How many terms from `start` the longest rule covers, and the clause for them."""
        for size in self._sizes:
            typed = tuple(terms[start : start + size])
            searched = self._searched.get(typed)
            if searched:
                # One order for all, so that a query with two of the synonyms repeats one clause.
                return len(typed), any_of(sorted(set(searched)))
        return None
