"""Which files hold the judgments and the queries."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.corpus import beir_files
from workbench.formats.qrels import is_toml, read_judgments
from workbench.formats.queries import read_queries
from workbench.formats.textfile import stem_of
from workbench.judgments.model import Judgments, Query
from workbench.project.config import NAME
from workbench.project.corpus import CorpusLocation, same_place

SCALE = {0: "not relevant", 1: "marginal", 2: "relevant", 3: "ideal"}


@dataclass(frozen=True)
class JudgmentFiles:
    """The files that the user named for grades and queries, and those that follow from them."""

    corpus: CorpusLocation
    named: Path | None = None  # the judgments, if the user named them
    queries: Path | None = None
    model_judgments: Path | None = None
    grade_column: str | None = None
    encoding: str = "utf-8"
    judge: str = ""
    scale: Mapping[int, str] = field(default_factory=SCALE.copy)
    root: Path = Path()  # holds the folder `judgments`
    taken: Path | None = None  # the judgments of the project that --corpus set aside

    @property
    def graded_file(self) -> Path:
        """The TOML file that the app saves to. It never writes a file of another format."""
        if self.named and is_toml(self.named):
            return self.named
        parts = [self.corpus.name, stem_of(self.named) if self.named else "", self.judge]
        stem = "-".join(re.sub(r"[\\/]", "_", part) for part in dict.fromkeys(parts) if part)
        path = self.root / "judgments" / f"{stem}.toml"
        if self.taken and same_place(path, self.taken):
            place = os.fsencode(Path(self.corpus.required_place()).resolve())
            return path.with_stem(f"{stem}-{hashlib.sha256(place).hexdigest()[:6]}")
        return path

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
        beir = isinstance(self.corpus.place, Path) and beir_files(self.corpus.place)
        return beir[1] if beir and not self.graded_file.exists() else self.graded_file

    def read_queries(self) -> dict[str, Query]:
        return read_queries(self.queries, self.encoding) if self.queries else {}

    def read(self, queries: Mapping[str, Query] | None = None) -> Judgments:
        """`queries` saves reading them again, which a pipe would not allow."""
        path = self.file
        if not (self.named or path.exists()):
            raise WorkbenchError(
                "there are no judgments yet. Grade some results with `workbench open`, "
                "or name a file with --judgments.",
                path,
            )
        queries = queries or self.read_queries() or None
        return read_judgments(path, queries, encoding=self.encoding, column=self.grade_column)
