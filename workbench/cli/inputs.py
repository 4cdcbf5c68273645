"""What score, tune and compare share: the judged queries, their caveats, and what to record."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from workbench import __version__
from workbench.cli.output import warn
from workbench.errors import WorkbenchError
from workbench.evaluation.audit import audit
from workbench.evaluation.systems import System
from workbench.judgments.model import Judgments, Query
from workbench.project import Project
from workbench.text import count


def read_judged(project: Project) -> Judgments:
    """The project's judgments, of which `judged` is never empty. Says what they leave out."""
    path = project.judgments.file
    listed = project.judgments.read_queries()
    judgments = project.judgments.read(listed)
    unjudged = {query_id: q for query_id, q in listed.items() if query_id not in judgments.queries}
    judgments = replace(judgments, queries={**judgments.queries, **unjudged})
    if not (judged := judgments.judged):
        raise WorkbenchError("no query has a grade yet. Give some in `workbench open`.", path)
    if project.corpus.place and (own := project.judgments.graded_file) != path and own.exists():
        warn(f"Reading {path}. Grades given in the app are in {own}: name it in --judgments.")
    if left_out := len(judgments.queries) - len(judged):
        warn(f"Left out {count(left_out, 'query', 'queries')} with no judgments.")
    marked = ((q, doc) for q in judged for doc in (q.grades if judgments.model else q.details))
    if by_model := sum(judgments.by_model(*pair) for pair in marked):
        warn(f"Model-labelled: {by_model:,} of {count(_size(judged), 'grade')}.")
    return judgments


def check_systems(systems: Sequence[System], judgments: Judgments) -> None:
    """Before measuring: refuse judgments that cannot be for these systems, and warn of misfits."""
    _warn_once(note for system in systems for note in system.check(judgments.judged))
    if collection := next((s.tunable.collection for s in systems if s.tunable), None):
        found = audit(judgments, collection)
        for pairs, fate in (found.gone, "are not in the corpus"), (found.changed, "have changed"):
            if pairs:
                warn(
                    f"Still counting {count(len(pairs), 'grade')} on documents that {fate}, "
                    f"such as {pairs[0][1]!r}. See `workbench check`."
                )


def warn_caveats(systems: Sequence[System], queries: Sequence[Query]) -> None:
    """After ranking: what the rankers say of the results that they gave."""
    _warn_once(note for system in systems for note in system.caveats(queries))


def provenance(project: Project, judgments: Judgments, system: System) -> dict[str, Any]:
    """What a JSON report needs for its numbers to be traced."""
    judged = judgments.judged
    content = sorted((q.id, q.text, sorted(q.grades.items())) for q in judged)
    return {
        "version": __version__,
        **system.as_dict(),
        "judgments": {
            "file": str(project.judgments.file),
            "fingerprint": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16],
            "grades": _size(judged),
            "left_out": len(judgments.queries) - len(judged),
        },
    }


def _size(queries: Sequence[Query]) -> int:
    return sum(len(query.grades) for query in queries)


def _warn_once(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        warn(note)
