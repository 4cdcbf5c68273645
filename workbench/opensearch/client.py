"""The three requests that the workbench makes. Each only reads, and gives all or an error."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
import urllib3
from urllib3 import exceptions

from workbench.errors import WorkbenchError
from workbench.opensearch.access import Access
from workbench.opensearch.replies import About, Definition, Hits, Result, Results, Version

CONNECTIONS = 4
CONNECT_SECONDS, SEARCH_SECONDS, READ_SECONDS = 5, 30, 60
PAUSES = (0.25, 1, 2)  # seconds before each retry

T = TypeVar("T")


class _Passing(WorkbenchError):
    """A fault that may be gone at the next try."""


class Client:
    def __init__(self, access: Access, search_type: str | None) -> None:
        self.access = access
        self.url = f"{access.origin}{access.base}{access.index_path}"
        if access.ca_file and not access.ca_file.is_file():
            raise WorkbenchError("there is no such CA file. Check the path.", access.ca_file)
        self._pools = urllib3.PoolManager(  # one connection is spare, for the query being typed
            maxsize=CONNECTIONS + 1, block=True, ca_certs=access.ca_file and str(access.ca_file)
        )
        self._headers = {"Accept-Encoding": "gzip", "Content-Type": "application/x-ndjson"}
        if access.authorization:
            self._headers["Authorization"] = access.authorization
        # Replicas differ in their statistics, so every search asks for the same ones.
        self._head = {"preference": "workbench"}
        if search_type:
            self._head["search_type"] = search_type

    def version(self) -> Version:
        return _retried(lambda: self._request("/", About)).version

    def definitions(self) -> dict[str, Definition]:
        """By the name of each index that the URL stands for."""
        path = f"{self.access.index_path}?flat_settings=true"
        if found := _retried(lambda: self._request(path, dict[str, Definition])):
            return found
        raise self._refusal(404, "")

    def search(self, searches: Sequence[Mapping[str, Any]]) -> list[Hits]:
        path = f"{self.access.index_path}/_msearch?max_concurrent_searches=1"
        lines = (
            json.dumps(line) + "\n"
            for search in searches
            for line in (self._head, {**search, "timeout": f"{SEARCH_SECONDS}s"})
        )
        body = "".join(lines).encode()

        def attempt() -> list[Hits]:
            results = self._request(path, Results, body).responses
            if len(results) != len(searches):
                raise self._foreign()
            return [self._whole(result) for result in results]

        return _retried(attempt) if searches else []

    def _request(self, path: str, shape: type[T], body: bytes | None = None) -> T:
        try:
            reply = self._pools.request(
                "POST" if body else "GET",
                f"{self.access.origin}{self.access.base}{path}",
                body=body,
                headers=self._headers,
                timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS),
                retries=False,
                redirect=False,
            )
        except exceptions.HTTPError as error:
            raise self._broken(error) from None
        with suppress(ValueError, RecursionError, msgspec.MsgspecError):
            if reply.status == 200:
                return msgspec.json.decode(reply.data, type=shape)
        if reply.status == 200:
            raise self._foreign()
        reason = None
        with suppress(ValueError, RecursionError, msgspec.MsgspecError):
            reason = msgspec.json.decode(reply.data, type=Result).error
        raise self._refusal(reply.status, reason)

    def _whole(self, result: Result) -> Hits:
        """The server reports most failures of a search with HTTP 200 and plausible hits."""
        shards = result.shards
        if result.error or result.hits is None:
            raise self._refusal(result.status, result.error)
        if result.timed_out:
            raise self._slow(SEARCH_SECONDS)
        if not shards.total:
            raise self._refusal(404, "")
        if shards.failed or shards.successful < shards.total:
            raise _Passing(
                f"only {shards.successful} of {shards.total} shards answered"
                f"{self._because(shards.failures and shards.failures[0])}. Partial results are "
                "not used. Check the cluster's health and the query.",
                self.url,
            )
        return result.hits

    def _refusal(self, status: int, error: Any) -> WorkbenchError:
        because = self._because(error)
        if status in (429, 502, 503, 504):
            return _Passing(
                f"the server is busy or unavailable, HTTP {status}{because}. "
                "Try again later, or with a smaller --window.",
                self.url,
            )
        if status == 401:
            message = f"the server wants valid credentials, HTTP 401. {self.access.advice}"
        elif status == 403:
            message = f"the server denies permission, HTTP 403{because}. {self.access.advice}"
        elif status == 404:
            message = "there is no such index. Check its name in the URL."
        elif 300 <= status < 400:
            message = "the server redirects, and redirects are not followed. Give the final URL."
        else:
            message = f"the request failed, HTTP {status}{because}. Check the index and the query."
        return WorkbenchError(message, self.url)

    def _broken(self, error: Exception) -> WorkbenchError:
        if isinstance(error, exceptions.ReadTimeoutError):
            return self._slow(READ_SECONDS)
        if isinstance(error, exceptions.SSLError):
            remedy = "If the server has its own CA, name it with --ca-file."
            return WorkbenchError(f"TLS failed{self._because(str(error))}. {remedy}", self.url)
        if isinstance(error, exceptions.ConnectTimeoutError):  # a refusal is one too
            cause = self._because(getattr(error.__cause__, "strerror", None))
            return _Passing(f"cannot connect{cause}. Check the URL and the network.", self.url)
        remedy = "Check the network, and whether the server wants https."
        return _Passing(f"the connection was lost. {remedy}", self.url)

    def _slow(self, seconds: float) -> WorkbenchError:
        remedy = "Try a smaller --window or a simpler query."
        return WorkbenchError(f"the server timed out after {seconds} s. {remedy}", self.url)

    def _foreign(self) -> WorkbenchError:
        return WorkbenchError("the reply is not one of OpenSearch's. Check the URL.", self.url)

    def _because(self, error: Any) -> str:
        """The innermost reason of an error, in brackets."""
        while isinstance(error, dict | list) and error:
            if isinstance(error, list):
                error = error[0]
            else:
                inner = error.get("failed_shards") or error.get("caused_by")
                kind, reason = error.get("type"), error.get("reason")
                error = inner or (f"{kind}: {reason}" if kind else reason)
        return f" ({self.access.redacted(str(error))[:300]})" if error else ""


def _retried(attempt: Callable[[], T]) -> T:
    for pause in PAUSES:
        with suppress(_Passing):
            return attempt()
        time.sleep(pause)
    return attempt()
