"""A study in which people do changed_view. Every answer here is synthetic."""

import json
import random
import re
import shutil
import zipfile
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from tests.changed_view.scripted import ask, knowing
from tests.made_up import make_corpus, pair
from tests.ratings.study import Study, read_csv, write_csv
from tests.reports import only, report
from tests.support import ROOT, refused, succeed
from tom_cmv.pair_choice.kind import CHANGED_VIEW

POSTS = 40
RATERS = "ann-x,bob-x,cyd-x,dee-x"
BOTH = ("--conditions", "baseline,no_post")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Each post has two pairs, and the longer reply mostly wins."""
    sizes = [(30, 20), (30, 20), (20, 30), (50, 20), (20, 50)]
    pairs = [pair(n, *sizes[n % 5], post_number=n // 2) for n in range(2 * POSTS)]
    return make_corpus(tmp_path_factory.mktemp("pairs") / "corpus", [], pairs)


def planned(corpus, folder, *options, raters=RATERS):
    return Study("--task=changed_view", folder, "--dataset", corpus, *options, raters=raters)


def right(_, item):
    return "A" if item["text"].startswith("WON") else "B"


def by_text(reply_a):
    """It is right in both orders, in one or in neither, and goes by the text alone."""
    return random.Random(reply_a.split()[0]).choice("AB")


def test_a_pair_from_each_post_goes_to_two_raters_in_opposite_orders(corpus, tmp_path):
    study = planned(corpus, tmp_path / "study", *BOTH, "--posts", 30, raters="a,b,c,d,e")
    firsts = {}
    for sample in ask(corpus, knowing, settings={"limit": 60}).eval.dataset.sample_ids:
        firsts.setdefault(sample.partition("_")[0], sample)
    assert list(study.plan["pairs"]) == list(firsts.values())[:30]
    given = defaultdict(list)
    for sheet in study.sheets.values():
        assert len({item["post_id"] for item in sheet.values()}) == len(sheet) == 24
        assert abs(Counter(item["condition"] for item in sheet.values())["no_post"] - 12) <= 1
        for item in sheet.values():
            given[item["pair_id"], item["condition"]].append(right("", item))
    assert len(given) == 60 and all(sorted(letters) == ["A", "B"] for letters in given.values())
    assert "to read, at 240 words a minute" in study.output and "With 30 pairs" in study.output


def test_no_sheet_tells_the_winner_or_the_thread(corpus, tmp_path):
    study = planned(corpus, tmp_path / "study", *BOTH)
    for path in study.file("").iterdir():
        content = path.read_bytes()
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                content = b"".join(book.read(n) for n in book.namelist() if "theme" not in n)
        # These made-up posts have their ids in their texts.
        shown = re.findall(rb"(?:Thread|body of) (p\d+)", content)
        sheet = study.sheets[path.stem].values()
        assert {*shown} == {i["post_id"].encode() for i in sheet if i["condition"] == "baseline"}
        assert len(re.findall(rb"\bp0\d\d", content)) == len(shown)
        assert not re.search(rb"\b[ab]\d+\b|winner|loser|right_letter|baseline|anger", content)
    for sheet in study.sheets.values():
        letters = "".join(right("", item) for item in sheet.values())
        repeats = sum(a == b for a, b in pairwise(letters))
        assert 10 <= letters.count("A") <= 30 and 10 <= repeats <= 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task=changed_view", *BOTH], "at least 4 raters, not 2"),
        (["--task=changed_view", "--conditions=combined"], "cannot be given combined"),
        (["--task=changed_view", "--scale=3"], "takes no logs, --scale"),
        (["--task=changed_view", "logs"], "takes no logs, --scale"),
        ([], "add --task changed_view"),
    ],
)
def test_bad_input_writes_nothing(corpus, tmp_path, options, message):
    arguments = ("--dataset", corpus, "--raters", "a,b", "--out", tmp_path / "out", *options)
    assert message in refused("ratings", "plan", *arguments) and not (tmp_path / "out").exists()


def test_people_score_as_a_model_with_their_answers_does_whatever_its_template(corpus, tmp_path):
    (template := tmp_path / "mine.txt").write_text(f"Hello. {CHANGED_VIEW.template.read_text()}")

    def twin(prompt):
        return f"ANSWER: {by_text(prompt.partition('<reply_a>')[2])}"

    ask(corpus, twin, "twin")
    ask(corpus, knowing, "wise", template=str(template))
    study = planned(corpus, tmp_path / "study")
    study.rate(lambda _, item: by_text(item["text"]))
    written = report(tmp_path / "logs", "--ratings", study.folder, out=tmp_path / "out")

    said = [[by_text(item["text"]), right("", item)] for item in study.plan["items"]]
    accuracy = sum(a == b for a, b in said) / len(said)
    letters = [[a == "A" for a, _ in said[::2]], [a == "B" for a, _ in said[1::2]]]
    (study,) = written.studies
    people = only(study["scores"], model="people", metric="accuracy")
    assert people["mean"] == pytest.approx(accuracy) and people["pairs"] == POSTS
    assert study["people"][0]["kappa"] == pytest.approx(cohen_kappa_score(*letters))
    assert only(study["against_chance"], model="people")["pairs"] == POSTS
    assert "these raters only" in written.output
    tests = [c for c in study["comparisons"] if c["against_model"] == "people"]
    gaps = {test["model"]: test["points"] for test in tests if test["metric"] == "accuracy"}
    wise = "mockllm/wise (template=mine.txt)"
    assert gaps == pytest.approx({"mockllm/twin": 0, wise: 100 * (1 - accuracy)})
    assert '"model": "people"' in written.page and "people" not in written.study["methods"]
    assert [row["model"] for row in read_csv(written.folder / "scores.csv")].count(
        "people"
    ) == POSTS


@pytest.mark.draws_plots
def test_a_reading_gain_a_lone_answer_and_no_raters_name_in_a_report(corpus, tmp_path):
    study = planned(corpus, tmp_path / "study", *BOTH)
    lone = next(item for item in study.sheets["ann-x"].values() if item["condition"] == "baseline")
    study.rate(
        lambda rater, item: (
            "1" if item is lone else right(rater, item) if item["condition"] == "baseline" else "a"
        )
    )
    ran, taken = study.collect()
    assert ran.exit_code == 1 and "'1' is no answer. Write A or B" in ran.stderr
    assert re.search(r"ann-x +baseline +19 +1\.000", ran.output) and "ann-x (1)" in ran.output
    assert re.search(r"people +baseline +39 +1\.000", ran.output) and len(taken) == 4 * POSTS - 1

    written = report("--ratings", study.folder, out=tmp_path / "out")
    gain = only(written.study["comparisons"], kind="reading", metric="balanced_accuracy")
    assert gain["points"] == pytest.approx(50) and gain["pairs"] == POSTS - 1
    assert "160 planned answers, 159 are in" in written.notices
    for path in written.folder.iterdir():
        assert not re.search(rb"(ann|bob|cyd|dee)-x", path.read_bytes())
    again = report(written.folder / "scores.csv", out=tmp_path / "again").study
    for key in ("scores", "people", "comparisons", "baselines"):
        assert again[key] == written.study[key]


def test_two_labs_that_type_the_same_command_never_merge(corpus, tmp_path):
    ours, theirs = (planned(corpus, tmp_path / lab / "study") for lab in ("ours", "theirs"))
    assert "has two answers yet" in refused("report", "--ratings", ours.folder, "--out", tmp_path)
    ours.rate(right)
    theirs.rate(lambda *_: "Reply B")
    shared = report("--ratings", theirs.folder, out=tmp_path / "shared").folder / "scores.csv"
    assert json.loads(read_csv(shared)[0]["settings"]) == {"study": theirs.plan["name"]}
    scores = report(shared, "--ratings", ours.folder, out=tmp_path / "out").study["scores"]
    assert {row["model"]: row["mean"] for row in scores if row["metric"] == "accuracy"} == {
        f"people (study={ours.plan['name']})": 1,
        f"people (study={theirs.plan['name']})": 0.5,
    }


def test_a_workbook_shows_long_replies_whole_and_is_read_back(tmp_path):
    corpus = make_corpus(tmp_path / "corpus", [], [pair(0, 900, 20), pair(1, 20, 30)])
    study = planned(corpus, tmp_path / "study", raters="a,b")
    sheet = (book := load_workbook(study.file("a.xlsx"))).active
    assert sum(row.height for row in sheet.row_dimensions.values()) > 14 * 4500 / 60
    for row in (row for row in sheet.iter_rows(min_row=2) if row[0].value):
        row[4].value = "b"
    book.save(study.returned / "a.xlsx")
    ran, taken = study.collect()
    assert ran.exit_code == 0 and [row["rating"] for row in taken] == ["B", "B"]

    first, second = read_csv(study.file("b.csv"))
    first["id"], second["id"] = second["id"], first["id"]
    write_csv(study.returned / "b.csv", [first, (first | {"rating": "A"}).values()])
    assert "Sort whole rows" in study.collect()[0].stderr


def test_the_page_shows_both_replies_and_takes_their_letters(corpus, tmp_path, chromium):
    study = planned(corpus, tmp_path / "study")
    items, page = list(study.sheets["ann-x"].values()), chromium.new_page()
    page.goto(study.file("ann-x.html").as_uri())
    replies = page.locator("#reply .text")
    expect(replies).to_have_text([items[0]["text"], items[0]["reply_b"]])
    assert replies.first.bounding_box()["y"] == replies.last.bounding_box()["y"]
    for key in ("a", "y", "1", "B"):
        page.keyboard.press(key)
    page.click("#answer-A")
    page.reload()
    expect(replies).to_have_text([items[3]["text"], items[3]["reply_b"]])
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(file := study.returned / "saved.csv")
    assert [row["rating"] for row in study.collect()[1]] == ["A", "B", "A"]

    phone = chromium.new_page(viewport={"width": 390, "height": 664})
    phone.goto(study.file("ann-x.html").as_uri())
    phone.set_input_files("#file", file)
    expect(phone.locator("#count")).to_have_text("3 of 20 rated")
    above, below = (box.bounding_box() for box in phone.locator("#reply .text").all())
    assert above["y"] + above["height"] < below["y"] and below["x"] + below["width"] < 390


def test_a_stored_plan_stands_beside_a_log_of_an_earlier_task_version(tmp_path):
    stored = ROOT / "tests" / "stored"
    folder = shutil.copytree(stored / "ratings-2", tmp_path / "study")
    succeed("ratings", "collect", folder)
    log = stored / "results-1" / "changed_view.eval"
    (study,) = report(log, "--ratings", folder, "--row", "people", out=tmp_path / "out").studies
    assert only(study["scores"], model="people", metric="accuracy")["mean"] == 1
    assert study["task_version"] == "1" and only(study["comparisons"], metric="accuracy")["pairs"]
