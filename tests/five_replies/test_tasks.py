"""The tasks through Inspect's Python interface, with a scripted model."""

import math

import click
import inspect_ai
import pytest
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

import tom_cmv
from tests.runs import CONDITIONS, GOOD, evaluate, output, prompt, results
from tests.support import ROOT, succeed

TASK_FILE = ROOT / "tasks" / "cmv_tom.py"


def test_the_bare_file_runs_five_conditions_that_differ_only_in_the_state_block():
    logs = {log.eval.metadata["condition"]: log for log in evaluate(str(TASK_FILE))}
    assert sorted(logs) == sorted(CONDITIONS)
    baseline = prompt(logs["baseline"]).split("\n\n")
    for condition, log in logs.items():
        paragraphs = prompt(log).split("\n\n")
        added = "".join(p for p in paragraphs if p not in baseline)
        assert [p for p in paragraphs if p in baseline] == baseline
        for state in ("sentiment", "emotion", "intent"):
            assert (f"{state.title()}:" in added) == (condition in (state, "combined"))
        assert "oos" not in added.replace(".", " ").split()
        assert prompt(log) == prompt(evaluate(f"tom_cmv/{condition}")[0])

    post = logs["combined"].samples[0].metadata
    for value in (
        post["sentiment"],
        post["body_emotion"],
        *post["emotion_phrases"],
        *post["intent_phrases"],
    ):
        assert value in prompt(logs["combined"]).partition("</post>")[2]


def test_a_log_says_what_ran_and_holds_enough_to_score_again():
    (log,) = evaluate(metrics=["rouge_l", "moverscore"], settings={"limit": 2})
    about, sample = log.eval.metadata, log.samples[0]
    assert log.eval.task_version == 3
    assert log.plan.config.temperature == 0.5 and log.plan.config.max_tokens is None
    assert log.eval.dataset.name == "sample (model-written)"
    assert [s.id for s in log.samples] == ["sample01", "sample02"]
    assert len(about["template_hash"]) == len(about["corpus"]["states_hash"]) == 64
    assert sample.metadata["corpus"]["text_hash"] == about["corpus"]["text_hash"]
    assert len(sample.target) == 5 and len(sample.metadata["extra_replies"]) == 1

    again = tom_cmv.score(
        tom_cmv.parse_replies(sample.output.completion), sample.target, "rouge_l,moverscore"
    )
    for name, result in again.items():
        score = sample.scores[name]
        assert score.value == pytest.approx(result.value)
        assert score.metadata["signature"] == about["metric_signatures"][name] == result.signature
        for number, row in enumerate(score.metadata["matrix"], 1):
            assert f"**{max(row):.3f}**" in score.explanation
            line = next(
                x for x in score.explanation.split("\n") if x.startswith(f"**Reply {number}**")
            )
            assert f"**human {row.index(max(row)) + 1}**" in line


def test_replies_stay_text_in_the_explanation():
    (log,) = evaluate(outputs=[output("1. a | b <img src=x> ![c](http://d) $e$\n2. Two.")])
    assert (
        r"a \| b <img src=x> !\[c\](http://d) \$e\$" in log.samples[0].scores["rouge_l"].explanation
    )


def test_refusals_and_cut_offs_are_counted_in_every_epoch_and_warned_of():
    outputs = [
        output(),
        output("I can't help with that."),
        output(f"Replies:\n1. {'bus ' * 600}\n2. Cut of", "max_tokens"),
        output(GOOD, "unknown", tokens=99),
    ]
    settings = {"epochs": 4, "max_tokens": 99}
    (log,) = evaluate(outputs=outputs, metrics="moverscore", settings=settings)
    values = [sample.scores["moverscore"].value for sample in log.samples]
    assert values.count(0.0) == 1
    assert results(log)["moverscore"]["mean"] == pytest.approx(sum(values) / 4)
    assert results(log)["replies"] == {
        "five_replies": 0.5,
        "cut_off": 0.5,
        "moverscore_truncated": 1,
    }
    said = succeed("score", log.location)
    assert "50% of completions had five replies" in said and "50% were cut off" in said


def test_a_clean_run_gives_no_warning():
    (log,) = evaluate(outputs=[output(GOOD, "unknown")])
    assert results(log)["replies"] == {"five_replies": 1, "cut_off": 0}
    assert "Doubtful" not in succeed("score", log.location)


def test_a_fault_in_scoring_is_unscored_and_keeps_the_completion():
    from tom_cmv.five_replies.scorers import SCORERS

    task = inspect_ai.Task([Sample("A post", target=[" "])], scorer=SCORERS["rouge_l"]())
    model = get_model("mockllm/model", custom_outputs=[output()])
    (log,) = inspect_ai.eval(task, model=model, display="none")
    score = log.samples[0].scores["rouge_l"]
    assert log.status == "success" and log.samples[0].output.completion == GOOD
    assert math.isnan(score.value) and "none may be blank" in score.explanation


def test_bleurt_runs_from_a_folder(tiny_bleurt):
    (log,) = evaluate(metrics="bleurt", bleurt_checkpoint=str(tiny_bleurt[0]))
    assert "tiny-bleurt@" in log.eval.metadata["metric_signatures"]["bleurt"]
    assert math.isfinite(results(log)["bleurt"]["mean"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_template_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = 'Répondez — {title}\n{mental_states}\nAs {"replies": ["a"]}\n'
    (tmp_path / "clean.txt").write_text(text, encoding="utf-8")
    (tmp_path / "saved.txt").write_text(text, encoding=encoding, newline="\r\n")
    clean, saved = (
        evaluate(template=str(tmp_path / name))[0] for name in ("clean.txt", "saved.txt")
    )
    assert prompt(saved).startswith("Répondez — CMV: City buses")
    assert prompt(saved).endswith('As {"replies": ["a"]}')
    assert saved.eval.metadata["template_hash"] == clean.eval.metadata["template_hash"]
    assert saved.eval.metadata["template_hash"] != evaluate()[0].eval.metadata["template_hash"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{title} {post} {mental_states}", "unknown placeholder {post}"),
        ("{{title}} {mental_states}", "unknown placeholder {{title}}"),
        ("{title.upper} {mental_states}", "unknown placeholder {title.upper}"),
        ("{title} {body\n{mental_states}", "unknown placeholder {body"),
        ("{mental_states}", "never shows the post"),
        ("{title} {body}", "the same as baseline"),
    ],
)
def test_a_wrong_template_is_refused(tmp_path, text, message):
    (tmp_path / "prompt.txt").write_text(text)
    with pytest.raises(click.ClickException) as refusal:
        evaluate(template=str(tmp_path / "prompt.txt"))
    assert message in refusal.value.message
