"""What the user asked `tom-cmv build` for, checked before any work is done."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from tom_cmv.corpus.names import NAMES
from tom_cmv.corpus.store import is_corpus
from tom_cmv.corpus.window import Window, iso
from tom_cmv.support.errors import TomCmvError

PAPER_START = int(datetime(2024, 2, 1, tzinfo=UTC).timestamp())
PAPER_POSTS = 1000


@dataclass(frozen=True)
class Request:
    """The options of a build: its source, and which posts and text to keep."""

    files: tuple[Path, ...] = ()
    source: str | None = None
    window: Window = Window()  # noqa: RUF009 (it is frozen)
    ids: Path | None = None
    strip_quotes: bool = False
    order_is_ranking: bool = False
    exclude: tuple[str, ...] = ()

    @property
    def corpus(self) -> str | Path | None:
        """The corpus that is the source, if any. A file or folder takes priority over a name."""
        for path in self.files:
            if is_corpus(path):
                return path.absolute()
            if not path.exists() and str(path) in NAMES:
                return str(path)
        return None

    def checked(self) -> "Request":
        """Refuses options that conflict, and fills in a download's defaults."""
        if self.files and self.source:
            raise TomCmvError("Files and --source are two sources. Give one of them.")
        if missing := [p for p in self.files if not p.exists() and str(p) not in NAMES]:
            raise TomCmvError(f"There is no file or folder {missing[0]}. Check the path.")
        dates = replace(self.window, limit=None)
        if self.corpus and self != Request(self.files[:1], window=dates, exclude=self.exclude):
            raise TomCmvError(
                "A corpus as the source keeps its text. Give it alone: of the options that choose "
                "or change text, it takes only --after, --before and --exclude."
            )
        if self.ids and self.window != Window():
            raise TomCmvError("--ids already names the posts. Drop --after, --before and --limit.")
        if self.order_is_ranking and not self.files:
            raise TomCmvError("Downloaded replies have scores. Drop --order-is-ranking.")

        source = None if self.files else (self.source or "archive")
        window = self.window
        if source and not self.ids:
            if source == "archive" and window.after is None:
                window = replace(window, after=PAPER_START)
            if window.limit is None and window.before is None:
                window = replace(window, limit=PAPER_POSTS)
        if window.after is not None and window.before is not None and window.after >= window.before:
            raise TomCmvError(
                f"The window from {iso(window.after)} to {iso(window.before)} is empty. "
                "Give an --after that is earlier than --before."
            )
        return replace(self, source=source, window=window)
