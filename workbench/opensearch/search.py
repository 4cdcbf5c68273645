"""The search that a setting stands for, but for the query's text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.errors import WorkbenchError
from workbench.opensearch.clauses import Weighting, named_fields
from workbench.opensearch.schema import Schema
from workbench.opensearch.template import QUERY, Template, entries, with_strings
from workbench.ranking.ranker import checked_query
from workbench.settings.setting import Setting
from workbench.text import encodable

# With these, scores or ranks depend on more than the explanations show.
_OPAQUE = (
    *("rescore", "min_score", "collapse", "search_pipeline"),
    *("has_child", "has_parent", "hybrid"),
)


@dataclass(frozen=True)
class SearchBody:
    """A search body with the setting's weights and variables in it."""

    body: Mapping[str, Any]
    weights: Mapping[str, float]  # of the fields that it scores
    # Searches of one family find the same documents, and differ only in their weights.
    family: str
    opaque: str = ""  # why its hits cannot be rescored, if that is plain from the body

    @classmethod
    def of(cls, setting: Setting, template: Template | None, schema: Schema) -> "SearchBody":
        return _templated(setting, template, schema) if template else _multi_match(setting, schema)

    def for_text(self, text: str) -> dict[str, Any]:
        text = encodable(checked_query(text))
        return dict(with_strings(self.body, lambda string: text if string == QUERY else string))


def boosted_fields(setting: Setting) -> list[str]:
    """The fields of a multi_match."""
    weights = setting.weights.items()
    return [name if weight == 1 else f"{name}^{weight}" for name, weight in weights if weight]


def _multi_match(setting: Setting, schema: Schema) -> SearchBody:
    for name in setting.var:
        raise WorkbenchError(f"var.{name} is a value for a template. Name one with template=FILE.")
    if not setting.searched:
        raise WorkbenchError("every field has weight 0. Give one a weight.")
    for name in schema.expanded(setting.searched):
        if schema.is_object(name) or (name in schema.fields and schema.fields[name].nested):
            raise WorkbenchError(
                f"a multi_match cannot search {name!r}, which is an object or is nested. "
                "Choose other fields, or use a template."
            )
    query = {"multi_match": {"query": QUERY, "fields": boosted_fields(setting)}}
    weights = {name: setting.weight(name) for name in setting.searched}
    return SearchBody(
        {"query": query, **schema.without_pipeline}, weights, json.dumps(sorted(weights))
    )


def _templated(setting: Setting, template: Template, schema: Schema) -> SearchBody:
    body = template.body(setting.var)
    try:
        schema.expanded(name for name in named_fields(body) if name != QUERY)
        weighting = Weighting(body, setting.weights, schema)
    except WorkbenchError as error:
        raise WorkbenchError(str(error), template.path) from None
    unpiped = {key: value for key, value in body.items() if value != "_none"}
    used = [key for key, _ in entries(unpiped) if key in _OPAQUE]
    # Only a pipeline can combine the scores of a hybrid query, so the default one stays.
    pipeline = {} if "hybrid" in used else schema.without_pipeline
    if "hybrid" in used and not _can_combine(unpiped, schema):
        message = 'a hybrid query needs a pipeline to combine its scores. Add "search_pipeline".'
        raise WorkbenchError(message, template.path)
    switched_off = [name for name, weight in weighting.weights.items() if not weight]
    family = json.dumps([body, switched_off])
    opaque = f"the template uses {used[0]}" if used else ""
    return SearchBody({**pipeline, **weighting.body}, weighting.weights, family, opaque)


def _can_combine(body: Mapping[str, Any], schema: Schema) -> bool:
    by_itself = any(key == "fusion" for key, _ in entries(body))
    return by_itself or "search_pipeline" in body or bool(schema.default_pipeline)
