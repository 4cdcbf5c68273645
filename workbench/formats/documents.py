"""Which field of a corpus's records is the id, and which fields are searched by default."""

import hashlib
import re

from workbench.errors import WorkbenchError
from workbench.formats import names
from workbench.formats.columns import Columns, Flattener
from workbench.formats.layout import LAYOUT
from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT
from workbench.formats.names import alike, last_part, listed, plain, ranked, words
from workbench.formats.records import Records
from workbench.formats.summary import Summary

_USUAL = (*names.TITLES, *names.TEXTS)
_QUESTION_AND_ANSWER = ("question", "answer")
_SAMPLE_ROWS = 200


class DocumentReader:
    """Gives each group of a corpus's records as ids and columns of text.

    The roles are told from the first group, and looked at again when new fields turn up.
    """

    def __init__(
        self,
        source: str | None,
        id_field: str | None,
        summary: Summary,
        *,
        keeps_first: bool = False,
    ):
        self._source = source
        self._id_field = id_field
        self._summary = summary
        self._keeps_first = keeps_first
        self._flattener = Flattener()
        self._id_fields: list[str] | None = None  # joined by "#"
        self._digested: list[str] = []  # fields whose digest ends the id, where records have none
        self._seen_ids: set[str] = set()

    def read(self, records: Records) -> tuple[list[str], Columns]:
        columns = self._flattener.columns(records.rows)
        self._summary.left_out = self._flattener.left_out
        if self._id_fields is None:
            self._id_fields = self._choose_id(columns)
        ids = self._ids(records, columns)
        if len(self._id_fields) == 1 and plain(self._id_fields[0]) == "id":
            del columns[self._id_fields[0]]
        content = {name: texts for name, texts in columns.items() if name != LAYOUT}
        if new := [name for name in content if name not in self._summary.fields]:
            self._summary.fields += new
            self._summary.searched = self._choose_searched(content)
        self._check_lengths(records, content)
        if self._digested or self._keeps_first:
            return self._without_repeats(ids, columns)
        return ids, columns

    def _choose_id(self, columns: Columns) -> list[str]:
        candidates = {n: texts for n, texts in columns.items() if n not in self._flattener.lists}
        if self._id_field:
            found = alike(candidates, self._id_field)[:1]
            if not found:
                raise WorkbenchError(
                    f"no document has an id in the field {self._id_field!r}. "
                    f"Choose with --id-field from: {listed(candidates)}.",
                    self._source,
                )
        else:
            found = _id_fields(candidates)
        self._summary.id = "#".join(found)
        if not found:
            found = ranked(candidates, names.SOURCES)[:1]
            self._digested = self._choose_searched(columns) or list(columns)
            self._summary.id = "made from " + " and ".join([*found, "the text"])
        return found

    def _ids(self, records: Records, columns: Columns) -> list[str]:
        blank = [""] * len(records.rows)
        parts = [columns.get(name, blank) for name in self._id_fields or ()]
        if self._digested:
            texts = zip(blank, *(columns.get(name, blank) for name in self._digested), strict=True)
            parts.append([_digest("\n".join(row)) for row in texts])
            return ["#".join(filter(None, row)) for row in zip(*parts, strict=True)]
        for name, part in zip(self._id_fields or (), parts, strict=True):
            if not all(map(str.strip, part)):
                raise self._error(
                    f"a document has no {name}. Give it one, or choose another --id-field from: "
                    f"{listed(columns)}.",
                    records,
                    [text.strip() for text in part].index(""),
                )
        return parts[0] if len(parts) == 1 else list(map("#".join, zip(*parts, strict=True)))

    def _choose_searched(self, columns: Columns) -> list[str]:
        """The fields with usual names, and the one with most of the prose. None is ever dropped."""
        candidates = [name for name in columns if name not in (self._id_fields or ())]
        chosen = [name for name in candidates if plain(name) in _USUAL]
        if not chosen and not self._summary.searched:
            # An export from a search engine has everything inside one object, such as `_source`.
            chosen = [name for name in candidates if last_part(name) in _USUAL]
            chosen = chosen or [name for name in candidates if plain(name) in _QUESTION_AND_ANSWER]
        prose = {
            name: _prose(columns[name])
            for name in candidates
            if name in chosen or name not in self._flattener.lists
        }
        # A field that is about as long as `text` is likely to be another form of it.
        prose = {name: n * (1.2 if plain(name) in names.BODIES else 1) for name, n in prose.items()}
        if any(prose.values()):
            chosen.append(max([*chosen, *prose], key=prose.__getitem__))
        elif not chosen and len(candidates) == 1:
            chosen = candidates
        chosen.sort(key=_usual_order)
        return list(dict.fromkeys([*self._summary.searched, *chosen]))

    def _without_repeats(self, ids: list[str], columns: Columns) -> tuple[list[str], Columns]:
        """The first record for each id. Made ids repeat only where source and text do."""
        kept = []
        for index, doc_id in enumerate(ids):
            if doc_id not in self._seen_ids:
                self._seen_ids.add(doc_id)
                kept.append(index)
        if repeats := len(ids) - len(kept):
            self._summary.skip("repeated records", count=repeats)
        columns = {name: [texts[index] for index in kept] for name, texts in columns.items()}
        return [ids[index] for index in kept], columns

    def _check_lengths(self, records: Records, columns: Columns) -> None:
        if sum(max(map(len, texts)) for texts in columns.values()) > MAX_DOCUMENT:
            for index, texts in enumerate(zip(*columns.values(), strict=True)):
                if sum(map(len, texts)) > MAX_DOCUMENT:
                    raise self._error(LONG_DOCUMENT, records, index)

    def _error(self, message: str, records: Records, index: int) -> WorkbenchError:
        return WorkbenchError(message, records.source or self._source, records.line_of(index))


def _id_fields(columns: Columns) -> list[str]:
    """The field that tells the records apart, or the two that do so together, or none."""

    def is_unique(*fields: str) -> bool:
        keys = list(zip(*(columns[name] for name in fields), strict=True))
        return len(set(keys)) == len(keys)

    filled = [name for name in columns if all(columns[name])]
    named = ranked(columns, names.CORPUS_IDS)
    named += [name for name in filled if names.is_id(name) and name not in named]
    own = [name for name in named if plain(name) == "id"]
    for name in own[:1] or [*named, *ranked(filled, names.ADDRESSES)]:
        if is_unique(name):
            return [name]
    # Chunks are often numbered within their document.
    for document in [*named, *ranked(filled, names.SOURCES)]:
        for number in ranked(filled, [names.CHUNK_NUMBER]):
            if is_unique(document, number):
                return [document, number]
    if own:
        return own[:1]  # the index will name the id that is given twice
    first = next(iter(columns), "")
    if first in filled and len(columns) > 1 and plain(first) not in _USUAL and is_unique(first):
        is_code = all(re.fullmatch(r"[!-~]+", text) for text in columns[first])
        is_quantity = words(first) & {"year", "date", "time", "price", "score", "rating", "label"}
        if is_code and not is_quantity and not ranked([first], names.SOURCES):
            return [first]
    # An id that is mostly unique is the id, with a fault to report. Others group the records.
    mostly_unique = (n for n in named if len(set(columns[n])) > 0.9 * len(columns[n]))
    return [name] if (name := next(mostly_unique, "")) else []


def _prose(texts: list[str]) -> float:
    """About how many words a column has in running text, going by a sample of its rows."""
    sample = texts[:: len(texts) // _SAMPLE_ROWS + 1]
    total = 0.0
    for text in sample:
        start = text[:500].strip()
        # Chinese, Japanese and Thai have no spaces, and about a word in two characters.
        found = len(re.findall(r"(?<!\S)[^\W\d_]{2,}(?=[\s.,;:!?]|$)", start))
        found += len(re.findall("[\u0900-\u0e7f\u3040-\u9fff]", start)) // 2
        if found > 1:
            is_markup = start[0] in "<{["
            total += found * len(text) / len(start) * (0.01 if is_markup else 1)
    return total


def _usual_order(name: str) -> int:
    part = last_part(name)
    return _USUAL.index(part) if part in _USUAL else len(_USUAL)


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]
