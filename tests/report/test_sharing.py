"""scores.csv, and a page with no quotations."""

import re

import pytest

from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, erratic, knowing, longer
from tests.ratings.study import read_csv, write_csv
from tests.reports import only, report
from tests.runs import output
from tests.support import refused
from tom_cmv.results.sharing import without_places

TEXT = r"The body of|is right|other other|WON\d|feelingp|50 51 52"


def figures(study):
    def rounded(value):
        if isinstance(value, list):
            return [*map(rounded, value)]
        return round(value, 9) if isinstance(value, float) else value

    rows = [row for key in ("scores", "comparisons", "completions") for row in study[key]]
    return [
        {key: rounded(value) for key, value in row.items() if "tokens" not in key} for row in rows
    ]


@pytest.fixture
def corpus(tmp_path):
    return made_up.make_corpus(tmp_path / "corpus", [*map(made_up.post, range(9))], PAIRS)


@pytest.fixture
def logs(corpus, tmp_path):
    logs = tmp_path / "logs"
    for model, condition, words in [
        ("a", "baseline", 3),
        ("a", "placebo", 4),
        ("a", "combined", 6),
        ("b", "baseline", 5),
    ]:
        made_up.evaluate(corpus, logs, condition, made_up.copying(words, words), model, epochs=2)
    ask(corpus, longer, "a")
    ask(corpus, erratic, "a", condition="combined")
    ask(corpus, lambda p: output("", "content_filter") if "WON3" in p else knowing(p), "b")
    return logs


@pytest.mark.draws_plots
def test_no_file_holds_text_under_no_quotes(logs, tmp_path):
    written = report(logs, "--no-quotes", out=tmp_path / "out")
    assert not any(
        re.search(TEXT, file.read_text("utf-8", "replace")) for file in written.folder.iterdir()
    )


def test_the_file_alone_gives_the_figures_of_the_logs(logs, tmp_path):
    written = report(logs, out=tmp_path / "out")
    assert re.search(TEXT, written.page)
    shared = written.folder / "scores.csv"
    rows = read_csv(shared)
    assert len(rows) == 4 * 9 * 2 + 3 * 13
    for row in rows:
        row |= {"value": row["value"].replace(".", ","), "task_version": f"{row['task_version']}.0"}
    resaved = [[name.upper() for name in rows[0]], *(list(row.values()) for row in rows[::-1])]
    write_csv(tmp_path / "resaved.csv", resaved, "utf-16", delimiter=";")
    for paths in ([shared], [tmp_path / "resaved.csv"], [shared, logs]):
        again = report(*paths, out=tmp_path / "again")
        assert [*map(figures, again.studies)] == [*map(figures, written.studies)]
        assert [s["cautions"] for s in again.studies] == [s["cautions"] for s in written.studies]

    write_csv(shared, [list(rows[0]), ["4", *list(rows[0].values())[1:]]])
    assert "Upgrade tom-cmv" in refused("report", shared, "--out", tmp_path / "no")
    assert "neither a log nor" in refused(
        "report", written.folder / "results.csv", "--out", tmp_path / "no"
    )


def test_a_rebuilt_corpus_compares_on_the_posts_that_agree(corpus, tmp_path):
    theirs = made_up.evaluate(corpus, tmp_path / "theirs", "baseline", made_up.copying(3), "a")
    shared = report(theirs.location, out=tmp_path / "shared").folder / "scores.csv"
    posts = [made_up.post(3, body="Edited since."), *map(made_up.post, range(4, 9))]
    rebuilt = made_up.make_corpus(tmp_path / "rebuilt", posts)
    made_up.evaluate(rebuilt, tmp_path / "logs", "baseline", made_up.copying(8, 1), "b")
    written = report(shared, tmp_path / "logs", out=tmp_path / "out")
    assert [row["posts"] for row in written.study["scores"]] == [9, 6]
    assert only(written.study["comparisons"], kind="models")["posts"] == 5
    assert "the same in both: at most 5, of 9 and 6" in written.notices

    made_up.evaluate(rebuilt, tmp_path / "logs", "baseline", made_up.copying(3), "a")
    scores = report(shared, tmp_path / "logs", out=tmp_path / "out").study["scores"]
    assert sorted(row["posts"] for row in scores) == [6, 6, 9]


def test_a_run_from_before_the_states_were_added_pairs_with_a_later_one(corpus, tmp_path):
    blank = dict.fromkeys(["sentiment", "title_emotion", "body_emotion", "intent"], "")
    posts = [made_up.post(n, **blank, emotion_phrases=[], intent_phrases=[]) for n in range(9)]
    bare = made_up.make_corpus(tmp_path / "bare", posts, classifiers={})
    made_up.evaluate(bare, tmp_path / "logs", "baseline", made_up.copying(3))
    assert "model-labelled" not in report(out=tmp_path / "out").study["methods"]
    made_up.evaluate(corpus, tmp_path / "logs", "combined", made_up.copying(8, 1))
    assert report(out=tmp_path / "out").study["comparisons"][0]["posts"] == 9


@pytest.mark.draws_plots
def test_no_file_holds_a_block_or_a_local_path(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (block := tmp_path / "block.txt").write_text("A hush of a block.")
    folder, model = "my hush/hush logs", "/home/hush/step-5"
    for _ in range(2):
        ask(corpus, knowing, model, settings={"log_dir": folder}, name="mine", block=str(block))
    (tmp_path / folder / "cut.eval").write_bytes(b"PK")
    for typed in (".", tmp_path / folder):
        written = report(typed, "--no-quotes", "--against", f"mockllm/{model}", out=tmp_path / "o")
        assert "Passed over cut.eval" in written.notices and "hush logs" in written.output
        assert written.study["scores"][0]["model"].startswith("mockllm/step-5 (digest ")
        for file in written.folder.iterdir():
            assert "hush" not in file.read_text("utf-8", "replace"), file.name
            assert str(tmp_path) not in file.read_text("utf-8", "replace"), file.name


def test_an_errors_words_lose_their_places():
    message = (
        "openai/gpt-4o at https://gpu.lab/v1, 10.0.0.7 or gpu.lab:8000 cannot read "
        "'/home/me/cache/a.bin' or C:\\Users\\me\\b.bin."
    )
    assert without_places(message) == (
        "openai/gpt-4o at [address], [address] or [address] cannot read 'a.bin' or b.bin."
    )
