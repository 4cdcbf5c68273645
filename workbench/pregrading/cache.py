"""Every reply that has been paid for, kept from the moment that it arrives."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from workbench.errors import WorkbenchError
from workbench.files import state_folder
from workbench.pregrading.prompt import digest
from workbench.pregrading.replies import Assessment
from workbench.remote.chat import UnusableReplyError


class AssessmentCache:
    """One model's grades, and its unusable replies, by prompt. Projects and threads share it.

    It is in the state folder, because unlike an index it cannot be made again for free. The
    endpoint is part of the key, since two servers may give one name to different models.
    """

    def __init__(self, endpoint_url: str, model: str, max_tokens: int | None) -> None:
        self._model = [endpoint_url, model]
        self._max_tokens = max_tokens
        self._path = state_folder() / "model-grades.sqlite"
        self._lock = Lock()
        with self._alone():
            self._database = sqlite3.connect(
                self._path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS grades (key TEXT PRIMARY KEY, grade REAL, reason TEXT)"
            )
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS unusable (key TEXT PRIMARY KEY, fault TEXT)"
            )

    def get(self, prompt: str) -> Assessment | None:
        with self._alone():
            select = "SELECT grade, reason FROM grades WHERE key = ?"
            row = self._database.execute(select, [self._key(prompt)]).fetchone()
        return Assessment(*row) if row else None

    def put(self, prompt: str, assessment: Assessment) -> None:
        with self._alone():
            insert = "INSERT OR REPLACE INTO grades VALUES (?, ?, ?)"
            self._database.execute(insert, [self._key(prompt), *assessment])

    def get_unusable(self, prompt: str) -> UnusableReplyError | None:
        """The fault of an earlier reply. One that was cut off may be whole with more tokens."""
        with self._alone():
            select = "SELECT fault FROM unusable WHERE key = ?"
            row = self._database.execute(select, [self._key(prompt, self._max_tokens)]).fetchone()
        return UnusableReplyError(row[0]) if row else None

    def put_unusable(self, prompt: str, fault: UnusableReplyError) -> None:
        with self._alone():
            insert = "INSERT OR REPLACE INTO unusable VALUES (?, ?)"
            self._database.execute(insert, [self._key(prompt, self._max_tokens), str(fault)])

    def close(self) -> None:
        with self._alone():
            self._database.close()

    def _key(self, *request: object) -> str:
        return digest(json.dumps([*self._model, *request]), 64)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                message = (
                    f"cannot keep the model's replies: {error}. Free some space, or delete it."
                )
                raise WorkbenchError(message, self._path) from None
