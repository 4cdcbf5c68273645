"""Which fields suit which parameter, judged from a sample of the documents."""

import re
from collections.abc import Sequence
from statistics import mean

from workbench.formats.columns import LIST_SEPARATOR
from workbench.index.columns import extent
from workbench.index.store import DocumentStore

SAMPLE = 500  # documents
MOST_TITLE_WORDS = 20  # on average

_NAMES_AN_ID = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|isbn|zip|phone))$|[a-z]I[dD]$")
_YEAR = re.compile(r"(?:19|20)\d\d")
# One word that has a digit or a slash in it, such as a URL, a path or a hash; or a boolean.
_CODE = re.compile(r"(?=[!-~]*[\d/\\@])[!-~]+|true|false", re.IGNORECASE)


def suited_fields(store: DocumentStore, fields: Sequence[str]) -> dict[str, list[str]]:
    """By the name of each parameter that has a value for each field."""
    docs = range(0, store.size, max(1, store.size // SAMPLE))
    samples: dict[str, list[str]] = {name: [] for name in fields}
    for document in map(store.document, docs):
        for name in fields:
            if text := document[name][:1000].strip():
                samples[name].append(text)
    others = [name for name, texts in samples.items() if texts and not _is_id(name, store)]
    numeric = [name for name in others if _mostly([extent(t) is not None for t in samples[name]])]
    words = [
        name
        for name in fields
        if name in store.searched
        or (name in others and name not in numeric and not _is_codes(samples[name]))
    ]
    return {
        # A year is the one number that people type into a query.
        "fields": words
        + [name for name in numeric if name not in words and _is_years(samples[name])],
        "exact": [name for name in words if _is_title(samples[name])],
        "boost": numeric,
        "filter": list(fields),
    }


def _mostly(answers: Sequence[bool]) -> bool:
    return 2 * sum(answers) > len(answers)


def _is_id(name: str, store: DocumentStore) -> bool:
    return name == store.summary.id or _NAMES_AN_ID.search(name) is not None


def _is_codes(texts: Sequence[str]) -> bool:
    return _mostly([_CODE.fullmatch(text) is not None for text in texts])


def _is_years(texts: Sequence[str]) -> bool:
    return _mostly([_YEAR.fullmatch(text) is not None for text in texts])


def _is_title(texts: Sequence[str]) -> bool:
    """Short, seldom repeated, and no list."""
    return (
        2 * len(set(texts)) > len(texts)
        and mean(len(text.split()) for text in texts) <= MOST_TITLE_WORDS
        and not _mostly([LIST_SEPARATOR in text for text in texts])
    )
