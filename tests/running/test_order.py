"""What --limit takes, and resuming a run that began in the order of the ids."""

import json
import shutil
from types import SimpleNamespace

import inspect_ai
import pytest
from inspect_ai.log import list_eval_logs, read_eval_log, write_eval_log

import tom_cmv
from tests.made_up import make_corpus, pair, post
from tests.support import REPLIES, chat_completion, loopback, numbered, run, succeed

TASK = {"tasks": "tom_cmv/baseline", "model": "openai-api/local/model", "limit": 3}
ON_SAMPLE = {"dataset": "sample", "metrics": "rouge_l"}
QUIET = {"display": "none", "max_connections": 1}


def order(corpus):
    return [sample.id for sample in tom_cmv.baseline(str(corpus), "rouge_l").dataset]


def test_the_first_are_spread_out_and_a_lost_post_moves_no_other(tmp_path):
    whole = order(make_corpus(tmp_path / "whole", [*map(post, range(200))]))
    assert whole[0] == "p190" and whole[2:4] == ["p130", "p009"]
    assert {int(key[1:]) // 50 for key in whole[:20]} == {0, 1, 2, 3}
    fewer = [row for row in map(post, range(200)) if row.id != whole[1]]
    assert order(make_corpus(tmp_path / "fewer", fewer)) == [whole[0], *whole[2:]]


def test_prompts_and_estimate_take_what_the_tasks_take(tmp_path):
    posts = [post(n, references=["word " * 40 * (n + 1)] * 5) for n in range(9)]
    corpus = make_corpus(tmp_path / "all", posts, [pair(n, 20, 30) for n in range(9)])
    for task, make in (("five_replies", tom_cmv.combined), ("changed_view", tom_cmv.changed_view)):
        options = {"metrics": "rouge_l"} if task == "five_replies" else {}
        taken = [sample.id[:4] for sample in make(dataset=str(corpus), **options).dataset[:3]]
        lines = succeed("prompts", "--task", task, "--dataset", corpus, "--limit", 3).splitlines()
        assert list(dict.fromkeys(json.loads(line)["post_id"] for line in lines)) == taken
    three = make_corpus(tmp_path / "three", [p for p in posts if p.id in order(corpus)[:3]])
    estimates = [
        succeed("estimate", "--metrics", "same_point", "--limit", 3, "--dataset", dataset)
        for dataset in (corpus, three)
    ]
    assert estimates[0].splitlines()[1:] == estimates[1].splitlines()[1:]


@pytest.fixture
def server(monkeypatch):
    state = SimpleNamespace(answered=0, credit=2)

    def answer(request):
        if state.answered >= state.credit:
            return 401, {}, {"error": {"message": "No credit"}}
        state.answered += 1
        return 200, {}, chat_completion(numbered(REPLIES))

    with loopback(answer) as state.address:
        monkeypatch.setenv("LOCAL_API_KEY", "none")
        yield state


def as_released(tmp_path, keeps_home):
    """Leaves the log and the note of its inputs as a log of format 1 has them."""
    log = read_eval_log(list_eval_logs(str(tmp_path / "logs"))[0])
    del log.eval.metadata["order"]
    log.eval.metadata["format_version"] = 1
    write_eval_log(log)
    (note,) = tmp_path.glob("home/started/*")
    note.write_text(note.read_text().replace(', "order": "id"', ""))
    if not keeps_home:
        note.unlink()
    return log.location


@pytest.mark.parametrize("keeps_home", [True, False])
def test_a_retry_in_the_order_of_ids_stops_and_says_how_to_finish(
    server, tmp_path, monkeypatch, keeps_home
):
    options = {"model_base_url": server.address, "task_args": ON_SAMPLE}
    with monkeypatch.context() as patch:
        patch.setenv("TOM_CMV_ORDER", "id")
        inspect_ai.eval(**TASK, **QUIET, **options)
    first, server.credit = as_released(tmp_path, keeps_home), 100
    (stopped,) = inspect_ai.eval_retry(first, **QUIET)
    assert "TOM_CMV_ORDER=id" in stopped.error.message and server.answered == 2
    monkeypatch.setenv("TOM_CMV_ORDER", "id")
    finished = read_eval_log(inspect_ai.eval_retry(first, **QUIET)[0].location)
    assert [sample.id for sample in finished.samples] == ["sample01", "sample02", "sample03"]
    assert finished.status == "success" and server.answered == 3


def test_eval_set_stops_before_it_touches_a_log_in_the_order_of_ids(server, tmp_path):
    def eval_set(limit, **environment):
        model = ("--model", TASK["model"], "--model-base-url", server.address, "--limit", limit)
        options = ("-T", "dataset=sample", "-T", "metrics=rouge_l", "--log-dir", tmp_path / "logs")
        return run("inspect", "eval-set", TASK["tasks"], *model, *options, **environment)

    server.credit = 100
    assert eval_set(2, TOM_CMV_ORDER="id").returncode == 0
    first = as_released(tmp_path, keeps_home=False)
    stopped = eval_set(3)
    assert "TOM_CMV_ORDER=id" in stopped.stdout + stopped.stderr and server.answered == 2
    assert [str(path) for path in tmp_path.glob("logs/*.eval")] == [first.removeprefix("file://")]
    assert eval_set(3, TOM_CMV_ORDER="id").returncode == 0 and server.answered == 3


def test_a_retry_on_another_machine_keeps_to_its_first_corpus(server, tmp_path):
    saved = make_corpus(tmp_path / "home" / "corpus", [*map(post, range(3))])
    options = {"model_base_url": server.address, "task_args": {"metrics": "rouge_l"}}
    (first,) = inspect_ai.eval(**TASK, **QUIET, **options)
    shutil.rmtree(tmp_path / "home")
    make_corpus(saved, [*map(post, range(1, 5))])
    server.credit = 100
    (stopped,) = inspect_ai.eval_retry(first, **QUIET)
    assert "the corpus's text" in stopped.error.message and server.answered == 2
