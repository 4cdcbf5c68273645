"""Which of the documents that match may be results: min_match and the filters."""

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.ranking.lexical.query import ParsedQuery, ScoredClause


def terms_needed(min_match: int | str, query: ParsedQuery) -> int:
    """As in Elasticsearch, a share is rounded down, and a negative value is what may be lacking."""
    count = query.term_count
    number = int(str(min_match).removesuffix("%"))
    amount = abs(number) * count // 100 if isinstance(min_match, str) else abs(number)
    return max(1, min(count, amount if number > 0 else count - amount))


def holds_enough(held: Floats, needed: int) -> Bools:
    """Any match is enough for one term, even a part of a word that was split."""
    return held > (needed - 1e-9 if needed > 1 else 0)


def admitted(
    query: ParsedQuery, min_match: int | str, passing: Bools | None, size: int
) -> list[ScoredClause]:
    """The query's clauses, with only the postings of those documents. Their idf stays as it was."""
    clauses = query.clauses
    needed = 1 if min_match == 1 else terms_needed(min_match, query)
    if needed > 1:
        held = np.zeros(size)
        for scored in clauses:
            held[scored.postings.docs] += scored.share
        enough = holds_enough(held, needed)
        passing = enough if passing is None else enough & passing
    if passing is None:
        return clauses
    return [
        scored._replace(postings=scored.postings.where(passing.take(scored.postings.docs)))
        for scored in clauses
    ]
