"""A folder as a corpus: of documents, of TREC SGML files, or of shards of records."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.containers import choose_shards
from workbench.formats.limits import MAX_FILE
from workbench.formats.markup import Page
from workbench.formats.options import ReadOptions
from workbench.formats.pages import BINARY, MARKED_UP, NOT_TEXT, PLAIN, Source, read_page
from workbench.formats.records import Record, encodable
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import BinaryFileError, TextFile, suffix_of
from workbench.threads import in_threads

_INSTALLED = ("node_modules", "__pycache__", "site-packages", "bower_components")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_ABOUT_THE_DATA = re.compile(
    r"(?i)(^|/)(readme|licen[sc]e|notice|citation|changelog|dataset.card)(\.\w+)?$"
)
_NOT_THE_CORPUS = re.compile(r"(?i)(^|/)(queries|qrels|topics|top_ranked)")
_THE_CORPUS = re.compile(r"(?i)(^|/)(corpus|documents|passages|collection)")
_OTHER_TYPES = "other file types"
_FILES_A_TASK = 32
_BYTES_WORTH_WORKERS = 2_000_000


class File(NamedTuple):
    """A file's path within the folder, and its status. Strings cost less than Path objects."""

    name: str
    stat: os.stat_result

    @property
    def stamp(self) -> str:
        """Changes when the file is edited or renamed."""
        stat = self.stat
        return ascii((self.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def document_suffixes(options: ReadOptions) -> set[str]:
    """The extensions of the files that are documents in a folder."""
    named = [end for ends in options.extensions for end in ends.split(",")]
    return {*PLAIN, *MARKED_UP, *BINARY, *(f".{end.strip(' *.').lower()}" for end in named)}


class Folder:
    """Lists the files to read when it is made, and counts the rest in `summary`."""

    def __init__(self, path: Path, options: ReadOptions, summary: Summary):
        self._path = path
        self._root = f"{path}{os.sep}"
        self._options = options
        self._summary = summary
        self.done = 0.0
        try:
            found = sorted(self._walk())
        except OSError as error:
            raise WorkbenchError(f"{error.strerror}. Check the folder.", error.filename) from None
        suffixes = document_suffixes(options)
        # TREC's files have any names, and come with notes and DTDs that are not documents.
        largest = max(found, key=lambda file: file.stat.st_size, default=None)
        self._is_trec = largest is not None and self._holds_sgml(largest.name)
        self.files = [file for file in found if self._is_trec or suffix_of(file.name) in suffixes]
        self.is_sharded = False
        if all(_ABOUT_THE_DATA.search(file.name) for file in self.files) and (
            shards := _shards(found)
        ):
            self.files = shards
            self.is_sharded = True
        for name in sorted({file.name for file in found} - {file.name for file in self.files}):
            summary.skip("not shards" if self.is_sharded else _OTHER_TYPES, _kind(name))

    def records(self) -> Iterator[tuple[int, Record]]:
        """The documents. They have no line, which 0 stands for."""
        total = sum(file.stat.st_size for file in self.files) or 1
        passed = 0
        for file, pages in self._trec_files() if self._is_trec else self._documents():
            for page in pages:
                yield 0, page
            passed += file.stat.st_size
            self.done = passed / total

    def _documents(self) -> Iterator[tuple[File, list[Record]]]:
        from workbench.formats.parsed import parsed_pages
        from workbench.formats.workers import Workers

        with parsed_pages(self._path) as cache, Workers() as workers:
            keys = {file.name: self._cache_key(file) for file in self.files}
            new = [f for f in self.files if keys[f.name] and keys[f.name] not in cache]
            is_much = sum(file.stat.st_size for file in new) > _BYTES_WORTH_WORKERS

            def parse(start: int) -> list[Page | str]:
                return workers.read_pages(list(map(self._source, new[start : start + per_task])))

            per_task = max(1, min(_FILES_A_TASK, len(new) // (4 * workers.count)))
            parsed: Iterator[Page | str]
            if is_much and workers.count > 1:
                tasks = in_threads(parse, range(0, len(new), per_task), workers.count)
                parsed = chain.from_iterable(tasks)
            else:
                parsed = map(read_page, map(self._source, new))

            new_names = {file.name for file in new}
            for file in self.files:
                key = keys[file.name]
                if file.name in new_names:
                    page = next(parsed)
                    # A text file that could not be read may only have been busy.
                    if isinstance(page, dict) or suffix_of(file.name) in BINARY:
                        cache.put(key, page)
                else:
                    page = (key and cache.get(key)) or read_page(self._source(file))
                yield file, self._record(file, page)
            cache.keep_only(set(keys.values()))

    def _source(self, file: File) -> Source:
        path = self._root + file.name
        return Source(path, file.stat.st_size, self._options.encoding_of(path))

    def _record(self, file: File, page: Page | str) -> list[Record]:
        if file.name != encodable(file.name):
            page = "its name is not valid Unicode. Rename it."
        if isinstance(page, dict):
            return [{"id": file.name, **page}]
        if page == NOT_TEXT:
            self._summary.skip(NOT_TEXT, _kind(file.name))
        else:
            self._summary.skip("unreadable", _kind(file.name))
            self._summary.unreadable[encodable(file.name)] = encodable(page)
        return []

    def _cache_key(self, file: File) -> str:
        """ "" for a file that is not worth keeping."""
        suffix = suffix_of(file.name)
        if suffix in MARKED_UP:
            return f"{file.stamp} {self._options.encoding_of(self._root + file.name)}"
        if suffix in BINARY and file.stat.st_size <= MAX_FILE:
            # By content, so that a file is not parsed again after a checkout or a move.
            try:
                with (self._path / file.name).open("rb") as stream:
                    return hashlib.file_digest(stream, "sha256").hexdigest() + suffix
            except OSError:
                return ""
        return ""

    def _trec_files(self) -> Iterator[tuple[File, Iterator[Record]]]:
        for file in self.files:
            text = self._options.open(self._root + file.name)
            try:
                if is_sgml(text):
                    yield file, (record for _, record in read_sgml(text))
                else:
                    self._summary.skip(_OTHER_TYPES, _kind(file.name))
            except BinaryFileError:
                self._summary.skip(NOT_TEXT, _kind(file.name))

    def _walk(self) -> Iterator[File]:
        skip = self._summary.skip
        pending = [""]
        while pending:
            prefix = pending.pop()
            entries = list(os.scandir(self._root + prefix))
            if prefix and any(entry.name in _MARKS_OF_AN_ENVIRONMENT for entry in entries):
                skip("installed packages", prefix)
                continue
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.name.startswith((".", "~$")):  # the second is Word's lock file
                    skip("hidden", "folders" if is_folder else "files")
                elif is_folder and entry.name in _INSTALLED:
                    skip("installed packages", f"{entry.name}/")
                elif is_folder:
                    pending.append(f"{prefix}{entry.name}/")
                elif entry.is_symlink() and not os.path.isfile(entry):  # noqa: PTH113
                    skip("links to folders or to nothing", "")
                elif entry.is_file():
                    yield File(prefix + entry.name, entry.stat())
                else:
                    skip(_OTHER_TYPES, _kind(entry.name))

    def _holds_sgml(self, name: str) -> bool:
        # The tags are ASCII, and Latin-1 takes whatever bytes stand between them.
        encoding = self._options.encoding_of(self._root + name)
        try:
            return is_sgml(
                TextFile(self._root + name, "latin-1" if encoding == "utf-8" else encoding)
            )
        except WorkbenchError:
            return False


def _shards(files: list[File]) -> list[File]:
    """The files of records in a dataset's folder, apart from its queries and judgments."""
    sizes = {f.name: f.stat.st_size for f in files if not _NOT_THE_CORPUS.search(f.name)}
    of_the_corpus = {name: size for name, size in sizes.items() if _THE_CORPUS.search(name)}
    chosen = set(choose_shards(of_the_corpus) or choose_shards(sizes))
    return [file for file in files if file.name in chosen]


def _kind(name: str) -> str:
    return encodable(suffix_of(name.rpartition("/")[2])) or "no extension"
