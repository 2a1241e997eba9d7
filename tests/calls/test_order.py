"""What --limit takes."""

import json

import tom_cmv
from tests.made_up import make_corpus, pair, post
from tests.support import succeed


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
