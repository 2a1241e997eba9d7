"""Keeps each finished step of a download, so that the same command resumes after a kill."""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from typing import TypeVar

from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.paths import data_folder

T = TypeVar("T")


class Journal:
    def __init__(self, request: object) -> None:
        name = hashlib.sha256(repr(request).encode()).hexdigest()[:16]
        self._path = data_folder() / "downloads" / f"{name}.sqlite"
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, isolation_level=None, timeout=60)
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from error
        self._execute("CREATE TABLE IF NOT EXISTS steps (key TEXT PRIMARY KEY, result TEXT)")
        self.is_resumed = self._execute("SELECT 1 FROM steps LIMIT 1") is not None

    def remember(self, key: str, step: Callable[[], T]) -> T:
        """The result of `step`, which must be plain JSON. It runs only if it has not before."""
        if (stored := self._execute("SELECT result FROM steps WHERE key = ?", key)) is None:
            result = step()
            self._execute("INSERT OR REPLACE INTO steps VALUES (?, ?)", key, json.dumps(result))
        else:
            result = json.loads(stored[0])
        return result

    def discard(self) -> None:
        """Deletes the journal, which holds user names and text that may since be withdrawn."""
        self._database.close()
        self._path.unlink(missing_ok=True)

    def _execute(self, statement: str, *values: str) -> tuple[str] | None:
        try:
            row: tuple[str] | None = self._database.execute(statement, values).fetchone()
        except sqlite3.Error as error:
            raise self._unusable(error) from error
        return row

    def _unusable(self, error: Exception) -> TomCmvError:
        return TomCmvError(
            f"Cannot keep the download in {self._path} ({first_line(error)}). Delete that file, "
            "free some space, or set TOM_CMV_HOME to another folder."
        )
