"""Secrets from the environment: where they may be sent, and how they are kept out of messages."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.remote.origin import Origin

_SHORTEST_KEY = 6


@dataclass(frozen=True)
class Credentials:
    """The Authorization header for one server, which is empty if there is nothing to send."""

    advice: str  # what to do if the server turns a request away
    header: str = field(default="", repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def basic(cls, user: str, password: str, advice: str) -> "Credentials":
        encoded = b64encode(os.fsencode(f"{user}:{password}")).decode()
        return cls(advice, f"Basic {encoded}", (encoded, password))

    @classmethod
    def token(cls, scheme: str, variable: str, advice: str) -> "Credentials":
        """From the environment variable, as in `Bearer TOKEN`."""
        secret = os.environ[variable].strip()
        # http.client would refuse any other header with a message that quotes it.
        if not re.fullmatch("[!-~]+", secret):
            raise WorkbenchError(f"{variable} must be one word of ASCII. Copy it again.")
        # Local servers take any key. Blanking one such as `x` or `1` would garble their replies.
        secrets = (secret,) if len(secret) >= _SHORTEST_KEY else ()
        return cls(advice, f"{scheme} {secret}", secrets)

    def withheld(self, objection: str) -> "Credentials":
        """Credentials that send nothing, and say why if the server wants some."""
        return Credentials(f"Your credentials were not sent, because {objection}", "", self.secrets)

    def redacted(self, text: str) -> str:
        """A server's words without the secrets, which a careless proxy may repeat."""
        for secret in filter(None, self.secrets):
            text = text.replace(secret, "***")
        return text


def objection(target: Origin, owner: Origin | None, variable: str, *, typed: bool) -> str:
    """Why credentials must not go to `target`, or "" if they may.

    `owner` is the server that the environment variable `variable` names. Without one, they go
    only to a URL that the user `typed`, since a project file may have come from anyone.
    """
    if not target.is_private:
        return "plain http would expose them. Use https."
    if owner and owner != target:
        return f"{variable} names another server."
    if not owner and not typed:
        return f"the URL comes from workbench.toml. If you trust it, set {variable}={target}"
    return ""
