"""Which posts were asked for."""

from dataclasses import dataclass
from datetime import UTC, datetime

from tom_cmv.corpus.manifest import Dates


@dataclass(frozen=True)
class Window:
    """A range of Unix times and a limit on the number of posts, each of which is optional."""

    after: int | None = None  # A post of this very second is inside the window.
    before: int | None = None  # A post of this very second is outside it.
    # Removed posts do not count towards the limit, because the paper's listing did not show them.
    limit: int | None = None

    def holds(self, created_utc: int | None) -> bool:
        """Returns whether a time is in the window. A window with any bound excludes None."""
        if created_utc is None:
            return self.after is None and self.before is None
        too_early = self.after is not None and created_utc < self.after
        return not too_early and (self.before is None or created_utc < self.before)

    def as_dates(self) -> Dates:
        """Returns the window as a manifest records it, with ISO times."""
        after, before = (None if time is None else iso(time) for time in (self.after, self.before))
        return Dates(after=after, before=before, limit=self.limit)


def unix_time(moment: datetime) -> int:
    """Converts a time to whole seconds since 1970. A time with no zone is taken as UTC."""
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def iso(timestamp: int) -> str:
    """Formats a Unix time as ISO 8601 in UTC, such as 2024-02-01T00:00:00Z."""
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
