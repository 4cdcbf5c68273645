"""The names that people give to fields and columns."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Each string holds names of equal standing, and an earlier string beats a later one.
DOC_ID = "docid docno documentid corpusid passageid pid"
ITEM_ID = "productid itemid articleid chunkid sku asin objectid"
CORPUS_IDS = ("id", "chunkid nodeid passageid", DOC_ID, ITEM_ID, "uid uuid guid key")
ADDRESSES = ("url", "path filepath filename slug")
SOURCES = ("source", DOC_ID, *ADDRESSES, "file sourcefile sourceid parentid")
CHUNK_NUMBER = "chunkid chunk chunkindex chunkidx chunkno chunknum chunknumber"
QUERY_ID = "queryid qid topicid questionid qno"
QUERY_TEXT = "query querytext question questiontext searchterm searchquery keyword keywords"
QUERY_NOTE = "querynote informationneed narrative"

TITLES = ("title", "name", "headline", "heading", "subject", "producttitle", "productname")
TEXTS = (
    *("subtitle", "abstract", "summary", "overview", "description", "productdescription"),
    *("text", "body", "content", "contents", "passage", "pagecontent", "fulltext", "bodytext"),
)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """`Doc ID`, `doc_id` and `docId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def best(names: Iterable[str], tiers: Sequence[str]) -> list[str]:
    """The names in the first tier that has any. More than one means that the choice is unclear."""
    names = list(names)
    matches = ([name for name in names if plain(name) in tier.split()] for tier in tiers)
    return next(filter(None, matches), [])


def ranked(names: Iterable[str], tiers: Sequence[str]) -> list[str]:
    """The names that are in any tier, best first. `metadata.url` comes after all plain names."""
    names = list(names)
    whole = [name for tier in tiers for name in best(names, [tier])]
    nested = [n for tier in tiers for n in names if best([n.rpartition(".")[2]], [tier])]
    return list(dict.fromkeys(whole + nested))


def is_id(name: str) -> bool:
    """Whether a name ends in the word `id`, as `review_id` and `reviewId` do."""
    return bool(re.search(r"[ _.-][iI][dD]$|[a-z]I[dD]$", name))


def alike(names: Iterable[str], wanted: str) -> list[str]:
    """The names that differ from the wanted one only in letter case or punctuation."""
    return [name for name in names if name == wanted or plain(name) == plain(wanted) != ""]


def listed(names: Iterable[str]) -> str:
    """Names for a message, cut short if there are many."""
    names = [shown(name) for name in names]
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "") or "none"


def shown(value: object) -> str:
    """A value for a message, cut short if it is long."""
    text = str(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
