"""HTTP requests to one server. TLS is always verified, and no redirect or proxy is followed."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import urllib3
from urllib3 import exceptions

from workbench.errors import WorkbenchError
from workbench.remote.credentials import Credentials
from workbench.remote.origin import Origin
from workbench.remote.retries import TransientError, seconds_to_wait

CONNECT_SECONDS = 5
MAX_QUOTED = 300  # characters of a server's own words in a message

T = TypeVar("T")


class TimedOutError(WorkbenchError):
    """No reply came in time. It is not retried, since the server may still be doing the work."""


class UnreachableError(TransientError):
    """No connection could be made."""


class Reply(NamedTuple):
    """What a server answered, whatever the status."""

    status: int
    body: bytes
    retry_after: float  # seconds

    def decoded(self, shape: type[T]) -> T | None:
        """The body as JSON of that shape, or None if it is something else."""
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (ValueError, RecursionError, msgspec.MsgspecError):
            return None


@dataclass(frozen=True)
class Remedies:
    """What a user of one kind of service can do about a fault of the connection."""

    too_slow: str
    untrusted_certificate: str


class Connection:
    """A pool of connections to one server, which threads can share."""

    def __init__(
        self,
        origin: Origin,
        credentials: Credentials,
        *,
        label: str,
        remedies: Remedies,
        pool_size: int,
        ca_file: Path | None = None,
    ) -> None:
        """Messages begin with `label`, the URL as the user knows it."""
        if ca_file and not ca_file.is_file():
            raise WorkbenchError("there is no such CA file. Check the path.", ca_file)
        self._origin = origin
        self._credentials = credentials
        self._label = label
        self._remedies = remedies
        self._pool = urllib3.PoolManager(
            maxsize=pool_size, block=True, ca_certs=str(ca_file) if ca_file else None
        )

    def request(
        self,
        path: str,
        body: bytes | None = None,
        *,
        seconds: float,
        content_type: str = "application/json",
    ) -> Reply:
        """A POST if there is a body, and otherwise a GET. It waits `seconds` for the reply."""
        headers = {"Accept-Encoding": "gzip", "Content-Type": content_type}
        if self._credentials.header:
            headers["Authorization"] = self._credentials.header
        try:
            response = self._pool.request(
                "POST" if body else "GET",
                f"{self._origin}{path}",
                body=body,
                headers=headers,
                timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds),
                retries=False,
                redirect=False,
            )
        except exceptions.HTTPError as error:
            raise self._failure(error, seconds) from None
        if 300 <= response.status < 400:
            message = "the server redirects, and redirects are not followed. Give the final URL."
            raise WorkbenchError(message, self._label)
        retry_after = seconds_to_wait(response.headers.get("Retry-After", ""))
        return Reply(response.status, response.data, retry_after)

    def quoted(self, reason: object) -> str:
        """A server's reason in brackets, short and without secrets, or "" if it gave none."""
        return f" ({self._credentials.redacted(str(reason))[:MAX_QUOTED]})" if reason else ""

    def unauthorized(self, status: int, reason: object) -> WorkbenchError:
        """The error for HTTP 401 or 403."""
        if status == 401:  # its reason is left out, because some servers quote part of the key
            fault = "the server wants valid credentials, HTTP 401"
        else:
            fault = f"the server denies permission, HTTP {status}{self.quoted(reason)}"
        return WorkbenchError(f"{fault}. {self._credentials.advice}", self._label)

    def timed_out(self, seconds: float) -> WorkbenchError:
        message = f"the server timed out after {seconds:g} s. {self._remedies.too_slow}"
        return TimedOutError(message, self._label)

    def _failure(self, error: Exception, seconds: float) -> WorkbenchError:
        if isinstance(error, exceptions.ReadTimeoutError):
            return self.timed_out(seconds)
        if isinstance(error, exceptions.SSLError):
            message = f"TLS failed{self.quoted(error)}. {self._remedies.untrusted_certificate}"
            return WorkbenchError(message, self._label)
        if isinstance(error, exceptions.ConnectTimeoutError):  # a refused connection is one too
            cause = self.quoted(getattr(error.__cause__, "strerror", None))
            message = f"cannot connect{cause}. Check the URL and the network."
            return UnreachableError(message, self._label)
        message = "the connection was lost. Check the network, and whether the server wants https."
        return TransientError(message, self._label)
