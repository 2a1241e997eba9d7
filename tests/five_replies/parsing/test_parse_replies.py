"""The completions here are model-written."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import REPLIES, numbered
from tom_cmv import parse_replies

LIST = numbered(REPLIES)
THOUGHTS = [f"The poster cares about point {letter}." for letter in "abcdef"]
REASONING = numbered(THOUGHTS)

ITEM_FORMS = [
    "{n}. {text}",
    "{n}) {text}",
    "({n}) {text}",
    "[{n}] {text}",
    "{n}: {text}",
    "{n} - {text}",
    "{n}.{text}",
    "1. {text}",
    "   {n}. {text}",
    "- {text}",
    "* {text}",
    "• {text}",
    "**{n}.** {text}",
    "**{n}. {text}**",
    "{n}. **{text}**",
    "{n}. *{text}*",
    '{n}. "{text}"',
    "{n}. “{text}”",
    "{n}. '{text}'",
    "{n}. > {text}",
    "{n}. {text} (7 words)",
    "### {n}. {text}",
    "{n}.\n{text}",
    "Reply {n}: {text}",
    "Reply #{n} - {text}",
    "Response {n}. {text}",
    "Reply {n} (practical): {text}",
    "**Reply {n}:** {text}",
    "**Reply {n}**: {text}",
    "**Reply {n}**\n{text}",
    "### Reply {n}\n\n{text}",
    '**Reply {n}:**\n\n> "{text}"',
    "- **Reply {n}:** {text}",
    "{n}. Reply {n}: {text}",
    '{n}. **Reply {n}:** "{text}"',
    "{n}. **Reply {n}**:\n   - {text}",
    "{n}. **Cost**\n   - Reasoning: they fear it.\n   - Reply: {text}",
    "{n}. {text}\n   *Rationale:* it speaks to their fear.",
    '{n}. "{text}"\nThis response shows that the poster is open to change.',
    '{n}. "Replies:"\n{text}',
    '{n}. Replies: "{text}"',
    'Replies: {n}. "{text}"',
    '{n}. Argument {n}: "{text}"',
]
FRAMES = [
    "{}",
    "Sure! Here are five replies:\n\n{}\n\nI hope these help.",
    "Replies:\n{}\nLet me know if you want more.",
    f"{REASONING}\n\n**Replies:**\n\n{{}}\n\n---\n\nEach one takes another angle.",
    f"{REASONING}\n\nSo I would say this.\n\n{{}}",
    f"<think>\nReplies:\n{REASONING}\n</think>\n{{}}",
    "## Replies\n{}\n\nWhy they work:\n- They are kind.\n- They are short.",
    "```markdown\n{}\n```",
]


@pytest.mark.parametrize("form", ITEM_FORMS)
def test_every_item_form_in_every_frame(form):
    for frame in FRAMES:
        for between in ("\n", "\n\n", "\r\n"):
            completion = frame.format(numbered(REPLIES, form, between))
            assert parse_replies(completion) == REPLIES, completion


@pytest.mark.parametrize(
    "completion",
    [
        json.dumps(REPLIES),
        json.dumps({"reasoning": THOUGHTS, "replies": REPLIES}, indent=2),
        json.dumps({"replies": [{"id": 1, "text": text} for text in REPLIES]}),
        json.dumps({f"reply_{n}": text for n, text in enumerate(REPLIES, 1)}),
        "\n".join(json.dumps({"reply": text}) for text in REPLIES),
        f"{REASONING}\n```json\n{json.dumps(REPLIES, indent=1)}\n```\nHope that helps!",
        f"Replies: {json.dumps(REPLIES)}",
        json.dumps({"replies": REPLIES})[:-3],
        json.dumps(REPLIES)[:-1] + ",]",
        f"Replies: {numbered(REPLIES, between=' ')}",
        f"I have thought it over. Replies:\n{LIST}",
        "Replies:\n\n" + "\n\n".join(REPLIES) + "\n\nHope this helps!",
        "Replies:\n" + "\n".join(REPLIES),
        f"Replies:\n{REASONING}\n\nOn second thought:\n\nFinal replies:\n{LIST}",
        f"Replies:\n{LIST}\n6. A sixth.\n7. A seventh.",
        f"Replies:\n{LIST}\n\nReplies:",
        f"Replies:\n{numbered(REPLIES[:3])}\n{numbered(REPLIES[3:])}",
        f"{REASONING}\n</think>\n{LIST}",
        f"{LIST}\n\n<think>{REASONING}",
        f"{LIST}\n\nTwo more remarks.\n\n1. Be kind.\n2. Be brief.",
        f"{LIST}\n\n**Reasoning:**\n{REASONING}",
        f"{numbered(THOUGHTS, 'Step {n}: {text}')}\n{LIST}",
        f"1. Think.\n2. Replies:\n{numbered(REPLIES, '   {n}. {text}')}",
        "\n".join(f"{letter}) {text}" for letter, text in zip("abcde", REPLIES, strict=True)),
    ],
)
def test_finds_the_five_replies(completion):
    assert parse_replies(completion) == REPLIES


@pytest.mark.parametrize(
    "completion",
    [
        "",
        " \n",
        "I'm sorry, but I can't help with that.",
        "I can't argue for that.\n\nPlease ask me something else.",
        "Replies:\nI won't write these.",
        f"<think>\nReplies:\n{LIST}",
        f"{REASONING}\n\nReplies:",
        f"{REASONING}\n\nReplies:\n1.",
        f"**Step-by-step reasoning:**\n\n{REASONING}",
        numbered(THOUGHTS, "Step {n}: {text}"),
        json.dumps({"reasoning": THOUGHTS}),
        json.dumps({"error": "refused"}),
        "Replies:\n1. ...\n2. [Reply 2]\n3. <your reply>",
    ],
)
def test_refusals_and_reasoning_give_nothing(completion):
    assert parse_replies(completion) == []


@pytest.mark.parametrize(
    ("completion", "expected"),
    [
        (f'{REASONING}\nReplies:\n1. One.\n2. "Cut of', ["One.", "Cut of"]),
        (f"{REASONING}\n\nHere are five replies:\n1. One.\n2. Two.", ["One.", "Two."]),
        ("Step 1: Think\nStep 2: Write\nHere are five answers:\n1. a\n2. b", ["a", "b"]),
        ("1. a\n2. b\n3. c\n\nAlso:\n\n1. d\n2. e", ["a", "b", "c"]),
        ("1. Costs:\n   1. fuel\n   2. pay\n2. Delays", ["Costs:\nfuel\npay", "Delays"]),
        ("Reply 1: Costs\n1. fuel\n2. pay\nReply 2: Delays", ["Costs\nfuel\npay", "Delays"]),
        (
            "1. It costs\n2.5 million a year.\n2. So no.",
            ["It costs\n2.5 million a year.", "So no."],
        ),
        (
            "1. **Cost**\n\nToo high.\n\n2. **Time**\n\nToo long.\n\nBye.",
            ["Cost\nToo high.", "Time\nToo long."],
        ),
        (
            '1. "Free" is not "fair"\n2. "Free" means paid.',
            ['"Free" is not "fair"', '"Free" means paid.'],
        ),
        ('1. "They say "free" a lot."', ['They say "free" a lot.']),
        ('1. Look:\n["a", "b"]\n2. Two.', ['Look:\n["a", "b"]', "Two."]),
        ("1. 🙂\n2. 不对。\n3. Same.\n4. Same.", ["🙂", "不对。", "Same.", "Same."]),
        ("1. Read the replies: they differ.\n2. Two.", ["Read the replies: they differ.", "Two."]),
    ],
)
def test_keeps_what_belongs_to_a_reply(completion, expected):
    assert parse_replies(completion) == expected


REAL = json.loads(Path(__file__).with_name("smollm2_completions.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", REAL, ids=lambda case: case["model"])
def test_what_the_small_models_really_wrote_for_the_sample(case):
    assert parse_replies(case["completion"]) == case["replies"]


fragments = st.sampled_from(
    [
        "\n",
        "\n\n",
        " ",
        "1. ",
        "2) ",
        "- ",
        "**",
        '"',
        "'",
        "Replies:",
        "Reply 1:",
        "<think>",
        "</think>",
        '["',
        '{"',
        "]",
        "ſix",
        "٣.",
    ]
)


@given(st.lists(fragments | st.text(max_size=6), max_size=40).map("".join))
def test_any_text_gives_at_most_five_replies_that_are_not_blank(completion):
    replies = parse_replies(completion)
    assert len(replies) <= 5
    assert all(reply and reply == reply.strip() for reply in replies)
