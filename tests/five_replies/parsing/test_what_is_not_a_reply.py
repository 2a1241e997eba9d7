"""Thinking, plans, sources and remarks around the replies. The completions are model-written."""

import json

import pytest

from tests.support import REPLIES, numbered
from tom_cmv import parse_replies
from tom_cmv.five_replies.parsing.parser import find_replies
from tom_cmv.five_replies.parsing.stated_states import stated_states, without_stated_states

LIST = numbered(REPLIES)
STEPS = ["Read the post.", "Find the claim.", "List angles.", "Keep it short.", "Count the words."]
PLAN = numbered(STEPS)
DRAFT = f"We need five.\n\nReplies:\n{numbered(['Money.', 'Time.', 'Cars.', 'Aid.', 'Cuts.'])}"
TITLES = ["A yearly report", "A rider survey", "A city audit", "A study", "A news article"]
LEAD_INS = ["", "Replies:\n", "Here are five replies:\n\n", f"{PLAN}\n\nMy counterarguments:\n"]


@pytest.mark.parametrize(
    "frame",
    [
        "analysis{}\n\nNow write it.assistantfinal{}",
        "<|channel>thought\n{}<channel|>{}<turn|>",
        "{}[/THINK]{}</s>",
        "thought\n{}\n\nNow write it.{}",
        "{}</ponder>{}<|fin|>",
    ],
)
@pytest.mark.parametrize("answer", [LIST, f"Replies:\n{LIST}", f"**Replies:**\n{LIST}"])
def test_the_draft_is_never_taken(frame, answer):
    assert parse_replies(frame.format(DRAFT, answer)) == REPLIES


def test_the_header_may_be_joined_to_thinking_whose_markers_were_stripped():
    assert parse_replies(f"{DRAFT}\n\nNow write it.Replies:\n{LIST}") == REPLIES


@pytest.mark.parametrize(
    "completion",
    [
        f"Okay, they want free buses. Let me plan.\n\n{PLAN}",
        f"Sie wollen freie Busse.\n\n{numbered(['Lesen.', 'Planen.', 'Schrei'])}",
        PLAN,
        f"Here's a thinking process:\n\n{PLAN}\n\nReply 1: Money.\nReply 2: Ti",
        f"Thinking Process:\n\n1. Draft:\n    Replies:\n{numbered(STEPS, '    {n}. {text}')}",
        f"{DRAFT}\n\nWait, these are too short. Let me cou",
        f"thought\n{DRAFT}",
    ],
)
def test_a_plan_or_draft_that_was_cut_off_gives_nothing(completion):
    assert find_replies(completion, cut_off=True) == []


@pytest.mark.parametrize(
    "completion",
    [
        LIST,
        f"Sure, here is my take:\n{LIST}",
        f"{PLAN}\n\nReplies:\n{LIST}",
        f"Thinking Process:\n{PLAN}\n\nReplies:\n{LIST}",
        f"{PLAN}\n\nHere are five replies:\n{LIST}",
        f"{PLAN}\n\n{numbered(REPLIES, 'Reply {n}: {text}')}",
        json.dumps({"replies": REPLIES})[:-3],
    ],
)
def test_replies_that_were_cut_off_are_kept(completion):
    assert find_replies(completion[:-5], cut_off=True) == [*REPLIES[:4], REPLIES[4][:-5]]


@pytest.mark.parametrize("lead_in", LEAD_INS)
@pytest.mark.parametrize(
    "appendix",
    [
        f"\n\nSources:\n\n{numbered(TITLES, '* {text}')}",
        f"\n\n### References\n{numbered(TITLES)}",
        f"\n**Further reading**\n{numbered(TITLES, '[{n}] {text}')}",
        f"\n\nHere are some sources you could cite:\n{numbered(TITLES)}",
        f"\n\n**Worth a look:**\n{numbered(TITLES, '- {text}')}",
        f"\n\n| Reply | Basis |\n|---|---|\n{numbered(TITLES, '| {n} | {text} |')}",
        "\nEvery city differs, and the poster may weigh these in another way.",
        "<|im_end|>",
        "\n<|eot_id|>",
    ],
)
def test_what_follows_the_replies_is_left_out(lead_in, appendix):
    assert parse_replies(lead_in + LIST + appendix) == REPLIES


def test_sources_never_make_up_the_number():
    sources = f"\n\nSources:\n{numbered(TITLES)}"
    assert parse_replies(f"Replies:\n{numbered(REPLIES[:3])}{sources}") == REPLIES[:3]
    assert parse_replies("Replies:\n" + "\n\n".join(REPLIES) + sources) == REPLIES
    assert parse_replies(f"I won't argue this.{sources}") == []


def test_a_revised_list_replaces_the_announced_one():
    assert parse_replies(f"Here are five replies:\n{PLAN}\n\nBetter responses:\n{LIST}") == REPLIES


@pytest.mark.parametrize("lead_in", LEAD_INS)
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("| # | Reply |\n|---|---|", "| {n} | {text} |"),
        ("| Reply | Angle | Text |\n| :-: | :-- | --: |", '| Reply {n} | Cost | "{text}" |'),
        ("No. | Response\n--- | ---", "{n} | {text}"),
        ("| Reply | Why |\n|-|-|", "| {text} | It speaks to what the poster cares about most. |"),
    ],
)
def test_a_table_gives_one_reply_a_row(lead_in, header, row):
    assert parse_replies(f"{lead_in}{header}\n{numbered(REPLIES, row)}\n\nGood luck!") == REPLIES


def test_a_table_of_reasoning_is_not_taken():
    table = f"| Belief | Weakness |\n|---|---|\n{numbered(STEPS, '| {n} | {text} |')}"
    assert parse_replies(table) == []
    assert parse_replies(f"{table}\n\n{LIST}") == REPLIES


@pytest.mark.parametrize(
    "reply",
    [
        "This response assumes that the buses have room.",
        "This reply proves nothing about cost.",
        "A <think> tag is not a thought.",
        "<think> tags are not thoughts.",
        "Ending on </think> is no proof.",
        "Good luck paying for it.",
        "Feel free to check the budget.",
        "Sources of money are few.",
        "Explanation: the fares pay the drivers.",
    ],
)
def test_a_reply_may_look_like_what_surrounds_one(reply):
    for position in range(5):
        replies = [*REPLIES[:position], reply, *REPLIES[position + 1 :]]
        assert parse_replies(f"Replies:\n{numbered(replies)}") == replies
        titled = numbered(replies, "{n}. **Cost**\n{text}", "\n\n")
        assert parse_replies(titled) == [f"Cost\n{text}" for text in replies]
    replies = [REPLIES[0], reply, *REPLIES[2:]]
    if not reply.startswith("Explanation:"):  # With no number, that is a comment.
        assert parse_replies("Replies:\n" + "\n\n".join(replies)) == replies


def test_the_last_reply_keeps_its_wrapped_line():
    completion = f"{numbered(REPLIES[:4])}\n5. Somebody still\npays the driver."
    assert parse_replies(completion) == [*REPLIES[:4], "Somebody still\npays the driver."]


def test_states_that_were_drafted_while_thinking_are_not_replies():
    states = "1. Sentiment: negative\n2. Emotion: anger\n3. Intent: to vent\n"
    assert parse_replies(without_stated_states(f"<think>\n{states}</think>\n{states}")) == []


@pytest.mark.parametrize("unit", [" ", "*", "_", "* ", "\n", "- \n", "<|", "Replies:\n"])
def test_a_model_that_is_stuck_still_has_its_replies_read(unit):
    """A parser whose time grew with the square of the length would need hours for these."""
    loop = unit * (500_000 // len(unit))
    assert parse_replies(f"1. {loop}x\n\nReplies:\n{LIST}") == REPLIES
    assert parse_replies(f"Replies:\n{LIST}\n\n{loop}") == REPLIES
    assert stated_states(f"Intent: to vent\n{loop}x") == {"intent": "to vent"}


@pytest.mark.parametrize(
    "announcement",
    [
        "Replies:",
        "Here are five replies:",
        "Here are 5 thought-provoking replies:",
        "Here are five counterarguments.",
    ],
)
@pytest.mark.parametrize("form", ["{n}. {text}", "- {text}", "- Reply {n}: {text}"])
@pytest.mark.parametrize(
    "lead_in",
    [
        "Each reply takes a different approach:",
        "Each reply takes a different approach.",
        "**Why these replies work:**",
        "### Summary of the arguments",
        "Key arguments:",
        "Here are the strategies that I used in these responses:",
        "Here are the reasons why the replies may work:",
        "Here are the main themes of the replies:",
        "In these answers, I have tried to:",
        "They rest on five ideas, which the poster may not have met before, and I list them here:",
    ],
)
def test_a_list_about_the_announced_replies_is_not_taken(announcement, form, lead_in):
    completion = f"{announcement}\n\n{LIST}\n\n{lead_in}\n{numbered(STEPS, form)}"
    assert parse_replies(completion) == REPLIES


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("title", ["", "Smaller steps", "Would some smaller steps not do as well?"])
@pytest.mark.parametrize("indent", ["", "   "])
def test_the_last_reply_keeps_the_list_that_it_introduces(gap, title, indent):
    heading = f"**{title}**\n{indent}" if title else ""
    earlier = numbered(REPLIES[:4], f"{{n}}. {heading}{{text}}", gap)
    bullets = f"{indent}- a trial\n{indent}- an exemption\n{indent}- a review"
    completion = f"{earlier}{gap}5. {heading}Three changes would do:{gap}{bullets}\n\nEnjoy."
    whole = f"{title}\nThree changes would do:\na trial\nan exemption\na review"
    assert parse_replies(completion)[4] == whole.strip()


@pytest.mark.parametrize("heading", ["Now, the replies:", "**Final Answer:**", "And so:"])
def test_replies_replace_a_much_shorter_list_that_was_announced(heading):
    points = numbered(["Cost", "Time", "Cars", "Aid", "Cuts"])
    completion = f"Here are the points that my replies should make:\n{points}\n\n{heading}\n{LIST}"
    assert parse_replies(completion) == REPLIES


@pytest.mark.parametrize(
    "completion",
    [
        "Replies:\n" + numbered(REPLIES, "- **Reply:** {text}\n- **Why it works:** It is kind."),
        "Replies:\n" + numbered(REPLIES, "{text}\n\nExplanation: It is kind.", "\n\n"),
        f"{LIST}\n\n{numbered(REPLIES, '{n}. Reasoning: {text}')}",
    ],
)
def test_a_comment_that_stands_by_itself_is_no_reply(completion):
    assert parse_replies(completion) == REPLIES
