"""Measures by name, written as in ir_measures: `nDCG@10`, `P(rel=2)@5`."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from math import ceil, inf
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.measuring import formulas, span_formulas
from workbench.evaluation.measuring.formulas import ELEVEN_POINTS, Scorer
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.span_formulas import RankedText

DEPTH = 1000  # of a ranker's results, for measures with no cut-off
MAX_CUTOFF = 10**9 - 1
DEFAULT_MEASURES = ("P@10", "AP", "nDCG@10", "RR", "R@100", "Judged@10")
_SHORT_PASSAGE = 10  # characters; a budget is read from enough results to fill it with these


class Family(NamedTuple):
    """A measure without its cut-off and options. A `text` one counts characters, not results."""

    formula: Callable[..., Any]
    cutoff: Literal["needed", "optional", "none", "recall", "text"]
    trec: str = ""  # trec_eval's name without a cut-off
    trec_cut: str = ""  # and with one
    summary: Literal["mean", "sum", "geometric"] = "mean"


FAMILIES = {
    "P": Family(formulas.precision, "needed", trec_cut="P"),
    "R": Family(formulas.recall, "needed", trec_cut="recall"),
    "F1": Family(formulas.f1, "needed"),
    "AP": Family(formulas.average_precision, "optional", "map", "map_cut"),
    "nDCG": Family(formulas.ndcg, "optional", "ndcg", "ndcg_cut"),
    "RR": Family(formulas.reciprocal_rank, "optional", "recip_rank"),
    "Success": Family(formulas.success, "needed", trec_cut="success"),
    "Judged": Family(formulas.judged, "optional"),
    "SetP": Family(formulas.precision, "none", "set_P"),
    "SetR": Family(formulas.recall, "none", "set_recall"),
    "SetF": Family(formulas.f1, "none", "set_F"),
    "Rprec": Family(formulas.r_precision, "none", "Rprec"),
    "Bpref": Family(formulas.bpref, "none", "bpref"),
    "ERR": Family(formulas.err, "optional"),
    "RBP": Family(formulas.rbp, "optional"),
    "RBPResidual": Family(formulas.rbp_residual, "optional"),
    "IPrec": Family(formulas.interpolated, "recall", trec_cut="iprec_at_recall"),
    "IPrecAvg": Family(formulas.eleven_point, "none", "11pt_avg"),
    "GMAP": Family(formulas.average_precision, "none", "gm_map", summary="geometric"),
    "NumQ": Family(formulas.queries, "none", "num_q", summary="sum"),
    "NumRet": Family(formulas.retrieved, "none", "num_ret", summary="sum"),
    "NumRel": Family(formulas.relevant, "none", "num_rel", summary="sum"),
    "NumRelRet": Family(formulas.relevant_retrieved, "none", "num_rel_ret", summary="sum"),
    "SpanR": Family(span_formulas.span_recall, "text"),
    "SpanP": Family(span_formulas.span_precision, "text"),
    "SpanIoU": Family(span_formulas.span_iou, "text"),
    "SpanSuccess": Family(span_formulas.span_success, "text"),
    "SpanJudged": Family(span_formulas.span_judged, "text"),
}
_NOT_OF_QUALITY = (
    formulas.judged,
    formulas.rbp_residual,
    formulas.queries,
    formulas.retrieved,
    formulas.relevant,
    span_formulas.span_judged,
)
_SPELLINGS = {
    **{other.lower(): name for name, f in FAMILIES.items() for other in (name, f.trec, f.trec_cut)},
    "mrr": "RR",
    "precision": "P",
    "rbp_resid": "RBPResidual",
}
_CHOICES = {
    "of": ("k", "retrieved"),
    "norm": ("all", "min"),
    "dcg": ("log2", "exp-log2"),
    "round": ("up", "nearest"),
    "judged_only": ("false", "true"),
}
_UPPER_BOUNDS = {"rel": inf, "max": inf, "chars": 10**9, "p": 1}
_NAME = re.compile(r"(\w+?)(?:\((.*)\))?(?:[@_.]([\d.]+))?", re.ASCII)
_LISTED_NAME = re.compile(r"(?:\([^()]*\)|[^\s,])+")  # commas and spaces part names, outside ( )
_ELEVEN_POINT_NAME = re.compile(r"iprec(\(.*\))?", re.IGNORECASE)


@dataclass(frozen=True)
class Measure:
    """A family of measures with its cut-off and options, such as `P(rel=2)@10`."""

    name: str  # as it was typed
    family: Family
    cutoff: int | None = None
    judged_only: bool = False
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def depth(self) -> int:
        """How many of a ranker's results it needs."""
        if self.chars and not self.cutoff:
            return ceil(self.chars / _SHORT_PASSAGE)
        return max(self.cutoff or DEPTH, DEPTH if self.judged_only else 0)

    @property
    def counts_text(self) -> bool:
        return self.family.cutoff == "text"

    @property
    def chars(self) -> float | None:
        """How many characters of the results are read, if that is limited."""
        return self.options.get("chars")

    @property
    def of_quality(self) -> bool:
        """Whether a higher value means a better ranking."""
        return self.family.formula not in _NOT_OF_QUALITY

    @property
    def needs_grades(self) -> bool:
        """Whether it takes an unjudged result as not relevant, and so understates a system."""
        ignores_unjudged = self.judged_only or self.family.formula is formulas.bpref
        return self.of_quality and not ignores_unjudged

    @property
    def trec_name(self) -> str:
        """trec_eval's name for it, if it has one."""
        if self.judged_only or self.options.keys() - {"recall", "round"}:
            return self.name
        if "recall" in self.options:
            return f"{self.family.trec_cut}_{self.options['recall']:.2f}"
        if self.cutoff:
            return f"{self.family.trec_cut}_{self.cutoff}" if self.family.trec_cut else self.name
        return self.family.trec or self.name

    def scorer(self, ideal: JudgedRanks) -> Scorer:
        if self.counts_text:
            return lambda ranked: ranked.by_text[self.name]
        formula: Scorer = self.family.formula(ideal, self.cutoff, **self.options)

        def score(ranked: JudgedRanks) -> Floats:
            ranked = ranked.condensed() if self.judged_only else ranked
            return formula(ranked.cut(self.cutoff) if self.cutoff else ranked)

        return score

    def of_text(self, text: RankedText) -> Floats:
        """Each query's value, for a measure that counts characters."""
        values: Floats = self.family.formula(text, self.cutoff, **self.options)
        return values

    def additive(self, values: Floats) -> Floats:
        """The values on the scale where the summary is a mean, and tests make sense."""
        if self.family.summary == "geometric":
            return np.log(np.maximum(values, 1e-5))  # trec_eval's floor
        return values

    def summary(self, values: Floats) -> float:
        if self.family.summary == "sum":
            return int(values.sum())
        mean = self.additive(values).mean() if len(values) else 0.0
        return float(np.exp(mean) if self.family.summary == "geometric" else mean)


def parse_measures(names: str | Iterable[str]) -> tuple[Measure, ...]:
    """Names may also be listed in one string. `IPrec` alone stands for its eleven points."""
    text = names if isinstance(names, str) else " ".join(names)
    each = []
    for name in _LISTED_NAME.findall(text):
        if _ELEVEN_POINT_NAME.fullmatch(name):
            each += [f"{name}@{point:g}" for point in ELEVEN_POINTS]
        else:
            each.append(name)
    if not each:
        raise WorkbenchError("name at least one measure, such as nDCG@10.")
    return tuple(map(parse_measure, dict.fromkeys(each)))


def parse_measure(name: str) -> Measure:
    if not (match := _NAME.fullmatch(name.strip())):
        raise WorkbenchError(f"cannot read the measure {name!r}. Write it like P(rel=2)@10.")
    word, listed, at = match.groups()
    if word.lower() not in _SPELLINGS:
        raise WorkbenchError(unknown("measure", word, FAMILIES))
    family = FAMILIES[_SPELLINGS[word.lower()]]
    known = _option_names(family)
    options = dict(_option(name, text, known) for text in (listed or "").split(",") if text.strip())
    judged_only = options.pop("judged_only", "") == "true"
    if word in ("rbp", "rbp_resid"):  # trec_eval's names mean what they do there
        options.setdefault("p", 0.9)
    if family.cutoff == "recall":
        if not re.fullmatch(r"0?\.\d+|0|1(\.0+)?", at or ""):
            raise WorkbenchError(f"{name} needs a recall from 0 to 1, as in {word}@0.5.")
        return Measure(name, family, None, judged_only, {**options, "recall": float(at)})
    if family.cutoff == "text" and not (at or "chars" in options):
        raise WorkbenchError(f"{name} needs a limit, as in {word}@5 or {word}(chars=4000).")
    if at and family.cutoff == "none":
        raise WorkbenchError(f"{word} takes no cut-off.")
    if (at or family.cutoff == "needed") and not re.fullmatch(r"0*[1-9]\d{0,8}", at or ""):
        raise WorkbenchError(f"{name} needs a cut-off from 1 to {MAX_CUTOFF:,}, as in {word}@10.")
    return Measure(name, family, int(at) if at else None, judged_only, options)


def _option_names(family: Family) -> list[str]:
    """A formula's parameters after the first two are its options. A recall follows the @."""
    names = [name for name in list(signature(family.formula).parameters)[2:] if name != "recall"]
    return names if family.cutoff == "text" else [*names, "judged_only"]


def _option(name: str, text: str, known: Sequence[str]) -> tuple[str, Any]:
    key, _, value = (part.strip(" '\"").lower() for part in text.partition("="))
    if key not in known:
        raise WorkbenchError(f"in {name}, " + unknown("option", key, known))
    if key in _CHOICES:
        value = value or "true"
        if value not in _CHOICES[key]:
            raise WorkbenchError(f"in {name}, " + unknown(key, value, _CHOICES[key]))
        return key, value
    if not (re.fullmatch(r"\d*\.?\d+", value) and 0 < float(value) < _UPPER_BOUNDS[key]):
        below = "" if _UPPER_BOUNDS[key] == inf else f" and below {_UPPER_BOUNDS[key]:,}"
        raise WorkbenchError(f"in {name}, {key} must be a number above 0{below}.")
    return key, float(value)


def precision_recall(
    relevant: Collection[Hashable], ranking: Iterable[Hashable], cutoffs: Iterable[int]
) -> list[tuple[float, float]]:
    """Precision and recall at each cut-off, as textbooks define them for sets.

    Precision divides by the items returned. It is 1 if there are none, and so is recall if
    nothing is relevant. A repeated item counts once.
    """
    relevant = set(relevant)
    items = list(dict.fromkeys(ranking))
    if not relevant and not items:
        raise WorkbenchError("precision and recall need a ranking or a relevant item.")
    hits = np.cumsum([0, *(item in relevant for item in items)]).tolist()
    pairs = []
    for cutoff in cutoffs:
        if cutoff < 1:
            raise WorkbenchError(f"a cut-off must be 1 or more, not {cutoff}.")
        size = min(cutoff, len(items))
        found = hits[size]
        precision = found / size if size else 1.0
        recall = found / len(relevant) if relevant else 1.0
        pairs.append((precision, recall))
    return pairs
