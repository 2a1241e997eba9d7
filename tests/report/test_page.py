"""The report's page in Chromium, from a file."""

import pytest

from tests import made_up
from tests.kinds.changed_view.scripted import PAIRS, ask, longer
from tests.kinds.five_replies.judge.scripted import GRADER, by_first_word, grading, three_of_five
from tests.reports import report
from tests.support import numbered, succeed

LONG_NAME = "a-lab-with-a-long-name/a-model-with-a-longer-one-405B-Instruct-FP8"
MARKUP = "</script><img src=x onerror=alert(1)>"
OVERFLOWING = """[...document.querySelectorAll("body *")]
    .filter((e) => e.getBoundingClientRect().right > innerWidth + 1 && !e.closest("select"))
    .length"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    posts = [made_up.post(n, body=f"{MARKUP} {'word ' * 400}the end") for n in range(4)]
    corpus, logs = made_up.make_corpus(folder / "corpus", posts, PAIRS), folder / "logs"
    scripts = {
        (LONG_NAME, "baseline"): three_of_five,
        (LONG_NAME, "combined"): made_up.copying(8),
        ("b", "baseline"): lambda key: (
            numbered([f"Not {key}."]) if key == "p002" else three_of_five(key)
        ),
    }
    with pytest.MonkeyPatch.context() as patch, grading(patch, by_first_word):
        patch.setenv("TOM_CMV_HOME", str(folder / "home"))
        for (model, condition), write in scripts.items():
            made_up.evaluate(corpus, logs, condition, write, model)
        ask(corpus, longer, settings={"log_dir": str(logs)})
        metrics = "rouge_lsum,moverscore,bertscore_f1,same_point"
        succeed("score", logs, "--metrics", metrics, "--grader", GRADER)
        return (report(logs, out=folder / "out").folder / "report.html").as_uri()


def opened(chromium, address, **settings):
    page = chromium.new_page(**settings)
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(address)
    return page


def test_the_answer_a_table_and_a_plot_are_on_the_first_screen(chromium, address):
    page = opened(chromium, address, viewport={"width": 1280, "height": 800})
    for part in ("li", "table", "figure"):
        box = page.locator(f".first-screen {part}").first.bounding_box()
        assert box["y"] + box["height"] < 800
    assert page.locator("article").first.locator("table:visible").count() == 1
    assert "baseline: the prompt says nothing" in page.locator(".first-screen").first.inner_text()


def test_any_post_can_be_read_whole_for_every_model(chromium, address):
    page = opened(chromium, address)
    page.get_by_text("Read any post").click()
    reader = page.locator(".reader").first
    reader.get_by_label("Sort by").select_option("gap between two models")
    for text in (
        "p002 is right",
        MARKUP,
        "the end",
        "Not p002.",
        "matched human 2: both say *so*",
        "sentiment: neutral",
    ):
        assert text in reader.locator("> div").last.inner_text()
    assert reader.locator("img").count() == 0
    reader.get_by_label("Find a title").fill("P001")
    reader.get_by_label("Condition").select_option("combined")
    assert "50 51 52 53 54 55 56 other" in reader.inner_text().replace(" 57", "").replace(" 58", "")

    page.get_by_text("Read any pair").click()
    page.locator(".reader").last.get_by_label("Sort by").select_option("lowest score")
    shown = page.locator(".reader").last.inner_text()
    assert "WON" in shown and "LOST" in shown and "shown as A, it chose B, the other reply" in shown


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("print", 688)], ids=["phone", "A4"])
def test_nothing_is_lost_at_the_edge(chromium, address, media, width):
    page = opened(chromium, address, viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("table:visible").count() == page.locator("table").count() > 15
    assert page.evaluate(OVERFLOWING) == 0


def test_dark_mode_is_dark_and_prints_on_white(chromium, address):
    page = opened(chromium, address, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(22, 24, 27)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
