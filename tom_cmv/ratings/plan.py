"""The stored plan: which reply is whose, and who rates it. Raters never see it."""

import io
import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BaseModel, model_validator

from tom_cmv.prompts.conditions import CONDITIONS
from tom_cmv.ratings.scales import A_OR_B, SCALES, Scale
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.text import text_lines

PLAN_FILE = "plan.json"
SHEETS = "sheets"
RETURNED = "returned"
COLLECTED_FILE = "collected.csv"
FORMAT_VERSION = 3  # Version 2 added plans of pairs, and 3 their weights. A plan of replies is 1.
PEOPLE = "people"  # A human reply has this as its model and its condition.
# Ids have no digits or vowels, so that no spreadsheet takes one for a number, a date or a word.
ID_LETTERS = "bcdfghjkmnpqrstvwxz"
PLAN_ID_LENGTH, CODE_LENGTH = 6, 7
# A row id, such as "bcdfgh-jkmnpqr". The page's JavaScript uses this pattern too.
ROW_ID = re.compile(rf"[{ID_LETTERS}]{{{PLAN_ID_LENGTH}}}-[{ID_LETTERS}]{{{CODE_LENGTH}}}")


class RatedPost(BaseModel):
    """The text of a post, as raters are shown it."""

    title: str
    body: str


class Item(BaseModel):
    """One reply to be rated, with who wrote it and under which condition."""

    model: str
    condition: str
    post_id: str
    number: int  # This is the reply's number in its completion, or a human reply's rank.
    text: str

    @property
    def is_human(self) -> bool:
        """Whether its condition is `PEOPLE`, which marks a human reply."""
        return self.condition == PEOPLE

    @property
    def texts(self) -> list[str]:
        """The replies that a rater is shown for this item."""
        return [self.text]

    @property
    def subject(self) -> tuple[object, ...]:
        """The key of what is being rated. Two raters answer about each subject."""
        return self.model, self.condition, self.post_id, self.number


class Choice(Item):
    """A pair in one of its orders. `number` is the order's, and `text` is reply A."""

    pair_id: str
    reply_b: str
    right_letter: str

    @property
    def texts(self) -> list[str]:
        return [self.text, self.reply_b]

    @property
    def subject(self) -> tuple[object, ...]:
        return self.condition, self.pair_id


class Row(NamedTuple):
    """One item on one rater's sheet."""

    rater: str
    item: int


class Plan(BaseModel):
    """A study in which people rate replies, as stored in plan.json."""

    unit: ClassVar[str] = "reply"
    headings: ClassVar[Sequence[str]] = ("reply",)  # The column headings for an item's texts.

    format: Literal["tom-cmv rating plan"] = "tom-cmv rating plan"
    format_version: int = 1
    id: str
    seed: int
    scale_name: Literal["yes-no", "3", "5"]
    criterion: str
    corpus: dict[str, Any]
    template_hash: str
    posts: dict[str, RatedPost]
    items: Sequence[Item]
    without_replies: list[tuple[str, str, str]]  # Each is a model, a condition and a post id.
    # Each rater's sheet maps row ids to indices of items, in the order shown.
    sheets: dict[str, dict[str, int]]

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        dealt = {row.item for row in self.rows.values()}
        has_posts = all(item.post_id in self.posts for item in self.items)
        if dealt != set(range(len(self.items))) or not has_posts:
            raise ValueError("its sheets, replies and posts do not fit together")
        return self

    @property
    def scale(self) -> Scale:
        """The scale on which the raters answer."""
        return SCALES[self.scale_name]

    def post_shown(self, item: Item) -> RatedPost:
        """Returns an item's post as its raters see it."""
        return self.posts[item.post_id]

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The rater and the item of each row id, across all the sheets."""
        return {
            row_id: Row(rater, item)
            for rater, sheet in self.sheets.items()
            for row_id, item in sheet.items()
        }


class ChoicePlan(Plan):
    """A study in which people choose between the two replies of a pair, as a model does."""

    unit = "pair"
    headings = ("reply A", "reply B")

    format_version: int = FORMAT_VERSION
    scale_name: Literal["a-b"] = "a-b"  # type: ignore[assignment]
    name: str
    package_version: str
    items: Sequence[Choice]
    pairs: dict[str, dict[str, Any]]  # Each pair has the fields that a log gives it.

    @model_validator(mode="after")
    def _has_pairs(self) -> Self:
        if {item.pair_id for item in self.items} != self.pairs.keys():
            raise ValueError("its sheets and pairs do not fit together")
        return self

    @property
    def scale(self) -> Scale:
        return A_OR_B

    def post_shown(self, item: Item) -> RatedPost:
        return self.posts[item.post_id].model_copy(update=CONDITIONS[item.condition].replaces)


def read_plan(folder: Path) -> Plan:
    """Reads and validates the plan in a folder, which may be of replies or of pairs."""
    path = folder / PLAN_FILE
    with failing_as(f"Cannot read {path}", "Name the folder that `tom-cmv ratings plan` wrote."):
        saved = io.BytesIO(path.read_bytes())
    problem = f"{path} is damaged, or no rating plan"
    fix = "The same `tom-cmv ratings plan` command, with another --out, writes it again."
    with failing_as(problem, fix, ValueError, KeyError, TypeError, RecursionError):
        stored = json.loads("".join(text_lines(str(path), saved)))
        if stored["format_version"] > FORMAT_VERSION:
            raise TomCmvError(f"A newer tom-cmv wrote {path}. Upgrade tom-cmv.")
        plan_class = ChoicePlan if "pairs" in stored else Plan
        return plan_class.model_validate(stored)
