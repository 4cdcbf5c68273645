"""The tree that gives a document's score. It does the ranking's arithmetic in the same order."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from workbench.arrays import Ints
from workbench.bm25 import length_factor
from workbench.index.analysis import Analyzer
from workbench.ranking.explanation import Explanation, Node, Product, Sum, TermScore, Value
from workbench.ranking.lexical.admission import holds_enough, terms_needed
from workbench.ranking.lexical.postings import PostingsReader
from workbench.ranking.lexical.query import ParsedQuery, ScoredClause
from workbench.ranking.lexical.scoring import (
    average_length,
    field_weights,
    lever_weight,
    saturation,
    weighted,
)
from workbench.ranking.lexical.signals import Signal
from workbench.ranking.lexical.values import FieldValues
from workbench.ranking.ranker import Word
from workbench.settings.setting import Setting


class Explainer:
    """Explains the scores of some documents, which ascend, for one query under one setting."""

    def __init__(
        self, reader: PostingsReader, query: ParsedQuery, setting: Setting, docs: Ints
    ) -> None:
        self._reader = reader
        self._query = query
        self._setting = setting
        self._docs = docs
        self._weights = field_weights(reader, setting)
        self._average = average_length(reader, self._weights)
        self._lengths = weighted(reader.lengths.take(docs, axis=1), self._weights).tolist()

    def explanations(
        self, signals: Sequence[Signal], values: FieldValues, remarks: Sequence[Value]
    ) -> Iterator[Explanation]:
        """Each sum of terms ends with the `remarks`."""
        by_clause = [self._clause_nodes(scored) for scored in self._query.clauses]
        by_factor = [*map(self._signal_nodes, signals), *self._condition_nodes(values)]
        for place, doc in enumerate(self._docs.tolist()):
            parts = [nodes[place] for nodes in by_clause if place in nodes]
            missing = [
                scored.clause.label
                for scored, nodes in zip(self._query.clauses, by_clause, strict=True)
                if scored.share and place not in nodes
            ]
            factors = [nodes[place] for nodes in by_factor]
            terms = Sum("terms", (*parts, *remarks))
            failed = [f"{node.label}: {node.note}" for node in factors if not node.score]
            yield Explanation(
                self._reader.store.ids[doc],
                Product("score", (terms, *factors)) if factors else terms,
                tuple(dict.fromkeys(missing)),
                self._lengths[place],
                self._average,
                f"Left out by {'; '.join(failed)}." if failed else "",
            )

    def _clause_nodes(self, scored: ScoredClause) -> dict[int, Node]:
        """By the place of each document that holds the clause."""
        setting = self._setting
        places, by_field = scored.postings.lookup(self._docs)
        if not len(places):
            return {}
        weighted_tf = weighted(by_field, self._weights).tolist()
        nodes: dict[int, Node] = {}
        for place, tf, counts in zip(
            places.tolist(), weighted_tf, by_field.T.tolist(), strict=True
        ):
            relative_length = self._lengths[place] / self._average
            saturated = float(saturation(setting, tf, relative_length))
            fields = {name: n for name, n in zip(self._reader.fields, counts, strict=True) if n}
            leaf = TermScore(
                scored.clause.label,
                scored.repeats,
                tf,
                len(scored.postings.docs),
                scored.idf,
                length_factor(relative_length, setting["b"]) if setting.is_active("b") else 1.0,
                saturated,
                scored.weight * saturated,
                fields,
                self._tf_arithmetic(tf, fields),
            )
            nodes[place] = (
                Product(leaf.label, (leaf, self._lever(scored))) if scored.levers else leaf
            )
        return nodes

    def _tf_arithmetic(self, tf: float, counts: dict[str, int]) -> str:
        weights = {name: self._setting.weight(name) for name in counts}
        if set(weights.values()) == {1}:
            return ""
        parts = (f"{weights[name]:g} × {count} in {name}" for name, count in counts.items())
        return f"tf {tf:g} = {' + '.join(parts)}"

    def _lever(self, scored: ScoredClause) -> Value:
        note = f"in place of {scored.corrects}" if scored.corrects else "side by side"
        return Value(" × ".join(scored.levers), lever_weight(self._setting, scored.levers), note)

    def _signal_nodes(self, signal: Signal) -> list[Value]:
        weight = self._setting[signal.key]
        levels = signal.levels(self._query, self._docs).tolist()
        return [
            Value(
                signal.key,
                signal.factor(weight, level),
                f"{signal.described(self._query, doc, level)}: {signal.arithmetic(weight, level)}",
            )
            for doc, level in zip(self._docs.tolist(), levels, strict=True)
        ]

    def _condition_nodes(self, values: FieldValues) -> Iterator[list[Value]]:
        """For min_match and each filter, a factor of 1 or 0 for each document."""
        if self._setting["min_match"] != 1:
            needed = terms_needed(self._setting["min_match"], self._query)
            count = self._query.term_count
            held = self._query.terms_held(self._docs)
            yield [
                Value(
                    "min_match", float(ok), f"holds {own:.3g} of {count} terms, and needs {needed}"
                )
                for own, ok in zip(held, holds_enough(held, needed), strict=True)
            ]
        for field, wanted in self._setting.filter.items():
            passing = values.passing_one(field, wanted).take(self._docs)
            yield [
                Value(f"filter.{field}", float(ok), self._filter_note(doc, field, wanted, ok))
                for doc, ok in zip(self._docs.tolist(), passing, strict=True)
            ]

    def _filter_note(self, doc: int, field: str, wanted: str, passes: np.bool_) -> str:
        own = " ".join(self._reader.store.document(doc)[field][:80].split()) or "empty"
        return f"{field} is {own}, which {'passes' if passes else 'fails'} {wanted}"


def analysis_remarks(
    analyzer: Analyzer, setting: Setting, text: str, words: Callable[[str], list[Word]]
) -> Iterator[Value]:
    """What `stop`, `accents` and `identifiers` did to the query. They add nothing themselves."""
    if setting["stop"] == "none":
        usual = Analyzer(analyzer.language)
        if kept := dict.fromkeys(word for word in analyzer.words(text) if not usual.term(word)):
            yield Value("stop", 0.0, f"searched, though usually left out: {', '.join(kept)}")
    elif setting["stop"]:
        stopped = dict.fromkeys(text[w.start : w.end] for w in words(text) if not w.term)
        if stopped:
            yield Value("stop", 0.0, f"left out: {', '.join(stopped)}")
    if setting["accents"] == "fold":
        yield Value("accents", 0.0, "a word matches with or without its accents")
    elif setting["accents"] == "keep":
        yield Value("accents", 0.0, "a word matches only with the same accents")
    if analyzer.split_identifiers:
        for piece in dict.fromkeys(text.split()):
            if len(forms := analyzer.terms(piece)) > 1:
                yield Value("identifiers", 0.0, f"{piece} is searched as {', '.join(forms)}")
