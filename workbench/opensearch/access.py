"""Where the index is, and whether the user's credentials may go there."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from workbench.errors import WorkbenchError

PREFIX = "WORKBENCH_OPENSEARCH_"
_LOOPBACK = re.compile(r"localhost|::1|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}", re.ASCII)
# A segment such as `_doc` or `..` could turn a search into a write.
_SEGMENT = re.compile(r"(?!_|\.\.|\.$)[^/\\]+")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str, what: str) -> "Origin":
        """No message repeats the URL, since a faulty one may hold a secret."""
        if "@" in url:
            raise WorkbenchError(
                f"{what} holds a user name or password. "
                f"Take it out, and set {PREFIX}USER and {PREFIX}PASSWORD."
            )
        try:
            parts = urlsplit(url)
            usual = {"http": 80, "https": 443}[parts.scheme]
            if re.fullmatch(r"[\w.:-]+", host := parts.hostname or "") and not {*url} & {*"?#"}:
                return cls(parts.scheme, host, parts.port or usual)
        except (KeyError, ValueError):
            pass
        raise WorkbenchError(f"{what} must look like https://host:9200/index, with no ? or #.")

    def __str__(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


@dataclass(frozen=True)
class Access:
    origin: Origin
    base: str  # the path of a reverse proxy, or ""
    index: str
    ca_file: Path | None
    authorization: str = field(repr=False)
    advice: str  # what to do if the server turns us away

    @classmethod
    def to(cls, url: str, *, typed: bool, ca_file: Path | str | None, root: Path) -> "Access":
        origin = Origin.of(url, "the cluster's URL")
        *base, index = segments = [*map(unquote, urlsplit(url).path.strip("/").split("/"))]
        if not all(map(_SEGMENT.fullmatch, segments)):
            raise WorkbenchError(f"the URL must end with an index or an alias: {origin}/NAME.")
        if not isinstance(ca_file, Path) and _variable("CA_FILE"):
            ca_file = Path(_variable("CA_FILE")).absolute()

        authorization, advice = _authorization(), f"Check the credentials in {PREFIX}*."
        if not authorization:
            advice = f"Set {PREFIX}USER and {PREFIX}PASSWORD, {PREFIX}API_KEY or {PREFIX}TOKEN."
        elif objection := _objection(origin, typed, ca_file):
            authorization, advice = "", f"Your credentials were not sent, because {objection}"
        path = "".join(f"/{quote(segment, safe='')}" for segment in base)
        return cls(origin, path, index, root / ca_file if ca_file else None, authorization, advice)

    @property
    def index_path(self) -> str:
        return f"/{quote(self.index, safe='*,')}"

    def redacted(self, text: str) -> str:
        """A server's words without the secrets, which a careless proxy may repeat."""
        secrets = [self.authorization.partition(" ")[2], _variable("PASSWORD")]
        for secret in filter(None, secrets):
            text = text.replace(secret, "***")
        return text


def _objection(origin: Origin, typed: bool, ca_file: Path | str | None) -> str:
    if origin.scheme == "http" and not _LOOPBACK.fullmatch(origin.host):
        return "plain http would expose them. Use https."
    if named := _variable("URL"):
        if Origin.of(named, f"{PREFIX}URL") != origin:
            return f"{PREFIX}URL names another server."
    elif not typed:
        return f"the URL comes from workbench.toml. If you trust it, set {PREFIX}URL={origin}"
    if origin.scheme == "https" and ca_file and not isinstance(ca_file, Path):
        return (
            "the CA file comes from workbench.toml. "
            f"If you trust it, name it with --ca-file or {PREFIX}CA_FILE."
        )
    return ""


def _authorization() -> str:
    given = [name for name in ("USER", "API_KEY", "TOKEN") if _variable(name)]
    if len(given) > 1:
        raise WorkbenchError(f"{PREFIX}{given[0]} and {PREFIX}{given[1]} are both set. Keep one.")
    if not given:
        return ""
    if given == ["USER"]:
        pair = os.fsencode(f"{_variable('USER')}:{_variable('PASSWORD')}")
        return f"Basic {b64encode(pair).decode()}"
    # http.client would refuse such a header with a message that quotes it.
    if not re.fullmatch("[!-~]+", secret := _variable(given[0]).strip()):
        raise WorkbenchError(f"{PREFIX}{given[0]} must be one word of ASCII. Copy it again.")
    return f"{'Bearer' if given == ['TOKEN'] else 'ApiKey'} {secret}"


def _variable(name: str) -> str:
    return os.environ.get(PREFIX + name, "")
