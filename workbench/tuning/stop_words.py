"""Words that many queries have and their relevant documents lack, such as `movie` or `how`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import log, sqrt

import numpy as np

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.ranking.lexical.analysis import stop_words_of
from workbench.settings.parameters import PARAMETERS
from workbench.settings.syntax import Changes
from workbench.tuning.documents import on_documents

RELEVANT_READ = 5  # a query's best documents stand for all of its relevant ones
LEAST_QUERIES = 3
MOST_HELD = 0.25  # the share of relevant documents that may hold the word
MOST_PROPOSED = 25


@dataclass(frozen=True)
class TermUse:
    """One term of one query: how it was typed, and the share of relevant documents that hold it."""

    word: str
    held: float


def best_documents(query: Query, doc_ids: Iterable[str]) -> list[str]:
    """The few of these with the highest grades, if they are relevant."""
    relevant = (doc_id for doc_id in doc_ids if query.grades[doc_id] > 0)
    return nlargest(RELEVANT_READ, relevant, key=query.grades.__getitem__)


def term_uses(system: SettingSystem, query: Query) -> dict[str, TermUse]:
    """By term. A term that no document holds is left out, since it changes no score."""
    ranker = system.ranker()
    query = on_documents(query)
    doc_ids = best_documents(query, query.grades)
    doc_ids = sorted(set(doc_ids) - system.collection.absent(doc_ids))
    if not doc_ids:
        return {}
    lacking = Counter(term for why in system.explain(query, doc_ids) for term in why.missing)
    return {
        word.term: TermUse(
            query.text[word.start : word.end].lower(), 1 - lacking[word.term] / len(doc_ids)
        )
        for word in ranker.words(query.text)
        if word.term and word.df != 0
    }


def suspects(uses: Sequence[Mapping[str, TermUse]]) -> dict[str, list[int]]:
    """Words that may be worth stopping, the commonest first, each with its queries' numbers."""
    rows_by_term = defaultdict(list)
    for row, terms in enumerate(uses):
        for term in terms:
            rows_by_term[term].append(row)
    common = {term: rows for term, rows in rows_by_term.items() if len(rows) >= LEAST_QUERIES}
    if not common:
        return {}
    shares = np.array([use.held for terms in uses for use in terms.values()])
    # The more words there are, the further below the mean some will lie by chance.
    by_chance = sqrt(log(len(common)))
    found = {}
    for term, rows in sorted(common.items(), key=lambda item: -len(item[1])):
        own = [uses[row][term] for row in rows]
        held = sum(use.held for use in own) / len(own)
        clearly_low = shares.mean() - held > by_chance * shares.std() / sqrt(len(own))
        [(word, _)] = Counter(use.word for use in own).most_common(1)
        # A number often tells one document from another, as in a film's sequels.
        if held <= MOST_HELD and clearly_low and not word.isdigit():
            found[word] = rows
    return dict(list(found.items())[:MOST_PROPOSED])


def can_stop(system: SettingSystem) -> bool:
    """Whether more stop words can be added. `stop=none` asks for none."""
    applies = system.collection.backend in PARAMETERS["stop"].backends
    return applies and system.setting.stop != "none"


def stopping(system: SettingSystem, words: Iterable[str]) -> Changes:
    """The change that stops these words, and those that the setting stops already."""
    return {"stop": sorted({*stop_words_of(system.setting), *words})}
