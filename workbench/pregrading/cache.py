"""Every grade that has been paid for, kept from the moment that it arrives."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from workbench.errors import WorkbenchError
from workbench.files import state_folder
from workbench.pregrading.prompt import digest
from workbench.pregrading.replies import Assessment


class AssessmentCache:
    """One model's grades by prompt, shared by all projects. Threads can share it.

    It is in the state folder, because unlike an index it cannot be made again for free. The
    endpoint is part of the key, since two servers may give one name to different models.
    """

    def __init__(self, endpoint_url: str, model: str) -> None:
        self._model = [endpoint_url, model]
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

    def get(self, prompt: str) -> Assessment | None:
        with self._alone():
            select = "SELECT grade, reason FROM grades WHERE key = ?"
            row = self._database.execute(select, [self._key(prompt)]).fetchone()
        return Assessment(*row) if row else None

    def put(self, prompt: str, assessment: Assessment) -> None:
        with self._alone():
            insert = "INSERT OR REPLACE INTO grades VALUES (?, ?, ?)"
            self._database.execute(insert, [self._key(prompt), *assessment])

    def close(self) -> None:
        with self._alone():
            self._database.close()

    def _key(self, prompt: str) -> str:
        return digest(json.dumps([*self._model, prompt]), 64)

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
