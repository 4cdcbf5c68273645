"""A folder of documents, or of TREC SGML files."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.limits import MAX_DOCUMENT
from workbench.formats.records import Record
from workbench.formats.sgml import is_sgml, read_sgml
from workbench.formats.textfile import BinaryFileError, TextFile, suffix_of

_MARKDOWN = (".md", ".markdown", ".mdx")
_HTML = (".html", ".htm", ".xhtml")
_DOCUMENTS = {".txt", ".text", ".rst", *_MARKDOWN, *_HTML}


class Folder:
    """Lists the files when made. Paths are strings, because Path objects cost more than `stat`."""

    def __init__(self, path: Path, encoding: str):
        self._root = f"{path}{os.sep}"
        self._encoding = encoding
        self.skipped: Counter[str] = Counter()
        self.done = 0.0
        try:
            files = sorted(self._walk())
        except OSError as error:
            raise WorkbenchError(f"{error.strerror}. Check the folder.", error.filename) from None
        # TREC's files have any names, and come with notes and DTDs that are not documents.
        self._is_trec = bool(files) and self._holds_sgml(max(files, key=lambda f: f[1].st_size)[0])
        self.files = [f for f in files if self._is_trec or suffix_of(f[0]) in _DOCUMENTS]
        if others := len(files) - len(self.files):
            self.skipped["other file types"] += others

    def records(self) -> Iterator[tuple[int, Record]]:
        """The documents. Those of a folder have no line, which 0 stands for."""
        total, passed = sum(stat.st_size for _, stat in self.files) or 1, 0
        for name, stat in self.files:
            file = TextFile(self._root + name, self._encoding)
            try:
                if not self._is_trec:
                    title, text = _split(file)
                    yield 0, {"id": name, "title": title, "text": text}
                elif is_sgml(file):
                    for _, record in read_sgml(file):
                        self.done = (passed + file.done * stat.st_size) / total
                        yield 0, record
                else:
                    self.skipped["other file types"] += 1
            except BinaryFileError:
                self.skipped["binary"] += 1
            passed += stat.st_size
            self.done = passed / total

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        pending = [""]
        while pending:
            prefix = pending.pop()
            with os.scandir(self._root + prefix) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        self.skipped["hidden"] += 1
                    elif entry.is_dir(follow_symlinks=False):
                        pending.append(f"{prefix}{entry.name}/")
                    elif entry.is_symlink() and not os.path.isfile(entry):  # noqa: PTH113
                        self.skipped["links to folders or to nothing"] += 1
                    elif entry.is_file():
                        yield prefix + entry.name, entry.stat()
                    else:
                        self.skipped["other file types"] += 1

    def _holds_sgml(self, name: str) -> bool:
        # The tags are ASCII, and Latin-1 takes whatever bytes stand between them.
        encoding = "latin-1" if self._encoding == "utf-8" else self._encoding
        try:
            return is_sgml(TextFile(self._root + name, encoding))
        except WorkbenchError:
            return False


def _split(file: TextFile) -> tuple[str, str]:
    from workbench.formats import markup

    source = file.text(MAX_DOCUMENT)
    if file.suffix in _MARKDOWN:
        return markup.split_markdown(source)
    if file.suffix in _HTML:
        return markup.split_html(source)
    return markup.split_rst(source) if file.suffix == ".rst" else ("", source.strip())
