"""Draws the posts and replies of a plan from a study's logs."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tom_cmv.five_replies.criterion import CRITERION
from tom_cmv.five_replies.kind import FIVE_REPLIES
from tom_cmv.prompts.conditions import OUR_NAMES
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.ratings.dealing import RATERS_PER_REPLY, Hands, deal
from tom_cmv.ratings.plan import (
    CODE_LENGTH,
    ID_LETTERS,
    PEOPLE,
    PLAN_ID_LENGTH,
    Item,
    Plan,
    RatedPost,
)
from tom_cmv.results.table import Cell, Study
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import well_formed

PAPER_ROUNDS = ("baseline", "combined")
# A rater's name that is safe as a file name, such as "Ana Silva".
_RATER_NAME = re.compile(
    r"""
    \w                              # a letter, digit or underscore first
    [^<>:\"/\\|?*\x00-\x1f]{0,59}   # then nothing that Windows forbids in a file name
    """,
    re.X,
)


@dataclass(frozen=True)
class PlanOptions:
    """The options of `tom-cmv ratings plan` that shape a plan."""

    raters: list[str]
    posts: int
    conditions: list[str] | None
    scale: str
    humans: bool
    seed: int


def rater_names(typed: str) -> list[str]:
    """Splits a comma-separated list of raters, and refuses unusable or repeated names.

    The names become file names, so they must differ on file systems that ignore case too.
    """
    names = [
        unicodedata.normalize("NFC", name.strip()) for name in typed.split(",") if name.strip()
    ]
    for index, name in enumerate(names):
        if not _RATER_NAME.fullmatch(name):
            raise TomCmvError(f"The rater {name!r} cannot be a file name. Use letters and digits.")
        if name.casefold() in map(str.casefold, names[:index]):
            raise TomCmvError(f"The rater {name!r} is named twice. Give each a name of their own.")
    return names


def draw_plan(studies: Sequence[Study], options: PlanOptions, reporter: Reporter) -> Plan:
    """Draws posts that all the chosen runs share, and deals their replies to the raters."""
    studies = [study for study in studies if study.kind is FIVE_REPLIES]
    if not studies:
        raise TomCmvError("These logs have no replies to rate. Name logs of the five-replies task.")
    if len(studies) > 1:
        first, second = (study.runs[0].path for study in studies[:2])
        raise TomCmvError(
            f"{first} and {second} differ in corpus, template or task version. A plan needs logs "
            "that share these: name only such logs."
        )
    (study,) = studies
    conditions = _conditions(study, options, reporter)
    cells = [cell for cell in study.cells if cell.condition in conditions]
    replies = {cell: _first_replies(study, cell) for cell in cells}
    shared = set.intersection(*(set(by_post) for by_post in replies.values()))
    if len(shared) < options.posts:
        reporter.notice(f"The logs have {len(shared):,} posts in common, so the plan takes all.")
    drawn = seeded_order(shared, f"ratings {options.seed}")[: options.posts]
    sources = [
        (cell.model, cell.condition, key, replies[cell][key]) for key in drawn for cell in cells
    ]
    if not any(texts for *_, texts in sources):
        raise TomCmvError("No post that the logs share has a reply to rate. Name other logs.")
    if options.humans:
        sources += [(PEOPLE, PEOPLE, key, study.items[key]["references"]) for key in drawn]
    items = [
        Item(model=model, condition=condition, post_id=key, number=number, text=well_formed(text))
        for model, condition, key, texts in sources
        for number, text in enumerate(texts, 1)
    ]
    dealt = deal(items, options.raters, options.seed)
    fields: dict[str, Any] = {
        "seed": options.seed,
        "scale_name": options.scale,
        "criterion": CRITERION,
        "corpus": {key: study.corpus[key] for key in ("name", "text_hash", "model_written")},
        "template_hash": study.runs[0].template_hash,
        "posts": {key: RatedPost.model_validate(study.items[key]) for key in drawn},
        "items": items,
        "without_replies": [
            (model, condition, key) for model, condition, key, texts in sources if not texts
        ],
    }
    return Plan(**fields, **sheets_of(fields, dealt))


def sheets_of(fields: dict[str, Any], dealt: Hands) -> dict[str, Any]:
    """Returns the `id` and `sheets` fields of a plan, derived from its other fields."""
    # Raters cannot work back from an id to its item, since they never see this digest.
    secret = hashlib.sha256(json.dumps([fields, dealt], default=dict).encode()).hexdigest()
    plan_id = _letters(secret, PLAN_ID_LENGTH)
    used: set[str] = set()
    sheets = {
        rater: {f"{plan_id}-{_new_code(secret, used)}": item for item in share}
        for rater, share in dealt.items()
    }
    return {"id": plan_id, "sheets": sheets}


def _conditions(study: Study, options: PlanOptions, reporter: Reporter) -> list[str]:
    present = list(dict.fromkeys(cell.condition for cell in study.cells))
    as_typed = {name.lower(): name for name in present}
    chosen = [as_typed.get(name, name) for name in options.conditions or present]
    if absent := [name for name in chosen if name not in present]:
        problem = (
            "No log has the condition {}" if absent[0] in OUR_NAMES else "Unknown condition {!r}"
        )
        raise TomCmvError(f"{problem.format(absent[0])}. The logs have {', '.join(present)}.")
    if not options.conditions and set(PAPER_ROUNDS) < set(present):
        chosen = list(PAPER_ROUNDS)
        reporter.notice("As in the paper, baseline and combined are rated. --conditions adds more.")
    check_raters(options.raters, chosen)
    return chosen


def check_raters(raters: Sequence[str], conditions: Sequence[str]) -> None:
    """Raises TomCmvError unless there are at least two raters for each condition."""
    needed = RATERS_PER_REPLY * len(conditions)
    if len(raters) < needed:
        raise TomCmvError(
            f"This plan needs at least {needed} raters, not {len(raters)}: two for each "
            f"condition ({', '.join(conditions)}), since nobody may see a post under two. Name "
            f"more raters{', or fewer --conditions' if len(conditions) > 1 else ''}."
        )


def _first_replies(study: Study, cell: Cell) -> dict[str, list[str]]:
    """Returns each post's replies, from its first epoch that did not fail."""
    latest_first = study.answers[cell].query("no_answer == ''").sort_values("epoch")[::-1]
    return dict(zip(latest_first.item, latest_first.outputs, strict=True))


def _new_code(secret: str, used: set[str]) -> str:
    code = _letters(f"{secret}{len(used)}", CODE_LENGTH)
    while code in used:
        code = _letters(secret + code, CODE_LENGTH)
    used.add(code)
    return code


def _letters(text: str, length: int) -> str:
    digest = hashlib.sha256(text.encode()).digest()
    return "".join(ID_LETTERS[byte % len(ID_LETTERS)] for byte in digest[:length])
