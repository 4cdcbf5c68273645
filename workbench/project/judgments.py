"""Which files hold the judgments and the queries."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.files import file_stamp
from workbench.formats.beir import beir_files
from workbench.formats.qrels import read_judgments
from workbench.formats.textfile import stem_of
from workbench.judgments.change import same_query
from workbench.judgments.extension import extended, extended_file
from workbench.judgments.model import Judgments, Query, attributes
from workbench.judgments.toml import is_toml, read_head, read_toml
from workbench.project.config import NAME
from workbench.project.corpus import CorpusLocation, same_place
from workbench.settings.kinds import relative_path
from workbench.text import count

if TYPE_CHECKING:
    from workbench.judgments.store import Store


@dataclass(frozen=True)
class JudgmentFiles:
    """The files that the user named for grades and queries, and those that follow from them."""

    corpus: CorpusLocation
    named: Path | None = None  # the judgments, if the user named them
    queries: Path | None = None
    model_judgments: Path | None = None
    judge: str = ""
    scale: Mapping[int, str] | None = None  # None leaves it to the judgments
    root: Path = Path()  # holds the folder `judgments`
    taken: Path | None = None  # the judgments of the project that --corpus set aside

    @property
    def graded_file(self) -> Path:
        """The TOML file that the app saves to. It never writes a file of another format."""
        if self.named and is_toml(self.named):
            return self._judges_own(self.named)
        corpus_name = self.corpus.name if self.corpus.place else ""
        parts = [corpus_name, stem_of(self.named) if self.named else "", self.judge]
        stem = "-".join(_file_name(part) for part in dict.fromkeys(parts) if part)
        path = self.root / "judgments" / f"{stem or 'judgments'}.toml"
        if self.taken and same_place(path, self.taken):
            return _with_digest(path, str(Path(self.corpus.required_place()).resolve()))
        # Of several corpora with one name, the first to be graded keeps the plain file name.
        sources = self._sources(path.parent)
        second = _with_digest(path, "\n".join(sources.values()))
        return second if second.exists() or _is_for_others(path, sources) else path

    @property
    def file(self) -> Path:
        """The file that commands read. A BEIR folder's own serves until a grade is given."""
        if self.named:
            return self.named
        if not self.corpus.place:
            raise WorkbenchError(
                f"no judgments are named here or in a {NAME}. Name them with --judgments, "
                "or try the sample project: workbench demo"
            )
        graded = self.graded_file
        return graded if graded.exists() else self._imported_file or graded

    def read_queries(self) -> dict[str, Query]:
        if not self.queries:
            return {}

        from workbench.formats.queries import read_queries

        return read_queries(self.queries, self.corpus.options)

    def read(self, queries: Mapping[str, Query] | None = None) -> Judgments:
        """`queries` saves reading them again, which a pipe would not allow."""
        path = self.file
        if not (self.named or path.exists()):
            raise WorkbenchError(
                "there are no judgments yet. Grade some results with `workbench open`, "
                "or name a file with --judgments.",
                path,
            )
        source = self._imported_file
        graded = self.graded_file
        if source and graded.exists() and self._extends(read_head(graded)):
            return extended(self._read(source, queries), read_toml(graded))
        return self._read(path, queries)

    def queries_to_run(self) -> tuple[list[Query], list[str]]:
        """The listed queries, or else the judged ones, and a note if any text was overruled.

        Grades belong to the text that they were given for, so that text is used everywhere.
        """
        listed = self.read_queries()
        if not listed:
            return list(self.read().queries.values()), []
        has_judgments = self.named or (self.corpus.place and self.file.exists())
        judged = self.read(listed).queries if has_judgments else {}
        queries = [judged.get(query_id, query) for query_id, query in listed.items()]
        return queries, overruled_texts(listed, judged)

    def queries_to_judge(self) -> dict[str, Query]:
        """The listed queries. A second judge also gets the first one's, without the grades."""
        listed = self.read_queries()
        if self.named and is_toml(self.named) and self.graded_file != self.named:
            others = read_toml(self.named).queries
            listed |= {key: replace(query.ungraded(), cleared=()) for key, query in others.items()}
        return listed

    def head(self) -> dict[str, str]:
        """What the top of the graded file should say, so that only this project takes it."""
        if self.named and is_toml(self.named):
            return {}
        sources = self._sources(self.graded_file.parent)
        if not self.named:
            sources.pop("extends", None)  # see `_extends`
        return sources

    def open_store(self, judge: str = "") -> "Store":
        """The graded file, ready for changes. `judge` is recorded if they create it."""
        from workbench.judgments.store import Store

        path = self.graded_file
        source = self._imported_file
        start = Judgments(judge=judge)
        if self.named and is_toml(self.named):
            if path != self.named:  # a second judge starts from the same sources as the first
                first = read_head(self.named)
                start = replace(start, corpus=first.corpus, extends=first.extends)
        elif source and not source.is_file():  # a pipe can be read only once, so it is copied
            return Store(path, self._read(source))
        else:
            sources: dict[str, Any] = self._sources(path.parent)
            start = replace(start, **sources)

        @lru_cache(maxsize=1)
        def read_version(file: Path, stamp: object) -> Judgments:
            return self._read(file)

        def imported(own: Judgments) -> Judgments | None:
            if not self._extends(own):
                return None
            file = source or extended_file(path, own)
            return read_version(file, file_stamp(file))

        return Store(path, start, imported)

    @property
    def _imported_file(self) -> Path | None:
        """The judgments of another format that the graded file extends."""
        if self.named:
            return None if is_toml(self.named) else self.named
        beir = isinstance(self.corpus.place, Path) and beir_files(self.corpus.place)
        return beir[1] if beir else None

    def _extends(self, graded: Judgments) -> bool:
        """A file that does not say so is a copy, which stands alone unless its source is named."""
        names_source = self.corpus.place and self.named and not is_toml(self.named)
        return bool(graded.extends or names_source)

    def _read(self, path: Path, queries: Mapping[str, Query] | None = None) -> Judgments:
        queries = queries or self.read_queries() or None
        return read_judgments(path, queries, self.corpus.options)

    def _sources(self, folder: Path) -> dict[str, str]:
        """The corpus and the imported file, as the top of a graded file in `folder` names them."""
        corpus = self.corpus.place
        if isinstance(corpus, Path) and stem_of(corpus) == "corpus" and corpus.is_file():
            corpus = corpus.parent  # a BEIR folder can be named either way
        paths = {"corpus": corpus, "extends": self._imported_file}
        return {
            key: relative_path(path, folder).as_posix()
            for key, path in paths.items()
            if isinstance(path, Path) and (key == "corpus" or path.is_file())
        }

    def _judges_own(self, path: Path) -> Path:
        """In place of `docs-first.toml`, which is named for its judge, `docs-second.toml`."""
        owner = read_head(path).judge if self.judge else ""
        suffix = f"-{_file_name(owner)}"
        if owner in ("", self.judge) or not path.stem.endswith(suffix):
            return path
        return path.with_stem(f"{path.stem.removesuffix(suffix)}-{_file_name(self.judge)}")


def overruled_texts(listed: Mapping[str, Query], judged: Mapping[str, Query]) -> list[str]:
    """A note, if the list of queries has other texts than the judgments have for the same ids."""
    ids = [key for key in listed if key in judged and not same_query(listed[key], judged[key])]
    if not ids:
        return []
    return [
        f"The judgments have another text for {count(len(ids), 'listed query', 'listed queries')}, "
        f"and theirs is used: {ids[0]!r} is {judged[ids[0]].text!r}, not {listed[ids[0]].text!r}."
    ]


def _is_for_others(path: Path, sources: Mapping[str, str]) -> bool:
    """Whether the file names other sources. One that is no longer there may have been moved."""
    head = attributes(read_head(path))
    return any(
        (path.parent / head[key]).exists()
        and not same_place(path.parent / head[key], path.parent / source)
        for key, source in sources.items()
        if key in head
    )


def _with_digest(path: Path, text: str) -> Path:
    return path.with_stem(f"{path.stem}-{hashlib.sha256(os.fsencode(text)).hexdigest()[:6]}")


def _file_name(part: str) -> str:
    return re.sub(r"[\\/]", "_", part)
