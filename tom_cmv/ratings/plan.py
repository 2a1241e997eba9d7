"""The stored plan: which reply is whose, and who rates it. Raters never see it."""

import io
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, model_validator

from tom_cmv.ratings.scales import SCALES, Scale
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.text import text_stream

PLAN_FILE, SHEETS, RETURNED, COLLECTED_FILE = "plan.json", "sheets", "returned", "collected.csv"
FORMAT_VERSION = 1
PEOPLE = "people"  # A human reply has this as its model and its condition.
# Ids have no digits or vowels, so that no spreadsheet takes one for a number, a date or a word.
ID_LETTERS = "bcdfghjkmnpqrstvwxz"
PLAN_ID_LENGTH, CODE_LENGTH = 6, 7
ROW_ID = re.compile(rf"[{ID_LETTERS}]{{{PLAN_ID_LENGTH}}}-[{ID_LETTERS}]{{{CODE_LENGTH}}}")


class RatedPost(BaseModel):
    title: str
    body: str


class Item(BaseModel):
    model: str
    condition: str
    post_id: str
    number: int  # This is the reply's number in its completion, or a human reply's rank.
    text: str

    @property
    def is_human(self) -> bool:
        return self.condition == PEOPLE


class Row(NamedTuple):
    """One item on one rater's sheet."""

    rater: str
    item: int


class Plan(BaseModel):
    format: Literal["tom-cmv rating plan"] = "tom-cmv rating plan"
    format_version: int = FORMAT_VERSION
    id: str
    seed: int
    scale_name: Literal["yes-no", "3", "5"]
    criterion: str
    corpus: dict[str, Any]
    template_hash: str
    posts: dict[str, RatedPost]
    items: list[Item]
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
        return SCALES[self.scale_name]

    @cached_property
    def rows(self) -> dict[str, Row]:
        return {
            row_id: Row(rater, item)
            for rater, sheet in self.sheets.items()
            for row_id, item in sheet.items()
        }


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_FILE
    with failing_as(f"Cannot read {path}", "Name the folder that `tom-cmv ratings plan` wrote."):
        saved = io.BytesIO(path.read_bytes())
    problem = f"{path} is damaged, or no rating plan"
    fix = "The same `tom-cmv ratings plan` command, with another --out, writes it again."
    with failing_as(problem, fix, ValueError, KeyError, TypeError, RecursionError):
        stored = json.load(text_stream(saved))
        if stored["format_version"] > FORMAT_VERSION:
            raise TomCmvError(f"A newer tom-cmv wrote {path}. Upgrade tom-cmv.")
        return Plan.model_validate(stored)
