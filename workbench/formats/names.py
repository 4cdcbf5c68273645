"""The names that people give to fields and columns."""

import re
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache

# A tier is a string of names of equal standing. In a tuple, an earlier tier beats a later one.
DOC_ID = "docid docno documentid corpusid passageid pid did"
ITEM_ID = "productid itemid articleid chunkid sku asin objectid"
CORPUS_IDS = ("id", "chunkid nodeid passageid", DOC_ID, ITEM_ID, "uid uuid guid key")
ADDRESSES = ("url uri", "path filepath filename slug")
SOURCES = ("source", DOC_ID, *ADDRESSES, "file sourcefile sourceid parentid")
CHUNK_NUMBER = "chunkid chunk chunkindex chunkidx chunkno chunknum chunknumber"

QUERY_ID = "queryid qid topicid questionid qno querykey"
QUERY_TEXTS = (
    "query querytext question questiontext searchterm searchquery querystring userquery",
    "q userinput input prompt queries questions",
    "keyword keywords",
)
QUERY_NOTE = "querynote informationneed narrative"

TITLES = ("title", "name", "headline", "heading", "subject", "producttitle", "productname")
SUMMARIES = ("subtitle", "abstract", "summary", "overview", "description", "productdescription")
BODIES = ("text", "body", "content", "contents", "passage", "pagecontent", "fulltext", "bodytext")
TEXTS = (*SUMMARIES, *BODIES)

# The fields of a record that is made from an entry of a JSON object, as in {"q1": ["a", "b"]}.
KEY = "(key)"
VALUE = "(value)"


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """The form in which `Doc ID`, `doc_id` and `docId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@lru_cache(maxsize=1024)
def words(name: str) -> frozenset[str]:
    """The words of a name: `expected`, `doc` and `ids` for `expectedDocIDs`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return frozenset(re.findall(r"[^\W\d_]+", spaced.casefold()))


def last_part(name: str) -> str:
    """The plain name of a nested field, without the objects that hold it."""
    return plain(name.rpartition(".")[2])


def best(names: Iterable[str], tiers: Sequence[str]) -> list[str]:
    """The names in the first tier that has any. More than one means that the choice is unclear."""
    names = list(names)
    matches = ([name for name in names if plain(name) in tier.split()] for tier in tiers)
    return next(filter(None, matches), [])


def ranked(names: Iterable[str], tiers: Sequence[str]) -> list[str]:
    """The names that are in any tier, best first. `metadata.url` comes after all plain names."""
    names = list(names)
    whole = [name for tier in tiers for name in names if plain(name) in tier.split()]
    nested = [name for tier in tiers for name in names if last_part(name) in tier.split()]
    return list(dict.fromkeys(whole + nested))


def first_of(names: Iterable[str], *tiers: str) -> str:
    """The first of the `ranked` names, or "" if there is none."""
    return next(iter(ranked(names, tiers)), "")


def is_id(name: str) -> bool:
    """Whether a name ends in the word `id`, as `review_id` and `reviewId` do."""
    return bool(re.search(r"[ _.-][iI][dD]$|[a-z]I[dD]$", name))


def alike(names: Iterable[str], wanted: str) -> list[str]:
    """The names that differ from the wanted one only in case or punctuation, an exact one first."""
    found = [n for n in names if n and (n == wanted or plain(n) == plain(wanted) != "")]
    return sorted(found, key=lambda name: name != wanted)


def listed(names: Iterable[str]) -> str:
    """Names for a message, cut short if there are many."""
    names = [shown(name) for name in names]
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "") or "none"


def shown(value: object) -> str:
    """A value for a message, cut short if it is long."""
    text = str(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def choices(option: str, names: Iterable[str]) -> str:
    """The options that a user could type, for a message: `--records a or --records b`."""
    return " or ".join([f"{option} {shlex.quote(shown(name))}" for name in names][:6])
