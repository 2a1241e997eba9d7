"""The paper's three scales, a choice of A or B, and answers as people type them."""

import re
import unicodedata
from dataclasses import dataclass

_YES_OR_NO = dict.fromkeys(("y", "yes", "true"), 1) | dict.fromkeys(("n", "no", "false"), 0)
# A digit with an optional label, such as "3", "3.0" or "2 (partly)". The page's JavaScript uses
# this pattern too, so it cannot be in verbose mode.
NUMBER_AND_LABEL = re.compile(r"(\d)(?:[.,]0+)?(?:[ :=(–-]+([a-z ]+)\)?)?")
AROUND_ANSWER = "'\".! "


@dataclass(frozen=True)
class Scale:
    """A rating scale: its values, their labels, and the lowest value that counts as adequate."""

    name: str
    title: str
    labels: dict[int, str]  # The keys are the values, in the order shown.
    adequate_from: int

    @property
    def is_binary(self) -> bool:
        """Whether the scale has two values, which raters type as labels and not as numbers."""
        return len(self.labels) == 2

    def typed(self, value: int) -> str:
        """Returns what a rater is asked to type for a value."""
        return self.labels[value] if self.is_binary else str(value)

    @property
    def choices(self) -> str:
        """The possible answers, as the instructions list them."""
        if self.is_binary:
            return " or ".join(self.labels.values())
        return ", ".join(f"{value} = {label}" for value, label in self.labels.items())

    @property
    def words(self) -> dict[str, int]:
        """The value of each word that is an answer."""
        if self is A_OR_B:
            letters = {label.lower(): value for value, label in self.labels.items()}
            return letters | {f"reply {letter}": value for letter, value in letters.items()}
        if self.is_binary:
            return _YES_OR_NO
        words = {label: value for value, label in self.labels.items()}
        if "yes" not in words:
            return words
        initials = {word[0]: value for word, value in words.items()}
        return words | initials

    def read(self, cell: object) -> int | None:
        """Returns the value that a cell stands for, or None if it is no answer on this scale."""
        normalised = unicodedata.normalize("NFKC", str(cell)).lower()
        text = " ".join(normalised.split()).strip(AROUND_ANSWER)
        if match := NUMBER_AND_LABEL.fullmatch(text):
            value = int(match[1])
            label_agrees = match[2] is None or self.words.get(match[2]) == value
            return value if value in self.labels and label_agrees else None
        return self.words.get(text)


# A letter's value is its character code, so that no digit is accepted: 1 could mean A or B.
A_OR_B = Scale("a-b", "A or B", {ord("A"): "A", ord("B"): "B"}, 0)
SCALES = {
    scale.name: scale
    for scale in (
        Scale("yes-no", "yes or no", {1: "yes", 0: "no"}, 1),
        Scale("3", "three points", {1: "no", 2: "partly", 3: "yes"}, 3),
        Scale(
            "5",
            "five points",
            {1: "not at all", 2: "hardly", 3: "partly", 4: "mostly", 5: "fully"},
            4,
        ),
    )
}
