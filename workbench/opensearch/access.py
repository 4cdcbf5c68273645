"""Where the index is, and which of the user's credentials may go there."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from workbench.errors import WorkbenchError
from workbench.remote.credentials import Credentials, objection
from workbench.remote.origin import Origin

PREFIX = "WORKBENCH_OPENSEARCH_"
# A segment such as `_doc` or `..` could turn a search into a write.
_SEGMENT = re.compile(r"(?!_|\.\.|\.$)[^/\\]+")


@dataclass(frozen=True)
class Access:
    """All that is needed to reach one index, checked before any request is sent."""

    origin: Origin
    base: str  # the path of a reverse proxy, or ""
    index: str
    ca_file: Path | None
    credentials: Credentials

    @classmethod
    def to(cls, url: str, *, typed: bool, ca_file: Path | str | None, root: Path) -> "Access":
        """The user vouches for a `typed` URL, and for a `ca_file` that is a Path, not a str."""
        origin = _origin(url, "the cluster's URL")
        segments = [unquote(segment) for segment in urlsplit(url).path.strip("/").split("/")]
        if not all(map(_SEGMENT.fullmatch, segments)):
            raise WorkbenchError(f"the URL must end with an index or an alias: {origin}/NAME.")
        base = "".join(f"/{quote(segment, safe='')}" for segment in segments[:-1])
        if not isinstance(ca_file, Path) and _variable("CA_FILE"):
            ca_file = Path(_variable("CA_FILE")).absolute()

        credentials = _credentials()
        if credentials.header and (reason := _objection(origin, typed, ca_file)):
            credentials = credentials.withheld(reason)
        return cls(origin, base, segments[-1], root / ca_file if ca_file else None, credentials)

    @property
    def index_path(self) -> str:
        return f"{self.base}/{quote(self.index, safe='*,')}"


def _origin(url: str, what: str) -> Origin:
    variables = f"{PREFIX}USER and {PREFIX}PASSWORD"
    return Origin.of(url, what, example="https://host:9200/index", variables=variables)


def _objection(origin: Origin, typed: bool, ca_file: Path | str | None) -> str:
    owner = _origin(_variable("URL"), f"{PREFIX}URL") if _variable("URL") else None
    if reason := objection(origin, owner, f"{PREFIX}URL", typed=typed):
        return reason
    if origin.scheme == "https" and ca_file and not isinstance(ca_file, Path):
        return (
            "the CA file comes from workbench.toml. "
            f"If you trust it, name it with --ca-file or {PREFIX}CA_FILE."
        )
    return ""


def _credentials() -> Credentials:
    given = [name for name in ("USER", "API_KEY", "TOKEN") if _variable(name)]
    if len(given) > 1:
        raise WorkbenchError(f"{PREFIX}{given[0]} and {PREFIX}{given[1]} are both set. Keep one.")
    if not given:
        return Credentials(
            f"Set {PREFIX}USER and {PREFIX}PASSWORD, {PREFIX}API_KEY or {PREFIX}TOKEN."
        )
    advice = f"Check the credentials in {PREFIX}*."
    if given == ["USER"]:
        return Credentials.basic(_variable("USER"), _variable("PASSWORD"), advice)
    scheme = "Bearer" if given == ["TOKEN"] else "ApiKey"
    return Credentials.token(scheme, PREFIX + given[0], advice)


def _variable(name: str) -> str:
    return os.environ.get(PREFIX + name, "")
