"""What a report says, in sentences and tables that every format shows in its own way."""

import datetime
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from workbench.evaluation.comparing.comparison import (
    BETTER,
    CLOSE,
    FEW,
    HIGHER,
    LOWER,
    TESTS,
    WORSE,
    Comparison,
    Move,
)
from workbench.evaluation.comparing.coverage import TOP, coverage
from workbench.evaluation.comparing.gates import Failure, Gate
from workbench.evaluation.comparing.significance import MIN_QUERIES
from workbench.evaluation.experiment import COMPLETE, Experiment
from workbench.evaluation.measuring.measures import parse_measure
from workbench.evaluation.pooling.estimate import Estimate
from workbench.evaluation.systems.system import System
from workbench.passages.grades import on_results
from workbench.report.tables import ReportTable, figure, interval, p_value
from workbench.settings.parameters import parameter_of
from workbench.settings.syntax import short_name
from workbench.text import count

SHOWN_QUERIES = 5  # of the losses, and as many of the wins
SHOWN_FAILURES = 10
_LONGEST_NAME = 50  # of a setting in a claim
MODELS_VERDICT = "model's verdict"
# Columns that hold the user's own text.
USERS_COLUMNS = ("measure", "tag", "query_id", "query", "parameter", "before", "after")

# A sentence in parts. Those at odd places are the user's own text, which a format may set apart.
Sentence = Sequence[str]

_CLAIMS = {
    BETTER: ("", " is better than ", "."),
    WORSE: ("", " is worse than ", "."),
    HIGHER: ("", " is higher than ", "."),
    LOWER: ("", " is lower than ", "."),
    CLOSE: ("The difference between ", " and ", " is too close to call."),
    FEW: ("Too little is judged to tell ", " from ", "."),
}


class ListedResult(NamedTuple):
    """One result of a query, as a report shows it."""

    doc_id: str
    title: str  # its id, if there is no corpus
    grade: float | None


class Example(NamedTuple):
    """A query that moved, with its top results under the baseline and under the system."""

    move: Move
    before: Sequence[ListedResult]
    after: Sequence[ListedResult]


@dataclass(frozen=True)
class Section:
    """One system against the baseline."""

    experiment: Experiment
    baseline: System
    system: System
    comparisons: Sequence[Comparison]
    lead: Comparison  # on the measure that is shown query by query
    gate: Gate

    @cached_property
    def failures(self) -> list[Failure]:
        return self.gate.failures(self.comparisons)

    def claim(self) -> Sentence:
        start, middle, end = _CLAIMS[self.lead.verdict]
        if self.lead.verdict == CLOSE and not (
            self.lead.wins or self.lead.losses or self.lead.estimate
        ):
            start, middle, end = "No query differs between ", " and ", "."
        if self.lead.rests_on_model and self.lead.verdict != FEW:
            end = end.removesuffix(".") + ", by a model's grades."
        system = _short_name(self.system, "the new setting" if start else "The new setting")
        return start, system, middle, _short_name(self.baseline, "the baseline"), end

    def evidence(self) -> Sentence:
        """The figures behind the claim, in words."""
        lead = self.lead
        text = (
            f" goes from {figure(lead.baseline)} to {figure(lead.value)} over "
            f"{count(len(lead.queries), 'query', 'queries')}, of which {lead.wins:,} gained and "
            f"{lead.losses:,} lost."
        )
        if lead.estimate:
            text += (
                " Some results lack a person's grade. Estimated from a random sample of "
                f"{count(lead.estimate.sampled, 'grade')}, the change is "
                f"{figure(lead.estimate.difference, '+')}."
            )
        if lead.held_out:
            text += (
                " These queries also tuned the setting, which flatters it. With each of them held "
                f"out, the change is {figure(lead.held_out.difference, '+')}."
            )
        if lead.verdict == FEW:
            text += f" These figures may mislead, since {lead.reason}."
        return "", lead.measure, text

    def changes(self) -> ReportTable:
        """The parameters that differ, if both systems are settings."""
        rows = []
        if self.baseline.tunable and self.system.tunable:
            sides = self.baseline.tunable.setting, self.system.tunable.setting
            for key in sides[1].changes_from(sides[0]):
                values = [side[key] for side in sides]
                if key == "model_fields" and None in values:
                    continue  # it comes and goes with the model
                shown = ["off" if v is None else parameter_of(key).kind.to_text(v) for v in values]
                rows.append([short_name(key), *shown])
        return ReportTable("What changed", ["parameter", "before", "after"], rows)

    def summary(self) -> ReportTable:
        return _comparisons("", "measure", [(c.measure, c) for c in self.comparisons])

    def by_tag(self, comparison: Comparison) -> ReportTable:
        return _comparisons(f"{comparison.measure} by tag", "tag", list(comparison.by_tag.items()))

    def notes(self) -> list[str]:
        """How far the summary can be trusted."""
        judged = {coverage(parse_measure(c.measure)).name: c.judged for c in self.comparisons}
        notes = [
            f"{name}: {b:.0%}, and {a:.0%} for the baseline." for name, (a, b) in judged.items()
        ]
        doubts = dict.fromkeys(c.reason for c in self.comparisons if c.verdict == FEW)
        notes += [f"Too few judged to tell: {doubt}." for doubt in doubts]
        if estimate := next((c.estimate for c in self.comparisons if c.estimate), None):
            notes.append(_how_estimated(estimate))
        if any(c.held_out for c in self.comparisons):
            notes.append("Held out: each query is ranked by values that only other queries tuned.")
        if self.gate.promises() and not self.failures:
            notes.append(f"Passed: {', and '.join(self.gate.promises())}.")
            if shared := sorted(_files(self.baseline) & _files(self.system)):
                notes.append(
                    f"Both sides read {' and '.join(path.name for path in shared)}, so this gate "
                    "cannot see an edit there. With a snapshot as the baseline, it can."
                )
        return notes

    def offer(self, options: Sequence[str]) -> Sentence:
        """The command that would settle a withheld verdict, if more grades can."""
        if self.lead.verdict != FEW or len(self.lead.queries) < MIN_QUERIES:
            return ()
        command = ["workbench", "judge", self.baseline.name, self.system.name]
        wanting = [c for c in (self.lead, *self.comparisons) if c.grades_needed]
        if not wanting:
            lead = parse_measure(self.lead.measure)
            if lead.counts_text and min(self.lead.judged) < 1:
                return "To grade what decides it: ", shlex.join([*command, *options]), ""
            if lead.cutoff or lead.counts_text:
                return ()
            return ["A random sample can settle a measure with a cut-off, such as nDCG@10."]
        size = wanting[0].grades_needed
        command += ["--sample", str(size)]
        depth = parse_measure(wanting[0].measure).cutoff or TOP
        command += ["--depth", str(depth)] if depth > TOP else []
        start = f"About {size} grades, drawn at random, would estimate {wanting[0].measure}: "
        return start, shlex.join([*command, *options]), ""

    def moves(self) -> Iterator[tuple[str, list[Move]]]:
        """The worst losses and the best wins, each under its caption."""
        for caption, moves in [
            ("Worst losses", self.lead.worst_losses(SHOWN_QUERIES)),
            ("Best wins", self.lead.best_wins(SHOWN_QUERIES)),
        ]:
            if moves:
                yield f"{caption} on {self.lead.measure}", moves

    def failure_tables(self) -> list[ReportTable]:
        return [
            moves_table(f"Failed: {failure.message}, worst first", failure.lost[:SHOWN_FAILURES])
            for failure in self.failures
        ]

    def examples(self, moves: Sequence[Move]) -> list[Example]:
        queries = [move.query for move in moves]
        depth = min(parse_measure(self.lead.measure).cutoff or TOP, TOP)
        sides = []
        for system in self.baseline, self.system:
            rankings = self.experiment.fitted(system).rankings(queries, depth)
            sides.append([ranking.doc_ids for ranking in rankings])
        titles = self.experiment.titles({doc for side in sides for ids in side for doc in ids})

        def results(move: Move, doc_ids: Sequence[str]) -> list[ListedResult]:
            grades = on_results(move.query, doc_ids).grades
            return [ListedResult(doc, titles.get(doc, doc), grades.get(doc)) for doc in doc_ids]

        return [
            Example(move, results(move, before), results(move, after))
            for move, before, after in zip(moves, *sides, strict=True)
        ]


@dataclass(frozen=True)
class Report:
    """Some systems against one baseline, for a reader who was not there."""

    experiment: Experiment
    systems: Sequence[System]  # the baseline first
    comparisons: Sequence[Comparison]  # as `Experiment.compare` gives them
    lead: str  # the name of the measure that decides
    provenance: Callable[[], Mapping[str, Any]]  # reads the whole corpus, so only on demand
    test: str = "t"
    seed: int = 0
    gate: Gate = field(default_factory=Gate)
    options: Sequence[str] = ()  # what another command needs in order to open the same files
    date: datetime.date = field(default_factory=datetime.date.today)

    @cached_property
    def sections(self) -> list[Section]:
        baseline, *others = self.systems
        size = len(self.comparisons) // len(others)
        sections = []
        for number, system in enumerate(others):
            own = self.comparisons[number * size : (number + 1) * size]
            lead = next(comparison for comparison in own if comparison.measure == self.lead)
            sections.append(Section(self.experiment, baseline, system, own, lead, self.gate))
        return sections

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for c in self.comparisons for note in c.notes))

    def method(self) -> str:
        queries = len(self.comparisons[0].queries)
        text = f"{count(queries, 'query', 'queries')}; "
        text += f"p is from a {TESTS[self.test]}" if queries > 1 else "a test needs two"
        if len(self.sections) > 1:
            text += f", with Holm's correction for {len(self.sections)} systems"
        return f"{text}. {COMPLETE}" if self.experiment.complete else f"{text}."

    def sources(self) -> str:
        """What the numbers can be traced to."""
        provenance = self.provenance()
        judgments = provenance["judgments"]
        parts = [
            f"workbench {provenance['version']}",
            f"judgments {judgments['file']} ({judgments['fingerprint']})",
        ]
        if corpus := provenance["corpus"]:
            parts.append(f"corpus {corpus['name']} ({corpus['fingerprint']})")
        return " · ".join(parts)


def moves_table(caption: str, moves: Sequence[Move]) -> ReportTable:
    header = ["change", "baseline", "value", "query_id", "query"]
    rows = [
        [figure(after - before, "+"), figure(before), figure(after), query.id, cut(query.text)]
        for query, before, after in moves
    ]
    if not any(move.query.text for move in moves):  # qrels alone have no texts
        return ReportTable(caption, header[:-1], [row[:-1] for row in rows])
    return ReportTable(caption, header, rows)


def cut(text: str) -> str:
    return text if len(text) <= 70 else f"{text[:69]}…"


def tested(comparison: Comparison) -> Iterator[tuple[str, Comparison | Estimate]]:
    """The figures of each row that a comparison takes up in a table, and what they are."""
    yield "", comparison
    if comparison.estimate:
        yield "estimated", comparison.estimate
    if comparison.held_out:
        yield "held out", comparison.held_out


def _comparisons(caption: str, kind: str, named: Sequence[tuple[str, Comparison]]) -> ReportTable:
    """A verdict stands beside the figures that it rests on, which are in its last row."""
    by_model = [comparison.rests_on_model for _, comparison in named]
    verdict = MODELS_VERDICT if all(by_model) else "verdict"
    header = [kind, "baseline", "value", "change", "95% interval", "p", "win/tie/loss", verdict]
    rows = []
    for name, comparison in named:
        for basis, figures in tested(comparison):
            means = ["", ""]
            counts = ""
            if isinstance(figures, Comparison):
                means = [figure(figures.baseline), figure(figures.value)]
                counts = f"{figures.wins}/{figures.ties}/{figures.losses}"
            test = [figure(figures.difference, "+"), interval(figures.interval), p_value(figures.p)]
            rows.append([f"{name}, {basis}" if basis else name, *means, *test, counts, ""])
        marked = comparison.rests_on_model and not all(by_model)
        rows[-1][-1] = comparison.label if marked else comparison.verdict
    return ReportTable(caption, header, rows)


def _short_name(system: System, role: str) -> str:
    """A setting that is known only by its many values goes by its role. The report lists them."""
    is_unreadable = system.tunable and "=" in system.name and len(system.name) > _LONGEST_NAME
    return role if is_unreadable else system.name


def _files(system: System) -> set[Path]:
    """The files that its setting names, such as its synonyms."""
    values = system.tunable.setting.values.values() if system.tunable else ()
    return {value.resolve() for value in values if isinstance(value, Path)}


def _how_estimated(estimate: Estimate) -> str:
    helped = ", helped by a model's grades" if estimate.with_model else ""
    return (
        f"Estimated: {count(estimate.unjudged, 'unjudged result')} of "
        f"{count(estimate.queries, 'query', 'queries')} are filled in from a person's grades for "
        f"a random sample of {estimate.sampled:,}{helped}. The interval allows for that."
    )
