"""`tom-cmv states`, and the two conditions that read its file."""

import json
import re
from contextlib import contextmanager

import pytest

from tests import made_up
from tests.calls.provider import provider
from tests.changed_view.scripted import PAIRS, ask, knowing, longer
from tests.ratings.study import read_csv
from tests.reports import only, report
from tests.support import refused, succeed

MODEL = "openai-api/reader/model"


@pytest.fixture
def corpus(tmp_path):
    return made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(5, 11))], PAIRS)


@contextmanager
def reader(monkeypatch, spoil=lambda key, answer: answer, **behaviour):
    prompts = []

    def answer(request):
        prompts.append(prompt := request["messages"][0]["content"])
        key = re.search(r"Thread (p\d+)", prompt)[1]
        states = {
            "believes": f"That {key} holds.",
            "wants": "=1+1",
            "feels": "Él.",
            "would_change": "Data.",
        }
        return spoil(
            key, json.dumps({"summary": f"On {key}."} if "Summarise" in prompt else states)
        )

    with provider(monkeypatch, "reader", answer, **behaviour):
        yield prompts


def test_it_resumes_pays_once_and_keeps_corrections(corpus, tmp_path, monkeypatch):
    out = tmp_path / "states.csv"
    arguments = ("states", "--model", MODEL, "--dataset", corpus, "--out", out)
    with reader(monkeypatch, lambda key, answer: "Hm." if key == "p003" else answer) as prompts:
        assert "1 of 11 posts: p003." in refused(*arguments)
    assert len(prompts) == 2 * 11 and not re.search("WON|LOST|250 251|feelingp", "".join(prompts))
    assert sum("in about 6 words" in prompt for prompt in prompts) == 10

    out.write_bytes(out.read_bytes().replace(b"That p000 holds.", b"Corrected."))
    succeed("cache", "clear")
    with reader(monkeypatch) as prompts:
        assert f"model-labelled by {MODEL}" in succeed(*arguments) and len(prompts) == 2
        assert "left alone" in refused(*arguments[:2], f"{MODEL}-b", *arguments[3:])
    first, *others = read_csv(out)
    assert (first["believes"], first["wants"], first["model_labelled_by"]) == (
        "Corrected.",
        "'=1+1",
        MODEL,
    )
    assert len(others) == 10
    prompts = succeed("prompts", "--dataset", corpus, "--states", out, "--limit", 1).splitlines()
    assert "What they want: =1+1\nWhat they feel: Él." in json.loads(prompts[0])["prompt"]
    assert re.search(r"Summary: On (p\d+)\.", json.loads(prompts[1])["prompt"])[1] in prompts[0]


def test_a_refused_post_is_named_and_spent_credit_stops_it(corpus, tmp_path, monkeypatch, caplog):
    out = tmp_path / "states.csv"
    arguments = ("states", "--model", MODEL, "--dataset", corpus, "--out", out)

    def refusing(key, answer):
        return 403 if key == "p003" else answer

    with reader(monkeypatch, refusing, fault=lambda _: 400) as paid:
        assert "Not like that" in refused(*arguments)
    with reader(monkeypatch, refusing) as later:
        assert "no answer for 1 of 11 posts: p003." in succeed(*arguments)
    assert sum("p003" not in prompt for prompt in paid + later) == 2 * 10
    assert f"p003: {MODEL} gave no answer: Error code: 403" in caplog.text
    assert sum(all(row.values()) for row in read_csv(out)) == 10
    assert "Not like that" not in out.read_text("utf-8")


def test_a_blank_cell_is_never_sent_and_is_asked_for_again(corpus, tmp_path, monkeypatch):
    out, block = tmp_path / "states.csv", tmp_path / "block.txt"
    arguments = ("states", "--model", MODEL, "--dataset", corpus, "--out", out)
    with reader(monkeypatch):
        succeed(*arguments)
    edited = out.read_text("utf-8").replace('"That p005 holds.","\'=1+1"', '"Corrected."," "')
    out.write_text(edited.replace("On p006.", ""), "utf-8")
    block.write_text("{believes} {wants}")
    exporting = ("prompts", "--dataset", corpus, "--states", out)
    assert "posts: p005." in refused(*exporting)
    assert "posts: p005." in refused(*exporting, "--name", "mine", "--block", block)

    succeed("cache", "clear")
    with reader(monkeypatch) as prompts:
        succeed(*arguments)
    rows = {row["id"]: row for row in read_csv(out)}
    assert len(prompts) == 2 and rows["p006"]["summary"] == "On p006."
    assert (rows["p005"]["believes"], rows["p005"]["wants"]) == ("Corrected.", "'=1+1")
    succeed(*exporting)


def test_the_report_says_whether_the_mind_helped_beyond_a_summary(corpus, tmp_path, monkeypatch):
    out, logs = tmp_path / "states.csv", tmp_path / "logs"
    with reader(monkeypatch):
        succeed("states", "--model", MODEL, "--dataset", corpus, "--out", out)
    for name, words, choose in [
        ("baseline", 2, longer),
        ("summary", 3, knowing),
        ("described", 8, knowing),
    ]:
        states = {} if name == "baseline" else {"states": str(out)}
        made_up.evaluate(corpus, logs, name, made_up.copying(words, name), task_args=states)
        ask(corpus, choose, condition=name, **states)
    replies, pairs = report(logs, out=tmp_path / "out").studies
    for study, metric, helped in ((replies, "rouge_l", True), (pairs, "accuracy", False)):
        about = {"kind": "described", "against_condition": "summary", "metric": metric}
        assert (only(study["comparisons"], **about)["verdict"] == "higher") == helped
    assert f"model-labelled, by {MODEL}" in pairs["methods"]
