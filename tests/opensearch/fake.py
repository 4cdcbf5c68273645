"""A loopback server that answers like OpenSearch 3 for one small index, and fails on request."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log

from tests.searching import Searching
from workbench.project import Project

DOCS = {
    "a": {"title": "cat", "text": "cat cat dog owl owl owl owl owl"},
    "b": {"title": "dog", "text": "cat"},
    "c": {"title": "dog", "text": "cat"},
    "d": {"title": "owl fox", "text": "owl dog"},
}


class Connected(Searching):
    """A cluster opened as a project opens it, with `fields` chosen and a `template` named."""

    def __init__(self, project):
        super().__init__(project.engine().collection)
        self.default = project.current().setting

    def whole(self, setting):
        return self.collection.changed(self.default, setting.values)

    @property
    def usual_ranker(self):
        return self.engine.ranker(self.default)


def connect(url, *, fields=(), template=None, setting=None, typed=True, **opensearch):
    chosen = dict.fromkeys(fields, 1) or None
    options = {"fields": chosen, "template": template, "setting": setting}
    project = Project.load(None, corpus=url, opensearch=opensearch, **options)
    project.corpus = replace(project.corpus, typed=typed)
    return Connected(project)


def step(value, description, *details):
    return {"value": value, "description": description, "details": details}


class Fake(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/pets"
        self.docs, self.k1, self.b = dict(DOCS), 1.2, 0.75
        self.settings = {}
        self.root_status = 200
        self.requests, self.searches = [], []
        self.faults = []  # for the next requests: (status, body, headers), "drop" or "hang"
        self.edit = lambda result: result
        self.wants = None  # an Authorization header
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,)).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def answer(self, path, body):
        if "_msearch" in path:
            searches = [json.loads(line) for line in body.splitlines()[1::2]]
            self.searches += searches
            return {"responses": [self.edit(self.result(search)) for search in searches]}
        if path.endswith("/"):
            return {"version": {"distribution": "opensearch", "number": "3.5.0"}}
        properties = {"title": {"type": "text"}, "text": {"type": "text"}, "n": {"type": "long"}}
        return {"pets": {"mappings": {"properties": properties}, "settings": self.settings}}

    def result(self, search):
        query = search.get("query", {"ids": {"values": self.docs}})
        trees = self.trees(query)
        hits = [{"_id": i, "_score": tree["value"]} for i, tree in trees.items()]
        hits = sorted(hits, key=lambda hit: -hit["_score"])[: search["size"]]
        for hit in hits:
            if search.get("explain"):
                hit["_explanation"] = trees[hit["_id"]]
            doc = self.docs[hit["_id"]]
            hit["fields"] = {f: [doc[f]] for f in search.get("fields", ()) if f in doc}
        shards = {"total": 3, "successful": 3, "failed": 0}
        return {"_shards": shards, "hits": {"total": {"value": len(trees)}, "hits": hits}}

    def trees(self, query):
        if "ids" in query:
            return {i: step(1, "ids") for i in query["ids"]["values"] if i in self.docs}
        if "bool" in query:
            wanted = self.trees(query["bool"]["filter"])
            return {i: t for i, t in self.trees(query["bool"]["must"]).items() if i in wanted}
        terms, sums = query["multi_match"]["query"].split(), {}
        for name, _, boost in (field.partition("^") for field in query["multi_match"]["fields"]):
            by_term = [self.leaves(name, term, float(boost or 1)) for term in terms]
            for i in self.docs:
                if parts := [leaves[i] for leaves in by_term if i in leaves]:
                    total = sum(part["value"] for part in parts)
                    sums.setdefault(i, []).append(step(total, "sum of:", *parts))
        return {i: step(max(s["value"] for s in sums[i]), "max of:", *sums[i]) for i in sums}

    def leaves(self, name, term, boost):
        words = {i: doc[name].split() for i, doc in self.docs.items()}
        holders = [i for i in words if term in words[i]]
        df, avgdl = len(holders), sum(map(len, words.values())) / len(words)
        idf, leaves = log(1 + (len(words) - df + 0.5) / (df + 0.5)), {}
        for i in holders:
            freq, dl = words[i].count(term), len(words[i])
            tf = freq / (freq + self.k1 * (1 - self.b + self.b * dl / avgdl))
            numbers = {"freq": freq, "k1": self.k1, "b": self.b, "dl": dl, "avgdl": avgdl}
            score = step(
                boost * idf * tf,
                f"score(freq={freq}), computed as boost * idf * tf from:",
                *([step(boost, "boost")] if boost != 1 else []),
                step(idf, "idf, computed as", step(df, "n"), step(len(words), "N")),
                step(tf, "tf, computed as", *(step(v, key) for key, v in numbers.items())),
            )
            leaves[i] = step(score["value"], f"weight({name}:{term} in 0), result of:", score)
        return leaves

    def truth(self, text, setting):
        """The scores that it would give if it were reconfigured."""
        own, self.k1, self.b = (self.k1, self.b), setting.k1, setting.b
        weights = {"text": 1, "title": 1} | setting.weights
        fields = [f"{name}^{weight}" for name, weight in weights.items() if weight]
        trees = self.trees({"multi_match": {"query": text, "fields": fields}})
        self.k1, self.b = own
        return {i: tree["value"] for i, tree in trees.items()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, given = self.server, self.headers["Authorization"]
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        fake.requests.append((self.command, self.path, given))
        fault = fake.faults.pop(0) if fake.faults else None
        if fault == "hang":
            fake.closing.wait()
        if fault in ("drop", "hang"):
            return
        if fake.wants and given != fake.wants:
            fault = 401, {"error": f"rejected {given}"}, {}
        if self.path == "/" and fake.root_status != 200:
            fault = fake.root_status, b"", {}
        status, reply, headers = fault or (200, fake.answer(self.path, body), {})
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
