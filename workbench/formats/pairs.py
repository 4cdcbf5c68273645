"""Pairs of a query and a document, from records of any shape. Judgments and runs are made of them.

A record is one pair, or one query with its documents: as an id, a list of ids, a list of objects
or a map from ids to numbers.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats import quotes, roles
from workbench.formats.cells import id_separator, opens_with_a_bracket, parsed_cell
from workbench.formats.document_roles import (
    could_be_ids,
    document_fields,
    is_expectation,
    looks_like_ids,
)
from workbench.formats.names import KEY, VALUE, alike, best, choices, listed, shown, words
from workbench.formats.options import ReadOptions
from workbench.formats.queries import query_of
from workbench.formats.query_roles import could_be_queries, query_roles
from workbench.formats.records import Record, Table, as_list, is_number, text_of
from workbench.formats.roles import filled, flattened
from workbench.judgments.model import Query
from workbench.passages.span import Span, quote_target
from workbench.text import encodable


class Item(NamedTuple):
    """One of a query's documents, with what its own entry says. None stands for nothing said."""

    doc_id: str
    value: Any = None  # a grade or a score; "" if there is a place for one, left blank
    rank: Any = None
    judge: str = ""
    fields: Record | None = None  # of the entry, if it is an object


class Pairs:
    """A table of judgments or of results, with the roles of its fields."""

    def __init__(self, table: Table, options: ReadOptions, *, is_run: bool):
        self.table = table
        self.fields = roles.sample_fields(table)
        self._is_run = is_run
        self._option = "--results-field" if is_run else "--doc-field"
        self._item_id = ""  # the field of each object in a list that the user named as its id
        self._item_value = options.score_field if is_run else options.grade_column
        # The fields that hold documents, each with the grade that being listed there gives.
        self.documents = self._named(options.results_field if is_run else options.doc_field)
        found = list(self.documents) or document_fields(self.fields, is_run=is_run)
        self._quoting = self._quoting_fields(found)
        self.documents = self.documents or dict.fromkeys(self._quoting, "1")
        # The texts that stand behind the ids which `items` has given so far.
        self.quoted: dict[str, quotes.Quoted] = {}
        self.query = query_roles(table, self.fields, options, list(self.documents) or found)
        if not self.documents:
            found = [name for name in found if name not in self.query.fields]
            if len(found) != 1:
                raise self._unclear_documents(found)
            self.documents = {found[0]: "1"}
        if not (self.query.id or self.query.text):
            raise self._unclear_query()
        self.judge_field = next(iter(best(self.others, [roles.JUDGES])), "")
        self._separators = {
            name: "" if name in self._quoting else id_separator(name, self.fields[name])
            for name in self.documents
        }
        # Whether each record has one document, so that its other fields may describe that.
        self.is_row_a_pair = all(
            self._separators[name] is None
            and not any(isinstance(value, list | dict) for value in self.fields[name])
            for name in self.documents
        )
        self.rows_give_places = self.is_row_a_pair and quotes.may_give_places(
            self.others, is_run=is_run
        )
        self._beside = self.others
        # The fields of a row that say where its text is.
        is_placed = self._quoting or self.rows_give_places
        self.place_fields = quotes.place_fields(self.others) if is_placed else []

    @property
    def others(self) -> list[str]:
        """The fields that are neither the query's nor the documents."""
        taken = [*self.query.fields, *self.documents]
        return [n for n in self.fields if not any(f"{n}.".startswith(f"{t}.") for t in taken)]

    def rows(self) -> Iterator[tuple[int, Record]]:
        if self.table.is_sheet:
            return self.table.rows()
        return ((line, flattened(record)) for line, record in self.table.rows())

    def query_of(self, record: Record, line: int) -> Query:
        """The record's query. Its id is "" if the record gives none."""
        query = query_of(self.table, self.query, record)
        if not (query.id or query.text):
            raise self.table.error("the row has no query. Repeat the query on each row.", line)
        return query

    def items(self, record: Record, name: str, line: int) -> list[Item]:
        """The documents, or the stretches of them, in one field of a record."""
        if name in self._quoting:
            return self._quotes(record, name, line)
        items = self._listed(record, name, line)
        if self.rows_give_places:
            row = {other: record.get(other) for other in self._beside}
            return [self._placed(item, row) for item in items]
        return [self._placed(item, item.fields) if item.fields else item for item in items]

    def _quoting_fields(self, found: Sequence[str]) -> list[str]:
        if not self.documents:
            return filled([quotes.quote_field(self.fields, found, is_run=self._is_run)])
        samples = {name: quotes.sample_of(self.fields[name]) for name in found}
        return [
            name
            for name, sample in samples.items()
            if quotes.holds_quotes(sample) and not looks_like_ids(sample)
        ]

    def _quotes(self, record: Record, name: str, line: int) -> list[Item]:
        value = parsed_cell(record.get(name))  # a quote may itself open with a bracket
        is_joined = self.table.is_sheet and "input" in self.fields
        row = quotes.described({other: record.get(other) for other in self._beside})
        items: dict[str, Item] = {}
        for entry in quotes.entries_of(value, is_joined=is_joined):
            if isinstance(entry, dict):
                item = self._item(entry, line, key="")
                quoted = quotes.described(flattened(entry))
            else:
                item = Item("")
                start = row.start if isinstance(value, str) else None
                quoted = quotes.Quoted(quotes.cleaned(text_of(entry)), start=start)
            if quoted.text:
                quoted = quoted._replace(source=quoted.source or row.source)
                target = quote_target(quoted.text, quoted.source, quoted.start)
                while self._is_run and target in items:  # a retriever may return a text twice
                    target += "+"
                self.quoted[target] = quoted
                items[target] = item._replace(doc_id=target)
        return list(items.values())

    def _placed(self, item: Item, fields: Record) -> Item:
        """The item under the id of its own text, if it is only a part of its document."""
        quoted = quotes.described(fields)
        if not item.doc_id or Span.parse(item.doc_id):
            return item
        source = quoted.source or item.doc_id
        target = item.doc_id
        if not quoted.text and quoted.start is not None and (quoted.end or 0) > quoted.start:
            return item._replace(doc_id=Span(source, quoted.start, quoted.end or 0).id)
        if not quoted.text or (quoted.start is None and not self._is_run):
            return item
        quoted = quoted._replace(source=source, id=item.doc_id)
        # A chunk keeps an id of its own. One that it shares with others is its document's.
        if not self._is_run or self.quoted.setdefault(target, quoted) != quoted:
            target = quote_target(quoted.text, source, quoted.start)
        self.quoted[target] = quoted
        return item._replace(doc_id=target)

    def _listed(self, record: Record, name: str, line: int) -> list[Item]:
        value = record.get(name)
        separator = self._separators.get(name)
        if self.table.is_sheet and separator is None and isinstance(value, str):
            return [Item(value)] if value else []
        if isinstance(value, str) and separator is not None:
            value = self.parsed(value, line)
            if isinstance(value, str) and separator:
                value = [part.strip() for part in re.split(separator, value)]
        if isinstance(value, dict):
            if roles.is_map_of_grades(value):
                return [Item(_id(doc_id), grade) for grade in value for doc_id in value[grade]]
            if not roles.is_map_of_ids(value) and roles.item_roles(tuple(flattened(value))).id:
                return [self._item(value, line)]
            return [self._item(entry, line, key) for key, entry in value.items()]
        return [self._item(entry, line) for entry in filled(as_list(value))]

    def parsed(self, value: Any, line: int) -> Any:
        """The list or the object that a cell spells. One that cannot be read is refused."""
        content = parsed_cell(value)
        if content is value and opens_with_a_bracket(value):
            raise self.table.error(f'cannot read {shown(value)!r}. Write it as ["a", "b"].', line)
        return content

    def split_like_the_ids(self, value: Any) -> Any:
        """The list in a cell such as `2; 1`, beside the ids `a; b`. Anything else stays."""
        separator = next(iter(self._separators.values()))
        if not (separator and isinstance(value, str)):
            return value
        parts = [part.strip() for part in re.split(separator, value)]
        return parts if len(parts) > 1 and all(map(roles.is_grade, parts)) else value

    def describe(self, *values: str) -> str:
        """Which field has which role, as a sentence."""
        said = {
            "query id": [self.query.id],
            "query": [self.query.text],
            "quotes" if self._quoting else "documents": list(self.documents),
        }
        parts = [f"{role}: {listed(found)}" for role, found in said.items() if all(found)]
        parts = [part.replace(KEY, "the keys").replace(VALUE, "their values") for part in parts]
        place = f"{self.table.name} in " if self.table.name else ""
        return f"Read {place}{self.table.source} ({'; '.join([*parts, *values])})."

    def _item(self, entry: Any, line: int, key: object = None) -> Item:
        if isinstance(entry, dict):
            fields = flattened(entry)
            found = roles.item_roles(tuple(fields))
            doc_id = fields.get(self._item_id or found.id) if key is None else key
            if doc_id is None:
                raise self._unclear_entry(entry, line)
            name = self._item_value if self._item_value in fields else None
            name = name or (found.score if self._is_run else found.grade)
            value = text_of(fields[name]) if name else None
            if value and self._is_run and "distance" in words(name) and is_number(value):
                value = repr(-float(value.replace(",", ".")))
            judge = text_of(fields.get(found.judge))
            return Item(_id(doc_id), value, fields.get(found.rank), judge, fields)
        if isinstance(entry, list | tuple):
            if key is not None or len(entry) != 2 or not is_number(entry[1]):
                raise self._unclear_entry(entry, line)
            return Item(_id(entry[0]), entry[1])
        return Item(_id(entry)) if key is None else Item(_id(key), text_of(entry))

    def _unclear_entry(self, entry: object, line: int) -> WorkbenchError:
        return self.table.error(
            f'cannot tell the document in {shown(entry)}. Write its id, or {{"id": ...}}.', line
        )

    def _named(self, option: str | None) -> dict[str, str]:
        """The fields that the user named: `ids`, `best=2,good=1`, or `results.doc_id`."""
        if not option:
            return {}
        documents = {}
        for entry in [option] if option in self.fields else option.split(","):
            name, _, grade = entry.strip().partition("=")
            found = alike(self.fields, name)
            if not found and "." in name:
                name, _, self._item_id = name.partition(".")
                found = alike(self.fields, name)
            if not found:
                if self._is_run:
                    return {}  # the option may be meant for another run
                raise self.table.error(
                    f"has no field {name!r}. Choose {self._option} from: {listed(self.fields)}."
                )
            documents[found[0]] = grade or "1"
        return documents

    def _unclear_query(self) -> WorkbenchError:
        others = {name: self.fields[name] for name in self.others}
        texts = could_be_queries(self.table, others)
        ids = [
            name
            for name, values in others.items()
            if (name in texts or all(map(is_number, values)))
            and not best([name], [roles.GRADES, *roles.SCORES, *roles.RANKS])
        ]
        advice = [choices("--query-field", texts), choices("--query-id-field", ids)]
        return self.table.error(
            f"cannot tell the query among: {listed(self.fields)}. "
            f"Add {', or '.join(filter(None, advice)) or 'a field named query'}."
        )

    def _unclear_documents(self, found: Sequence[str]) -> WorkbenchError:
        if found:
            examples = [f"{name} (such as {_example(self.fields[name])})" for name in found]
            are_levels = not self._is_run and all(map(is_expectation, found))
            both = f" To read both, write {found[0]}=2,{found[1]}=1." if are_levels else ""
            return self.table.error(
                f"cannot tell which holds the documents' ids: {', '.join(examples)}. "
                f"Add {choices(self._option, found)}.{both}"
            )
        # Only fields that could be right are offered, since a wrong one would be read in silence.
        possible = [
            name
            for name, values in self.fields.items()
            if name not in (KEY, VALUE, *self.query.fields) and could_be_ids(name, values)
        ]
        message = f"found no ids of documents among: {listed(self.fields)}."
        if possible:
            message += f" If a field holds them, add {choices(self._option, possible)}."
        keys = dict.fromkeys(other.name for other in self.table.others if other.name)
        if keys and not self.query.text:
            message += f" To read another part of the file, add {choices('--records', keys)}."
        if self.table.is_sheet and not self.query.fields:
            message += " If the first row is not a header, add one."
        if self.query.text and not self._is_run:
            message += " To judge its queries yourself, give it as --queries."
        return self.table.error(message)


def _id(value: object) -> str:
    """A data frame turns the id 7 into 7.0 when another row's is missing."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = text_of(value)
    return text if text.isascii() else encodable(text)


def _example(values: list[Any]) -> str:
    return shown(text_of(as_list(next(iter(filled(values)), ""))[0]))
