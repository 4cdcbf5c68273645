"""Which server a URL names."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from workbench.errors import WorkbenchError

_USUAL_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[\w.:-]+")
_LOOPBACK = re.compile(r"localhost|::1|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}", re.ASCII)


class Origin(NamedTuple):
    """The scheme, host and port of a URL. Credentials belong to one origin."""

    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str, what: str, *, example: str, variables: str) -> "Origin":
        """Messages call the URL `what`. None repeats it, since a faulty URL may hold a secret."""
        if "@" in url:
            raise WorkbenchError(
                f"{what} holds a user name or password. Take it out, and set {variables}."
            )
        with suppress(KeyError, ValueError):
            parts = urlsplit(url)
            usual_port = _USUAL_PORTS[parts.scheme]
            host = parts.hostname or ""
            if _HOST.fullmatch(host) and "?" not in url and "#" not in url:
                return cls(parts.scheme, host, parts.port or usual_port)
        raise WorkbenchError(f"{what} must look like {example}, with no ? or #.")

    @property
    def is_loopback(self) -> bool:
        return bool(_LOOPBACK.fullmatch(self.host))

    @property
    def is_private(self) -> bool:
        """Whether a request is hidden from the network: encrypted, or never leaving the machine."""
        return self.scheme == "https" or self.is_loopback

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"
