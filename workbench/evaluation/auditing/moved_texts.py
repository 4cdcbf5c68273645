"""Searching a corpus for judged texts that are no longer under their ids."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from workbench.files import cache_folder, replacing
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.ranking.fingerprint import Fingerprint

JudgedVersion = tuple[
    str, str
]  # a document's id, and the fingerprint of its text when it was judged

_EDITED_AND_MOVED = 0.65  # a high similarity, since many chunks get a chance to match
_CHUNK_ID = re.compile(r"(.+?)(?:#.*|(?::+|[-_/.](?:chunk|part|passage)[-_]?)\d+)", re.IGNORECASE)
_CACHED_SIZE = 5000  # a smaller corpus is read in a moment


def find_moved(
    suspects: Mapping[JudgedVersion, Fingerprint], collection: Collection
) -> dict[JudgedVersion, str]:
    """The other ids that have these texts. For a large corpus the answer is kept in the cache."""
    if collection.size < _CACHED_SIZE or collection.remote:
        return dict(_scan(suspects, collection))
    question = json.dumps([collection.fingerprint, sorted(suspects)])
    path = cache_folder() / "moved" / hashlib.sha256(question.encode()).hexdigest()[:32]
    with suppress(OSError, ValueError):
        return {(old, written): new for old, written, new in json.loads(path.read_bytes())}
    moved = dict(_scan(suspects, collection))
    with suppress(OSError), replacing(path) as file:
        file.write(json.dumps([[*version, new] for version, new in moved.items()]).encode())
    return moved


def _scan(
    suspects: Mapping[JudgedVersion, Fingerprint], collection: Collection
) -> Iterator[tuple[JudgedVersion, str]]:
    # Fingerprints of the same fields and the same form need a document's digests only once.
    kinds = {(old.names, bool(old.sketch)): old for old in suspects.values()}
    copies: dict[str, set[str]] = {old.words: set() for old in suspects.values()}
    parents = {parent_of(doc_id) for doc_id, _ in suspects} - {""}
    chunks: defaultdict[str, list[Document]] = defaultdict(list)
    for document in collection.scan():
        prose = document.prose
        for kind in kinds.values():
            for digest in kind.digests(document.fields, prose):
                if digest in copies:
                    copies[digest].add(document.id)
        if parents and (parent := parent_of(document.id)) in parents:
            chunks[parent].append(document)
    for version, old in suspects.items():
        siblings = chunks.get(parent_of(version[0]), [])
        ids = copies[old.words]
        if len(ids) > 1:
            ids = ids & {sibling.id for sibling in siblings}
        elif not ids and old.sketch and siblings:
            scores = {chunk.id: old.similarity(chunk.fields, chunk.prose) for chunk in siblings}
            best = max(_EDITED_AND_MOVED, *scores.values())
            ids = {doc_id for doc_id, score in scores.items() if score == best}
        if len(ids) == 1 and version[0] not in ids:
            yield version, min(ids)


def parent_of(doc_id: str) -> str:
    """The document that an id such as `guide.md#3` is a chunk of, or "" if it names no chunk."""
    found = _CHUNK_ID.fullmatch(doc_id)
    return found[1] if found else ""
