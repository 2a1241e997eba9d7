"""The rater's page, in Chromium."""

import csv
import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.made_up import evaluate, make_corpus, pair, post
from tests.ratings.study import Study, read_csv, write_csv
from tests.support import launched_chromium, numbered, succeed
from tom_cmv.ratings.scales import SCALES

MARKUP = "</script><img src=x onerror=document.write(1)> {{ 7*7 }} &amp; <!--"


@pytest.fixture(scope="module")
def chromium(logs, long_logs, marked_up_logs):
    """One browser for all the tests here. It starts once their logs are made."""
    with launched_chromium() as launched:
        yield launched


@pytest.fixture
def browser(chromium):
    """Its tabs share their storage, as a rater's do."""
    yield chromium.new_context()
    for context in chromium.contexts:
        context.close()


def opened(browser, path):
    page = browser.new_page()
    page.goto(path.as_uri())
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, path):
    """The answer that "Save answers" writes for each row id."""
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path)
    return {row["id"]: row["rating"] for row in read_csv(path)}


def on_phone(browser, path, width=390, height=664):
    size = {"width": width, "height": height}
    return opened(browser.browser.new_context(viewport=size, has_touch=True, is_mobile=True), path)


def middle(page, selector):
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Sheet:
    """One rater's sheet on one scale, with two answers from that scale."""

    def __init__(self, logs, folder, scale_name):
        self.study = Study(logs, folder, "--scale", scale_name)
        self.path, self.file = self.study.file("r1.html"), self.study.returned / "r1.csv"
        self.ids = list(self.study.sheets["r1"])
        self.texts = [item["text"] for item in self.study.sheets["r1"].values()]
        self.scale = SCALES[scale_name]
        self.high = self.scale.typed(max(self.scale.labels))
        self.low = self.scale.typed(min(self.scale.labels))

    def label(self, answer):
        return self.scale.labels[self.scale.read(answer)].capitalize()

    def answers(self, page):
        """What the page saves, in the sheet's order, up to the last answer."""
        by_id = saved(page, self.study.folder.parent / "saved.csv")
        last = max(map(self.ids.index, by_id), default=-1)
        return [by_id.get(row_id) for row_id in self.ids[: last + 1]]

    def load(self, page, answers):
        write_csv(self.file, [["id", "rating"], *zip(self.ids, answers, strict=False)])
        page.set_input_files("#file", self.file)


@pytest.fixture(params=SCALES)
def sheet(request, logs, tmp_path):
    return Sheet(logs, tmp_path / "study", request.param)


def test_rating_going_back_reloading_saving_and_loading(study, browser):
    items = list(study.sheets["r1"].values())
    page = opened(browser, study.file("r1.html"))
    expect(page.locator("#reply")).to_have_text(items[0]["text"])
    press(page, "y", "N", "y", "ArrowLeft", "n", "ArrowRight", "Control+y")
    page.click("#answer-yes")
    press(page, "Space")
    page.keyboard.down("n")
    page.keyboard.down("n")  # held
    page.keyboard.up("n")
    page.reload()
    expect(page.locator("#count")).to_have_text("5 of 60 rated")
    expect(page.locator("#reply")).to_have_text(items[6]["text"])
    expect(opened(browser, study.file("r2.html")).locator("#count")).to_have_text("0 of 60 rated")

    press(page, *"y" * 54)
    expect(page.locator("#reply")).to_have_text(items[3]["text"])  # the one that was skipped
    press(page, "n")
    expect(page.locator("#message")).to_contain_text("All rated")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(file := study.returned / download.value.suggested_filename)
    assert "".join(rating["rating"] for rating in study.collect()[1]) == "100010" + "1" * 54

    elsewhere = opened(browser.browser.new_context(), study.file("r1.html"))
    elsewhere.set_input_files("#file", file)
    expect(elsewhere.locator("#count")).to_have_text("60 of 60 rated")


def baseline_logs(folder, posts, replies):
    """The logs of a model that gives these replies to every post."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOM_CMV_HOME", str(folder / "home"))
        corpus = make_corpus(folder / "corpus", posts)
        evaluate(corpus, folder / "logs", "baseline", lambda _: numbered(replies))
    return folder / "logs"


@pytest.fixture(scope="module")
def marked_up_logs(tmp_path_factory):
    posts, replies = [post(0, body=MARKUP)], [f"So {MARKUP}"] * 5
    return baseline_logs(tmp_path_factory.mktemp("marked"), posts, replies)


def test_markup_stays_text_and_a_browser_that_keeps_nothing_says_so(
    marked_up_logs, tmp_path, browser
):
    study = Study(marked_up_logs, tmp_path / "study", "--scale", 5, raters="a,b")
    browser.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = opened(browser, study.file("a.html"))
    expect(page.locator("#body")).to_have_text(MARKUP)
    expect(page.locator("#reply")).to_have_text(f"So {MARKUP}")
    press(page, "4", "y", "6", "2")
    expect(page.locator("#count")).to_have_text("2 of 5 rated")
    expect(page.locator("#message")).to_contain_text("does not keep your work")


def test_a_double_click_is_one_answer(sheet, browser):
    page = opened(browser, sheet.path)
    page.dblclick(f"#answer-{sheet.high}")
    page.click(f"#answer-{sheet.low}")
    page.click("#next", click_count=3)
    expect(page.locator("#reply")).to_have_text(sheet.texts[5])
    assert sheet.answers(page) == [sheet.high, sheet.low]


def test_a_double_tap_is_one_answer_where_taps_are_not_counted(sheet, browser):
    page = on_phone(browser, sheet.path)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    press(page, sheet.low[0])  # From the second reply on, the buttons stay where they are.
    x, y = middle(page, f"#answer-{sheet.high}")
    for pause, rated in [(0, 2), (200, 2), (200, 2), (2000, 3)]:
        page.clock.run_for(pause)
        page.mouse.click(x + 3 * rated, y)
        expect(page.locator("#count")).to_have_text(f"{rated} of 60 rated")
    page.clock.run_for(2000)
    for _ in range(2):
        page.touchscreen.tap(x, y)
    assert sheet.answers(page) == [sheet.low, *[sheet.high] * 3]


def test_of_steady_quick_clicks_each_is_taken_or_said_to_be_ignored(study, browser):
    page = opened(browser, study.file("r1.html"))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.mouse.move(*middle(page, "#answer-yes"))
    for clicks in range(1, 7):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect(page.locator("#count")).to_have_text(f"{(clicks + 1) // 2} of 60 rated")
        sign = "" if clicks % 2 else "Two quick clicks count as one."
        expect(page.locator("#too-quick")).to_have_text(sign)
        page.clock.run_for(400)


def test_three_points_take_letters_too(logs, tmp_path, browser):
    sheet = Sheet(logs, tmp_path / "study", "3")
    page = opened(browser, sheet.path)
    press(page, "n", "p", "Y", "2")
    assert sheet.answers(page) == ["1", "2", "3", "2"]


def test_a_key_held_on_a_button_is_one_answer(sheet, browser):
    page = opened(browser, sheet.path)
    press(page, sheet.low[0])
    for key in ("Enter", "Space"):
        page.focus(f"#answer-{sheet.high}")
        for _ in range(20):
            page.keyboard.down(key)
        page.keyboard.up(key)
    assert sheet.answers(page) == [sheet.low, sheet.high, sheet.high]


def test_two_tabs_agree(sheet, browser):
    first, second = opened(browser, sheet.path), opened(browser, sheet.path)
    press(first, *sheet.high[0] * 2)
    expect(second.locator("#count")).to_have_text("2 of 60 rated")
    expect(second.locator("#reply")).to_have_text(sheet.texts[2])
    press(second, sheet.low[0])
    expect(first.locator("#count")).to_have_text("3 of 60 rated")
    assert sheet.answers(first) == sheet.answers(second) == [sheet.high, sheet.high, sheet.low]


def test_a_tab_that_slept_catches_up_before_it_records(sheet, browser):
    first, asleep = opened(browser, sheet.path), browser.new_page()
    asleep.add_init_script(
        "for (const news of ['storage', 'focus'])"
        "  addEventListener(news, (event) => { window.missed = event.newValue;"
        "    event.stopImmediatePropagation() })"
    )
    asleep.goto(sheet.path.as_uri())
    press(first, sheet.high[0])
    asleep.wait_for_function("(id) => window.missed?.includes(id)", arg=sheet.ids[0])
    press(asleep, sheet.low[0])
    expect(asleep.locator("#message")).to_contain_text("not recorded")
    press(asleep, sheet.low[0])
    assert sheet.answers(asleep) == [sheet.high, sheet.low]


def test_work_that_the_released_page_stored_is_taken_up(sheet, browser):
    work = {"answers": {sheet.ids[0]: sheet.high, sheet.ids[2]: sheet.low}, "place": 3}
    key = f"ratings {sheet.study.plan['id']} r1"
    browser.add_init_script(f"localStorage.setItem({key!r}, {json.dumps(work)!r})")
    page = opened(browser, sheet.path)
    expect(page.locator("#reply")).to_have_text(sheet.texts[3])
    assert sheet.answers(page) == [sheet.high, None, sheet.low]


def test_the_rater_chooses_where_a_file_differs(sheet, browser):
    high, low = sheet.high, sheet.low
    page = opened(browser, sheet.path)
    message, newer = page.locator("#message"), [low, high, low, low, high, low, low]
    press(page, *high[0] * 5)

    sheet.load(page, newer)
    expect(page.locator("dialog fieldset p")).to_have_text([sheet.texts[i] for i in (0, 2, 3)])
    expect(page.locator("dialog label").nth(0)).to_contain_text(f"This page: {sheet.label(high)}")
    expect(page.locator("dialog label").nth(1)).to_contain_text(f"The file: {sheet.label(low)}")
    press(page, low[0], "Enter", "Escape")
    expect(message).to_have_text(
        "Read 7 answers from r1.csv: 2 new, 2 already here, 3 kept as on this page."
    )
    assert sheet.answers(page) == [high] * 5 + [low] * 2

    sheet.load(page, newer)
    page.get_by_text("The file:").nth(1).click()
    page.get_by_role("button", name="Use the marked answers").click()
    expect(message).to_contain_text("4 already here, 1 changed to the file's, 2 kept")
    assert sheet.answers(page) == [high, high, low, high, high, low, low]

    sheet.load(page, newer)
    page.get_by_role("button", name="Keep all from this page").click()
    expect(message).to_contain_text("5 already here, 2 kept")

    sheet.load(page, newer)
    page.get_by_role("button", name="Take all from the file").click()
    expect(message).to_contain_text("5 already here, 2 changed")
    page.reload()
    assert sheet.answers(page) == newer


def test_enter_in_the_dialog_uses_the_marked_answers(sheet, browser):
    page = opened(browser, sheet.path)
    press(page, *sheet.high[0] * 3)
    sheet.load(page, [sheet.low] * 3)
    page.get_by_text("The file:").nth(1).click()
    page.get_by_text("This page:").nth(2).click()
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("1 changed to the file's, 2 kept")
    assert sheet.answers(page) == [sheet.high, sheet.low, sheet.high]


def test_the_page_moves_on_only_to_an_unrated_reply(sheet, browser):
    high, low = sheet.high, sheet.low
    page = opened(browser, sheet.path)
    press(page, "ArrowRight", *high[0] * 3, "u", low[0])
    expect(page.locator("#reply")).to_have_text(sheet.texts[4])
    press(page, "ArrowLeft")
    expect(page.locator("#reply")).to_have_text(sheet.texts[0])
    press(page, "ArrowRight", low[0])
    expect(page.locator("#message")).to_have_text(
        f"You changed an answer from {sheet.label(high)} to {sheet.label(low)}."
    )
    press(page, low[0])
    assert sheet.answers(page) == [low, low, high, high, low]


@pytest.mark.parametrize("arrival", ["rating", "reloading", "loading"])
def test_a_key_replaces_no_answer_that_the_rater_did_not_turn_to(study, browser, arrival):
    ids, file = list(study.sheets["r1"]), study.returned / "r1.csv"
    write_csv(file, [["id", "rating"], *([row_id, "yes"] for row_id in ids[1:])])
    page = opened(browser, study.file("r1.html"))
    if arrival == "loading":
        press(page, "y", "ArrowLeft", "ArrowRight")
    page.set_input_files("#file", file)
    expect(page.locator("#message")).to_contain_text("59 new")
    if arrival != "loading":
        press(page, "y")
    if arrival == "reloading":
        page.reload()
    press(page, "n", "n")
    expect(page.locator("#message")).to_contain_text("press Clear first")
    assert saved(page, file) == dict.fromkeys(ids, "yes")
    press(page, "c")
    expect(page.locator("#message")).to_contain_text("from Yes to cleared")
    press(page, "n")
    assert list(saved(page, file).values()).count("no") == 1


def test_a_cleared_answer_is_told_from_one_not_yet_given(study, browser):
    ids = list(study.sheets["r1"])
    page = opened(browser, study.file("r1.html"))
    press(page, "ArrowRight", "y", "y")
    saved(page, study.returned / "first.csv")
    press(page, "u", "n", "n")
    saved(page, second := study.returned / "second.csv")
    ran, ratings = study.collect()
    assert (ran.exit_code, len(ratings)) == (0, 4) and "r1's answer" not in ran.output

    press(page, "ArrowLeft", "c")
    page.reload()
    saved(page, third := study.returned / "a third.csv")
    ran, ratings = study.collect()
    assert (ran.exit_code, len(ratings)) == (1, 3)
    assert f"a third.csv has cleared r1's answer for {ids[3]} (returned/second.csv" in ran.stderr

    page.set_input_files("#file", second)
    expect(page.locator("dialog label")).to_have_text(["This page: cleared", "The file: No"])
    page.get_by_role("button", name="Take all from the file").click()
    expect(page.locator("#count")).to_have_text("4 of 60 rated")
    page.set_input_files("#file", third)
    expect(page.locator("dialog label")).to_have_text(["This page: No", "The file: cleared"])
    page.get_by_role("button", name="Take all from the file").press("Enter")
    expect(page.locator("#count")).to_have_text("3 of 60 rated")

    second.write_bytes(second.read_bytes() + third.read_bytes())
    third.rename(third := study.folder.parent / "third.csv")
    assert "second.csv has cleared r1's answer" in study.collect()[0].stderr

    third.replace(second)
    ran, ratings = study.collect()
    assert (ran.exit_code, len(ratings)) == (0, 3)


SPELLINGS = [
    *["Yes", "y", " NO ", "n", "TRUE", "false", "yes.", "'no'", "ｙｅｓ", "Partly", "not  at all"],
    *["0", "1", "2", "3", "4", "5", "6", "1.0", "2,0", "3.5", "1 - yes", "1 = no", "3 (yes)"],
    *["4 – mostly", "5:\u00a0fully", "2 - mostly", "maybe", "constructor", "<b>yes</b>", ""],
]


@pytest.mark.parametrize(
    ("sheet", "saved_as"),
    [
        ("yes-no", {"encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL}),
        ("yes-no", {"encoding": "utf-16", "delimiter": "|", "lineterminator": "\r"}),
        ("3", {"encoding": "utf-16", "delimiter": "\t"}),
        ("5", {"encoding": "cp1252", "delimiter": ";"}),
    ],
    indirect=["sheet"],
)
def test_a_file_is_read_as_collect_reads_it(sheet, browser, saved_as):
    high, low, texts = sheet.high, sheet.low, sheet.texts
    ids = iter(sheet.ids)
    spellings = [s for s in SPELLINGS if s.encode(saved_as["encoding"], "ignore") or not s]
    table = [
        ['My notes; "hard", on the whole'],
        *(['a "b", c;\r\nd', next(ids).upper(), spelling] for spelling in spellings),
        ["Reply", " ID", "Rating ", "Révisé answer", "Notes"],
        ["", next(ids), high, high],
        ["", next(ids), "", low],
        ["", next(ids), high, low],
        ["", next(ids), "", "", high],
        ["", twice := next(ids), high],
        ["", twice, high],
        ["", differing := next(ids), high],
        ["", differing, low],
        ["", doubted := next(ids), high],
        ["", doubted, "unsure"],
        [texts[0], sheet.ids[-1], high],
        [texts[-2], sheet.ids[-2], high],
        ["", "", high],
        ["", "bbbbbb-bbbbbbb", high],
    ]
    write_csv(sheet.file, table, **saved_as)
    ran, ratings = sheet.study.collect()
    id_of = {
        (item["model"], item["post_id"], str(item["number"])): row_id
        for row_id, item in sheet.study.sheets["r1"].items()
    }
    collected = {
        id_of[r["model"], r["post_id"], r["reply_number"]]: sheet.scale.typed(int(r["rating"]))
        for r in ratings
    }
    assert len(collected) > 10

    page = opened(browser, sheet.path)
    page.set_input_files("#file", sheet.file)
    count = len(collected)
    expect(page.locator("#message")).to_contain_text(f"Read {count} answers from r1.csv: {count} n")
    named = re.findall(r"Left out rows? ([\d, ]+):", page.inner_text("#message"))
    # The page also names the clear answer that an unclear one puts in doubt.
    in_doubt = str(table.index(["", doubted, high]) + 1)
    assert set(", ".join(named).split(", ")) == {*re.findall(r"row (\d+)", ran.stderr), in_doubt}
    assert saved(page, sheet.file) == collected


def test_what_cannot_be_loaded_is_named_and_nothing_is_lost(study, browser):
    ids, file = list(study.sheets["r1"]), study.returned / "a.csv"
    page = opened(browser, study.file("r1.html"))
    press(page, "n")
    other = next(iter(study.sheets["r2"]))
    for content, message in [
        (study.file("r1.xlsx").read_bytes(), "save your sheet as CSV"),
        (b"", "no CSV file with row ids"),
        (f"{ids[1]},yes".encode(), 'No column is headed "rating"'),
        (f"id,rating\n{other},yes".encode(), "row 2: its id is not on this sheet"),
        (f'id,rating\n{ids[1]},"yes"x\n{ids[2]},y'.encode(), "row 2: its quotes do not match"),
    ]:
        file.write_bytes(content)
        page.set_input_files("#file", file)
        expect(page.locator("#message")).to_contain_text(message)
    assert saved(page, file) == {ids[0]: "no", ids[2]: "yes"}


@pytest.fixture(scope="module")
def long_logs(tmp_path_factory):
    posts = [post(number, body="The post goes on. " * 150) for number in range(2)]
    replies = [f"Reply {n} goes on. " + "It gives a reason. " * 60 for n in range(5)]
    return baseline_logs(tmp_path_factory.mktemp("long"), posts, replies)


HIDING_BOXES = """() => [...document.querySelectorAll("body, body *")]
  .filter((box) => ["fixed", "sticky"].includes(getComputedStyle(box).position)
    || box.clientHeight && getComputedStyle(box).overflowY !== "visible"
      && box.scrollHeight > box.clientHeight)
  .map((box) => box.id || box.tagName)"""


@pytest.mark.parametrize(
    ("scale", "size"), [*((scale, (390, 664)) for scale in SCALES), ("5", (844, 390))]
)
def test_a_phone_hides_nothing(long_logs, tmp_path, browser, scale, size):
    study = Study(long_logs, tmp_path / "study", "--scale", scale, raters="a,b")
    page = on_phone(browser, study.file("a.html"), *size)
    page.clock.install()
    for number in range(10):
        assert page.evaluate(HIDING_BOXES) == []
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
        if number % 5 == 0:
            expect(page.locator("#new-post")).to_be_in_viewport(ratio=1)
        else:
            expect(page.locator("#new-post")).to_be_hidden()
            expect(page.locator("#reply-place")).to_be_in_viewport(ratio=1)
            page.click("#unfold")
        expect(page.locator("#body")).to_be_visible()
        page.clock.run_for(2000)
        page.click("#choices button:last-child")
        expect(page.locator("#count")).to_have_text(f"{number + 1} of 10 rated")
        page.clock.run_for(2000)
    expect(page.locator("#message")).to_contain_text("Save your answers")
    for selector in ("#message", "#save"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    label = page.inner_text("#choices button:last-child").strip()
    expect(page.locator("#before")).to_have_text(f"You rated the one before: {label}.")
    for _ in range(6):  # This goes back into the first post, which unfolds.
        page.click("#back")
        expect(page.locator("[aria-pressed=true]")).to_be_in_viewport(ratio=0.99)


def test_the_space_bar_answers_nothing_after_an_answer_by_enter(study, browser):
    page = opened(browser, study.file("r1.html"))
    press(page, "Tab", "Enter", "Space", "Enter")
    expect(page.locator("#count")).to_have_text("1 of 60 rated")
    expect(page.locator("#reply")).to_be_focused()


def test_after_loading_back_goes_one_back_and_a_cleared_row_is_no_answer(study, browser, tmp_path):
    page = opened(browser, study.file("r1.html"))
    press(page, "y", "y", "n", "y", "ArrowLeft", "c")
    saved(page, file := tmp_path / "saved.csv")
    page = opened(browser.browser.new_context(), study.file("r1.html"))
    page.set_input_files("#file", file)
    expect(page.locator("#message")).to_have_text("Read 3 answers from saved.csv: 3 new.")
    expect(page.locator("#before")).to_have_text("You rated the one before: No.")
    press(page, "ArrowLeft")
    expect(page.locator("#reply")).to_have_text([*study.sheets["r1"].values()][2]["text"])


def test_a_pair_shows_its_markdown_and_its_instructions(browser, tmp_path):
    long_reply = "> A quotation\n\n**Bold** <img src=x onerror=alert(1)>\n\n" + "Line.\n\n" * 80
    corpus = make_corpus(tmp_path / "corpus", [], [replace(pair(0, 5, 5), winner=long_reply)])
    task = ("--task", "changed_view", "--dataset", corpus)
    succeed("ratings", "plan", *task, "--raters", "a,b", "--out", tmp_path / "study")
    page = opened(browser, tmp_path / "study" / "sheets" / "a.html")
    expect(page.locator("#reply blockquote")).to_have_text("A quotation")
    expect(page.locator("#reply strong")).to_have_text("Bold")
    expect(page.locator("#reply")).to_contain_text("<img src=x")
    expect(page.locator("#checks")).to_be_in_viewport(ratio=1)
