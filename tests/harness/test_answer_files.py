"""Completions as providers' batch services and other tools save them."""

from pathlib import Path

import click
import pytest
from inspect_ai.log import read_eval_log

from tests.corpus.formats import write_csv
from tests.harness.exchange import SCORE, prompts
from tests.runs import results
from tests.support import REPLIES, Recorder, chat_completion, numbered, succeed, write_lines
from tom_cmv.harness.answers import read_answers

ANSWER = numbered(REPLIES)
PLAN = numbered(["Read the post.", "List the angles."])
PARTS = [{"type": "thinking", "thinking": PLAN}, {"type": "text", "text": ANSWER}]
CONVERSE_MESSAGE = {
    "role": "assistant",
    "content": [{"reasoningContent": {"reasoningText": {"text": PLAN}}}, {"text": ANSWER}],
}


def openai(body, key="a"):
    return {
        "id": "r1",
        "custom_id": key,
        "response": {"status_code": 200, "body": body},
        "error": None,
    }


def anthropic(content=PARTS, stop_reason="end_turn", key="a"):
    message = {
        "id": "m1",
        "type": "message",
        "role": "assistant",
        "model": "lab-m",
        "content": content,
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 3, "output_tokens": 4},
    }
    return {"custom_id": key, "result": {"type": "succeeded", "message": message}}


def responses(**fields):
    output = [
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": PLAN}]},
        {"type": "message", "content": [{"type": "output_text", "text": ANSWER}]},
    ]
    return openai({"output": output, "text": {"format": {"type": "text"}}, **fields})


def candidate(parts, reason):
    body = {"content": {"role": "model", "parts": parts}, "finishReason": reason}
    return {"id": "a", "response": {"candidates": [body]}}


def gemini(**response):
    return {"key": "a", "response": response}


def bedrock(output):
    return {"recordId": "a", "modelInput": {"prompt": "Write."}, "modelOutput": output}


@pytest.fixture
def read(tmp_path):
    def read(*records, reporter=None):
        return read_answers([write_lines(tmp_path / "answers", records)], reporter or Recorder())

    return read


@pytest.mark.parametrize(
    ("record", "text", "stop_reason"),
    [
        ({"id": "a", "completion": ANSWER}, ANSWER, None),
        ({"id": "a", "completion": PARTS, "stopReason": "model_length"}, ANSWER, "model_length"),
        ({"id": "a", "completion": ANSWER, "finish_reason": "new"}, ANSWER, "unknown"),
        (openai(chat_completion(PARTS)), ANSWER, "stop"),
        (openai(chat_completion(ANSWER, "length", reasoning_content=PLAN)), ANSWER, "max_tokens"),
        (openai(chat_completion(None, "content_filter")), "", "content_filter"),
        (openai(chat_completion(None, refusal="I cannot.")), "I cannot.", "stop"),
        (
            openai({"choices": [{"text": ANSWER, "finish_reason": "stop", "stop_reason": 7}]}),
            ANSWER,
            "stop",
        ),
        ({"id": "a", "text": ANSWER, "usage": {"input_tokens": float("inf")}}, ANSWER, None),
        (anthropic(), ANSWER, "stop"),
        (
            anthropic([{"type": "text", "text": line} for line in ANSWER.split("\n")]),
            ANSWER,
            "stop",
        ),
        (anthropic(PARTS[:1], "max_tokens"), "", "max_tokens"),
        (anthropic([], "refusal"), "", "content_filter"),
        (anthropic(PARTS, "model_context_window_exceeded"), ANSWER, "model_length"),
        (responses(status="completed"), ANSWER, None),
        (responses(incomplete_details={"reason": "max_output_tokens"}), ANSWER, "max_tokens"),
        (candidate([{"text": PLAN, "thought": True}, {"text": ANSWER}], "STOP"), ANSWER, "stop"),
        ({"id": "a", "completion": ANSWER, "finish_reason": "None"}, ANSWER, None),
        ({"id": "a", "completion": None, "finish_reason": "length"}, "", "max_tokens"),
        (candidate([{"thoughtSignature": "x"}], "FinishReason.MAX_TOKENS"), "", "max_tokens"),
        ({"id": "a", "text": ANSWER, "finish_reason": {"type": "stop"}}, ANSWER, "stop"),
        (responses(status="incomplete"), ANSWER, "unknown"),
        (gemini(candidates=[{"finishReason": "MAX_TOKENS"}]), "", "max_tokens"),
        (gemini(promptFeedback={"blockReason": "OTHER"}), "", "unknown"),
        (bedrock(anthropic()["result"]["message"]), ANSWER, "stop"),
        (bedrock({"generation": ANSWER, "stop_reason": "length"}), ANSWER, "max_tokens"),
        (bedrock({"outputs": [{"text": ANSWER, "stop_reason": "stop"}]}), ANSWER, "stop"),
        (
            bedrock({"results": [{"outputText": ANSWER, "completionReason": "FINISH"}]}),
            ANSWER,
            "stop",
        ),
        (
            bedrock(
                {"output": {"message": CONVERSE_MESSAGE}, "stopReason": "guardrail_intervened"}
            ),
            ANSWER,
            "content_filter",
        ),
    ],
)
def test_the_text_is_read_without_the_thinking_and_with_its_stop_reason(
    read, record, text, stop_reason
):
    (answer,) = read(record)
    assert (answer.id, answer.text, answer.stop_reason) == ("a", text, stop_reason)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"custom_id": "a", "result": {"type": "errored", "error": {"type": "error"}}}, "errored"),
        ({"custom_id": "a", "result": {"type": "expired"}}, "expired"),
        ({"custom_id": "a", "result": {"type": "canceled"}}, "canceled"),
        ({"custom_id": "a", "response": None, "error": {"code": "batch_expired"}}, "failed"),
        (openai({"error": {"message": "Overloaded"}}), "failed"),
        (openai(chat_completion("", "error")), "failed"),
        (responses(status="failed"), "failed"),
        ({"id": "a", "completion": "", "status": "expired"}, "expired"),
        (openai({"choices": [{"text": "One."}, {"text": "Two."}]}), "2 choices"),
        ({"id": "a", "completion": REPLIES}, "as one text"),
        ({"id": "a", "completion": [{"reply": ANSWER}]}, "as one text"),
        ({"id": "a", "completion": "x" * 2_000_001}, "limit of 2,000,000 characters"),
        ({"id": "a", "completion": []}, "as one text"),
        ({"id": "a", "answer": ANSWER, "finish_reason": "length"}, "as one text"),
        (anthropic([{"type": "text", "text": None}]), "as one text"),
        ({"id": "a", "role": "assistant", "completion": None}, "as one text"),
    ],
)
def test_a_record_with_no_answer_is_named_and_left_out(read, record, cause):
    answers = read(record, anthropic(key="b"), reporter=(reporter := Recorder()))
    assert [answer.id for answer in answers] == ["b"]
    assert [cause in notice and "line 1" in notice for notice in reporter.notices] == [True]


def test_a_file_of_failures_says_that_they_failed(read):
    with pytest.raises(click.ClickException, match="Every request failed"):
        read({"custom_id": "a", "result": {"type": "expired"}})


def test_a_tables_columns_in_any_case_style(tmp_path):
    rows = [
        ["customId", "Generated-Text", "finishReason"],
        ["a", ANSWER, "length"],
        ["b", "No.", ""],
    ]
    answers = read_answers([write_csv(tmp_path / "table", rows)], Recorder())
    assert [(a.text, a.stop_reason) for a in answers] == [(ANSWER, "max_tokens"), ("No.", None)]


def test_anthropics_results_are_scored_without_the_expired_request(tmp_path):
    first, second = (line["id"] for line in prompts("--conditions", "baseline", "--limit", 2))
    records = [anthropic(key=first), {"custom_id": second, "result": {"type": "expired"}}]
    succeed("score", write_lines(tmp_path / "results.jsonl", records), *SCORE)
    (path,) = tmp_path.glob("logs/*.eval")
    (sample,) = read_eval_log(str(path)).samples
    assert (sample.output.completion, sample.output.usage.total_tokens) == (ANSWER, 7)


def scored(tmp_path, file):
    said = succeed("score", file, *SCORE)
    (path,) = tmp_path.glob("logs/*.eval")
    return read_eval_log(str(path)), said


@pytest.mark.parametrize(
    ("name", "mean", "posts", "cut_off"),
    [("filtered", 0.137, 2, 0), ("spent-on-thinking", 0.069, 4, 0.5), ("gemini-batch", None, 4, 0)],
)
def test_the_mean_is_over_the_answers_that_finished_or_were_cut_off(
    tmp_path, name, mean, posts, cut_off
):
    log, _ = scored(tmp_path, Path(__file__).with_name("answer_files") / f"{name}.jsonl")
    assert log.results.scores[0].scored_samples == posts
    assert results(log)["replies"]["cut_off"] == cut_off
    if mean:
        assert results(log)["rouge_l"]["mean"] == pytest.approx(mean, abs=0.0005)
    else:
        assert results(log)["replies"]["five_replies"] == 1


def test_any_other_stop_reason_is_left_unscored_and_named(tmp_path):
    lines = prompts("--conditions", "baseline", "--limit", 3)
    records = [
        {"id": line["id"], "completion": ANSWER, "finish_reason": reason}
        for line, reason in zip(lines, ["eos", "model_length", "SPII"], strict=True)
    ]
    log, said = scored(tmp_path, write_lines(tmp_path / "answers.jsonl", records))
    assert "'SPII' (1)" in said and log.results.scores[0].scored_samples == 2
    assert sum("(SPII)" in sample.scores["rouge_l"].explanation for sample in log.samples) == 1
