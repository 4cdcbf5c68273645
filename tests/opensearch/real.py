"""Indices on the real servers that `.ci/opensearch` starts, and those servers' own answers."""

import json
import uuid
from contextlib import contextmanager
from pathlib import Path

import urllib3

from tests.opensearch.fake import connect

Q = "{{query}}"


def call(method, url, *lines):
    body = "".join(json.dumps(line) + "\n" for line in lines) or None
    headers = {"Content-Type": "application/json"}
    reply = urllib3.request(method, url, body=body, headers=headers, timeout=120)
    assert reply.status == 200, reply.data
    return reply.json()


@contextmanager
def index(server, docs, properties, mappings=(), **settings):
    url = f"{server}/test-{uuid.uuid4().hex}"
    settings = {"number_of_shards": 3, "number_of_replicas": 0, **settings}
    call(
        "PUT", url, {"settings": settings, "mappings": {"properties": properties, **dict(mappings)}}
    )
    try:
        lines = (line for i, doc in docs.items() for line in ({"index": {"_id": i}}, doc))
        assert not call("POST", f"{url}/_bulk?refresh=true", *lines)["errors"]
        yield url
    finally:
        call("DELETE", url)


def apply(server, lines):
    """Send the requests that `tune` prints."""
    lines = [line for line in lines if not line.startswith("#")]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line.startswith("{"):
            method, path = line.split()
            call(method, server + path, *([json.loads(following)] if method == "PUT" else []))


def served(url, queries, size=100, **head):
    """The server's own scores for each query, by id."""
    searches = ({"query": query, "size": size, "_source": False} for query in queries)
    replies = call("POST", f"{url}/_msearch", *(line for s in searches for line in (head, s)))
    return [{h["_id"]: h["_score"] for h in r["hits"]["hits"]} for r in replies["responses"]]


def filled(shape, text):
    return json.loads(json.dumps(shape).replace(Q, text))


def templated(url, shape, **options):
    path = Path(f"{uuid.uuid4().hex}.json")
    path.write_text(json.dumps(shape))
    return connect(url, template=path, **options)


def is_version_2(server):
    return call("GET", server)["version"]["number"] < "3"
