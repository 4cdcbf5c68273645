"""The clauses of a query that search a field: finding them, and multiplying their boosts."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench.errors import WorkbenchError
from workbench.opensearch.schema import Schema

_ON_ONE_FIELD = (
    *("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "term", "terms"),
    *("prefix", "wildcard", "regexp", "fuzzy", "range", "span_term", "intervals"),
)
_ON_SEVERAL_FIELDS = ("multi_match", "query_string", "simple_query_string", "combined_fields")
# What stands under these keys only selects documents, or is no query at all.
_NOT_SCORED = ("filter", "must_not", "post_filter", "negative", "functions", "script", "params")
_OWN_OPTIONS = ("query", "value", "gt", "gte", "lt", "lte")


def named_fields(value: Any, key: str = "") -> Iterator[str]:
    """Every field that a search, or the part of one under `key`, names for whatever purpose."""
    if isinstance(value, list):
        for item in value:
            yield from named_fields(item, key)
    elif isinstance(value, str) and key in ("fields", "field", "default_field"):
        yield value.partition("^")[0]
    elif name := _field_of(key, value):
        yield name
    elif isinstance(value, dict) and key != "script":
        for own_key, item in value.items():
            # In a span query, `match` holds another query, and not a field.
            is_wrapper = key.startswith("span_") and own_key == "match"
            yield from named_fields(item, "" if is_wrapper else own_key)


class Weighting:
    """Rewrites a search so that each clause on a field counts by that field's weight."""

    def __init__(self, body: Any, weights: Mapping[str, float], schema: Schema) -> None:
        """A field that `weights` leaves out keeps its boosts."""
        self._given = weights
        self._schema = schema
        self.weights: dict[str, float] = {}  # of the fields that the search scores
        self.body = self._weighted(body)

    def _weighted(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._weighted(item) for item in value]
        if not isinstance(value, dict):
            return value
        if len(value) == 1:
            ((kind, options),) = value.items()
            if kind in _ON_SEVERAL_FIELDS and isinstance(options, dict):
                return {kind: self._with_boosted_fields(options)}
            if name := _field_of(kind, options):
                return self._boosted(value, name)
            # The parts of a span query cannot have boosts of their own, and share one field.
            if kind.startswith("span_") and (name := next(named_fields(value), "")):
                return self._boosted(value, name)
        return {
            key: item if key in _NOT_SCORED else self._weighted(item) for key, item in value.items()
        }

    def _boosted(self, clause: dict[str, Any], name: str) -> dict[str, Any]:
        """A `bool` around it boosts any kind of clause, whatever its own syntax."""
        weight = self._weight(self._schema.expanded([name])[0])
        return clause if weight == 1 else {"bool": {"must": clause, "boost": weight}}

    def _with_boosted_fields(self, options: dict[str, Any]) -> dict[str, Any]:
        listed = options.get("fields") or options.get("default_field")
        listed = listed or self._schema.default_patterns
        listed = [str(entry) for entry in listed] if isinstance(listed, list) else [str(listed)]
        boosted = []
        by_wildcard = {}
        for entry in listed:
            pattern, _, written = entry.partition("^")
            boost = _boost(written)
            weights = {name: self._weight(name) for name in self._schema.expanded([pattern])}
            if "*" in pattern:
                boosted.append(entry)
                by_wildcard.update(weights)
            else:
                (weight,) = weights.values()
                boosted.append(entry if weight == 1 else f"{pattern}^{boost * weight}")
        # The server multiplies the boosts of a field that is listed twice.
        exact = self._schema.expanded(e.partition("^")[0] for e in listed if "*" not in e)
        boosted += [f"{n}^{w}" for n, w in by_wildcard.items() if w != 1 and n not in exact]
        if boosted == listed:
            return options
        others = {key: value for key, value in options.items() if key != "default_field"}
        # `combined_fields` refuses a boost of 0, so such a field is left out where possible.
        searched = [entry for entry in boosted if not entry.endswith("^0.0")]
        return others | {"fields": boosted if by_wildcard else searched or boosted}

    def _weight(self, field: str) -> float:
        # A weight on a search_as_you_type field holds for its shingles too.
        mapped = self._schema.mapped(field)
        owner = field.rpartition(".")[0] if mapped and field not in self._schema.fields else field
        self.weights[owner] = self._given.get(owner, 1)
        return self.weights[owner]


def _field_of(kind: str, options: Any) -> str:
    """The field of a clause on one field, or ""."""
    if kind not in _ON_ONE_FIELD or not isinstance(options, dict):
        return ""
    names = [name for name in options if name not in ("boost", "_name")]
    # A field may share its name with a kind of clause. Then `options` are those of its own clause.
    return names[0] if len(names) == 1 and names[0] not in _OWN_OPTIONS else ""


def _boost(text: str) -> float:
    try:
        return float(text or 1)
    except ValueError:
        raise WorkbenchError(f"the boost ^{text} is not a number.") from None
