"""The three requests that the workbench makes. Each only reads, and gives all or an error."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.opensearch.access import Access
from workbench.opensearch.replies import (
    About,
    Definition,
    Hits,
    MultiSearchReply,
    SearchReply,
    Version,
)
from workbench.remote.http import Connection, Remedies
from workbench.remote.retries import TransientError, retried

CONNECTIONS = 4
SEARCH_SECONDS = 30
READ_SECONDS = 60
PAUSES = (0.25, 1, 2)  # seconds before each retry
_REMEDIES = Remedies(
    too_slow="Try a smaller --window or a simpler query.",
    untrusted_certificate="If the server has its own CA, name it with --ca-file.",
)

T = TypeVar("T")


class Client:
    """Reads from one index, and turns each way in which that can fail into a clear error."""

    def __init__(self, access: Access, search_type: str | None) -> None:
        self.access = access
        self.url = f"{access.origin}{access.index_path}"
        self._connection = Connection(
            access.origin,
            access.credentials,
            label=self.url,
            remedies=_REMEDIES,
            pool_size=CONNECTIONS + 1,  # one is spare, for the query that is being typed
            ca_file=access.ca_file,
        )
        # Replicas differ in their statistics, so every search asks for the same ones.
        self._search_header = {"preference": "workbench"}
        if search_type:
            self._search_header["search_type"] = search_type

    def version(self) -> Version | None:
        """None if the server will not say, as hosted services and narrow roles do not."""
        with suppress(WorkbenchError):
            return self._request(f"{self.access.base}/", About).version
        return None

    def definitions(self) -> dict[str, Definition]:
        """The mapping and settings of each index that the URL stands for, by its name."""
        path = f"{self.access.index_path}?flat_settings=true"
        definitions = retried(lambda: self._request(path, dict[str, Definition]), PAUSES)
        if not definitions:
            raise self._refusal(404, None)
        return definitions

    def search(self, searches: Sequence[Mapping[str, Any]]) -> list[Hits]:
        """The hits of each search body, from one request."""
        if not searches:
            return []
        path = f"{self.access.index_path}/_msearch?max_concurrent_searches=1"
        lines = []
        for search in searches:
            lines.append(json.dumps(self._search_header))
            lines.append(json.dumps({**search, "timeout": f"{SEARCH_SECONDS}s"}))
        body = "".join(f"{line}\n" for line in lines).encode()

        def attempt() -> list[Hits]:
            results = self._request(path, MultiSearchReply, body).responses
            if len(results) != len(searches):
                raise self._not_opensearch()
            return [self._complete_hits(result) for result in results]

        return retried(attempt, PAUSES)

    def _request(self, path: str, shape: type[T], body: bytes | None = None) -> T:
        reply = self._connection.request(
            path, body, seconds=READ_SECONDS, content_type="application/x-ndjson"
        )
        if reply.status != 200:
            failure = reply.decoded(SearchReply)
            raise self._refusal(reply.status, failure and failure.error, reply.retry_after)
        decoded = reply.decoded(shape)
        if decoded is None:
            raise self._not_opensearch()
        return decoded

    def _complete_hits(self, result: SearchReply) -> Hits:
        """The server reports most failures of a search with HTTP 200 and plausible hits."""
        shards = result.shards
        if result.error or result.hits is None:
            raise self._refusal(result.status, result.error)
        if result.timed_out:
            raise self._connection.timed_out(SEARCH_SECONDS)
        if not shards.total:
            raise self._refusal(404, None)
        if shards.failed or shards.successful < shards.total:
            because = self._connection.quoted(_innermost_reason(shards.failures))
            raise TransientError(
                f"only {shards.successful} of {shards.total} shards answered{because}. "
                "Partial results are not used. Check the cluster's health and the query.",
                self.url,
            )
        return result.hits

    def _refusal(self, status: int, error: Any, retry_after: float = 0) -> WorkbenchError:
        reason = _innermost_reason(error)
        because = self._connection.quoted(reason)
        if status in (429, 502, 503, 504):
            message = (
                f"the server is busy or unavailable, HTTP {status}{because}. "
                "Try again later, or with a smaller --window."
            )
            return TransientError(message, self.url, retry_after)
        if status in (401, 403):
            return self._connection.unauthorized(status, reason)
        if status == 404:
            return WorkbenchError("there is no such index. Check its name in the URL.", self.url)
        message = f"the request failed, HTTP {status}{because}. Check the index and the query."
        return WorkbenchError(message, self.url)

    def _not_opensearch(self) -> WorkbenchError:
        return WorkbenchError("the reply is not one of OpenSearch's. Check the URL.", self.url)


def _innermost_reason(error: Any) -> Any:
    """The server wraps the cause of a failure in layers that only say that a search failed."""
    while isinstance(error, dict | list) and error:
        if isinstance(error, list):
            error = error[0]
        elif inner := error.get("failed_shards") or error.get("caused_by"):
            error = inner
        elif "type" in error:
            error = f"{error['type']}: {error.get('reason')}"
        else:
            error = error.get("reason")
    return error
