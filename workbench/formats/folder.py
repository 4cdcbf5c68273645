"""Which files of a folder are the corpus: documents, TREC SGML files, or shards of records."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats.options import ReadOptions
from workbench.formats.pages import BINARY, MARKED_UP, PLAIN
from workbench.formats.sgml import is_sgml
from workbench.formats.shards import choose_shards
from workbench.formats.summary import Summary
from workbench.formats.textfile import TextFile, suffix_of
from workbench.text import encodable

_INSTALLED = ("node_modules", "__pycache__", "site-packages", "bower_components")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_ABOUT_THE_DATA = re.compile(
    r"(?i)(^|/)(readme|licen[sc]e|notice|citation|changelog|dataset.card)(\.\w+)?$"
)
_NOT_THE_CORPUS = re.compile(r"(?i)(^|/)(queries|qrels|topics|top_ranked)")
_THE_CORPUS = re.compile(r"(?i)(^|/)(corpus|documents|passages|collection)")
OTHER_TYPES = "other file types"


class ListedFile(NamedTuple):
    """A file's path within the folder, and its status. Strings cost less than Path objects."""

    name: str
    stat: os.stat_result

    @property
    def stamp(self) -> str:
        """Changes when the file is edited or renamed."""
        stat = self.stat
        return f"{self.name!a} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}\n"


def document_suffixes(options: ReadOptions) -> set[str]:
    """The extensions of the files that are documents in a folder."""
    named = [end for ends in options.extensions for end in ends.split(",")]
    return {*PLAIN, *MARKED_UP, *BINARY, *(f".{end.strip(' *.').lower()}" for end in named)}


class Folder:
    """Lists the files to read when it is made, and counts the rest in `summary`."""

    def __init__(self, path: Path, options: ReadOptions, summary: Summary):
        self.path = path
        self.root = f"{path}{os.sep}"  # with a file's name after it, that file's path
        self._options = options
        self._summary = summary
        try:
            found = sorted(self._walk())
        except OSError as error:
            raise WorkbenchError(f"{error.strerror}. Check the folder.", error.filename) from None
        suffixes = document_suffixes(options)
        # TREC's files have any names, and come with notes and DTDs that are not documents.
        largest = max(found, key=lambda file: file.stat.st_size, default=None)
        self.is_trec = largest is not None and self._holds_sgml(largest.name)
        self.files = [file for file in found if self.is_trec or suffix_of(file.name) in suffixes]
        self.is_sharded = False
        if all(_ABOUT_THE_DATA.search(file.name) for file in self.files) and (
            shards := _shards(found)
        ):
            self.files = shards
            self.is_sharded = True
        for name in sorted({file.name for file in found} - {file.name for file in self.files}):
            summary.skip("not shards" if self.is_sharded else OTHER_TYPES, file_type(name))

    def _walk(self) -> Iterator[ListedFile]:
        skip = self._summary.skip
        pending = [""]
        while pending:
            prefix = pending.pop()
            entries = list(os.scandir(self.root + prefix))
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
                    yield ListedFile(prefix + entry.name, entry.stat())
                else:
                    skip(OTHER_TYPES, file_type(entry.name))

    def _holds_sgml(self, name: str) -> bool:
        # The tags are ASCII, and Latin-1 takes whatever bytes stand between them.
        encoding = self._options.encoding_of(self.root + name)
        try:
            return is_sgml(
                TextFile(self.root + name, "latin-1" if encoding == "utf-8" else encoding)
            )
        except WorkbenchError:
            return False


def _shards(files: list[ListedFile]) -> list[ListedFile]:
    """The files of records in a dataset's folder, apart from its queries and judgments."""
    sizes = {f.name: f.stat.st_size for f in files if not _NOT_THE_CORPUS.search(f.name)}
    of_the_corpus = {name: size for name, size in sizes.items() if _THE_CORPUS.search(name)}
    chosen = set(choose_shards(of_the_corpus) or choose_shards(sizes))
    return [file for file in files if file.name in chosen]


def file_type(name: str) -> str:
    return encodable(suffix_of(name.rpartition("/")[2])) or "no extension"
