"""What the user is told while work goes on: its progress, and notices that stop nothing.

Text from files is never read as markup or as codes.
"""

import functools
import logging
import re
import time
from datetime import timedelta
from typing import Protocol, Self

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)

SECONDS_BETWEEN_LINES = 30
BARS_SHOWN = 4
logger = logging.getLogger("tom_cmv")


class Reporter(Protocol):
    """Where long-running work sends its progress and its notices."""

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """Reports that `done` of a stage's `total` items are finished. The total may be unknown."""

    def notice(self, message: str) -> None:
        """Tells the user something that does not stop the work."""


def console(stderr: bool = False) -> Console:
    """Returns a rich console that prints text as it is, with no markup, highlighting or emoji."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """Replaces surrogates and control characters, other than tab and newline, with U+FFFD."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


class ProgressDisplay:
    """A `Reporter` that draws bars in a terminal, and writes a line now and then to a log file."""

    def __init__(self, transient: bool = False) -> None:
        """Prepares the bars, which are erased at the end if they are `transient`."""
        self._bars = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(elapsed_when_finished=True),
            console=console(stderr=True),
            speed_estimate_period=120,
            transient=transient,
        )
        self._stages: dict[str, TaskID] = {}
        self._last_line = time.monotonic()
        self.notices: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bars.live.transient:
            self._bars.live.stop()  # Stopping the bars would leave an empty line in a log file.
        else:
            self._bars.stop()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """Updates a stage's bar, which is added at the stage's first report."""
        if stage not in self._stages:
            self._bars.start()
            self._stages[stage] = self._bars.add_task(stage, total=total)
        self._bars.update(self._stages[stage], completed=done, total=total)
        for earlier in self._bars.tasks[:-BARS_SHOWN]:
            self._bars.update(earlier.id, visible=not earlier.finished)
        is_due = time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES
        if is_due and not self._bars.console.is_terminal:
            self._last_line = time.monotonic()
            left = self._bars.tasks[self._stages[stage]].time_remaining
            estimate = "" if left is None else f" of {total:,}, {timedelta(seconds=left)} left"
            self._print(f"{stage}: {done:,}{estimate}")

    def notice(self, message: str) -> None:
        """Prints a message to standard error, and keeps it in `notices`."""
        self.notices.append(message)
        self._print(message)

    def _print(self, message: str) -> None:
        self._bars.console.print(printable(message), soft_wrap=True)


def rounded_time(seconds: float) -> str:
    """Returns a rough duration in words, as in "about 5 min"."""
    if seconds < 60:
        return "under a minute"
    if seconds < 5400:
        return f"about {seconds / 60:.0f} min"
    return f"about {seconds / 3600:.1f} h"


@functools.cache
def notify_once(message: str) -> None:
    """Logs a warning, unless this process has already logged the same one.

    Five tasks in one run would otherwise say the same thing five times.
    """
    logger.warning(message)
