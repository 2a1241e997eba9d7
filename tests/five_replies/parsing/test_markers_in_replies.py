"""Markers that stand in or around good replies. The completions are model-written."""

import json

import pytest

from tests.support import REPLIES, numbered
from tom_cmv import parse_replies

LIST = numbered(REPLIES)
LAYOUTS = {
    "numbers": numbered,
    "header": lambda replies: f"Replies:\n{numbered(replies)}\n\nI hope these help.",
    "labels": lambda replies: numbered(replies, "**Reply {n}:**\n{text}\n"),
    "bullets": lambda replies: numbered(replies, "- {text}"),
    "json": lambda replies: json.dumps({"replies": replies}, ensure_ascii=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("place", [0, 1, 4])
@pytest.mark.parametrize(
    "reply",
    [
        "Money is not everything.</rant> So keep the fare.",
        "</sarcasm> They do not.",
        "[quote]Buses are empty.[/quote] No, they are full.",
        "Riders want routes.【source】 They say so.",
        "It never works. [END RANT] Try passes.",
    ],
)
def test_an_unknown_marker_in_a_reply_is_a_part_of_it(layout, place, reply):
    replies = [*REPLIES[:place], reply, *REPLIES[place + 1 :]]
    assert parse_replies(LAYOUTS[layout](replies)) == replies


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("marker", ["</rant>", "</s>", "[END]"])
def test_a_list_goes_on_after_a_reply_that_ends_in_a_marker(layout, marker):
    replies = [REPLIES[0], f"What a fine plan.{marker}", *REPLIES[2:]]
    assert parse_replies(LAYOUTS[layout](replies)) == replies


def test_a_stray_token_between_numbered_replies_is_removed():
    assert parse_replies(LIST.replace("\n3.", "<|fin|>\n3.")) == REPLIES


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "frame",
    [
        "{}<|end|>\nSome more text",
        "{}<|end|><|assistant|>Hope it helps",
        "{}<|eom_id|>\nfoo",
        "<mine>\n{}\n</mine>\nLet me know if you want a different tone.",
    ],
)
def test_what_follows_the_replies_does_not_replace_them(layout, frame):
    assert parse_replies(frame.format(LAYOUTS[layout](REPLIES))) == REPLIES


def test_replies_under_a_header_replace_a_plan_that_an_end_token_closed():
    assert parse_replies(f"1. Read.\n2. Write.<|end|>Replies:\n{LIST}") == REPLIES


def test_a_plan_in_unknown_tags_does_not_stand_in_for_an_answer_in_prose():
    prose = "Free buses sound kind, but the fares pay for the routes that poor riders need."
    assert parse_replies(f"<plan>\n{LIST}\n</plan>\n{prose}") == []
