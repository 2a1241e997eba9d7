"""Plans a study in which people choose between the two replies, as a model does."""

import random
import secrets
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.pair_choice.answers import orders_of
from tom_cmv.pair_choice.balance import what_pairs_can_show
from tom_cmv.pair_choice.kind import CHANGED_VIEW as KIND
from tom_cmv.pair_choice.weights import FACTS
from tom_cmv.prompts.conditions import STATES, WITHHOLDING
from tom_cmv.prompts.custom import ConditionRequest
from tom_cmv.prompts.samples import Questions, questions_of
from tom_cmv.ratings.dealing import Hands, deal
from tom_cmv.ratings.drawing import PlanOptions, check_raters, sheets_of
from tom_cmv.ratings.plan import ID_LETTERS, PEOPLE, Choice, ChoicePlan, RatedPost
from tom_cmv.results.samples import facts_of
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter

WORDS_A_MINUTE = 240  # Adults read non-fiction at about this rate (Brysbaert, 2019).
_CONDITIONS = ("baseline", *WITHHOLDING)
_QUESTION = (
    "Which reply changed this poster's view? One of the two did, by the poster's own word, and "
    "the other did not. Guess if you are unsure. Work alone, and neither look up the thread nor "
    "ask an AI."
)


def draw_choices(
    dataset: str | None, title: str, options: PlanOptions, reporter: Reporter
) -> ChoicePlan:
    """Takes one pair from each of a corpus's posts, and deals the pairs to the raters.

    It takes at most `options.posts` pairs. The study's name is `title` with a random suffix.
    """
    conditions = options.conditions or ["baseline"]
    if others := [name for name in conditions if name not in _CONDITIONS]:
        raise TomCmvError(f"People cannot be given {others[0]}. Use {', '.join(_CONDITIONS)}.")
    check_raters(options.raters, conditions)
    corpus = open_corpus(dataset, KIND.table)
    questions = questions_of(KIND, corpus, ConditionRequest("baseline"), None)
    pairs = dict(list(_one_pair_a_post(questions))[: options.posts])
    if len(pairs) < options.posts:
        reporter.notice(f"The corpus has pairs from {len(pairs):,} posts, so the plan takes all.")
    items = [
        Choice(
            model=PEOPLE,
            condition=condition,
            post_id=pair["post_id"],
            pair_id=key,
            number=number,
            text=order.reply_a,
            reply_b=order.reply_b,
            right_letter=order.right_letter,
        )
        for key, pair in pairs.items()
        for condition in conditions
        for number, order in enumerate(orders_of(pair), 1)
    ]
    fields: dict[str, Any] = {
        "seed": options.seed,
        "criterion": _QUESTION,
        "corpus": questions.corpus,
        "template_hash": "",
        "posts": {pair["post_id"]: RatedPost.model_validate(pair) for pair in pairs.values()},
        "items": items,
        "without_replies": [],
    }
    # Two labs may type the very same command, so a random suffix keeps their names apart.
    suffix = "".join(secrets.choice(ID_LETTERS) for _ in range(6))
    name = f"{title}-{suffix}"
    sheets = sheets_of(fields, _in_opposite_orders(items, options))
    return ChoicePlan(
        name=name, package_version=version("tom-cmv"), pairs=pairs, **fields, **sheets
    )


def _one_pair_a_post(questions: Questions) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the id and fields of the first pair of each post.

    The fields include the facts that a pair has when it is read from a log, since people's answers
    are matched with models' by those.
    """
    seen = set()
    for sample in questions.dataset:
        pair = {**(sample.metadata or {})}
        if pair["post_id"] not in seen:
            seen.add(pair["post_id"])
            kept = ["post_id", "created_utc", "title", "body", *STATES]
            kept += ["winner", "loser", "winner_id", "loser_id", *FACTS]
            facts = facts_of(pair, KIND)
            yield str(sample.id), {name: pair[name] for name in kept} | facts


def _in_opposite_orders(items: list[Choice], options: PlanOptions) -> Hands:
    """Deals the pairs so that a pair's two raters see its replies in opposite orders.

    A pair's two orders are adjacent in `items`. Which rater gets which is random.
    """
    rng = random.Random(f"orders {options.seed}")
    undealt = [rng.sample([first, first + 1], 2) for first in range(0, len(items), 2)]
    hands = deal(items[::2], options.raters, options.seed)
    return {rater: [undealt[index].pop() for index in hand] for rater, hand in hands.items()}


def plan_summary(plan: ChoicePlan) -> Iterator[str]:
    """Yields sentences on the plan's reading time, its statistical power and its name."""

    def words(index: int) -> int:
        item = plan.items[index]
        post = plan.post_shown(item)
        return len(" ".join([post.title, post.body, *item.texts]).split())

    most_words = max(sum(map(words, sheet.values())) for sheet in plan.sheets.values())
    minutes = most_words / WORDS_A_MINUTE
    time = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{max(minutes, 1):.0f} min"
    yield (
        f"The longest sheet takes about {time} to read, at {WORDS_A_MINUTE} words a minute, and "
        "deciding takes more. More raters shorten it."
    )
    yield what_pairs_can_show([pair["weight"] for pair in plan.pairs.values()])
    yield f"In a report and in scores.csv, this study is named {plan.name}."
