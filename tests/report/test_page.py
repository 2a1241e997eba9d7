"""The report's page in Chromium, from a file."""

import pytest

from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, longer
from tests.five_replies.judge.scripted import GRADER, by_first_word, grading, three_of_five
from tests.report.browser import opened, reader_of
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


def test_both_tasks_tables_come_before_any_closed_section(chromium, address):
    page = opened(chromium, address, viewport={"width": 1280, "height": 800})
    replies, pairs = (table.bounding_box() for table in page.locator("table:visible").all())
    assert replies["y"] + replies["height"] < 800 and not page.locator(".cards").count()
    assert pairs["y"] < page.locator("details").first.bounding_box()["y"]
    assert page.locator(".published td:first-child").all_inner_texts()[-1] == "GPT-4"


def test_any_post_can_be_read_whole_with_its_scores(chromium, address):
    reader = reader_of(opened(chromium, address), "post")
    reader.get_by_label("Sort by").select_option("gap between two models")
    for text in ("p002 is right", MARKUP, "the end", "Not p002.", "matched human 2: both say *so*"):
        assert text in reader.locator(".item").inner_text()
    reader.get_by_label("Find words").fill("P001")
    reader.get_by_label("Condition").select_option("combined")
    assert "50 51 52 53 54 55 56 other" in reader.inner_text().replace(" 57", "").replace(" 58", "")


@pytest.mark.parametrize(
    ("media", "width"), [("screen", 320), ("screen", 768), ("screen", 1100), ("print", 688)]
)
def test_nothing_is_lost_at_the_edge(chromium, address, media, width):
    page = opened(chromium, address, viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    page.evaluate("for (const part of document.querySelectorAll('details')) part.open = true")
    page.locator(".item").last.wait_for()
    assert page.evaluate(OVERFLOWING) == 0
    assert page.locator("table:visible").count() == page.locator("table").count() > 15


def test_a_phone_shows_each_panel_of_a_plot_by_itself(chromium, address):
    page = opened(chromium, address, viewport={"width": 390, "height": 800})
    page.get_by_text("Accuracy of every condition").click()
    images = page.locator("details[open] > figure img:visible")
    assert images.count() == 2
    page.set_viewport_size({"width": 1280, "height": 800})
    assert images.count() == 1


def test_print_has_the_first_screens_first_and_only_the_posts_that_were_opened(chromium, address):
    page = opened(chromium, address)

    def printed():
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        headings = page.locator(":is(h2, h3):visible").all()
        in_order = [h.inner_text() for h in sorted(headings, key=lambda h: h.bounding_box()["y"])]
        posts = page.get_by_text("word the end").locator("visible=true").count()
        assert page.locator(".grid:visible").count() == page.locator(".grid").count()
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        page.emulate_media(media="screen")
        return in_order, posts

    headings, posts = printed()
    assert headings[:2] == page.locator(".first-screen h2").all_inner_texts() and posts == 0
    assert not {"Read any post", "Read any pair", "The best and the worst"} & set(headings)
    reader_of(page, "post")
    page.get_by_text("The best and the worst").click()
    page.locator(".example summary").first.click()
    assert printed() == ([*headings, "Read any post", "The best and the worst"], 2)


def test_dark_mode_is_dark_and_prints_on_white(chromium, address):
    page = opened(chromium, address, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(22, 24, 27)"
    plot = "getComputedStyle(document.querySelector('figure img')).filter"
    assert "invert" in page.evaluate(plot)
    page.emulate_media(media="print")
    assert (page.evaluate(background), page.evaluate(plot)) == ("rgb(255, 255, 255)", "none")
