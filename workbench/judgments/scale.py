"""The grades that a set of judgments uses, and what they mean."""

import math

from workbench.judgments.model import Judgments

_LABELS = {
    1: ["not relevant", "relevant"],
    2: ["not relevant", "partly relevant", "relevant"],
    3: ["not relevant", "marginal", "relevant", "ideal"],
    4: ["not relevant", "marginal", "relevant", "highly relevant", "ideal"],
}
_USUAL_TOP = 3
_HIGHEST_KEY = 9
_ENOUGH_GRADES = 20  # fewer may lack the top grade by chance


def scale_of(judgments: Judgments) -> dict[int, str]:
    """Labels for the grades from 0 to the set's highest. A new set is graded from 0 to 3.

    A grade above those in use would lower nDCG for every ranking without that document. Only
    imported grades can narrow the scale, since a judge here may not have met an ideal result yet.
    """
    queries = judgments.judged
    top = math.ceil(max((max(query.grades.values()) for query in queries), default=0))
    given_here = sum(
        "fingerprint" in d or "anchor" in d for q in queries for d in q.details.values()
    )
    imported = sum(len(query.grades) for query in queries) - given_here
    if top < 1 or (top < _USUAL_TOP and imported < _ENOUGH_GRADES):
        top = _USUAL_TOP
    top = min(top, _HIGHEST_KEY)
    between = [f"{grade} of {top}" for grade in range(1, top)]
    return dict(enumerate(_LABELS.get(top, ["not relevant", *between, "ideal"])))
