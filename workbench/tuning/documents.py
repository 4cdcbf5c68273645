"""Looking at whole documents, where a setting ranks passages or grades are on stretches.

Whether a word is in a field, or in a relevant text at all, does not depend on how that is cut.
"""

from dataclasses import replace

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.passages.span import document_of


def by_words_alone(system: SettingSystem) -> SettingSystem:
    """The lexical ranking of whole documents, with no passages, second ranking or reranker."""
    return system.changed(dict.fromkeys(["passages", "embedder", "fuse", "reranker"]))


def on_documents(query: Query) -> Query:
    """With each document's highest grade on any part of it."""
    if not any("#" in target for target in query.grades):
        return query
    grades: dict[str, float] = {}
    for target, grade in query.grades.items():
        doc_id = document_of(target)
        grades[doc_id] = max(grade, grades.get(doc_id, grade))
    return replace(query, grades=grades, details={})
