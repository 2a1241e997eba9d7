"""The three control conditions."""

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import made_up
from tests.runs import evaluate, output, prompt
from tests.support import REPLIES, ROOT, numbered
from tom_cmv.prompts.shuffle import other_posts


def block(text):
    return text.partition("</post>\n\n")[2].partition("\n\nFirst, think")[0]


def test_the_file_runs_three_controls_that_differ_from_baseline_in_one_block():
    logs = evaluate(str(ROOT / "tasks" / "cmv_tom_controls.py"))
    prompts = {log.eval.metadata["condition"]: prompt(log) for log in logs}
    assert "is not shown" in prompts.pop("title_only")
    assert sorted(prompts) == ["keywords", "placebo", "self_inferred"]
    baseline = prompt(evaluate("tom_cmv/baseline")[0])
    for text in prompts.values():
        assert text.replace(f"{block(text)}\n\n", "") == baseline

    post = logs[0].samples[0].metadata
    for phrase in post["emotion_phrases"] + post["intent_phrases"]:
        assert f'"{phrase}"' in block(prompts["keywords"])
        assert f'"{phrase}"' not in prompts["self_inferred"]
    for word in ("sentiment", "emotion", "intent", "feeling", "mind"):
        assert word not in block(prompts["keywords"]).lower()


def test_placebo_gives_another_posts_block_whatever_the_limit():
    def blocks(condition, limit):
        (log,) = evaluate(f"tom_cmv/{condition}", settings={"limit": limit})
        return [block(sample.messages[0].text) for sample in log.samples]

    combined, placebo = blocks("combined", None), blocks("placebo", None)
    assert sorted(combined) == sorted(placebo)
    assert all(a != b for a, b in zip(combined, placebo, strict=True))
    assert blocks("placebo", 1) == placebo[:1]


@given(st.lists(st.text(max_size=3), min_size=2, unique=True))
def test_the_shuffle_leaves_no_post_its_own(ids):
    dealt = other_posts(ids)
    assert dealt == other_posts(reversed(ids)) and sorted(dealt.values()) == sorted(ids)
    assert all(post != other for post, other in dealt.items())


def test_placebo_refuses_a_corpus_of_one(tmp_path):
    corpus = made_up.make_corpus(tmp_path / "one", [made_up.post(0)])
    with pytest.raises(click.ClickException, match="two posts or more"):
        evaluate("tom_cmv/placebo", dataset=str(corpus))


@pytest.mark.parametrize(
    ("after", "replies"),
    [
        ("", []),
        (f"Replies:\n{numbered(REPLIES)}", REPLIES),
        ("Replies:\n1. Intent: it matters in law.", ["Intent: it matters in law."]),
    ],
)
def test_stated_states_are_never_scored(after, replies):
    states = "1. **Sentiment**: negative\n2. Emotion: anger\n3. Intent: to vent\n\n"
    (log,) = evaluate("tom_cmv/self_inferred", outputs=[output(states + after)])
    assert log.samples[0].scores["rouge_l"].answer == numbered(replies)
    assert log.samples[0].scores["replies"].value == len(replies)
