"""Counts and locates the records of a file that cannot be read."""

from dataclasses import dataclass, field

from tom_cmv.support.errors import TomCmvError

PLACES_KEPT = 10
# A file is refused early once it has given this many damaged records and no good one.
HOPELESS_AFTER = 10_000


class DamagedRecordError(ValueError):
    """One record cannot be read, though the rest of its file may be."""


@dataclass
class Damage:
    """The number of damaged records, and the place and cause of the first few."""

    count: int = 0
    places: list[str] = field(default_factory=list)


@dataclass
class FileHealth:
    """How many of one file's records were read, and which were not."""

    name: str
    good: int = 0
    damage: Damage = field(default_factory=Damage)

    def skip(self, place: str, reason: object) -> None:
        """Counts a damaged record, and refuses the file after very many with no good one."""
        self.damage.count += 1
        if len(self.damage.places) < PLACES_KEPT:
            self.damage.places.append(f"{place}: {reason}")
        if self.damage.count >= HOPELESS_AFTER and not self.good:
            self.refuse_if_mostly_damaged()

    def refuse_if_mostly_damaged(self) -> None:
        """Raises a TomCmvError if more records were damaged than good."""
        if (bad := self.damage.count) > self.good:
            raise TomCmvError(
                f"{self.name} is mostly damaged: {bad:,} of {bad + self.good:,} records cannot be "
                f"read (the first at {self.damage.places[0]}). Mend it or export it again."
            )

    def add_to(self, total: Damage) -> None:
        """Adds this file's damage to `total`, with the file's name before each place."""
        total.count += self.damage.count
        total.places += [f"{self.name}, {place}" for place in self.damage.places]
        del total.places[PLACES_KEPT:]
