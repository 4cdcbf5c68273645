"""The requests that would make the server rank by a setting. They are printed, never sent."""

import json

from workbench.opensearch.search import SearchBody, boosted_fields
from workbench.opensearch.template import as_sent
from workbench.opensearch.window import IndexScoring
from workbench.settings.setting import Setting


def similarity_requests(setting: Setting, scoring: IndexScoring) -> list[str]:
    similarity = scoring.similarity
    if (setting.k1, setting.b) == (similarity.k1, similarity.b):
        return []
    values = {"type": similarity.type, "k1": setting.k1, "b": setting.b}
    if similarity.name in ("BM25", "LegacyBM25"):
        return [
            f"# The mapping names the built-in {similarity.name}, which is fixed. "
            f"Reindex with the similarity {json.dumps(values)}."
        ]
    body = json.dumps({"index": {"similarity": {similarity.name: values}}})
    indices = scoring.schema.indices
    lines = []
    for stream in sorted({index.data_stream for index in indices.values()} - {""}):
        lines += [
            f"# First add the settings below to the index template of {stream}.",
            "# A data stream's newest index cannot be closed, so start another.",
            f"POST /{stream}/_rollover",
        ]
    names = ",".join(sorted(indices))
    return [
        *lines,
        "# The index serves no searches while it is closed.",
        f"POST /{names}/_close",
        f"PUT /{names}/_settings",
        body,
        f"POST /{names}/_open",
    ]


def query_changes(setting: Setting, search: SearchBody, default: Setting) -> list[str]:
    """What to change in the query that production sends."""
    if not setting.template:
        if setting.weights == default.weights:
            return []
        fields = json.dumps(boosted_fields(setting), ensure_ascii=False)
        return [f'# In your multi_match, use "fields": {fields}']
    lines = [
        f"# In the template, multiply each boost of {name} by {weight:g}."
        for name, weight in search.weights.items()
        if weight != 1
    ]
    if setting.var:
        params = json.dumps(as_sent(setting.var), ensure_ascii=False)
        lines.append(f'# With the template, use "params": {params}')
    return lines
