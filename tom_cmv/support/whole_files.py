"""Replaces files whole or not at all, whatever stops the program and whoever else writes."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tom_cmv.support.progress import Reporter


@contextmanager
def staged(target: Path, content: bytes) -> Iterator[Path]:
    """Writes a hidden file beside `target`, which is removed unless it is renamed in the block."""
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, partial)
        yield partial
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_all(files: Mapping[Path, bytes]) -> None:
    """Writes all the files to the disk, and only then renames each over its target, in order."""
    with ExitStack() as stack:
        partials = [stack.enter_context(staged(*file)) for file in files.items()]
        for partial, target in zip(partials, files, strict=True):
            partial.replace(target)


def locked(path: Path, doing: str, reporter: Reporter) -> AbstractContextManager[object]:
    """Takes a file lock, with a notice if it has to wait. Leaving a `with` block frees it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        reporter.notice(f"Waiting for another command that is {doing}.")
        return lock.acquire()


def remove_leftovers(target: Path) -> None:
    """Removes what a killed program had staged."""
    for partial in target.parent.glob(f".{glob.escape(target.name)}.*.partial"):
        with suppress(OSError):
            partial.unlink()
