"""What differs stays apart, and what belongs together is joined."""

import json

import inspect_ai
import pytest
from inspect_ai.model import get_model

from tests.calls.provider import provider
from tests.made_up import copying, evaluate, make_corpus, post
from tests.reports import report
from tests.runs import GOOD, results
from tests.support import chat_completion, loopback


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path / "corpus", [*map(post, range(10))])


@pytest.mark.parametrize("change", ["the corpus", "the template"])
def test_eval_set_refuses_other_inputs_and_a_mixed_log_is_split(
    change, corpus, tmp_path, monkeypatch
):
    template = tmp_path / "mine.txt"
    template.write_text("{title} {body}")
    task_args = {"dataset": str(corpus), "metrics": "rouge_l", "template": str(template)}
    settings = {"limit": 8, "max_samples": 1, "retry_attempts": 0, "display": "none"}
    settings |= {"model": f"openai-api/lab/{tmp_path.name}", "task_args": task_args}

    with provider(monkeypatch, "lab", lambda request: 401 if 5 < len(asked) < 8 else GOOD) as asked:
        _, (log,) = inspect_ai.eval_set("tom_cmv/baseline", str(tmp_path / "set"), **settings)
        assert log.status == "error"
        if change == "the template":
            template.write_text("Now: {title} {body}")
        else:
            make_corpus(corpus, [post(n, body="Rebuilt.") for n in range(10)])
        paid = len(asked)
        with pytest.raises(Exception, match="fresh log directory"):
            inspect_ai.eval_set("tom_cmv/baseline", str(tmp_path / "set"), **settings)
        assert len(asked) == paid
        (mixed,) = inspect_ai.eval_retry(
            log.location, log_dir=str(tmp_path / "logs"), display="none"
        )
    assert results(mixed)["replies"]["mixed_inputs"] == 1
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert sorted(row["posts"] for study in written.studies for row in study["scores"]) == [3, 5]
    assert "split into 2 parts" in written.notices


def test_each_post_comes_from_its_fullest_run(corpus, tmp_path):
    logs, both = tmp_path / "logs", {"metrics": "rouge_l,rouge_lsum"}
    evaluate(corpus, logs, "baseline", copying(5), limit=(0, 6))
    evaluate(corpus, logs, "baseline", copying(5), limit=(5, 10))
    evaluate(corpus, logs, "emotion", copying(5), limit=2, epochs=3)
    evaluate(corpus, logs, "emotion", copying(5), limit=3)
    evaluate(corpus, logs, "intent", copying(5), limit=2, task_args=both)
    evaluate(corpus, logs, "intent", copying(5), limit=2)
    written = report(logs, out=tmp_path / "out")
    assert [row["completions"] for row in written.study["completions"]] == [10, 7, 2]
    assert [row["posts"] for row in written.study["scores"]] == [10, 3, 2, 2]
    for words in ("Left out 1 of the 5 posts", "has more epochs", "has more metrics"):
        assert words in written.notices


@pytest.mark.draws_plots
def test_two_servers_under_one_name_are_counted_and_not_named(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    secrets = {"auth": {"passphrase": "hush"}, "top_k": 5, "list": [{"note": "hush"}]}
    with (
        loopback(lambda _: (200, {}, chat_completion(GOOD))) as first,
        loopback(lambda _: (200, {}, chat_completion(GOOD))) as second,
    ):
        for condition, address in {"baseline": first, "combined": second}.items():
            monkeypatch.setenv("LOCAL_BASE_URL", address.replace("//", "//me:hush@") + "/hush/v1")
            inspect_ai.eval(
                f"tom_cmv/{condition}",
                get_model("openai-api/local/m", memoize=False),
                task_args={"dataset": "sample", "metrics": "rouge_l"},
                **{"limit": 2, "display": "none", "extra_body": secrets},
            )
    written = report(tmp_path / "logs", out=tmp_path / "out")
    assert "Answered by several servers" in written.output
    assert written.study["logs"][0]["settings"]["extra_body"]["top_k"] == 5
    assert "digest" in json.dumps(written.study["logs"][0]["settings"]["extra_body"]["auth"])
    texts = [file.read_text("utf-8", "replace") for file in written.folder.iterdir()]
    assert not any("hush" in text or "127.0.0.1" in text for text in texts)
