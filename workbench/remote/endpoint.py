"""A server that speaks OpenAI's API, for embeddings and for chat."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit

from workbench.errors import WorkbenchError
from workbench.remote.credentials import Credentials, objection
from workbench.remote.http import Connection, Remedies, Reply
from workbench.remote.origin import Origin
from workbench.remote.retries import TransientError, retried

URL_VARIABLE = "OPENAI_BASE_URL"
KEY_VARIABLE = "OPENAI_API_KEY"
EXAMPLE = "http://localhost:11434/v1"
PAUSES = (0.5, 1, 2, 4)  # seconds before each retry
READ_SECONDS = 120
POOL_SIZE = 64
_TOO_LONG = re.compile(r"context[ _](size|length|window)|too long|too many tokens", re.IGNORECASE)

T = TypeVar("T")


class RejectedError(WorkbenchError):
    """The server refused one request for what it held, such as an unknown parameter."""

    def __init__(self, message: str, url: str, reason: str) -> None:
        super().__init__(message, url)
        self.reason = reason  # the server's own words, without secrets


class TooLongError(RejectedError):
    """The text does not fit in the model's context."""


class Endpoint:
    """An OpenAI-compatible server. Threads can share one.

    It is named by the user or the environment. A project file can never name it and there is no
    default, so no text or key goes to a host that the user did not choose.
    """

    def __init__(self, url: str | None = None, seconds: float | None = None) -> None:
        """`url` is from --endpoint, and defaults to OPENAI_BASE_URL. A reply may take `seconds`."""
        from_environment = os.environ.get(URL_VARIABLE, "").strip()
        owner = _origin(from_environment, URL_VARIABLE) if from_environment else None
        origin = _origin(url, "the endpoint's URL") if url else owner
        if not origin:
            raise WorkbenchError(
                f"no endpoint is named. Set {URL_VARIABLE} or give --endpoint, such as {EXAMPLE}."
            )
        self._path = urlsplit(url or from_environment).path.rstrip("/")
        self.url = f"{origin}{self._path}"
        self._seconds = seconds or READ_SECONDS
        self.credentials = _credentials(origin, owner)
        remedies = Remedies(
            too_slow="Send it less at once, or allow it more time.",
            untrusted_certificate="If the server has its own CA, name it in SSL_CERT_FILE.",
        )
        self._connection = Connection(
            origin, self.credentials, label=self.url, remedies=remedies, pool_size=POOL_SIZE
        )

    def post(
        self,
        path: str,
        body: Mapping[str, Any],
        shape: type[T],
        sleep: Callable[[float], object] = time.sleep,
    ) -> T:
        """Send JSON to a path such as `/embeddings`, with retries, and decode the reply."""
        data = json.dumps(body).encode()

        def attempt() -> T:
            reply = self._connection.request(self._path + path, data, seconds=self._seconds)
            decoded = reply.decoded(shape) if reply.status == 200 else None
            if decoded is None:
                raise self._failure(reply)
            return decoded

        return retried(attempt, PAUSES, sleep)

    def _failure(self, reply: Reply) -> WorkbenchError:
        status = reply.status
        reason = _reason(reply)
        because = self._connection.quoted(reason)
        if status in (401, 403):
            return self._connection.unauthorized(status, reason)
        if status in (404, 405):
            message = (
                f"the server has no such model or path, HTTP {status}{because}. "
                "Check the model's name, and the URL, which usually ends in /v1."
            )
            return WorkbenchError(message, self.url)
        if status == 402 or b"insufficient_quota" in reply.body:
            return WorkbenchError(
                f"the account is out of credit, HTTP {status}{because}.", self.url
            )
        # llama.cpp may report a long prompt as its own fault, but another try cannot help.
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(reason)):
            message = f"the text is too long for the model, HTTP {status}{because}."
            return TooLongError(message, self.url, self.credentials.redacted(reason))
        if status in (408, 409, 429) or status >= 500:
            message = f"the server is busy or failing, HTTP {status}{because}."
            return TransientError(message, self.url, reply.retry_after)
        if status == 200:
            message = f"the reply is not in the form of OpenAI's API{because}. Check the URL."
        else:
            message = f"the server refused the request, HTTP {status}{because}."
        return RejectedError(message, self.url, self.credentials.redacted(reason))


def is_named(url: str | None) -> bool:
    """Whether `Endpoint(url)` has a server to go to."""
    return bool(url or os.environ.get(URL_VARIABLE, "").strip())


def _origin(url: str, what: str) -> Origin:
    return Origin.of(url, what, example=EXAMPLE, variables=KEY_VARIABLE)


def _credentials(target: Origin, owner: Origin | None) -> Credentials:
    if not os.environ.get(KEY_VARIABLE, "").strip():
        return Credentials(f"Set {KEY_VARIABLE}.")
    credentials = Credentials.token("Bearer", KEY_VARIABLE, f"Check {KEY_VARIABLE}.")
    reason = objection(target, owner, URL_VARIABLE, typed=True)
    return credentials.withheld(reason) if reason else credentials


def _reason(reply: Reply) -> str:
    """Servers put it in `error.message`, in `error`, in `message` or in `detail`."""
    reason: Any = reply.decoded(dict[str, Any])
    while isinstance(reason, dict):
        reason = reason.get("error") or reason.get("message") or reason.get("detail")
    return str(reason or "")
