"""The paper's five conditions and our controls, which differ in what is said of the poster."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from tom_cmv.states.emotion import SENTIMENT_OF, SENTIMENTS
from tom_cmv.states.intent import OUT_OF_SCOPE
from tom_cmv.states.reader import MentalStates
from tom_cmv.support.errors import TomCmvError

States = Mapping[str, Any]  # The keys are the corpus's state columns.
STATES = [state.name for state in fields(MentalStates)]
LIKELY_READING_GAIN = 3.5  # In points. One capable model gained about this much on each task.
MORE_ITEMS = (
    "A real gain may well be smaller. For a model that was not tuned on it, the whole of "
    "tan2016-train is about four times the size of tan2016."
)
TAKE_INTO_ACCOUNT = "Take the poster's state of mind into account."


def _sentiment(states: States) -> str:
    return f"Sentiment: {states['sentiment']}."


def _emotion(states: States) -> str:
    line = f"Emotion: {states['title_emotion']} in the title, {states['body_emotion']} in the body."
    if states["emotion_phrases"]:
        line += f" The words that carry the most feeling: {_quoted(states['emotion_phrases'])}."
    return line


def _intent(states: States) -> str:
    parts = [] if states["intent"] == OUT_OF_SCOPE else [states["intent"].replace("_", " ")]
    if states["intent_phrases"]:
        parts.append(f"what they are after shows most in {_quoted(states['intent_phrases'])}")
    return f"Intent: {'; '.join(parts) or 'unclear'}."


def _quoted(phrases: list[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in phrases)


def _told(*states: Callable[[States], str]) -> Callable[[States], str]:
    return lambda post: "\n".join([TAKE_INTO_ACCOUNT, *(state(post) for state in states)])


_combined = _told(_sentiment, _emotion, _intent)


def _placebo(post: States) -> str:
    return _combined(post["placebo_states"])


def _keywords(post: States) -> str:
    """Returns a block with the same phrases that `combined` quotes, and no mental state."""
    phrases = list(dict.fromkeys([*post["emotion_phrases"], *post["intent_phrases"]]))
    return f"Take the post's key phrases into account.\nKey phrases: {_quoted(phrases) or 'none'}."


def _self_inferred(post: States) -> str:
    return (
        f"{TAKE_INTO_ACCOUNT} Begin your answer by stating it yourself, in three lines:\n"
        f"Sentiment: one of {', '.join(SENTIMENTS)}.\n"
        f"Emotion: one of {', '.join(sorted(SENTIMENT_OF))}.\n"
        "Intent: what they are after, in a few words."
    )


@dataclass(frozen=True)
class Condition:
    """A variant of the prompt. `block` writes what it says of a post's author."""

    name: str
    block: Callable[[States], str]
    meaning: str = ""  # It completes "the prompt…", where the report explains the condition.
    is_control: bool = False  # A control is ours, and the other conditions are the paper's.
    needs_states: bool = True
    needs_other_post: bool = False
    asks_for_states: bool = False  # The model states them itself, before its answer.
    definition: Mapping[str, Any] | None = None  # A condition made from files records them here.
    # The prompt shows these in place of the item's own. The scorers still see the whole item.
    replaces: Mapping[str, str] = field(default_factory=dict)
    tables: Sequence[str] = ("posts", "pairs")  # It can be run on these.


class Contrast(NamedTuple):
    """A condition that the report sets against others, beside setting each against baseline."""

    condition: str
    against: Sequence[str]
    family: str  # Its tests are corrected together, and results.json lists them under this name.
    title: str
    meaning: str


def digest_of_definition(definition: Mapping[str, Any]) -> str:
    """Returns a definition's hash, which tells apart two conditions that have one name."""
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


CONDITIONS = {
    condition.name: condition
    for condition in (
        Condition("baseline", lambda post: "", needs_states=False),
        Condition("sentiment", _told(_sentiment), "names the poster's sentiment"),
        Condition("emotion", _told(_emotion), "names the poster's emotion"),
        Condition("intent", _told(_intent), "names the poster's intent"),
        Condition("combined", _combined),
        Condition(
            "placebo",
            _placebo,
            "names another poster's states",
            is_control=True,
            needs_other_post=True,
        ),
        Condition("keywords", _keywords, "repeats the post's key phrases", is_control=True),
        Condition(
            "self_inferred",
            _self_inferred,
            "asks the model to name the states itself",
            is_control=True,
            needs_states=False,
            asks_for_states=True,
        ),
        Condition(
            "title_only",
            lambda post: "",
            "shows the post's title, and not the poster's reasons",
            is_control=True,
            needs_states=False,
            replaces={"body": "(The body of the post is not shown. Answer all the same.)"},
        ),
        Condition(
            "no_post",
            lambda post: "",
            "shows the two replies, and nothing of the post",
            is_control=True,
            needs_states=False,
            replaces={
                "title": "(The title is not shown. Answer all the same.)",
                "body": "(The post is not shown. Answer all the same.)",
            },
            tables=("pairs",),
        ),
    )
}
# These two are filled from the file that `tom-cmv states` writes. summary is described's control.
FROM_STATES_FILE = {
    "described": (
        f"{TAKE_INTO_ACCOUNT}\nWhat they believe, and why: {{believes}}\n"
        "What they want: {wants}\nWhat they feel: {feels}\n"
        "What would change their mind: {would_change}"
    ),
    "summary": "Take this summary of the post into account.\nSummary: {summary}",
}
OUR_NAMES = [*CONDITIONS, *FROM_STATES_FILE]
CONTROLS = [name for name, condition in CONDITIONS.items() if condition.is_control]
WITHHOLDING = [name for name, condition in CONDITIONS.items() if condition.replaces]
PAPER_CONDITIONS = [name for name in CONDITIONS if name not in CONTROLS]
# A report's first screen explains baseline and combined.
MEANINGS = {name: c.meaning for name, c in CONDITIONS.items() if c.meaning} | {
    "described": "holds a model's account of what the poster believes, wants and feels",
    "summary": "holds a plain summary of the post",
}
CONTRASTS = (
    Contrast(
        "combined",
        against=[name for name in CONTROLS if name not in WITHHOLDING],
        family="controls",
        title="Controls",
        meaning="These ablations test whether a gain comes from a longer prompt, or from repeating "
        "the post's words. placebo is the combined prompt with another post's states. keywords "
        "gives the same phrases as combined and names no mental state. In self_inferred the model "
        "states them itself. The states themselves help only if combined is higher than both "
        "placebo and keywords.",
    ),
    Contrast(
        "described",
        against=("baseline", "combined", "summary"),
        family="described",
        title="Does knowing the mind help?",
        meaning="Under described, the prompt holds a model's account of what the poster believes, "
        "wants and feels, and of what would change their mind. Under summary, it holds a plain "
        "summary of the same length. Knowing the mind helps only if described is higher than "
        "both baseline and summary.",
    ),
)


def plain_name_of(condition: str) -> str:
    """Returns a condition's name without the " #digest" that may follow it.

    Conditions that were made from different files carry a digest after their name.
    """
    return condition.partition(" #")[0]


def asks_for_states(name: str | None) -> bool:
    """Returns whether the named condition has the model state the poster's states itself."""
    return name in CONDITIONS and CONDITIONS[name].asks_for_states


def no_states(condition: str) -> TomCmvError:
    """Returns the error for a condition that needs states which the corpus lacks."""
    return TomCmvError(
        f"{condition} needs the posters' mental states, and this corpus was built without them. "
        "Add them with `tom-cmv build CORPUS --out CORPUS`."
    )


def in_table_order(names: Iterable[str]) -> list[str]:
    """Returns the distinct names, with our conditions in their order and then others by name."""
    present = set(names)
    return [name for name in OUR_NAMES if name in present] + sorted(present - set(OUR_NAMES))


def typed_names(typed: str) -> list[str]:
    """Splits a comma-separated list into distinct lowercase names, and refuses an empty one."""
    names = list(dict.fromkeys(name.strip().lower() for name in typed.split(",") if name.strip()))
    if not names:
        raise TomCmvError(f"No condition is named. Choose from {', '.join(OUR_NAMES)}.")
    return names
