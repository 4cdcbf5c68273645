"""Which table of a file holds the documents, and its rows as a record for each."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from workbench.formats import names
from workbench.formats.names import KEY, VALUE, alike, best, plain, words
from workbench.formats.query_roles import is_query_list
from workbench.formats.records import Expected, Record, Records, Table, grouped, is_code, is_number

_CORPUS_WORDS = {"corpus", "documents", "docs", "passages", "chunks", "texts"}
_URL = re.compile(r"\w+://\S*")
_FILE_NAME = re.compile(r"\.\w{2,5}$")


def expected_documents(id_field: str | None) -> Expected:
    """How a container knows a header or a table of documents."""

    def roles_named(cells: list[str]) -> int:
        if id_field and alike(cells, id_field):
            return 2
        has_id = best(cells, [*names.CORPUS_IDS, *names.ADDRESSES])
        has_text = any(plain(cell[:40]) in names.TITLES + names.TEXTS for cell in cells)
        return bool(has_id) + has_text

    return Expected(roles_named, _name_columns, _fit)


def with_id(doc_id: object, content: object) -> Record:
    if not isinstance(content, Mapping):
        return {"id": doc_id, "text": content}
    fields = {
        name: value for name, value in content.items() if plain(str(name)) not in ("id", "key")
    }
    return {"id": doc_id, **fields}


def document_records(table: Table) -> Iterator[Records]:
    """In {"d1": "some text"} and {"d1": {...}}, the key is the id. A bare string is a text."""
    if table.sample and _bulk_action(table.sample[0]) is not None:
        yield from grouped(_bulk_documents(table))
        return
    for records in table.groups:
        if KEY in records.rows[0]:
            records.rows = [with_id(row[KEY], row.get(VALUE, row)) for row in records.rows]
        elif VALUE in records.rows[0]:
            records.rows = [{"text": row[VALUE]} if VALUE in row else row for row in records.rows]
        yield records


def _bulk_action(row: Record) -> Record | None:
    """What a line such as {"index": {"_id": "1"}} says of the document that follows it."""
    action = row.get("index", row.get("create")) if len(row) == 1 else None
    return action if isinstance(action, dict) else None


def _bulk_documents(table: Table) -> Iterator[tuple[int, Record]]:
    """The documents of a file for Elasticsearch's or OpenSearch's bulk API."""
    doc_id = None
    for line, row in table.rows():
        action = _bulk_action(row)
        if action is None:
            yield line, row if doc_id is None else with_id(doc_id, row)
        doc_id = action.get("_id") if action else None


def _name_columns(rows: list[list[str]]) -> Sequence[str]:
    """Beside the id, the longest column is the text, and other words are the title."""
    columns = list(zip(*rows, strict=True))
    if len(columns) == 1:
        return ["text"]
    found = [f"column{number}" for number in range(1, len(columns) + 1)]
    id_column = _id_column(columns)
    wordy = []
    for index, cells in enumerate(columns):
        values = list(filter(None, cells))
        if index == id_column:
            found[index] = "id"
        elif values and all(map(_URL.fullmatch, values)):
            found[index] = "url" if "url" not in found else found[index]
        elif not values or not all(map(is_number, values)):
            wordy.append(index)
    wordy.sort(key=lambda index: (sum(map(len, columns[index])), index))
    if wordy:
        found[wordy.pop()] = "text"
    if titles := [index for index in wordy if _could_be_titles(columns[index])]:
        found[titles[-1]] = "title"
    return found


def _id_column(columns: list[tuple[str, ...]]) -> int | None:
    """The first column, unless it holds words and a later one holds codes such as `d17`."""
    first = list(filter(None, columns[0]))
    is_prose = sum(len(value.split()) for value in first) > 3 * len(first)
    # A few words may be the name of a file, or a title.
    is_wordy = any(" " in value and not _FILE_NAME.search(value) for value in first)
    if is_wordy:
        for index, cells in enumerate(columns[1:], 1):
            are_codes = all(is_code(cell) and cell[0].isalpha() for cell in cells)
            if are_codes and len(set(cells)) == len(cells) and not _URL.fullmatch(cells[0]):
                return index
    return None if is_prose else 0


def _could_be_titles(cells: tuple[str, ...]) -> bool:
    """Dates and codes are no titles, and nor are labels that recur, such as `en`."""
    values = list(filter(None, cells))
    if not values:
        return True
    [(commonest, times)] = Counter(values).most_common(1)
    # The passages of one document share its title, but that is seldom one word in lower case.
    is_word = commonest.islower() and " " not in commonest
    is_label = times > 2 and (is_word or times == len(cells))
    return not (is_label or all(map(is_code, values)))


def _fit(table: Table) -> float:
    """How likely it is that this table, of those in one file, holds the documents.

    From the likeliest: a file that is one document, columns, a list, a map, and a deeper list.
    """
    if not table.sample or (is_query_list(table.name) and not table.is_named):
        return 0
    first = table.sample[0]
    texts = [plain(name) for name in first if name != KEY and isinstance(first[name], str)]
    is_announced = table.is_named or bool(words(table.name) & _CORPUS_WORDS)
    if not texts:
        return 0
    if KEY in first or VALUE in first:
        if table.name:
            return 3 if is_announced else 0
        keys = [row.get(KEY, "") for row in table.sample[:50]]
        is_one_record = best(keys, ["id", " ".join(names.TITLES + names.TEXTS)])
        return 0 if is_one_record else 2 + 0.1 * (VALUE not in first)
    if table.is_sheet:  # a sheet of notes has no column of ids
        return 3 if best(first, names.CORPUS_IDS) else 2
    if table.name:
        is_part_of_a_record = "." in table.name and not is_announced
        return 1.5 if is_part_of_a_record else 3
    if len(table.sample) > 1:
        return 3.5
    # The whole file may be one document.
    has_id = best(first, names.CORPUS_IDS)
    return 4 if set(texts) & set(names.TEXTS if has_id else names.BODIES) else 1
