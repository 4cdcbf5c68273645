"""What to work on: options over workbench.toml over the defaults."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.bm25 import FORMULAS
from workbench.config import NAME, SETTING_KEYS, nearest_config, read_config
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measures import DEFAULT_MEASURES
from workbench.evaluation.systems import Ranker, RunFile, System
from workbench.files import FORMAT
from workbench.formats.corpus import Corpus, beir_files
from workbench.formats.names import alike
from workbench.formats.qrels import is_toml, read_judgments
from workbench.formats.queries import read_queries
from workbench.formats.textfile import stem_of
from workbench.judgments.model import Judgments, Query
from workbench.progress import Progress, quiet
from workbench.ranking.embedded import Embedded
from workbench.ranking.source import Source
from workbench.settings.setting import Setting

SCALE = {0: "not relevant", 1: "marginal", 2: "relevant", 3: "ideal"}
_PATHS = ("corpus", "judgments", "queries")
_OF_THE_CORPUS = (*_PATHS, "fields", "id_field", "encoding", "grade_column", "opensearch")


@dataclass(frozen=True)
class Project:
    file: Path | None = None  # where settings are saved; None if that is another corpus's
    corpus: Path | str | None = None  # a string is a URL
    typed: bool = False  # whether the user named the corpus, and not a file
    judgments: Path | None = None
    queries: Path | None = None
    grade_column: str | None = None
    id_field: str | None = None
    encoding: str = "utf-8"
    language: str = "english"
    fields: Mapping[str, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)  # these choose no fields
    ranker: str | None = None
    k1: float | None = None
    b: float | None = None
    measures: tuple[str, ...] = DEFAULT_MEASURES
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    scale: Mapping[int, str] = field(default_factory=SCALE.copy)
    opensearch: Mapping[str, Any] = field(default_factory=dict)
    judge: str = ""
    root: Path = Path()
    taken: Path | None = None  # the judgments of the project that --corpus set aside

    @classmethod
    def load(cls, folder: Path | None = Path(), **options: Any) -> "Project":
        """The project at or above `folder`, if any. An option that is None was not given."""
        options = {key: value for key, value in options.items() if value is not None}
        found = nearest_config(folder.resolve()) if folder else None
        folder = folder or Path()
        config = read_config(found) if found else {}
        config.pop("format", None)
        root = _short(found.parent) if found else folder
        file: Path | None = root / NAME
        for table, base in (config, root), (options, Path()):
            table.update({key: _located(table[key], base, key) for key in _PATHS if key in table})
        own, named = config.get("corpus"), options.get("corpus")
        if own and named and not _same(own, named):
            taken = cls(root=root, corpus=own, judgments=config.get("judgments")).graded_file
            config = {key: value for key, value in config.items() if key not in _OF_THE_CORPUS}
            config["taken"] = taken
            file = None if _same(root, folder) else folder / NAME
            root = folder
        if "judgments" in options and not _same(options["judgments"], config.get("judgments", "")):
            config.pop("grade_column", None)  # it names a column of the project's own file
        weights = {}
        if name := options.pop("setting", None):
            if name not in config.get("settings", {}):
                raise WorkbenchError(unknown("setting", name, config.get("settings", {})))
            named_setting = dict(config["settings"][name])
            weights = named_setting.pop("fields", {})
            config.update(named_setting)
        options["opensearch"] = {**config.get("opensearch", {}), **options.get("opensearch", {})}
        project = cls(file, typed=bool(named), root=root, **{**config, **options})
        project.setting_from(Setting(), tuple(project.fields))  # refuse before any slow work
        return project if "fields" in options else replace(project, weights=weights)

    @property
    def name(self) -> str:
        """The corpus's name."""
        if isinstance(corpus := self._corpus(), Path):
            return Corpus(corpus).name
        return re.sub(r"[^\w.-]+", "_", corpus.rstrip("/").rpartition("/")[2])

    def open_source(self, progress: Progress = quiet) -> Source:
        if isinstance(corpus := self._corpus(), Path):
            reader = Corpus(corpus, self.id_field, tuple(self.fields), self.encoding)
            return Embedded.open(reader, self.language, progress)

        from workbench.opensearch.cluster import Cluster

        return Cluster.open(
            corpus,
            fields=tuple(self.fields),
            language=self.language,
            options=self.opensearch,
            root=self.root,
            typed=self.typed,
        )

    def setting(self, source: Source) -> Setting:
        return self.setting_from(source.default, source.fields)

    def setting_from(self, default: Setting, fields: tuple[str, ...]) -> Setting:
        given = {"ranker": self.ranker, "k1": self.k1, "b": self.b}
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        weights = {field_named(n, fields): w for n, w in {**self.fields, **self.weights}.items()}
        return replace(default, **changes, weights={**default.weights, **weights})

    def system(self, text: str, sources: Callable[["Project"], Source]) -> System:
        """A named setting, a run file, a ranker's name, or an inline setting such as `k1=0.9`."""
        if text in self.settings:
            table = dict(self.settings[text])
        elif text == "current":
            table = {}
        elif text == "-" or (os.path.exists(text) and not os.path.isdir(text)):  # noqa: PTH110, PTH112
            return RunFile.read(text, self.encoding)
        elif "=" in text or text in FORMULAS:
            table = _inline(text)
        else:
            raise WorkbenchError(
                unknown("system", text, ["current", *self.settings, *FORMULAS])
                + " A system can also be a run file, or a setting such as k1=0.9,b=0.4."
            )
        source = sources(replace(self, language=table.pop("language", self.language)))
        setting = self.setting(source)
        given = {field_named(n, source.fields): w for n, w in table.pop("fields", {}).items()}
        return Ranker(source, replace(setting, **table, weights={**setting.weights, **given}), text)

    @property
    def graded_file(self) -> Path:
        """The TOML file that the app saves to. It never writes a file of another format."""
        if self.judgments and is_toml(self.judgments):
            return self.judgments
        parts = [self.name, stem_of(self.judgments) if self.judgments else "", self.judge]
        stem = "-".join(re.sub(r"[\\/]", "_", part) for part in dict.fromkeys(parts) if part)
        path = self.root / "judgments" / f"{stem}.toml"
        if self.taken and _same(path, self.taken):
            digest = hashlib.sha256(os.fsencode(Path(self._corpus()).resolve())).hexdigest()
            return path.with_stem(f"{stem}-{digest[:6]}")
        return path

    @property
    def judgments_file(self) -> Path:
        """The file that commands read. A BEIR folder's own serves until a grade is given."""
        if self.judgments:
            return self.judgments
        if not self.corpus:
            raise WorkbenchError(
                f"no judgments are named here or in a {NAME}. Name them with --judgments, "
                "or try the sample project: workbench demo"
            )
        beir = isinstance(self.corpus, Path) and beir_files(self.corpus)
        return beir[1] if beir and not self.graded_file.exists() else self.graded_file

    def read_queries(self) -> dict[str, Query]:
        return read_queries(self.queries, self.encoding) if self.queries else {}

    def read_judgments(self, queries: Mapping[str, Query] | None = None) -> Judgments:
        """`queries` saves reading them again, which a pipe would not allow."""
        path = self.judgments_file
        if not (self.judgments or path.exists()):
            raise WorkbenchError(
                "there are no judgments yet. Grade some results with `workbench open`, "
                "or name a file with --judgments.",
                path,
            )
        queries = queries or self.read_queries() or None
        return read_judgments(path, queries, encoding=self.encoding, column=self.grade_column)

    def save_setting(self, setting: Setting, source: Source, name: str = "") -> "Project":
        """Save as the project's own setting or under a name. Returns the project as it then is."""
        table: dict[str, Any] = {"ranker": setting.ranker, "k1": setting.k1, "b": setting.b}
        with self._editing() as config:
            target = config.ensure_table(("settings", name)) if name else config
            if setting.weights or self.fields or "fields" in target:
                table["fields"] = {field: setting.weight(field) for field in source.fields}
            if self.language != target.get("language", config.get("language", Project.language)):
                table["language"] = self.language
            target.update(table)
        if name:
            return replace(self, settings={**self.settings, name: table})
        return replace(self, **table, weights={})

    def save_measures(self, names: tuple[str, ...]) -> None:
        with self._editing() as config:
            config["measures"] = list(names)

    @contextmanager
    def _editing(self) -> Iterator[Any]:
        from workbench.judgments.saving import editing_toml

        if not self.file:
            raise WorkbenchError(
                f"the {NAME} here describes another corpus. To save, work from another folder."
            )
        with editing_toml(self.file) as config:
            if "corpus" not in config:
                config.update({"format": FORMAT, **self._description(self.file.parent)})
            yield config

    def _description(self, folder: Path) -> dict[str, Any]:
        """What a new workbench.toml needs in order to open the same work again."""
        keys, plain = (*_OF_THE_CORPUS, "language"), Project()
        given = {key: value for key in keys if (value := vars(self)[key]) != vars(plain)[key]}
        if self.corpus and self.graded_file.exists():
            given["judgments"] = self.graded_file
        return _written(given, folder)

    def _corpus(self) -> Path | str:
        if not self.corpus:
            raise WorkbenchError(
                f"no corpus is named here or in a {NAME}. To start:\n"
                "  workbench demo                  try the sample project\n"
                "  workbench open --corpus PATH    open a folder, or a JSONL, CSV or Parquet file"
            )
        return self.corpus


def _located(value: str | Path, base: Path, key: str) -> Path | str:
    if key == "corpus" and isinstance(value, str) and re.match(r"(?i)https?://", value):
        return value
    if value == "" or "\0" in str(value):  # an unset shell variable must not mean this folder
        raise WorkbenchError(f"{value!r} cannot be the path of the {key}. Mend it.")
    return base / os.path.expanduser(value)  # noqa: PTH111 (an unknown user is no error)


def _written(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With paths as a file in `folder` holds them."""
    tables = {k: _written(v, folder) for k, v in table.items() if isinstance(v, Mapping)}
    paths = {k: _short(v, folder).as_posix() for k, v in table.items() if isinstance(v, Path)}
    return {**table, **tables, **paths}


def _same(a: Path | str, b: Path | str) -> bool:
    if isinstance(a, Path) and isinstance(b, Path):
        return a.resolve() == b.resolve()
    return str(a).rstrip("/") == str(b).rstrip("/")


def _short(path: Path, start: Path = Path()) -> Path:
    """Relative to `start` where that is possible."""
    path, start = path.resolve(), start.resolve()
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path


def field_named(name: str, fields: tuple[str, ...]) -> str:
    if not (found := [name] if name in fields else alike(fields, name)):
        raise WorkbenchError(unknown("field", name, fields))
    return found[0]


def _inline(text: str) -> dict[str, Any]:
    """`robertson,k1=0.9,language=german,title=2`. A name that is not a setting's is a field."""
    table: dict[str, Any] = {"fields": {}}
    for part in filter(str.strip, text.split(",")):
        key, equals, value = (piece.strip() for piece in part.rpartition("="))
        if not equals or key in ("ranker", "language"):
            table[key or "ranker"] = value
            continue
        target = table if key in SETTING_KEYS and key != "fields" else table["fields"]
        try:
            target[key.removeprefix("field.")] = float(value)
        except ValueError:
            raise WorkbenchError(f"in {text}, {key} must be a number, not {value!r}.") from None
    return table
