"""Settling a git merge of a judgments file by its grades, and not by its lines."""

import re
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.files import decode_toml
from workbench.judgments.change import Change, differences
from workbench.judgments.edit import RemovedText
from workbench.judgments.layout import Layout
from workbench.judgments.merge import Disagreement, combined, is_unsettled, merge
from workbench.judgments.model import Judgment, Judgments, Query, attributes
from workbench.judgments.repair import without_repeats
from workbench.judgments.saving import locked, read, write

# git writes longer markers if the attribute conflict-marker-size says so.
_MARKER = re.compile(r"([<|=>])\1{6,}(?: |\r?$)")
_SIDE_AFTER = {"<": "ours", "|": "base", "=": "theirs", ">": "all"}


class Versions(NamedTuple):
    """The texts that a merge starts from. `base` is their common ancestor, or "" if unknown."""

    base: str
    ours: str
    theirs: str


def resolve(path: Path, rule: str) -> tuple[Judgments, list[Disagreement]]:
    """Rewrite the file with the work of both sides. Where both gave a grade, `rule` decides.

    Returns the judgments, and the disagreements that nobody has settled. Until `git add`, a second
    call finds those again.
    """
    with locked(path):
        data = read(path)
        if not data:
            raise WorkbenchError("there is no such file, or it is empty. Check the path.", path)
        text = decode_toml(data, path)
        marked = _from_markers(text, path)
        has_markers = marked.ours != marked.theirs
        staged = _from_git(path)
        if not has_markers:
            first = without_repeats(text, keep_last=False)
            versions = Versions("", first, without_repeats(text, keep_last=True))
        elif staged:
            # The markers do not show who changed what, but only they have later edits by hand.
            edited = _has_new_lines(marked, staged)
            versions = marked._replace(base=staged.base) if edited else staged
        else:
            versions = marked
        base, ours, theirs = (Layout.parse(version, path) for version in versions)
        queries, disputes = three_way(base.judgments, ours.judgments, theirs.judgments, rule)
        # Our side of the markers also has whatever merged cleanly, such as their comments.
        with suppress(WorkbenchError):
            ours = Layout.parse(marked.ours, path)
        resolved = ours.edited(queries, RemovedText(queries=_new_parts(theirs, ours, queries)))
        resolved = resolved.with_head(_head_of(theirs.judgments))
        if resolved.text != text:
            write(path, resolved.text, data)
    if staged and not has_markers:
        disputes += _still_unsettled(staged, resolved, rule)
    return resolved.judgments, disputes


def _still_unsettled(staged: Versions, resolved: Layout, rule: str) -> list[Disagreement]:
    """The disagreements of a merge that was resolved earlier, where the rule's grade stands."""
    try:
        base, ours, theirs = (Layout.parse(text, resolved.path).judgments for text in staged)
    except WorkbenchError:
        return []  # a side was not valid, and the file has been mended by hand
    _, disputes = three_way(base, ours, theirs, rule)
    judgments = resolved.judgments
    return [
        dispute
        for dispute in disputes
        if (query := judgments.queries.get(dispute.query_id))
        and is_unsettled(judgments.judge_of(query, dispute.doc_id))
    ]


def three_way(
    base: Judgments, ours: Judgments, theirs: Judgments, rule: str
) -> tuple[dict[str, Query], list[Disagreement]]:
    """Our queries with their changes applied, and the grades that the two changed differently."""
    queries = dict(ours.queries)
    disputes = []
    for change in differences(_under_head(base, ours), _under_head(theirs, ours)):
        if change.before is None:
            change = change.aimed_at(queries)
        own = queries.get(change.query_id)
        result = change.onto(own)
        if result is None:
            queries.pop(change.query_id, None)
            continue
        if own and change.after:
            result = _with_both_attributes(result, Change(change.before, own), change)
            for target in _contested(change, own):
                sides = _by_judge(ours, own, change.after, target)
                result = result.with_judgments([_decided(sides, ours, rule)])
                grades = {judge: judgment.grade for judge, judgment in sides.items()}
                disputes.append(Disagreement(result.id, result.text, target, grades))
        queries[result.id] = result
    return queries, disputes


def _contested(change: Change, own: Query) -> list[str]:
    """The targets to which both sides gave a new grade, and not the same one."""
    before = change.before.grades if change.before else {}
    after = change.after.grades if change.after else {}
    return [
        target
        for target in change.targets
        if target in own.grades
        and target in after
        and len({before.get(target), own.grades[target], after[target]}) == 3
    ]


def _by_judge(head: Judgments, own: Query, other: Query, target: str) -> dict[str, Judgment]:
    names = [head.judge_of(own, target), head.judge_of(other, target)]
    if names[0] == names[1] or not all(names):
        names = ["ours", "theirs"]
    judgments = filter(None, [own.judgment(target), other.judgment(target)])
    return dict(zip(names, judgments, strict=True))


def _decided(sides: Mapping[str, Judgment], head: Judgments, rule: str) -> Judgment:
    files = {
        judge: replace(head, queries={"": Query("").with_judgments([judgment])})
        for judge, judgment in sides.items()
    }
    return merge(files, rule).queries[""].judgments()[0]


def _with_both_attributes(result: Query, ours: Change, theirs: Change) -> Query:
    """Where both sides edited a note or the tags, neither edit is lost."""
    if ours.after is None or theirs.after is None:
        return result
    both = combined({"ours": ours.after, "theirs": theirs.after})
    names = ours.attributes.keys() & theirs.attributes.keys()
    return replace(result, **{name: getattr(both, name) for name in names})


def _under_head(judgments: Judgments, head: Judgments) -> Mapping[str, Query]:
    """The queries as they must be written under another file's `judge` and `model`."""
    if (judgments.judge, judgments.model) == (head.judge, head.model):
        return judgments.queries

    def rewritten(query: Query, judgment: Judgment) -> Judgment:
        judge = judgments.judge_of(query, judgment.target)
        model = judgments.by_model(query, judgment.target)
        return replace(
            judgment,
            judge="" if judge == head.judge else judge,
            model=None if model == head.model else model,
        )

    return {
        query.id: query.with_judgments(rewritten(query, j) for j in query.judgments())
        for query in judgments.queries.values()
    }


def _head_of(judgments: Judgments) -> dict[str, str]:
    """The keys at the top of a file that do not depend on who graded."""
    given = attributes(judgments)
    return {key: given[key] for key in ("corpus", "extends") if key in given}


def _new_parts(theirs: Layout, ours: Layout, wanted: Mapping[str, Query]) -> dict[str, str]:
    """The text of their new queries, so that these keep their comments."""
    new = wanted.keys() - ours.judgments.queries.keys()
    return {query_id: part for query_id, part in (theirs.parts or {}).items() if query_id in new}


def _from_markers(text: str, path: Path) -> Versions:
    lines: dict[str, list[str]] = {"base": [], "ours": [], "theirs": []}
    side = "all"
    has_base = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        marker = _MARKER.match(line)
        # A row of = outside a conflict may be part of a note.
        if marker and (side != "all" or marker[1] == "<"):
            side = _SIDE_AFTER[marker[1]]
            has_base = has_base or side == "base"
        else:
            for name in lines if side == "all" else [side]:
                lines[name].append(line)
    if side != "all":
        raise WorkbenchError(
            "a conflict has no closing >>>>>>> line. To get git's markers back: "
            f"git checkout --merge -- {shlex.quote(str(path))}",
            path,
        )
    base, ours, theirs = map("".join, lines.values())
    return Versions(base if has_base else "", ours, theirs)


def _from_git(path: Path) -> Versions | None:
    """The three versions that git keeps in its index while a merge is stopped."""
    target = path.resolve()
    texts = []
    for stage in (1, 2, 3):
        command = ["git", "cat-file", "blob", f":{stage}:./{target.name}"]
        try:
            shown = subprocess.run(command, cwd=target.parent, capture_output=True, check=False)
        except OSError:
            return None
        texts.append(decode_toml(shown.stdout, path))
    versions = Versions(*texts)
    return versions if versions.ours and versions.theirs else None


def _has_new_lines(marked: Versions, staged: Versions) -> bool:
    known = set(f"{staged.ours}\n{staged.theirs}".splitlines())
    return not known.issuperset(f"{marked.ours}\n{marked.theirs}".splitlines())
