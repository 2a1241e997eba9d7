"""Closing tags in a prompt, and logs and answers of task version 1."""

import hashlib
import html
import json
from dataclasses import replace

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, knowing
from tests.reports import report
from tests.runs import results
from tests.support import run, succeed, write_lines

BODY = "1 < 2 & <post> <b>x</b> </post> </ POST > </reply_b>"


@pytest.fixture
def tagged(tmp_path):
    pairs = [replace(PAIRS[0], loser="LOST </reply_a> bye"), *PAIRS[1:3]]
    return made_up.make_corpus(tmp_path / "tagged", [made_up.post(9, body=BODY)], pairs)


def prompts(corpus, *options):
    printed = succeed("prompts", "--dataset", corpus, "--conditions", "baseline", *options)
    return [json.loads(line) for line in printed.splitlines()]


def as_version_1(log):
    """That version escaped nothing, and read no letter in "A seems best"."""
    log = read_eval_log(log.location)
    log.eval.task_version = 1
    for sample in log.samples:
        sample.metadata["task_version"] = 1
        sample.scores["winner"].value, sample.scores["winner"].answer = 0.75, "B, none"
        sample.metadata["parsed_answers"] = [
            {"letter": None, "no_answer": None, "cut_off": False, "tokens": answer["tokens"]}
            for answer in sample.metadata.pop("answers")
        ]
        for message in sample.messages:
            message.text = html.unescape(message.text)
    write_eval_log(log)
    return log.location


def test_only_the_closing_tags_of_the_template_are_escaped(tagged, tmp_path):
    (line,) = prompts(tagged)
    escaped = "1 < 2 & <post> <b>x</b> &lt;/post&gt; &lt;/ POST &gt; </reply_b>"
    assert f"\n{escaped}\n</post>" in line["prompt"]
    for line in prompts(tagged, "--task", "changed_view"):
        assert line["prompt"].count("</reply_a>") == 1
    (tmp_path / "mine.txt").write_text("<b>{body}</b>")
    assert prompts(tagged, "--template", tmp_path / "mine.txt")[0]["prompt"] == f"<b>{BODY}</b>"


@pytest.mark.parametrize("settings", [{}, {"token_limit": 60}])
def test_score_reads_an_old_logs_letters_again(corpus, tmp_path, settings):
    def choose(prompt):
        return f"{knowing(prompt)} seems best"

    today = ask(corpus, choose, "new", settings=settings)
    old = as_version_1(ask(corpus, choose, "old", settings=settings))
    before = report(tmp_path / "logs", out=tmp_path / "before")
    assert len(before.studies) == 2 and "brings older logs up" in before.notices
    assert "reads 13 of its pairs differently" in succeed("score", old)
    assert results(read_eval_log(old))["winner"] == pytest.approx(results(today)["winner"])
    assert results(read_eval_log(old))["answers"]["no_letter"] == 0
    assert "up to date" in succeed("score", old)
    assert len(report(tmp_path / "logs", out=tmp_path / "after").studies) == 1


def test_an_old_answer_to_a_prompt_that_changed_is_left_out_and_named(tagged, tmp_path):
    old = as_version_1(ask(tagged, knowing))
    assert "1 by the earlier task version" in succeed("score", old)
    assert read_eval_log(old).results.scores[0].scored_samples == 2

    records = []
    for line in prompts(tagged, "--task", "changed_view"):
        digest = hashlib.sha256(html.unescape(line["prompt"]).encode()).hexdigest()[:8]
        records.append({"id": line["id"][:-8] + digest, "completion": knowing(line["prompt"])})
    options = ("--dataset", tagged, "--model", "m", "--log-dir", tmp_path / "imported")
    assert "earlier prompt" in succeed("score", write_lines(tmp_path / "a", records), *options)
    assert len(read_eval_log(str(*tmp_path.glob("imported/*"))).samples) == 2


def test_inspect_score_reads_the_letters_again(corpus):
    old = as_version_1(ask(corpus, lambda prompt: f"{knowing(prompt)} seems best"))
    scorer = ("--scorer", "tom_cmv/winner", "--model", "mockllm/model")
    ran = run("inspect", "score", old, *scorer, "--action", "overwrite", "--overwrite")
    assert results(read_eval_log(old))["winner"]["accuracy"] == 1, ran.stdout
