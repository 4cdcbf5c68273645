"""The object that a Python program searches, measures, compares and tunes through."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from workbench.api.hits import Hit, search, typed_query
from workbench.api.judgments import FileName, GradesByQuery, checked_options, load_judgments
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.budget import fair_measures, fair_to_tune
from workbench.evaluation.comparing.comparison import Comparison
from workbench.evaluation.comparing.held_out import TuningRecord
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.measuring.measures import DEPTH, Measure, parse_measure, parse_measures
from workbench.evaluation.measuring.scores import Scores
from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.systems.run_files import RunFile, run_file
from workbench.evaluation.systems.setting import SettingSystem
from workbench.evaluation.systems.system import System, check_texts
from workbench.judgments.model import Judgments, query_key
from workbench.project import Project
from workbench.project.experiments import (
    check_outside_corpus,
    draw_sample,
    judgments_file,
    open_experiment,
    read_model_judgments,
)
from workbench.ranking.explanation import Explanation
from workbench.ranking.local import DocumentsInMemory
from workbench.settings.setting import Setting
from workbench.settings.sources import as_function
from workbench.tuning.cross_validation import Tuning
from workbench.tuning.grid import Grid, tune

if TYPE_CHECKING:
    from workbench.diagnosis.diagnosis import Diagnosis

# A string is read as `workbench compare` reads it. None is the workbench's own setting.
SystemLike = Setting | FileName | Callable[[str], Any] | None


class Workbench:
    """A corpus and its judgments. Either may be left out if nothing that is called needs it.

    The corpus is a path, the URL of an OpenSearch index, or documents in memory: texts or fields
    by id, or records that hold their ids. It is read at first use. `options` are the command
    line's for reading files, such as `encoding`, `extensions` and `order`.
    """

    def __init__(
        self,
        corpus: FileName | DocumentsInMemory | None = None,
        judgments: FileName | GradesByQuery | Judgments | None = None,
        *,
        model_judgments: FileName | GradesByQuery | Judgments | None = None,
        fields: Sequence[str] | Mapping[str, float] = (),
        id_field: str | None = None,
        source_field: str | None = None,
        language: str = "english",
        endpoint: str | None = None,
        **options: Any,
    ) -> None:
        documents = None
        if not isinstance(corpus, str | os.PathLike | None):
            documents = corpus if isinstance(corpus, Mapping) else list(corpus)
            corpus = None
        if not isinstance(fields, Mapping):
            fields = dict.fromkeys([fields] if isinstance(fields, str) else fields, 1)
        model_file = model_judgments if isinstance(model_judgments, str | os.PathLike) else None
        project = Project.load(
            None,
            corpus=corpus,
            documents=documents,
            model_judgments=model_file,
            fields=fields,
            id_field=id_field,
            source_field=source_field,
            language=language,
            endpoint=endpoint,
            **checked_options(options),
        )
        self._use(project)
        self._tunings: list[TuningRecord] = []
        if isinstance(judgments, Judgments):
            self.judgments = judgments
        elif judgments is not None:
            self.judgments = load_judgments(judgments, **options, tell=self._project.notes.tell)
        elif model_judgments is not None:
            self.judgments = Judgments()
        if isinstance(model_judgments, Judgments):
            self.model_judgments = model_judgments
        elif isinstance(model_judgments, Mapping):
            self.model_judgments = load_judgments(model_judgments)

    @classmethod
    def from_project(cls, folder: FileName = ".") -> Self:
        """What the nearest workbench.toml at or above the folder describes."""
        project = Project.load(Path(folder))
        if not (project.file and project.file.is_file()):
            raise WorkbenchError("there is no workbench.toml in or above this folder.", str(folder))
        bench = cls()
        bench._use(project)
        return bench

    @property
    def notes(self) -> list[str]:
        """How the files were read: which field has which role, and what was passed over."""
        project = self._project
        return [*(project.corpus_notes() if project.corpus.given else ()), *project.notes.told]

    @cached_property
    def judgments(self) -> Judgments:
        """The judgments that systems are measured on. Others may be assigned."""
        files = self._project.judgments
        if files.model_judgments and judgments_file(self._project) == files.model_judgments:
            return Judgments()
        if not (self._project.corpus.place or self._project.judgments.named):
            raise WorkbenchError("there are no judgments. Give them: Workbench(corpus, judgments).")
        return self._project.judgments.read()

    @cached_property
    def model_judgments(self) -> Judgments | None:
        """A model's grades, which count only through an estimate unless there are no others."""
        return read_model_judgments(self._project, self.judgments)

    @property
    def setting(self) -> Setting:
        """The setting that serves where no other is given."""
        return self._tunable(None).setting

    def search(self, query: str, k: int = 10, setting: Setting | str | None = None) -> list[Hit]:
        """The top `k` results, best first."""
        system = self._tunable(setting)
        hits = search(system, query, _positive("k", k))
        _warn(system.caveats([typed_query(query)]))
        return hits

    def explain(self, query: str, doc_id: str, setting: Setting | str | None = None) -> Explanation:
        """Any document's score, term by term, whether it is a result or not."""
        return self._tunable(setting).explain(typed_query(query), [doc_id])[0]

    def evaluate(
        self,
        system: SystemLike = None,
        measures: str | Iterable[str] | None = None,
        *,
        only: str | Sequence[str] = (),
    ) -> Scores:
        """A system's scores. `only` keeps the queries that have any of these tags."""
        chosen = parse_measures(self._project.measures if measures is None else measures)
        measured = self._system(system)
        experiment = self._experiment(only)
        scores = experiment.scores(measured, chosen)
        _warn(experiment.misfits(scores.notes))
        return scores

    def compare(
        self,
        baseline: SystemLike,
        *others: SystemLike,
        measures: str | Iterable[str] | None = None,
        test: str = "t",
        seed: int = 0,
        only: str | Sequence[str] = (),
        by_tag: bool = False,
    ) -> list[Comparison]:
        """Each other system against the baseline on each measure, with Holm's correction.

        The measure is nDCG@10, or span recall at an equal budget for systems that cut differently.
        """
        if not others:
            raise WorkbenchError("name a system to compare with the baseline.")
        chosen: Sequence[Measure] = parse_measures("nDCG@10" if measures is None else measures)
        systems = [self._system(system) for system in (baseline, *others)]
        experiment = self._experiment(only)
        if measures is None:
            chosen = fair_measures(chosen, systems, experiment.queries)[:1]
        comparisons = experiment.compare(systems, chosen, test, seed, by_tag=by_tag)
        _warn(experiment.misfits(note for comparison in comparisons for note in comparison.notes))
        return comparisons

    def sample(self, *systems: SystemLike, size: int = 50, depth: int = 10) -> list[Pair]:
        """Draw and record a random sample of the systems' unjudged top results.

        Returns the pairs that need a grade. Once `judgments` has them, `compare` gives an estimate.
        """
        if len(systems) < 2:
            raise WorkbenchError("a sample is drawn for a comparison. Name two systems or more.")
        chosen = [self._system(system) for system in systems]
        size = _positive("size", size)
        depth = _positive("depth", depth)
        return draw_sample(self._project, self._experiment(), chosen, size, depth)

    def tune(
        self,
        measure: str | None = None,
        grid: Grid | None = None,
        *,
        start: Setting | str | None = None,
        folds: int = 5,
        seed: int = 0,
        only: str | Sequence[str] = (),
    ) -> Tuning:
        """The grid's best setting, and how much of its gain holds on queries left out."""
        system = self._tunable(start)
        grid = grid or Grid()
        chosen = parse_measure("nDCG@10" if measure is None else measure)
        experiment = self._experiment(only)
        if measure is None:
            chosen = fair_to_tune(chosen, system, grid.axes, experiment.queries)
        result = tune(system, experiment, chosen, grid, folds=folds, seed=seed)
        _warn(experiment.misfits(result.notes))
        return self._remembered(result)

    def tune_all(
        self,
        measure: str = "nDCG@10",
        *,
        start: Setting | str | None = None,
        folds: int = 5,
        seed: int = 0,
        only: str | Sequence[str] = (),
    ) -> Tuning:
        """As `tune`, over every numeric parameter, field and stop word at once."""
        from workbench.tuning.all_parameters import tune_all

        system = self._tunable(start)
        experiment = self._experiment(only)
        result = tune_all(system, experiment, parse_measure(measure), folds=folds, seed=seed)
        _warn(experiment.misfits(result.notes))
        return self._remembered(result)

    def diagnose(
        self,
        measure: str = "nDCG@10",
        setting: Setting | str | None = None,
        *,
        only: str | Sequence[str] = (),
    ) -> "Diagnosis":
        """The failing queries by cause, each with a change to try and its measured effect."""
        from workbench.diagnosis.diagnosis import diagnose

        experiment = self._experiment(only)
        found = diagnose(self._tunable(setting), experiment, parse_measure(measure))
        _warn(experiment.misfits(found.notes))
        return found

    def write_run(self, path: FileName, system: SystemLike = None, *, depth: int = DEPTH) -> None:
        """Write a TREC run for the project's queries, or else for those in the judgments."""
        chosen = self._system(system)
        if self._project.judgments.queries:
            queries, notes = self._project.judgments.queries_to_run()
            _warn(notes)
        else:
            queries = list(self.judgments.queries.values())
        if not isinstance(chosen, RunFile):
            _warn(check_texts(queries))
        check_outside_corpus(self._project, Path(path))
        with run_file(Path(path)) as file:
            chosen.write(file, queries, _positive("depth", depth))
        _warn(chosen.caveats(queries))

    def _use(self, project: Project) -> None:
        self._project = project
        project.access.notice = lambda text: _warn([text])
        project.access.query_id = partial(self._query_id, project.access.query_id)

    def _query_id(self, in_files: Callable[[str], str], text: str) -> str:
        """What a fused run calls a query. Judgments that were given in Python come first."""
        with suppress(WorkbenchError):  # a search needs no judgments
            for query in self.judgments.queries.values():
                if query_key(query.text) == query_key(text):
                    return query.id
        return in_files(text)

    def _experiment(self, only: str | Sequence[str] = ()) -> Experiment:
        tags = [only] if isinstance(only, str) else only
        return open_experiment(
            self._project, self.judgments, self.model_judgments, tags, self._tunings
        )

    def _system(self, system: SystemLike) -> System:
        if isinstance(system, os.PathLike):
            return self._project.run_file(os.fspath(system))
        if isinstance(system, str):
            return _asked_afresh(self._project.system(system))
        if as_function(system):
            return self._project.function_system(system)
        if not isinstance(system, Setting | None):
            raise WorkbenchError(
                f"a system is a Setting, a run file or a function, not a {type(system).__name__}."
            )
        if not self._project.corpus.given:
            raise WorkbenchError("there is no corpus. Give one: Workbench(corpus, judgments).")
        own = self._project.current()
        if system is None:
            return _asked_afresh(own)
        # A Setting is whole, but for the fields that are searched and their language, which
        # belong to the Workbench unless it names them.
        weights = {name: 1 if weight else 0 for name, weight in own.setting.weights.items()}
        language = own.setting.language if system.omits_language else None
        start = Setting(fields=weights, language=language)
        setting = own.collection.changed(start, system.values)
        return _asked_afresh(SettingSystem(own.engine, setting))

    def _remembered(self, tuning: Tuning) -> Tuning:
        """Later comparisons must know which queries tuned the setting."""
        if tuning.record:
            self._tunings.append(tuning.record)
        return tuning

    def _tunable(self, setting: Setting | str | None) -> SettingSystem:
        if isinstance(setting, str) and self._project.function_named(setting):
            setting = f"{setting},alpha=1"  # as a setting, which has the corpus's documents
        system = self._system(setting)
        if not system.tunable:
            raise WorkbenchError(f"this needs a setting, which {system.name} is not.")
        return system.tunable


def _asked_afresh(system: System) -> System:
    """Between two calls, what a fused function searches may have changed."""
    if system.tunable:
        system.tunable.engine.forget_results()
    return system


def _positive(name: str, number: int) -> int:
    if number < 1:
        raise WorkbenchError(f"{name} must be 1 or more, not {number}.")
    return number


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
