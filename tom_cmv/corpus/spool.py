"""Groups records by post on disk, so that a dump of any size and order needs little memory."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from tom_cmv.support.errors import failing_as

T = TypeVar("T")


class Spool(Generic[T]):
    """Items in the order of their keys, in a temporary file that is gone even after a kill."""

    def __init__(self, keyed_items: Iterable[tuple[str, T]] = ()) -> None:
        # The garbage collector may close the database from another thread.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE items (key TEXT, item BLOB)")
        self.add(keyed_items)

    def add(self, keyed_items: Iterable[tuple[str, T]]) -> None:
        """Stores each item under its key, which other items may share."""
        rows = ((key, pickle.dumps(item)) for key, item in keyed_items)
        fix = "Set TMPDIR to a folder with more space."
        with failing_as("Cannot write a temporary file", fix, sqlite3.OperationalError):
            self._database.executemany("INSERT INTO items VALUES (?, ?)", rows)
            # An index is quickest to make once the first, and often only, items are in.
            self._database.execute("CREATE INDEX IF NOT EXISTS by_key ON items (key)")

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM items").fetchone()[0])

    def __iter__(self) -> Iterator[T]:
        return (item for group in self.groups() for item in group)

    def groups(self) -> Iterator[list[T]]:
        """Yields a list of the items under each key, in the order of the keys."""
        rows = self._database.execute("SELECT key, item FROM items ORDER BY key")
        for _, group in groupby(rows, itemgetter(0)):
            yield [
                pickle.loads(item)  # inspect-evals-lint: ignore[IESC002] -- we have just written it
                for _, item in group
            ]

    def __del__(self) -> None:
        self._database.close()
