"""The completions here are model-written. The markers are those of open models, or invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tom_cmv.prompts.final_text import final_text

DRAFT = "The second one seems weak.\nANSWER: B\nNow to write it."
ANSWERS = ["ANSWER: A", '{"verdict": "yes"}', "Replies:\n1. Fares pay for it.\n2. Few switch."]

# What opens the thinking, what stands between it and the answer, and what follows the answer.
MARKERS = {
    "qwen": ("<think>\n", "\n</think>\n\n", "<|im_end|>"),
    "deepseek": ("<think>", "</think>", "<｜end▁of▁sentence｜>"),
    "gpt-oss": (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    "gpt-oss, stripped": ("analysis", "assistantfinal", ""),
    "gemma": ("<|channel>thought\n", "<channel|>", "<turn|>"),
    "medgemma": ("<unused94>thought\n", "<unused95>", "<end_of_turn>"),
    "mistral": ("[THINK]", "[/THINK]", "</s>"),
    "kimi-vl": ("◁think▷", "◁/think▷", "<|im_end|>"),
    "kimi": (
        "<|open|>think<|sep|>",
        "<|close|>think<|sep|><|open|>response<|sep|>",
        "<|close|>response<|sep|><|close|>message<|sep|>",
    ),
    "seed": ("<seed:think>", "</seed:think>", "<seed:eos>"),
    "cohere": (
        "<|START_THINKING|>",
        "<|END_THINKING|><|START_RESPONSE|>",
        "<|END_RESPONSE|><|END_OF_TURN_TOKEN|>",
    ),
    "granite": ("<think>", "</think><response>", "</response><|end_of_text|>"),
    "hunyuan": ("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
    "hunyuan, suffixed": ("<think:6124c78e>", "</think:6124c78e>", ""),
    "exaone": ("<thought>\n", "\n</thought>\n", "[|endofturn|]"),
    "minimax": ("<mm:think>", "</mm:think>", "[e~["),
    "solar": ("<|think|>", "<|end|><|begin|>assistant<|content|>", "<|flush|>"),
    "apertus": ("<|inner_prefix|>", "<|inner_suffix|>", "<|assistant_end|>"),
    "plamo": ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>", "<|plamo:tag|>"),
    "muse": (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
    "inkling": (
        "<|content_thinking|>",
        "<|end_message|><|message_model|><|content_text|>",
        "<|end_message|><|content_model_end_sampling|>",
    ),
    "pangu": ("[unused16]", "[unused17]", "[unused10]"),
    "attributes": ('<think signature="a1">\n', "\n</think>\n", ""),
    "spaced": ("<think> ", " </think> ", " <|eot_id|>\n"),
    "invented tag": ("<ponder>\n", "\n</ponder>\n", "<|fin|>"),
    "invented token": ("<|mull|>", "<|speak|>", "<|halt|>"),
    "invented brackets": ("[MUSING]", "[/MUSING]", ""),
    "invented channel": ("<|lane|>mulling<|go|>", "<|lane|>final<|go|>", ""),
}
families = pytest.mark.parametrize("family", MARKERS)


@families
def test_only_the_answer_is_left(family):
    opening, between, end = MARKERS[family]
    for answer in ANSWERS:
        assert final_text(opening + DRAFT + between + answer + end).strip() == answer


@families
def test_the_chat_template_may_have_opened_the_thinking(family):
    _, between, end = MARKERS[family]
    for answer in ANSWERS:
        assert final_text(DRAFT + between + answer + end).strip() == answer


@pytest.mark.parametrize("family", [name for name in MARKERS if name != "invented channel"])
def test_thinking_that_was_cut_off_leaves_nothing(family):
    assert final_text(MARKERS[family][0] + DRAFT, cut_off=True) == ""


@families
def test_an_answer_that_was_cut_off_is_kept(family):
    opening, between, _ = MARKERS[family]
    assert final_text(opening + DRAFT + between + "It is tr", cut_off=True).strip() == "It is tr"


@pytest.mark.parametrize(
    "frame",
    [
        "Here is my thought process:\n{draft}\nHere is my response:\n{answer}",
        "Here are my reasoning steps:\n{draft}\n[BEGIN FINAL RESPONSE]\n{answer}\n"
        "[END FINAL RESPONSE]<|end|>",
        "Thinking...\n{draft}\n...done thinking.\n\n{answer}",
        "```thinking\n{draft}\n```\n{answer}",
        "<|start thinking|>{draft}<|end thinking|>{answer}",
        "«think»{draft}«/think»{answer}",
        "<response_analysis>{draft}</response_analysis>{answer}",
        "thought\n{draft}{answer}",
        "analysis {draft} assistant final {answer}",
        "{draft}thinkresponse{answer}responsemessage",
        "<|channel>thought\n<channel|>{answer}",
        "<unused94>thought\n<unused95>{answer}",
        "<|think|>{draft}<|think|>{answer}",
        "<think>{draft}</think>\n<think>{draft}</think>{answer}",
        "<think>I end this with `</think>`. {draft}</think>{answer}",
        "<think>1. Check the count </think>\n{answer}",
        "<seed:think>a<seed:cot_budget_reflect>b</seed:cot_budget_reflect>{draft}</seed:think>{answer}",
        "{answer}\n<think>{draft}",
        "<answer>{answer}</answer>",
        "<|begin_of_box|>{answer}<|end_of_box|>",
        "<s>{answer}</s></s><pad><pad>",
        "{answer}<|im_end|>\n<|im_start|>user\nMore.<|im_end|>\n<|im_start|>assistant\n{draft}",
        "{answer}<|endoftext|>{draft}",
        "{answer}<|user|>\n{draft}",
        "<|im_start|>user\nWhich?<|im_end|>\n<|im_start|>assistant\n{answer}<|im_end|>",
        "```json\n{answer}\n```",
    ],
)
def test_other_ways_to_frame_an_answer(frame):
    for answer in ANSWERS:
        assert final_text(frame.format(draft=DRAFT, answer=answer)).strip() == answer


@pytest.mark.parametrize(
    "completion",
    [
        f"<think>{DRAFT}",
        f"{DRAFT}</think>",
        f"analysis{DRAFT}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|>",
        f"<seed:think>a<seed:cot_budget_reflect>b</seed:cot_budget_reflect>{DRAFT}",
    ],
)
def test_thinking_alone_leaves_nothing_whatever_the_stop_reason(completion):
    assert final_text(completion) == ""


@pytest.mark.parametrize(
    "mention",
    ["<think>", "</think>", "<think>...</think>", "[THINK]", "<|im_end|>", "<channel|>", "</s>"],
)
@pytest.mark.parametrize(
    "sentence",
    [
        "1. A {} tag proves nothing.\n2. Nor does length.",
        "1. {} is only a token.\n2. So is any word.",
        "1. It only prints {}.\n2. That is no proof.",
        "1. It only prints {}\n2. That is no proof.",
        "It prints `{}` First.",
        'It prints "{}", and no more.',
        '{{"reason": "It has a {} in it.", "verdict": "no"}}',
    ],
)
def test_a_marker_that_is_only_mentioned_stays(sentence, mention):
    text = sentence.format(mention)
    assert final_text(text) == final_text(text, cut_off=True) == text
    assert final_text(f"<think>{DRAFT}</think>{text}<|im_end|>") == text


@pytest.mark.parametrize(
    "text",
    [
        "<b>ANSWER: A</b>\nIt is the kinder one.",
        "It is <mark>Plainly</mark> Wrong.\n<aside>Or so I say.</aside>\nANSWER: A",
        "[ANALYSIS]\nThe first is kinder.\nANSWER: A",
        "analysis of the two shows that the first is kinder.",
        "If x<y and y>z, see [1] and [OP].",
        "My assistant finally left.",
    ],
)
def test_ordinary_writing_is_unchanged(text):
    assert final_text(text) == text


@pytest.mark.parametrize(
    "token", ["<extra_id_1>", "<SPECIAL_12>", "[PAD][PAD]", " </s>", "<|fin|>"]
)
def test_an_unknown_end_token_is_removed(token):
    assert final_text(f"It is the first.{token}").strip() == "It is the first."


@given(st.text(st.characters(codec="ascii", categories=["L", "N", "Zs"]), min_size=1), st.data())
def test_no_thinking_reaches_the_answer(thinking, data):
    opening, between, end = data.draw(st.sampled_from(list(MARKERS.values())))
    assert final_text(f"{opening}So {thinking}.{between}ANSWER: A{end}").strip() == "ANSWER: A"


@pytest.mark.parametrize("marker", ["</rant>", "【source】", "[/quote]", "</s>", "<|end|>"])
def test_a_marker_inside_a_json_string_stays(marker):
    text = f'{{"reason": "It says \\"no\\".{marker} Then it stops.", "verdict": "no"}}'
    assert final_text(text) == text


@pytest.mark.parametrize("end", ["<|end|>\n", "<|end|><|assistant|>", "<|eom_id|>\n"])
@pytest.mark.parametrize("rest", ["Done", "Buses are old. " * 50, "1. Bake.\n2. Serve.", DRAFT])
def test_the_end_of_a_message_ends_an_answer(end, rest):
    for answer in ANSWERS:
        assert final_text(answer + end + rest) == answer
        assert final_text(f"<think>{DRAFT}</think>{answer}{end}{rest}", cut_off=True) == answer


@pytest.mark.parametrize(
    "frame",
    [
        "<mine>\n{}\n</mine>\nI hope that helps.",
        "[MINE]{}[/MINE] Let me know.",
        "{}<|fin|>\nDone",
    ],
)
def test_a_closing_remark_does_not_replace_an_answer(frame):
    for answer in ANSWERS:
        assert final_text(frame.format(answer)).strip() == answer


@families
@pytest.mark.parametrize("draft", [DRAFT, "Replies:\n1. Money.\n2. Time.", "- Money.\n- Time."])
@pytest.mark.parametrize(
    "answer",
    [
        *ANSWERS,
        "A",
        "\\boxed{A}",
        "answer: a",
        "Reply A is kinder.",
        "Sorry, I can't write these replies.",
        "1. Go.\n2. Stay.",
    ],
)
def test_any_answer_replaces_a_draft_that_looks_finished(family, draft, answer):
    opening, between, end = MARKERS[family]
    assert final_text(opening + draft + between + answer + end).strip() == answer
    assert final_text(draft + between + answer + end).strip() == answer


@pytest.mark.parametrize("between", ["</think>", "<|end|><|channel|>final<|message|>"])
def test_a_remark_replaces_a_draft_that_is_marked_as_one(between):
    assert final_text(f"1. Money.\n2. Time.{between}I hope that helps.") == "I hope that helps."
