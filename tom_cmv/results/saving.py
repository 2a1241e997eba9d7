"""Writes a log whole or not at all, and never over another writer's work."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from inspect_ai.log import EvalLog, WriteConflictError, write_eval_log

from tom_cmv.results.files import LogPath, log_format, read_log
from tom_cmv.support.errors import TomCmvError, first_line, root_cause
from tom_cmv.support.paths import cache_folder
from tom_cmv.support.progress import Reporter
from tom_cmv.support.whole_files import locked, remove_leftovers, staged


class UnsavedLogError(TomCmvError):
    """A log could not be written, or another program changed it meanwhile."""

    pass


class OpenLog:
    """A log that was read in order to be changed."""

    def __init__(self, path: LogPath) -> None:
        self.path = path
        self._stamp = _stamp_of(path)
        self.log, self.kind = read_log(path)

    def check_writable(self) -> None:
        """Writes a trial file beside the log, and raises UnsavedLogError if that fails.

        This reveals a read-only folder or a full disk before any work is paid for.
        """
        with _naming_failure(self.path):
            if isinstance(self.path, Path):
                remove_leftovers(self.path.resolve())
                with staged(self.path.resolve(), bytes(self.path.stat().st_size)):
                    pass
            else:
                trial = self.path.with_name(f".{self.path.name}.partial")
                trial.write_bytes(b"")
                trial.unlink()

    def save(self) -> None:
        """Replaces the file with the changed log, unless another program has changed it."""
        write_whole(self.log, self.path, self._stamp)


@contextmanager
def opened(path: LogPath, reporter: Reporter) -> Iterator[OpenLog]:
    """Locks a log and reads it, so that it can be changed.

    The lock makes this user's other commands wait. Any other writer is noticed when the log is
    saved.
    """
    name = hashlib.sha256(str(path.resolve()).encode(errors="replace")).hexdigest()[:24]
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(
                locked(cache_folder() / "locks" / name, f"scoring {path}", reporter)
            )
        yield OpenLog(path)


def write_whole(log: EvalLog, path: LogPath, stamp: object = None) -> None:
    """Writes a log atomically, unless the file has changed since it was read.

    `stamp` is the file's inode, size and modification time when it was read, or None for a new
    file.
    """
    with _naming_failure(path):
        if not isinstance(path, Path):  # A bucket replaces an object in one step by itself.
            write_eval_log(log, str(path), log_format(path), if_match_etag=log.etag)
            return
        # If interrupted, Inspect would leave half a log, so it writes to a temporary folder.
        with tempfile.TemporaryDirectory() as folder:
            written = Path(folder, f"log.{log_format(path)}")
            write_eval_log(log, str(written))
            content = written.read_bytes()
        with staged(path.resolve(), content) as partial:
            if _stamp_of(path) != stamp:
                raise WriteConflictError(str(path))
            partial.replace(path.resolve())


def _stamp_of(path: LogPath) -> object:
    if not isinstance(path, Path) or not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def _naming_failure(path: LogPath) -> Iterator[None]:
    try:
        yield
    except WriteConflictError as error:
        raise UnsavedLogError(
            f"Another program changed {path} meanwhile, and its version is kept. Run this again: "
            "the scores so far are cached."
        ) from error
    except Exception as error:  # A bucket's client has its own classes of error.
        cause = getattr(root_cause(error), "strerror", None) or first_line(root_cause(error))
        raise UnsavedLogError(
            f"Cannot write {path} ({cause}), so nothing there has changed. Make room, or score a "
            "copy in a folder that you can write to."
        ) from error
