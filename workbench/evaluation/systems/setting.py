"""A setting on a collection, as a system that can be tuned and explained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from workbench.evaluation.measuring.candidate_cache import groups
from workbench.evaluation.measuring.judged_ranks import JudgedRanks
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.own_documents import without_own
from workbench.evaluation.systems.system import System
from workbench.judgments.model import Query
from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.engine import Engine
from workbench.ranking.ranker import Ranker, Ranking
from workbench.settings.parameters import parameter_of
from workbench.settings.region import Region
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes

if TYPE_CHECKING:
    from workbench.ranking.explanation import Explanation

_NO_PASSAGES = "It has no text, so it has no passages."


@dataclass(frozen=True)
class SettingSystem(System):
    """A collection ranked under one setting. Its ranker is built when it is first needed."""

    engine: Engine
    setting: Setting
    called: str = field(default="", compare=False)  # what the user named it by, if anything

    def __post_init__(self) -> None:
        object.__setattr__(self, "setting", self.engine.completed(self.setting))
        object.__setattr__(self, "name", self.called or str(self.setting))

    @property
    def collection(self) -> Collection:
        return self.engine.collection

    @property
    def tunable(self) -> "SettingSystem":
        return self

    @property
    def title(self) -> str:
        return f"{self.called} ({self.setting})" if self.called else self.name

    def changed(self, changes: Changes) -> "SettingSystem":
        return SettingSystem(self.engine, self.collection.changed(self.setting, changes))

    def suggestions(self) -> list[str]:
        """For a command to print."""
        if not (length := self.collection.long_documents(self.setting)):
            return []
        return [
            f"The documents are long, about {length:,} characters each. To rank their passages, "
            "add --setting passages=1000."
        ]

    def ranker(self, progress: Progress = quiet) -> Ranker:
        return self.engine.ranker(self.setting, progress)

    def explain(self, query: Query, doc_ids: Sequence[str]) -> list["Explanation"]:
        """A text that is not ranked as it stands is explained by the best result that has any."""
        from workbench.ranking.explanation import Explanation, Sum

        ranker = self.ranker()
        stand_ins = {doc_id: self._stand_ins(doc_id, ranker) for doc_id in doc_ids}
        ranked = list(dict.fromkeys(chain.from_iterable(stand_ins.values())))
        explained = dict(zip(ranked, ranker.explain(query, self.setting, ranked), strict=True))
        explanations = []
        for doc_id in doc_ids:
            blank = Explanation(doc_id, Sum("terms", ()), note=_NO_PASSAGES)
            own = (explained[result_id] for result_id in stand_ins[doc_id])
            best = max(own, key=lambda one: one.score, default=blank)
            if best.doc_id != doc_id:
                note = f"This is the score of {best.doc_id}. {best.note}".strip()
                best = replace(best, doc_id=doc_id, note=note)
            explanations.append(best)
        return explanations

    def _stand_ins(self, doc_id: str, ranker: Ranker) -> list[str]:
        """The results that can speak for a document or a stretch."""
        if results := ranker.collection.ranked_as(doc_id):
            return results
        # A fused run or function may return it whole, and the ranker refuses an unknown id.
        return [doc_id] if self.setting.fuse or self.collection.absent([doc_id]) else []

    def rankings(self, queries: Sequence[Query], depth: int) -> Iterator[Ranking]:
        ranker = self.ranker()
        own = self.collection.own_documents(queries)
        if not own:
            return ranker.rankings(queries, self.setting, depth)
        # All the passages of a query's own document may come first.
        extra = max(len(ranker.collection.ranked_as(doc_id)) for doc_id in own)
        rankings = ranker.rankings(queries, self.setting, depth + max(extra, 1))
        return without_own(rankings, queries, own, depth)

    def corpus(self) -> Collection:
        return self.collection

    def returns_passages(self, queries: Sequence[Query]) -> bool:
        return self.collection.ranks_passages(self.setting)

    def judged_ranks(
        self, queries: Sequence[Query], measures: Sequence[Measure], progress: Progress
    ) -> JudgedRanks:
        gathered = groups(self.ranker(progress), queries, Region(self.setting), measures, progress)
        return JudgedRanks.joined([group.judged_ranks(self.setting) for group in gathered])

    def as_dict(self) -> dict[str, Any]:
        return {
            "system": self.name,
            "setting": self.setting.as_dict(),
            "language": self.setting.language,
            "corpus": {
                "name": self.collection.name,
                "fingerprint": self.collection.fingerprint,
                "documents": self.collection.size,
                "fields": self.setting.searched,
            },
        }

    def caveats(self, queries: Sequence[Query]) -> list[str]:
        levers = (key for key in self.setting.values if not parameter_of(key).basic)
        idle = [key for key in levers if not self.setting.is_active(key)]
        notes = [f"{key} has no effect here. {parameter_of(key).help}" for key in idle]
        return [*notes, *self.ranker().caveats(queries)]
