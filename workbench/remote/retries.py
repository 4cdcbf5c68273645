"""Trying again after a fault that may pass."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from workbench.errors import WorkbenchError

# A server that asks for a longer pause is out of quota for now, and the user should hear of it.
MAX_PAUSE_SECONDS = 60

T = TypeVar("T")


class TransientError(WorkbenchError):
    """A fault that may be gone at the next try, such as a busy server or a lost connection."""

    def __init__(self, message: str, url: str, retry_after: float = 0) -> None:
        super().__init__(message, url)
        self.retry_after = retry_after  # the seconds that the server asked for


def retried(
    attempt: Callable[[], T], pauses: Sequence[float], sleep: Callable[[float], object] = time.sleep
) -> T:
    """Call `attempt`, and again after each pause for as long as it raises a TransientError."""
    for pause in pauses:
        try:
            return attempt()
        except TransientError as error:
            if error.retry_after > MAX_PAUSE_SECONDS:
                message = f"{error} It asks for a pause of {error.retry_after:,.0f} s."
                raise WorkbenchError(message) from None
            sleep(max(pause, error.retry_after))
    return attempt()


def seconds_to_wait(retry_after: str) -> float:
    """From a Retry-After header, which holds seconds or a date. An unreadable one gives 0."""
    with suppress(ValueError):
        seconds = float(retry_after)
        return max(seconds, 0) if math.isfinite(seconds) else 0
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(retry_after)
        date = date.replace(tzinfo=date.tzinfo or UTC)
        return max((date - datetime.now(UTC)).total_seconds(), 0)
    return 0
