"""Judgments checked against the corpus, so that each grade counts for the text that was judged."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from workbench.evaluation.auditing.moved_texts import JudgedVersion, find_moved, parent_of
from workbench.evaluation.auditing.stretches import Quotes, find_stretches
from workbench.judgments.change import Change
from workbench.judgments.model import Judgment, Judgments, Query
from workbench.passages.span import Span, document_of
from workbench.ranking.collection import Collection
from workbench.ranking.fingerprint import Fingerprint

Pair = tuple[str, str]  # a query's id and a document's

LIGHT_EDIT = 0.45  # the least similarity at which a text is still the one that was judged


@dataclass(frozen=True)
class TextChanges:
    """What has become of judged texts. Those that are where they were are not listed."""

    moved: Mapping[JudgedVersion, str] = field(
        default_factory=dict
    )  # to the id that has the text now
    edited: frozenset[JudgedVersion] = frozenset()
    replaced: frozenset[JudgedVersion] = (
        frozenset()
    )  # the id has another text, which may have moved
    unverified: frozenset[JudgedVersion] = frozenset()
    quotes: Quotes = field(default_factory=Quotes)

    def still_count_for(self, doc_id: str, fingerprint: str) -> bool:
        """Whether a grade counts for a document, although that is not the very text judged."""
        moved_here = any(v[1] == fingerprint and new == doc_id for v, new in self.moved.items())
        return moved_here or (doc_id, fingerprint) in self.edited

    def moves(self, query: Query) -> dict[str, str]:
        """The new ids of a query's grades. No move displaces a grade that is in its right place."""
        versions = _versions(query)
        wanted = {old: self.moved[v] for old, v in versions.items() if v in self.moved}
        claims = Counter(wanted.values())
        vacated = {old for old, version in versions.items() if version in self.replaced}
        return {
            old: new
            for old, new in wanted.items()
            if claims[new] == 1 and (new in vacated or new not in query.grades)
        }

    def stored(self, query: Query) -> Query:
        """A query with its grades under their texts' ids, and none of them lost."""
        moves = self.moves(query)
        displaced = (set(moves.values()) & query.grades.keys()) - moves.keys()
        return _renamed(query, moves | {old: _former_id(query, old) for old in displaced})

    def measured(self, query: Query) -> Query:
        """A query as it is measured."""
        return self.quotes.measured(self._followed(query))

    def _followed(self, query: Query) -> Query:
        """A query with each grade under the id that its text has now.

        A grade whose text was replaced gets an id that nothing has. So the new text is unjudged,
        and the old one counts as missed, like any other that has left the corpus.
        """
        if not query.details:  # so no grade has a fingerprint
            return query
        moves = self.moves(query)
        superseded = []
        for old, version in _versions(query).items():
            if old in moves:
                continue
            if self.moved.get(version) in query.grades:
                superseded.append(old)  # its text has a grade of its own under the new id
            elif version in self.replaced:
                moves[old] = _former_id(query, old)
        return _renamed(query.without(superseded) if superseded else query, moves)

    def changed(self, query: Query, change: Change) -> Query | None:
        """A stored query after a change that the user made to its measured form."""
        query = query.without(self.quotes.behind(query, change.targets))
        measured = self._followed(query)
        affected = Change(query, measured).targets
        if change.after is None:
            return None
        if set(affected).isdisjoint(change.targets):
            return change.onto(query)
        result = change.onto(measured) or measured
        taken = self.moves(query).values()
        for old, version in _versions(query).items():
            if version not in self.replaced or old in taken:
                continue
            if (former := _former_id(query, old)) in result.grades:
                # The old grade goes back under its id, unless the new text has just been judged.
                rejudged = old in result.grades
                result = result.without([former]) if rejudged else _renamed(result, {former: old})
        return result


@dataclass(frozen=True)
class Audit:
    """The judgments to measure, and the grades that no longer fit the corpus as they are stored."""

    judgments: Judgments = field(default_factory=Judgments)
    texts: TextChanges = field(default_factory=TextChanges)
    moved: dict[Pair, str] = field(default_factory=dict)  # these count for the new id
    edited: list[Pair] = field(default_factory=list)  # these still count
    replaced: list[Pair] = field(default_factory=list)  # the new text is unjudged
    gone: list[Pair] = field(default_factory=list)  # a relevant one counts as missed
    unverified: list[Pair] = field(default_factory=list)  # these count; their fingerprint is old
    shifted: dict[Pair, str] = field(default_factory=dict)  # stretches, within their documents
    # Stretches and quotes that the corpus lacks, with their words. A relevant one counts as missed.
    lost: dict[Pair, str] = field(default_factory=dict)

    @property
    def changed(self) -> list[Pair]:
        """The pairs that are worth judging again."""
        return [*self.replaced, *self.edited]

    @property
    def fits(self) -> bool:
        """Whether most of the grades are for this corpus."""
        misfits = len(self.gone) + len(self.changed) + len(self.lost)
        return 2 * misfits < sum(len(query.grades) for query in self.judgments.queries.values())


def audit(judgments: Judgments, collection: Collection) -> Audit:
    """Find each judged text. The rest of the corpus is read only if one is not where it was."""
    queries = judgments.queries.values()
    absent = collection.absent(set().union(*(query.grades for query in queries)))
    versions = {version for query in queries for version in _versions(query).values()}
    anchored = {(j.target, j.fingerprint): j for query in queries for j in _anchored(query)}
    texts = _find_texts(versions - anchored.keys(), absent, collection)
    if anchored:
        texts = _with_stretches(texts, anchored, collection)
    texts = replace(texts, quotes=Quotes.find(queries, collection))
    found = Audit(judgments, texts)
    if not absent and texts == TextChanges():
        return found
    for query in queries:
        if not query.details and absent.isdisjoint(query.grades):
            continue
        moves = texts.moves(query)
        fingerprinted = _versions(query)
        for doc_id in query.grades:
            pair = (query.id, doc_id)
            version = fingerprinted.get(doc_id)
            if quote := query.details.get(doc_id, {}).get("quote"):
                if not texts.quotes.places[doc_id, quote]:
                    found.lost[pair] = quote
            elif version and version in anchored:
                _report_stretch(found, pair, anchored[version], moves.get(doc_id))
            elif doc_id in moves:
                found.moved[pair] = moves[doc_id]
            elif doc_id in absent:
                found.gone.append(pair)
            elif version in texts.replaced:
                found.replaced.append(pair)
            elif version in texts.edited:
                found.edited.append(pair)
            elif version in texts.unverified:
                found.unverified.append(pair)
    measured = {query.id: texts.measured(query) for query in queries}
    return replace(found, judgments=replace(judgments, queries=measured))


def _anchored(query: Query) -> list[Judgment]:
    targets = [target for target, details in query.details.items() if "anchor" in details]
    judgments = (query.judgment(target) for target in targets if Span.parse(target))
    return [judgment for judgment in judgments if judgment and judgment.fingerprint]


def _with_stretches(
    texts: TextChanges, anchored: Mapping[JudgedVersion, Judgment], collection: Collection
) -> TextChanges:
    """Add what has become of stretches. The offsets that one has left now hold another text."""
    places = find_stretches(anchored.values(), collection)
    moved = dict(texts.moved)
    edited = set(texts.edited)
    replaced = set(texts.replaced)
    for version, judgment in anchored.items():
        place = places[judgment]
        if not place or place.span.id != judgment.target:
            replaced.add(version)
        if place and place.span.id != judgment.target:
            moved[version] = place.span.id
        if place and place.edited:
            edited.add(version)
    return replace(texts, moved=moved, edited=frozenset(edited), replaced=frozenset(replaced))


def _report_stretch(found: Audit, pair: Pair, judgment: Judgment, new_id: str | None) -> None:
    version = (judgment.target, judgment.fingerprint)
    if version in found.texts.edited:
        found.edited.append((pair[0], new_id or judgment.target))
    if new_id and document_of(new_id) == document_of(judgment.target):
        found.shifted[pair] = new_id
    elif new_id:
        found.moved[pair] = new_id
    elif version in found.texts.replaced and version not in found.texts.moved and judgment.anchor:
        found.lost[pair] = judgment.anchor.opening


def moves(judgments: Judgments, found: Audit) -> list[Change]:
    """The changes that store each grade under the id that its text has now."""
    pairs = ((query, found.texts.stored(query)) for query in judgments.queries.values())
    return [Change(query, moved) for query, moved in pairs if moved is not query]


def refreshed(judgments: Judgments, found: Audit, collection: Collection) -> list[Change]:
    """The changes that give today's fingerprint to each grade that counts where it is stored."""
    changes = []
    for query in judgments.queries.values():
        versions = _versions(query)
        kept = [doc_id for doc_id in versions if versions[doc_id] not in found.texts.replaced]
        documents = collection.documents(kept)
        fresh = query.with_judgments(
            replace(judgment, fingerprint=document.fingerprint, anchor=document.anchor)
            for judgment in query.judgments()
            if (document := documents.get(judgment.target))
        )
        if fresh != query:
            changes.append(Change(query, fresh))
    return changes


def _find_texts(
    versions: set[JudgedVersion], absent: set[str], collection: Collection
) -> TextChanges:
    documents = collection.documents({doc_id for doc_id, _ in versions} - absent)
    suspects = {}
    edited: set[JudgedVersion] = set()
    unverified: set[JudgedVersion] = set()
    for version in versions:
        doc_id, written = version
        old = Fingerprint.parse(written)
        document = documents.get(doc_id)
        if old is None or (document and old.matches(document.fields, document.prose)):
            continue
        if document and not old.can_verify(doc_id, document.fields):
            unverified.add(version)
        elif document and not old.sketch:
            edited.add(version)  # how much cannot be told, so it counts unless it turns up
        elif document and old.similarity(document.fields, document.prose) >= LIGHT_EDIT:
            edited.add(version)
            # Overlapping chunks resemble each other, so one may have taken its neighbour's place.
            if not parent_of(doc_id):
                continue
        suspects[version] = old
    moved = find_moved(suspects, collection) if suspects else {}
    for version in edited & moved.keys():
        if suspects[version].sketch and parent_of(moved[version]) != parent_of(version[0]):
            del moved[version]  # a copy elsewhere does not take the grade from an edited text
    edited -= moved.keys()
    unverified -= moved.keys()
    replaced = {version for version in suspects if version[0] in documents} - edited - unverified
    # Without a sketch, the one sign of a replacement is that another judged text has moved in.
    taken = set(moved.values())
    replaced |= {
        v for v, old in suspects.items() if not old.sketch and v[0] in taken and v[0] in documents
    }
    return TextChanges(
        moved, frozenset(edited - replaced), frozenset(replaced), frozenset(unverified - replaced)
    )


def _versions(query: Query) -> dict[str, JudgedVersion]:
    return {
        doc_id: (doc_id, details["fingerprint"])
        for doc_id, details in query.details.items()
        if "fingerprint" in details and doc_id in query.grades
    }


def _former_id(query: Query, doc_id: str) -> str:
    """An id that no document has, for a grade whose text has been replaced."""
    digest = query.details[doc_id]["fingerprint"].split(":")[1]
    if span := Span.parse(doc_id):
        return span._replace(doc_id=f"{span.doc_id} (former text {digest[:6]})").id
    return f"{doc_id} (former text {digest[:6]})"


def _renamed(query: Query, new_ids: Mapping[str, str]) -> Query:
    if not new_ids:
        return query
    judgments = (j for j in query.judgments() if j.target in new_ids)
    return query.without(new_ids).with_judgments(
        replace(judgment, target=new_ids[judgment.target]) for judgment in judgments
    )
