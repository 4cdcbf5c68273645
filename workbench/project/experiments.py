"""A project's experiment: its judgments, with the samples and tunings kept beside them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench import __version__
from workbench.errors import WorkbenchError
from workbench.evaluation.comparing.held_out import TuningRecord, read_tunings, write_tuning
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.pooling.pool import Pair
from workbench.evaluation.pooling.samples import read_samples, write_sample
from workbench.evaluation.systems.system import System
from workbench.formats.beir import beir_files
from workbench.formats.folder import document_suffixes
from workbench.formats.qrels import read_judgments
from workbench.formats.textfile import suffix_of
from workbench.judgments.model import Judgments
from workbench.judgments.toml import is_toml
from workbench.project.judgments import overruled_texts
from workbench.project.project import Project
from workbench.ranking.collection import Collection


def read_experiment(project: Project, only: Sequence[str] = ()) -> Experiment:
    """From the project's files. A model's grades can stand alone, where there are no others."""
    files = project.judgments
    listed = files.read_queries()
    judgments = files.read(listed) if _has_own_judgments(project) else Judgments()
    unjudged = {query_id: q for query_id, q in listed.items() if query_id not in judgments.queries}
    judgments = replace(judgments, queries={**judgments.queries, **unjudged})
    experiment = open_experiment(project, judgments, read_model_judgments(project, judgments), only)
    experiment.add_notes(overruled_texts(listed, judgments.queries))
    return experiment


def read_model_judgments(project: Project, own: Judgments) -> Judgments | None:
    """The grades in `model_judgments`. Queries that it gives only as text take the ids of `own`."""
    files = project.judgments
    if not files.model_judgments:
        return None
    # The fields that are named for the project's own judgments may not be in this file.
    options = replace(project.corpus.options, doc_field=None, grade_column=None)
    queries = {query.id: query.ungraded() for query in own.queries.values() if query.text}
    judgments = read_judgments(files.model_judgments, queries or None, options)
    return replace(judgments, model=True)


def open_experiment(
    project: Project,
    judgments: Judgments,
    model_judgments: Judgments | None = None,
    only: Sequence[str] = (),
    tunings: Sequence[TuningRecord] = (),
    *,
    audited: bool = False,
) -> Experiment:
    """`judgments` should also hold the queries that have no grade, which a sample may draw on.

    `tunings` are those that have not been saved.
    """

    def corpus() -> Collection:
        return project.engine().collection

    return Experiment(
        judgments,
        corpus if project.corpus.given else None,
        model_judgments=model_judgments,
        samples=read_samples(_samples_folder(project)),
        tunings=[*read_tunings(_tunings_folder(project), project.judgments.root), *tunings],
        only=only,
        own_ids=bool(project.corpus.source_field),
        audited=audited,
    )


def draw_sample(
    project: Project, experiment: Experiment, systems: Sequence[System], size: int, depth: int = 10
) -> list[Pair]:
    """Draw and record a random sample, or carry one on. Returns its pairs that lack a grade."""
    for system in systems:
        experiment.check_to_judge(system)
    fitted = [experiment.fitted(system) for system in systems]
    sample, waiting = experiment.sampling.draw(fitted, size, depth)
    write_sample(sample, _samples_folder(project))
    return waiting


def save_tuning(project: Project, record: TuningRecord) -> Path:
    return write_tuning(record, _tunings_folder(project), project.judgments.root)


def check_outside_corpus(project: Project, path: Path) -> None:
    """Refuse to write where the file would be indexed as a document."""
    corpus = project.corpus.place
    if not (isinstance(corpus, Path) and path.resolve().is_relative_to(corpus.resolve())):
        return
    hidden = any(part[0] == "." for part in path.resolve().relative_to(corpus.resolve()).parts)
    is_document = suffix_of(path.name) in document_suffixes(project.corpus.options)
    if is_document and not (hidden or beir_files(corpus)):
        raise WorkbenchError(
            "is inside the corpus, where it would be indexed as a document. Write it outside, "
            "or in a folder whose name starts with a dot.",
            path,
        )


def provenance(project: Project, experiment: Experiment, system: System) -> dict[str, Any]:
    """What a report needs for its numbers to be traced."""
    queries = experiment.queries
    content = sorted((query.id, query.text, sorted(query.grades.items())) for query in queries)
    return {
        "version": __version__,
        **system.as_dict(),
        "judgments": {
            "file": str(judgments_file(project)),
            "fingerprint": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16],
            "grades": sum(len(query.grades) for query in queries),
            "left_out": experiment.left_out,
            "complete": experiment.complete,
            "model_labelled": experiment.model_labelled,
        },
    }


def judgments_file(project: Project) -> Path | None:
    files = project.judgments
    return files.file if _has_own_judgments(project) else files.model_judgments


def _has_own_judgments(project: Project) -> bool:
    """Without a model's, they are required, and reading them says what is missing."""
    files = project.judgments
    if files.named or not files.model_judgments:
        return True
    return bool(project.corpus.place) and files.file.exists()


def _samples_folder(project: Project) -> Path:
    """Beside the file that the sample's grades go to."""
    named = project.judgments.named
    folder = named.parent if named and is_toml(named) else project.judgments.root / "judgments"
    return folder / "samples"


def _tunings_folder(project: Project) -> Path:
    return project.judgments.root / "judgments" / "tunings"
