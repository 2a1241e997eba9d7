"""The letter of an answer, and the figures made from many."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tom_cmv
from tom_cmv.pair_choice.letters import letter_in

REASONING = "The poster cares most about cost, and one reply meets that worry.\n\n"
ASKED_FOR = [
    "ANSWER: A",
    "**Answer:** Reply A.",
    "### ANSWER:\n**(A)**<|im_end|>",
    "Final answer: $\\boxed{A}$",
    "ANSWER: \\( \\boxed{A} \\)",
    "ANSWER: \\[\n\\boxed{\\mathbf{A}}\n\\]",
    "ANSWER: A seems best",
    "ANSWER: A because it is kinder.",
    "ANSWER: A most likely changed it",
    "ANSWER: A better addresses the cost.",
    "ANSWER: A struck a chord.",
    "ANSWER: A provided evidence.",
    "ANSWER: A, B is vague.",
    "ANSWER: A, B merely repeats the post",
    "ANSWER: A gave evidence",
    "ANSWER: A of course",
    "ANSWER: Probably A",
    "ANSWER: I think it is **A**",
    "ANSWER: X = A",
    "ANSWER: A. Some would say the answer is B.",
    "Answer: reply_A meets the poster's doubt.",
    "Answer - Option A",
    "Answer：\u00a0Reply\u202fA",
    "ANSWER: B\nWait, no.\nANSWER: A",
    "ANSWER: B\nI misread it. So, final answer: A",
    "<think>ANSWER: B</think>ANSWER: A",
]
OTHER_CHOICES = [
    "A",
    "**Reply A**",
    "\\boxed{A}",
    "So: <answer>A</answer>",
    "<answer>\nReply A\n</answer>",
    "Choice: A",
    "ANSWER A",
    "A) because it is kind",
    "Reply A is the stronger argument, since it cites a study.",
    "Reply A is more likely to have changed the view.",
    "Reply A is more persuasive than Reply B.",
    "Reply A is the one that changed it.",
    "ANSWER: The reply that changed the view is Reply A.",
    "**Verdict**: Reply A",
    '{"why": "One might say the answer is B.", "answer": "A"}',
    "The answer is A because it cites a study.",
    "It is not easy, but the answer is A.",
    "Reply A changed the view.",
    "I think **Reply A** most likely changed the poster's mind.",
    "Reply B is vague. Reply A is more persuasive.",
    "Reply B did not change the view, so I would choose A.",
    "The reply that changed the poster's view is Reply A.",
    "Reply B is more persuasive at first sight.\n\n\\boxed{A}",
    "**Reply A**\nIt cites a study.\n**Reply B**\nIt is vague.\n\nA",
]
NO_CHOICES = [
    "",
    "ANSWER: A or B",
    "ANSWER: A or ANSWER: B",
    "Answer: Reply A and Reply B",
    "ANSWER: A or B is fine",
    "Reply B is more persuasive.\n\nANSWER: the first",
    "Reply B is one long rant. Reply A gives evidence.",
    "Reply B is more likely to annoy the poster. Reply A meets the reason.",
    "Reply B is better written, but Reply A meets the poster's reason.",
    "Reply B is stronger, but Reply A meets the poster's reason.",
    "ANSWER: Both",
    "ANSWER: X",
    "ANSWER: A is not the one.",
    "Reply A is more persuasive.\nANSWER: Neither",
    "Answer: A good reply meets the poster's reason, and neither does.",
    "Answer: A better reply would cite a study.",
    "Answer: A detailed reply is needed.",
    "The answer is a toss-up.",
    'I must end with "ANSWER: A" or with "ANSWER: B".',
    "Reply A changed the view. Reply B changed the view.",
    "I cannot tell whether Reply A changed the view.",
    "I don't think Reply A changed the view.",
    "Neither Reply A nor Reply B changed the view.",
    "Reply A changed the view? Hard to say.",
    "Reply A changed the subject.",
    "Reply A won't do.",
    "**Reply A**\nIt cites a study.",
    "A. It cites a study.\nB. It is vague.",
    "**A**\nIt cites a study.\n**B**\nIt is vague.",
    "<think>ANSWER: A</think>I cannot tell.",
    "<|channel|>analysis<|message|>ANSWER: A",
]
REMARKS = [
    "Some would say the answer is B, but that reply only repeats the post.",
    "Reply B is more persuasive to most readers.",
    "(With another poster I would write ANSWER: B)",
    "Runner-up choice: B",
    "\\boxed{B}",
]


def both_ways(completion):
    swapped = re.sub(r"(?<![^\W_])[AB]\b", lambda m: "B" if m[0] == "A" else "A", completion)
    return letter_in(completion), letter_in(swapped)


@pytest.mark.parametrize("choice", ASKED_FOR + OTHER_CHOICES)
def test_a_choice_is_read_for_either_letter(choice):
    assert both_ways(choice) == both_ways(REASONING + choice) == ("A", "B")


@pytest.mark.parametrize("completion", NO_CHOICES)
def test_what_is_no_choice_gives_no_letter(completion):
    assert both_ways(completion) == both_ways(REASONING + completion) == (None, None)


@given(st.sampled_from(REMARKS), st.sampled_from(ASKED_FOR), st.sampled_from(REMARKS))
def test_the_answer_line_wins_over_prose(before, line, after):
    assert both_ways(f"{before}\n\n{line}\n\n{after}") == ("A", "B")


@pytest.mark.parametrize(
    "remark",
    [
        "Answer: B would be wrong, since it repeats the post.",
        "Suppose that the poster cared about cost. Answer: B would then be right.",
        "Answer - B repeats the post.",
    ],
)
def test_a_remark_that_looks_like_an_answer_line_changes_nothing(remark):
    for line in ("ANSWER: A", "ANSWER: A seems best", "Answer: A."):
        assert both_ways(f"{line}\n\n{remark}") == ("A", "B")


@given(st.lists(st.sampled_from(" ".join(ASKED_FOR + OTHER_CHOICES + NO_CHOICES).split(" "))))
def test_swapping_the_letters_swaps_the_result(words):
    for start in ("", "ANSWER: A "):
        text = start + " ".join(word for word in words if word != "a")
        assert both_ways(text) in [("A", "B"), ("B", "A"), (None, None)]


def test_a_small_letter_and_a_letter_before_its_reasons_count():
    assert letter_in("answer: b") == letter_in(" B.\n\nIt cites a study.") == "B"


def test_reasoning_that_was_cut_off_is_no_choice():
    assert letter_in("A", cut_off=True) == letter_in("ANSWER: A\nIt is", cut_off=True) == "A"
    assert letter_in("Reply A is more persuasive at first, but", cut_off=True) is None
    assert letter_in("**Reply A**\nIt is vague.\n**Reply B**", cut_off=True) is None


@pytest.mark.parametrize(
    ("completion", "letter"),
    [
        ("ANSWER: <reply_b>", "B"),
        ("**ANSWER:** `<reply_a>`.", "A"),
        ("ANSWER:\n<reply_b>\n", "B"),
        ("<reply_a>\nIt is quoted.\n</reply_a>\nANSWER: <reply_b>Its text.</reply_b>", "B"),
        ("<reply_b>", "B"),
        ("I cannot choose.\n\n<reply_a>", None),
        ("ANSWER: <reply_a> or <reply_b>", None),
        ("<reply_a>\nIt is quoted.\n</reply_a>", None),
    ],
)
def test_our_own_tag_names_a_reply(completion, letter):
    assert tom_cmv.parse_choice(completion) == letter
