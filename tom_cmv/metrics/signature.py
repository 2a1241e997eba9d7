"""What a score depends on. Scores can be compared only when their signatures are equal."""

import functools
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Signature:
    """A metric's name and the settings that its values depend on.

    It prints as `metric|key:value|key:value`, which is how logs and reports hold it.
    """

    metric: str
    settings: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, metric: str, /, **settings: object) -> "Signature":
        """Makes a signature from settings, which keep their order and become strings."""
        return cls(metric, tuple((key, str(value)) for key, value in settings.items()))

    @staticmethod
    @functools.lru_cache(maxsize=256)  # Every sample of a log repeats the same few.
    def parse(text: str) -> "Signature":
        """Reads a signature from its printed form."""
        metric, *parts = re.split(r"\|(\w+):", text)
        return Signature(metric, tuple(zip(parts[::2], parts[1::2], strict=True)))

    def get(self, key: str) -> str | None:
        """Returns a setting's value, or None if the signature has no such setting."""
        return dict(self.settings).get(key)

    @property
    def grader(self) -> str | None:
        """The model that gave the score, if one was asked."""
        return self.get("grader")

    @property
    def column(self) -> str:
        """The key of its scores in a run. Each grader has one of its own."""
        return str(self) if self.grader else self.metric

    @property
    def settings_text(self) -> str:
        """The printed form without the metric's name."""
        return "|".join(f"{key}:{value}" for key, value in self.settings)

    def __str__(self) -> str:
        return "|".join(filter(None, (self.metric, self.settings_text)))
