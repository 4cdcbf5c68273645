"""The documents in a folder's files, parsed side by side and remembered for the next time."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from workbench.formats.folder import OTHER_TYPES, Folder, ListedFile, file_type
from workbench.formats.limits import MAX_FILE
from workbench.formats.markup import PageFields
from workbench.formats.options import ReadOptions
from workbench.formats.pages import BINARY, MARKED_UP, NOT_TEXT, PageFile, read_page
from workbench.formats.parsed import parsed_pages
from workbench.formats.records import Record
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import BinaryFileError, suffix_of
from workbench.formats.workers import Workers
from workbench.text import encodable
from workbench.threads import in_threads

_FILES_A_TASK = 32
_BYTES_WORTH_WORKERS = 2_000_000


class FolderReader:
    """Reads the files that a `Folder` lists, and counts the unreadable ones in `summary`."""

    def __init__(self, folder: Folder, options: ReadOptions, summary: Summary):
        self._folder = folder
        self._options = options
        self._summary = summary
        self.done = 0.0

    def records(self) -> Iterator[tuple[int, Record]]:
        """The documents. They have no line, which 0 stands for."""
        total = sum(file.stat.st_size for file in self._folder.files) or 1
        passed = 0
        for file, pages in self._trec_files() if self._folder.is_trec else self._documents():
            for page in pages:
                yield 0, page
            passed += file.stat.st_size
            self.done = passed / total

    def _documents(self) -> Iterator[tuple[ListedFile, list[Record]]]:
        with parsed_pages(self._folder.path) as cache, Workers() as workers:
            keys = {file.name: self._cache_key(file) for file in self._folder.files}
            new = [f for f in self._folder.files if keys[f.name] and keys[f.name] not in cache]
            is_much = sum(file.stat.st_size for file in new) > _BYTES_WORTH_WORKERS

            def parse(start: int) -> list[PageFields | str]:
                return workers.read_pages(list(map(self._source, new[start : start + per_task])))

            per_task = max(1, min(_FILES_A_TASK, len(new) // (4 * workers.count)))
            parsed: Iterator[PageFields | str]
            if is_much and workers.count > 1:
                tasks = in_threads(parse, range(0, len(new), per_task), workers.count)
                parsed = chain.from_iterable(tasks)
            else:
                parsed = map(read_page, map(self._source, new))

            new_names = {file.name for file in new}
            for file in self._folder.files:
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

    def _source(self, file: ListedFile) -> PageFile:
        path = self._folder.root + file.name
        return PageFile(path, file.stat.st_size, self._options.encoding_of(path))

    def _record(self, file: ListedFile, page: PageFields | str) -> list[Record]:
        if file.name != encodable(file.name):
            page = "its name is not valid Unicode. Rename it."
        if isinstance(page, dict):
            return [{"id": file.name, **page}]
        if page == NOT_TEXT:
            self._summary.skip(NOT_TEXT, file_type(file.name))
        else:
            self._summary.skip("unreadable", file_type(file.name))
            self._summary.unreadable[encodable(file.name)] = encodable(page)
        return []

    def _cache_key(self, file: ListedFile) -> str:
        """ "" for a file that is not worth keeping."""
        suffix = suffix_of(file.name)
        if suffix in MARKED_UP:
            return f"{file.stamp} {self._options.encoding_of(self._folder.root + file.name)}"
        if suffix in BINARY and file.stat.st_size <= MAX_FILE:
            # By content, so that a file is not parsed again after a checkout or a move.
            try:
                with (self._folder.path / file.name).open("rb") as stream:
                    return hashlib.file_digest(stream, "sha256").hexdigest() + suffix
            except OSError:
                return ""
        return ""

    def _trec_files(self) -> Iterator[tuple[ListedFile, Iterator[Record]]]:
        for file in self._folder.files:
            text = self._options.open(self._folder.root + file.name)
            try:
                if is_sgml(text):
                    yield file, (record for _, record in read_sgml(text))
                else:
                    self._summary.skip(OTHER_TYPES, file_type(file.name))
            except BinaryFileError:
                self._summary.skip(NOT_TEXT, file_type(file.name))
