"""`tom-cmv prompts`, and `tom-cmv score` on a file of completions."""

import json
import re

import pytest
from inspect_ai.log import read_eval_log

from tests.harness.exchange import SAMPLE, SCORE, prompts
from tests.ratings.study import write_csv
from tests.reports import only, report
from tests.runs import GOOD, evaluate, prompt, results
from tests.support import chat_completion, refused, succeed, write_lines


@pytest.fixture
def ids():
    return [line["id"] for line in prompts("--conditions", "combined")]


def imported(tmp_path):
    return [read_eval_log(str(path)) for path in sorted((tmp_path / "logs").glob("*.eval"))]


def batch_line(key, body, status=200):
    return {
        "id": "batch_req_1",
        "custom_id": key,
        "response": {"status_code": status, "body": body},
    }


def test_the_prompts_are_those_that_inspect_sends():
    assert len({line["id"] for line in prompts()}) == 50
    for condition in ("baseline", "placebo"):
        options = ("--conditions", condition, "--limit", 1)
        (plain,), (batch,) = (
            prompts(*options),
            prompts(*options, "--format", "openai-batch", "--model", "m"),
        )
        assert plain["prompt"] == prompt(evaluate(f"tom_cmv/{condition}")[0])
        messages = [{"role": "user", "content": plain["prompt"]}]
        assert batch == {
            "custom_id": plain["id"],
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": {"model": "m", "messages": messages, "temperature": 0.5},
        }


@pytest.mark.parametrize("layout", ["jsonl", "json", "batch", "csv", "excel"])
def test_every_layout_scores_as_inspect_does(ids, tmp_path, layout):
    (ours,) = evaluate(settings={"limit": 10, "log_dir": str(tmp_path / "ours")})
    path, records = tmp_path / "answers", [{"id": key, "completion": GOOD} for key in ids[::-1]]
    if layout == "jsonl":
        write_lines(path, records)
    elif layout == "json":
        path.write_text(json.dumps(records, indent=2), "utf-16")
    elif layout == "batch":
        write_lines(path, [batch_line(key, chat_completion(GOOD)) for key in ids])
    elif layout == "csv":
        write_csv(path, [["id", "completion"], *([key, GOOD] for key in ids)])
    else:
        rows = [["Run 3"], [" Completion", "ID"], *([GOOD, f"{key} "] for key in ids), ["", ""]]
        write_csv(path, rows, "utf-8-sig", delimiter=";")
    assert "Missing" not in succeed("score", path, *SCORE)
    (log,) = imported(tmp_path)
    assert results(log) == {name: pytest.approx(of) for name, of in results(ours).items()}
    assert [s.scores for s in log.samples] == [s.scores for s in ours.samples]


def test_the_logs_are_reported_beside_inspects_and_made_once(ids, tmp_path):
    evaluate(settings={"limit": 10})
    bodies = [
        chat_completion(GOOD, "length", "their-model"),
        chat_completion(None, model="their-model"),
    ]
    path = write_lines(tmp_path / "out.jsonl", [*map(batch_line, ids, bodies)])
    succeed("score", path, *SAMPLE, "--metrics", "rouge_l")
    assert "up to date" in succeed("score", path, *SAMPLE, "--metrics", "rouge_l")
    written = report(tmp_path / "logs", out=tmp_path / "report")
    row = only(written.study["completions"], model="imported/their-model")
    assert (row["cut_off"], row["no_replies"], row["output_tokens"]) == (0.5, 0.5, 18)
    assert len(written.studies) == 1 and len(imported(tmp_path)) == 2
    assert "their-model (generated outside tom-cmv" in written.study["methods"]


def test_missing_repeated_unknown_and_failed_ids_are_named(ids, tmp_path):
    records = [{"id": key, "completion": GOOD} for key in [*ids[3:], ids[3], "combined-zzz-0"]]
    records += [
        batch_line(ids[1], {}, 429),
        {"id": ids[2], "completion": None},
        {"id": ids[4], "completion": "No.", "epoch": 2},
    ]
    printed = succeed("score", write_lines(tmp_path / "a.jsonl", records), *SCORE)
    assert f"not scored 0: {', '.join(ids[:3])}." in printed
    assert f"counted once: {ids[3]}." in printed and "status 429" in printed
    assert f"Unknown ids, left out: combined-zzz-0 ({tmp_path / 'a.jsonl'}, line 9)" in printed
    (log,) = imported(tmp_path)
    assert len(log.samples) == 8 and results(log)["replies"]["five_replies"] == 7 / 8


def test_a_file_gets_the_warnings_of_a_run_and_its_stopped_answers_are_unscored(ids, tmp_path):
    records = [
        {"id": ids[0], "completion": "Replies:Ċ1.ĠUndecoded"},
        {"id": ids[1], "completion": "", "finish_reason": "content_filter"},
        {"id": ids[2], "completion": GOOD, "finish_reason": "length"},
    ]
    printed = succeed("score", write_lines(tmp_path / "a.jsonl", records), *SCORE)
    for words in ("50% of completions had five", "50% were cut off", "1 by the provider's content"):
        assert words in printed
    assert imported(tmp_path)[0].results.scores[0].unscored_samples == 1


def test_doubtful_files_write_no_log(ids, tmp_path):
    def message(records, *options):
        return refused("score", write_lines(tmp_path / "a.jsonl", records), *options)

    one = {"id": ids[0], "completion": GOOD}
    assert "different completions" in message([one, one | {"completion": "No."}], *SCORE)
    assert "Add --model" in message([one], *SAMPLE)
    assert "Every id is unknown" in message([one | {"id": "1"}], *SCORE)
    assert "holds no completions" in message(prompts("--limit", 1), *SCORE)
    (tmp_path / "mine.txt").write_text("{title} {mental_states}")
    assert "another prompt" in message([one], *SCORE, "--template", tmp_path / "mine.txt")
    assert not imported(tmp_path)
    assert "Name a new file" in refused("prompts", *SAMPLE, "--out", tmp_path / "a.jsonl")


def test_a_batchs_error_file_is_read_beside_its_output(ids, tmp_path):
    output = write_lines(tmp_path / "out.jsonl", [batch_line(ids[0], chat_completion(GOOD))])
    failures = [
        batch_line(ids[1], {"error": {"message": "Flagged."}}, 400) | {"error": None},
        {"id": "b", "custom_id": ids[2], "response": None, "error": {"code": "batch_expired"}},
    ]
    errors = write_lines(tmp_path / "errors.jsonl", failures)
    printed = succeed("score", errors, output, write_lines(tmp_path / "none.jsonl", []), *SCORE)
    assert f"{ids[1]} failed with status 400" in printed and f"{ids[2]} failed" in printed
    assert len(imported(tmp_path)[0].samples) == 1
    other = write_lines(tmp_path / "other.jsonl", [{"note": "No answer."}])
    assert "holds no completions" in refused("score", output, other, *SCORE)


@pytest.mark.parametrize("task", ["five_replies", "changed_view"])
@pytest.mark.parametrize("name", ["v1.2", "größe", "long-" * 8])
def test_every_id_is_a_valid_custom_id_and_is_known_again(tmp_path, task, name):
    (block := tmp_path / "block.txt").write_text("They are tired.")
    options = ("--name", name, "--block", block)
    keys = [line["id"] for line in prompts("--task", task, "--limit", 2, *options)]
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", key) for key in keys)
    path = write_lines(tmp_path / "a.jsonl", [{"id": key, "completion": GOOD} for key in keys])
    assert "Unknown" not in succeed("score", path, *SCORE, *options)
    (log,) = imported(tmp_path)
    assert len(log.samples) == 2 and log.eval.metadata["condition"] == name
    block.write_text("They are rested.")
    assert "another prompt" in refused("score", path, *SCORE, *options)


def test_an_id_with_the_whole_name_in_it_is_the_same_prompt(tmp_path):
    (block := tmp_path / "block.txt").write_text("They are tired.")
    options = ("--name", "v1.2", "--block", block)
    (line,) = prompts("--limit", 1, *options)
    keys = [f"v1.2-{line['post_id']}-{line['id'][-8:]}", line["id"]]
    for key in keys:
        path = write_lines(tmp_path / "a.jsonl", [{"id": key, "completion": GOOD}])
        succeed("score", path, *SCORE, *options)
    assert [log.samples[0].id for log in imported(tmp_path)] == [line["post_id"]]


@pytest.mark.parametrize("options", [("--template",), ("--name", "mine", "--block")])
def test_a_file_past_the_limit_is_no_prompt(tmp_path, options):
    (path := tmp_path / "long.txt").write_text("{title} {mental_states}".ljust(500_001, "x"))
    assert "limit of 500,000 characters" in refused("prompts", *SAMPLE, *options, path)
