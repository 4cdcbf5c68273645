"""For each cause, what it means and the change to try."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.diagnosis.causes import FUZZY, Cause, Finding
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import Changes
from workbench.tuning.ascent import LEAST_GAIN, ascended
from workbench.tuning.keys import axes_of
from workbench.tuning.shortlists import Shortlists
from workbench.tuning.stop_words import stopping

MOST_QUERIES = 500  # a change is chosen on this many, and then measured on all
LEAST_SHARE = 0.05  # of a cause's queries, for a field to be worth searching


@dataclass(frozen=True)
class Case:
    """What a change is chosen from: the queries that have one cause, and all that are judged."""

    system: SettingSystem
    measure: Measure
    queries: Sequence[Query]
    findings: Sequence[Finding]

    @property
    def evidence(self) -> Counter[str]:
        """In how many of the queries each field or word shows the cause."""
        return Counter(name for finding in self.findings for name in finding.evidence)


class Remedy(NamedTuple):
    """How a cause is put to the user."""

    title: str
    advice: str
    change: Callable[[Case], Changes] = lambda case: {}


def _search_more_fields(case: Case) -> Changes:
    least = LEAST_SHARE * len(case.findings)
    return {f"fields.{name}": 1 for name, n in case.evidence.most_common() if n >= least}


def _best_single_change(case: Case) -> Changes:
    """The one number whose move gains most, over an even sample of all the queries."""
    setting = case.system.setting
    ranker = case.system.ranker()
    axes = {
        key: axis
        for key, axis in axes_of(case.system).items()
        if ranker.rescores(key) and not parameter_of(key).switched_off(setting[key])
    }
    queries = case.queries[:: 1 + (len(case.queries) - 1) // MOST_QUERIES]
    values = Shortlists(case.system, queries, axes).values
    moved = [ascended(values, setting, {key: axes[key]}, wide=True) for key in axes]
    best = max(moved, key=lambda other: values(other).mean(), default=setting)
    gains = values(best).mean() > values(setting).mean() + LEAST_GAIN
    return best.changes_from(setting) if gains else {}


REMEDIES = {
    Cause.LEFT_OUT: Remedy(
        "The relevant documents match, but the setting leaves them out",
        "Loosen those levers, or turn them off.",
        lambda case: dict.fromkeys(case.evidence),
    ),
    Cause.FIELD: Remedy(
        "The words are in a field that is not searched",
        "Give those fields a weight.",
        _search_more_fields,
    ),
    Cause.SPELLING: Remedy(
        "A word is misspelt, or joined to another",
        "Search an unknown word as the nearest known one, or as its parts.",
        lambda case: {"fuzzy": FUZZY},
    ),
    Cause.EXTRA_WORD: Remedy(
        "Queries have a word that their relevant documents lack",
        "Make those words stop words.",
        lambda case: stopping(case.system, case.evidence),
    ),
    Cause.VOCABULARY: Remedy(
        "The query and its relevant documents have no word in common",
        "No weight can help. Write synonyms=FILE for these words, or add embedder=MODEL.",
    ),
    Cause.OUTRANKED: Remedy(
        "The relevant documents match, but others rank above them",
        "Move the one parameter that gains most, or search them all with `workbench tune --all`.",
        _best_single_change,
    ),
    Cause.UNJUDGED: Remedy(
        "The results above the relevant documents are not judged",
        "They may well be good. Grade them with `workbench judge`.",
    ),
    Cause.GONE: Remedy(
        "The relevant documents are not in the corpus",
        "See `workbench check`.",
    ),
}
