"""The paper's three scales, a choice of A or B, and answers as people type them."""

import re
import unicodedata
from dataclasses import dataclass

_YES_OR_NO = dict.fromkeys(("y", "yes", "true"), 1) | dict.fromkeys(("n", "no", "false"), 0)
NUMBER_AND_LABEL = re.compile(r"(\d)(?:[.,]0+)?(?:[ :=(–-]+([a-z ]+)\)?)?")
AROUND_ANSWER = "'\".! "


@dataclass(frozen=True)
class Scale:
    name: str
    title: str
    labels: dict[int, str]  # The keys are the values, in the order shown.
    adequate_from: int

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    def typed(self, value: int) -> str:
        """What a rater is asked to type."""
        return self.labels[value] if self.is_binary else str(value)

    @property
    def choices(self) -> str:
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
        return words | {word[0]: value for word, value in words.items() if "yes" in words}

    def read(self, cell: object) -> int | None:
        """None if it is no answer on this scale."""
        text = " ".join(unicodedata.normalize("NFKC", str(cell)).lower().split()).strip(
            AROUND_ANSWER
        )
        if match := NUMBER_AND_LABEL.fullmatch(text):
            value = int(match[1])
            label_agrees = match[2] is None or self.words.get(match[2]) == value
            return value if value in self.labels and label_agrees else None
        return self.words.get(text)


# A letter's value is its code, so that no digit is taken for it: 1 could mean either.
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
