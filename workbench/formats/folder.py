"""A folder as a corpus: of documents, of TREC SGML files, or of shards of records."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats import markup, office
from workbench.formats.containers import choose_shards
from workbench.formats.limits import MAX_DOCUMENT, MAX_FILE
from workbench.formats.markup import Page
from workbench.formats.options import ReadOptions
from workbench.formats.records import Record, encodable
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.summary import Summary
from workbench.formats.textfile import BinaryFileError, TextFile, suffix_of
from workbench.threads import in_threads

# These are read as fast as they could be fetched from a cache.
_PLAIN: dict[str, Callable[[str], Page]] = {
    ".txt": markup.read_plain,
    ".text": markup.read_plain,
    ".rst": markup.read_rst,
    **dict.fromkeys([".adoc", ".asciidoc"], markup.read_asciidoc),
}
_MARKED_UP: dict[str, Callable[[str], Page]] = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], markup.read_markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], markup.read_html),
    ".ipynb": markup.read_notebook,
}
_BINARY: dict[str, Callable[[bytes], Page]] = {".pdf": office.read_pdf, ".docx": office.read_docx}

_INSTALLED = ("node_modules", "__pycache__", "site-packages", "bower_components")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_ABOUT_THE_DATA = re.compile(r"(?i)(^|/)(readme|licen[sc]e|notice|citation|changelog|dataset.card)")
_NOT_THE_CORPUS = re.compile(r"(?i)(^|/)(queries|qrels|topics|top_ranked)")
_THE_CORPUS = re.compile(r"(?i)(^|/)(corpus|documents|passages|collection)")
_OTHER_TYPES = "other file types"
_NOT_TEXT = "binary"
_FILES_A_TASK = 32


class File(NamedTuple):
    """A file's path within the folder, and its status. Strings cost less than Path objects."""

    name: str
    stat: os.stat_result

    @property
    def stamp(self) -> str:
        """Changes when the file is edited or renamed."""
        stat = self.stat
        return ascii((self.name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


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
        more = (
            f".{end.strip(' *.').lower()}" for ends in options.extensions for end in ends.split(",")
        )
        suffixes = {*_PLAIN, *_MARKED_UP, *_BINARY, *more}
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

        with parsed_pages(self._path) as cache:

            def tasks() -> Iterator[list[tuple[File, str, Page | str | None]]]:
                for start in range(0, len(self.files), _FILES_A_TASK):
                    files = self.files[start : start + _FILES_A_TASK]
                    keys = map(self._cache_key, files)
                    yield [
                        (f, k, cache.get(k) if k else None)
                        for f, k in zip(files, keys, strict=True)
                    ]

            def parse(
                task: list[tuple[File, str, Page | str | None]],
            ) -> list[tuple[File, str, Page | str]]:
                return [(f, "", kept) if kept else (f, key, self._page(f)) for f, key, kept in task]

            for task in in_threads(parse, tasks()):
                for file, new_key, page in task:
                    # A file that could not be opened may open next time.
                    if new_key and (isinstance(page, dict) or suffix_of(file.name) in _BINARY):
                        cache.put(new_key, page)
                    yield file, self._record(file, page)
            cache.drop_unused()

    def _record(self, file: File, page: Page | str) -> list[Record]:
        if file.name != encodable(file.name):
            page = "its name is not valid Unicode. Rename it."
        if isinstance(page, dict):
            return [{"id": file.name, **page}]
        if page == _NOT_TEXT:
            self._summary.skip(_NOT_TEXT, _kind(file.name))
        else:
            self._summary.skip("unreadable", _kind(file.name))
            self._summary.unreadable[encodable(file.name)] = encodable(page)
        return []

    def _cache_key(self, file: File) -> str:
        """ "" for a file that is not worth keeping."""
        suffix = suffix_of(file.name)
        if suffix in _MARKED_UP:
            return f"{file.stamp} {self._options.encoding_of(self._root + file.name)}"
        if suffix in _BINARY and file.stat.st_size <= MAX_FILE:
            # By content, so that a file is not parsed again after a checkout or a move.
            try:
                with (self._path / file.name).open("rb") as stream:
                    return hashlib.file_digest(stream, "sha256").hexdigest() + suffix
            except OSError:
                return ""
        return ""

    def _page(self, file: File) -> Page | str:
        """A file's fields, or the reason why it has none."""
        suffix = suffix_of(file.name)
        path = self._root + file.name
        try:
            if file.stat.st_size > MAX_FILE:
                return f"is larger than the limit of {MAX_FILE:,} bytes. Split it."
            if suffix in _BINARY:
                page = _BINARY[suffix](Path(path).read_bytes())
            else:
                # A notebook's outputs, which are left out, may be most of it.
                source = self._options.open(path).text(
                    MAX_FILE if suffix == ".ipynb" else MAX_DOCUMENT
                )
                page = (_MARKED_UP.get(suffix) or _PLAIN.get(suffix, markup.read_plain))(source)
        except BinaryFileError:
            return _NOT_TEXT
        except OSError as error:
            return f"{error.strerror}."
        except WorkbenchError as error:
            return re.sub(rf"^{re.escape(path)}(, line \d+)?: ", "", str(error))
        except ValueError as error:
            return f"is damaged ({error})."
        if len(page["title"]) + len(page["text"]) > MAX_DOCUMENT:
            return f"is longer than the limit of {MAX_DOCUMENT:,} characters. Split it."
        return page

    def _trec_files(self) -> Iterator[tuple[File, Iterator[Record]]]:
        for file in self.files:
            text = self._options.open(self._root + file.name)
            try:
                if is_sgml(text):
                    yield file, (record for _, record in read_sgml(text))
                else:
                    self._summary.skip(_OTHER_TYPES, _kind(file.name))
            except BinaryFileError:
                self._summary.skip(_NOT_TEXT, _kind(file.name))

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
