"""From a file to its records, whatever holds them: the first step of every reader."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.jsonfiles import is_json, lists_within, read_json, read_yaml, tables_within
from workbench.formats.names import KEY, QUERY_TEXTS, VALUE, alike, best, choices
from workbench.formats.options import ReadOptions
from workbench.formats.records import Expected, Record, Records, Table, grouped
from workbench.formats.shards import COLUMNAR, choose_shards
from workbench.formats.tables import read_delimited
from workbench.formats.textfile import TextFile, suffix_of


def open_table(path: Path | str, options: ReadOptions, expected: Expected) -> Table | TextFile:
    """The records of a file or of a folder of shards. A text file that has none comes back as it
    is, for the reader to try a format of its own, such as TREC's.
    """
    if str(path) != "-" and Path(path).is_dir():
        return _open_folder(Path(path), options, expected)
    suffix = suffix_of(Path(path).name)
    if suffix in (*COLUMNAR, ".xlsx", ".xlsm") and not Path(path).exists():
        raise WorkbenchError("No such file or directory. Check the path.", path)
    if suffix in COLUMNAR:
        from workbench.formats.parquet import read_parquet

        return Table(str(path), read_parquet(Path(path)))
    if suffix in (".xlsx", ".xlsm"):
        from workbench.formats.excel import read_sheets

        sheets = read_sheets(Path(path), expected) or [Table(str(path), [])]
        return _best_table(sheets, options, expected)
    file = options.open(path)
    if suffix in (".yaml", ".yml"):
        return _objects(file, read_yaml(file), options, expected)
    if is_json(file):
        return _objects(file, read_json(file), options, expected)
    if suffix not in (".csv", ".tsv") and file.head.lstrip().startswith("<"):
        return file
    return read_delimited(file, expected) or file


def open_shards(
    folder: Path, names: Sequence[str], options: ReadOptions, expected: Expected
) -> Table:
    """One table from the files with these names."""

    def groups() -> Iterator[Records]:
        for number, name in enumerate(names):
            table = open_table(folder / name, options, expected)
            if isinstance(table, TextFile):
                if table.head.strip():
                    raise table.error("has no header. Add one, or name this file by itself.")
                continue
            is_one_record = len(table.sample) == 1 and suffix_of(name) == ".json"
            for records in table.groups:
                if is_one_record:  # its file's name can be its id, if it has no other
                    records.rows = [{"path": name, **records.rows[0]}]
                records.source = table.source
                records.done = (number + records.done) / len(names)
                yield records

    return Table(str(folder), groups())


def _open_folder(folder: Path, options: ReadOptions, expected: Expected) -> Table:
    entries = [e for e in os.scandir(folder) if e.is_file() and not e.name.startswith(".")]
    names = choose_shards({entry.name: entry.stat().st_size for entry in entries})
    # Files such as train.tsv and test.tsv are alternatives, where shards differ only by a number.
    if len({"".join(filter(str.isalpha, name.partition("-of-")[0])) for name in names}) != 1:
        raise WorkbenchError("is a folder, and not one of shards. Name a file in it.", folder)
    return open_shards(folder, names, options, expected)


def _objects(
    file: TextFile, groups: Iterable[Records], options: ReadOptions, expected: Expected
) -> Table:
    """A file's objects. If it is one object, the records may be inside it."""
    table = Table(file.name, groups)
    keys = [key for row in table.sample for key in row]
    if len(set(keys)) == len(keys) == len(table.sample) > 1:
        # Each line is one entry of a map, as in {"q1": ["a"]}.
        entries = ((n, {KEY: key, VALUE: row[key]}) for n, row in table.rows() for key in row)
        return Table(file.name, grouped(entries, lambda: file.done))
    if len(table.sample) != 1:
        return table
    first = next(table.groups)

    def tables(found: list[tuple[str, list[Record]]]) -> list[Table]:
        return [Table(file.name, grouped((0, row) for row in rows), name) for name, rows in found]

    found = [] if VALUE in first.rows[0] else list(tables_within(first.rows[0]))
    if any(isinstance(first.rows[0][key], str) for key in best(first.rows[0], QUERY_TEXTS[:1])):
        # It is one query's record, so a map within it is keyed by documents and not by queries.
        found = [(name, rows) for name, rows in found if rows and KEY not in rows[0]]
    candidates = [Table(file.name, [first]), *tables(found)]
    # The records may lie deeper still, as questions within groups within topics.
    for _ in range(2):
        if any(map(expected.fit, candidates)):
            break
        found = [inner for name, rows in found if name for inner in lists_within(name, rows)][:20]
        candidates += tables(found)
    return _best_table(candidates, options, expected)


def _best_table(tables: list[Table], options: ReadOptions, expected: Expected) -> Table:
    all_names = [table.name for table in tables if table.name]
    named = {name for wanted in options.records for name in alike(all_names, wanted)}
    candidates = [table for table in tables if table.name in named] or tables
    for table in candidates:
        table.is_named = bool(named)
    fits = list(map(expected.fit, candidates)) if len(candidates) > 1 else [1]
    fittest = [table for table, fit in zip(candidates, fits, strict=True) if fit == max(fits)]
    if not max(fits):
        # The reader will say what it misses, in the table most likely to be meant.
        fittest.sort(key=lambda table: (_is_made_of_entries(table), -len(table.sample)))
    elif len(names := dict.fromkeys(table.name for table in fittest if table.name)) > 1:
        advice = choices("--records", names)
        raise fittest[0].error(f"has several sets of records. Add {advice}.")
    fittest[0].others = [table for table in tables if table.name != fittest[0].name]
    return fittest[0]


def _is_made_of_entries(table: Table) -> bool:
    return any(KEY in row or VALUE in row for row in table.sample[:1])
