"""The page's reader in Chromium, with four scripted models on both tasks."""

import re

import pytest

from tests import made_up
from tests.changed_view.scripted import PAIRS, ask, knowing, longer
from tests.report.browser import opened, reader_of
from tests.reports import report
from tests.support import numbered, succeed
from tom_cmv.report.sections.reader import PAGE_MEGABYTES

MARKDOWN = """**Bold** and ~~struck~~, &amp; <b onclick="alert(1)">tagged</b>.

> Quoted.

[A source](http://127.0.0.1/a"b) ![A picture](http://127.0.0.1/c.png) [Run](javascript:alert(1))

[1]: http://127.0.0.1/unused"""
CHANGES = {
    0: {"title": "CMV: Thread p000 says city life beats the country", "body": MARKDOWN},
    1: {"title": "CMV: Thread p001 isn't a caf\xe9", "body": "A country and a city."},
    2: {"title": "CMV: Thread p002 won\u2019t do", "intent": "book_flight"},
}
# These are the words that each model copies, post by post. All are worst at the first.
COPIED = {
    "a": [1, 2, 3, 4, 5, 6, 7, 8],
    "b": [1, 8, 2, 3, 4, 5, 6, 7],
    "c": [2, 3, 4, 5, 6, 7, 8, 9],
    "d": [1, 2, 3, 4, 5, 6, 7, 8],
}


def copying(counts):
    return lambda key: numbered(
        [" ".join(made_up.reference(key, 0).split()[: counts[int(key[1:])]])]
    )


def knowing_but_one(prompt):
    return longer(prompt) if "WON2 " in prompt else knowing(prompt)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    posts = [made_up.post(n, **CHANGES.get(n, {})) for n in range(8)]
    corpus, logs = made_up.make_corpus(folder / "corpus", posts, PAIRS[:6]), folder / "logs"
    choosers = {"a": longer, "b": knowing_but_one, "c": lambda _: "ANSWER: A"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOM_CMV_HOME", str(folder / "home"))
        for model, counts in COPIED.items():
            made_up.evaluate(corpus, logs, "baseline", copying(counts), model)
        for model, choose in choosers.items():
            ask(corpus, choose, model, settings={"log_dir": str(logs)})
        succeed("report", logs, "--quick", "--out", folder / "out")
        theirs = ask(corpus, knowing, "theirs", settings={"log_dir": str(folder / "theirs")})
        succeed("report", theirs.location, "--out", folder / "shared")
        succeed("report", logs, folder / "shared/scores.csv", "--quick", "--out", folder / "both")
    return (folder / "out" / "report.html").as_uri()


def listed(reader, pattern=r"p\d+"):
    options = reader.get_by_label("Choose a").locator("option").all_inner_texts()
    return [re.search(pattern, option)[0] for option in options]


def test_markdown_is_rendered_and_nothing_in_it_runs_loads_or_hides(chromium, address):
    page = opened(chromium, address)
    post = reader_of(page, "post").locator(".markdown").first
    tags = post.locator("*").evaluate_all("nodes => nodes.map((node) => node.localName)")
    assert set(tags) == {"p", "strong", "s", "blockquote", "u"}
    for text in ('&amp; <b onclick="alert(1)">tagged</b>', "[Run](javascript:", "/unused"):
        assert text in post.inner_text()
    assert post.locator("u").first.get_attribute("title") == "http://127.0.0.1/a%22b"
    assert page.locator(".example strong").first.text_content() == "Bold"
    assert page.locator(".quotes :is(a, img, b)").count() == 0


def test_a_search_takes_words_in_any_order_and_puts_titles_first(chromium, address):
    reader = reader_of(opened(chromium, address), "post")
    for words, posts in {
        "country city": ["p000", "p001"],
        "isn\u2019t CAFE": ["p001"],
        "won't": ["p002"],
        "city (p001": ["p001"],
        "a country city isnt": ["p001"],
        "city moon": [],
        "count": [],
        "399": ["p007"],
    }.items():
        reader.get_by_label("Find words").fill(words)
        assert listed(reader) == posts


def test_states_are_shown_in_words(chromium, address):
    reader = reader_of(opened(chromium, address), "post")
    assert "sentiment: positive" in reader.inner_text() and "intent:" not in reader.inner_text()
    reader.get_by_label("Find words").fill("p002")
    assert "intent: book flight" in reader.inner_text()


def test_the_chosen_models_stand_beside_the_people(chromium, address):
    reader = reader_of(opened(chromium, address, viewport={"width": 768, "height": 800}), "post")
    reader.get_by_label("Choose a post").select_option(index=1)
    reader.get_by_label("Second model").select_option("d")
    reader.get_by_label("Third model").select_option("b")
    headings = reader.locator(".side-by-side").last.locator("h4").all()
    names = [heading.inner_text().partition(":")[0] for heading in headings]
    assert names == ["The five human replies", "a", "d", "b"]
    assert len({heading.bounding_box()["y"] for heading in headings}) == 1
    assert reader.locator("td:first-child").all_inner_texts() == [*COPIED]
    assert "p001" in reader.locator("h4").first.inner_text()


def test_a_post_is_missed_by_a_model_in_its_own_lowest_quarter(chromium, address):
    reader = reader_of(opened(chromium, address), "post")
    reader.get_by_label("List").select_option("missed by every model")
    assert listed(reader) == ["p000"]
    reader.get_by_label("List").select_option("where two models disagree")
    assert listed(reader) == ["p001"]
    reader.get_by_label("Second model").select_option("c")
    assert listed(reader) == [] and "0 of the 8" in reader.inner_text()


def test_pairs_are_told_apart_and_missed_at_chance(chromium, address):
    reader = reader_of(opened(chromium, address), "pair")
    assert listed(reader, r"\(. of 2\)") == ["(1 of 2)", "(2 of 2)"] * 3
    reader.get_by_label("List").select_option("missed by every model")
    assert listed(reader, r"WON\d") == ["WON2"]
    wrong = "Winner as A: chose B, the other reply\nWinner as B: chose A, the other reply"
    half = "Winner as A: chose A, the winner\nWinner as B: chose A, the other reply"
    cells = ["a", "0.000", wrong, "b", "0.000", wrong, "c", "0.500", half]
    assert reader.locator("td").all_inner_texts() == cells
    reader.get_by_label("List").select_option("where two models disagree")
    assert listed(reader, r"WON\d") == ["WON5"]


def test_a_model_from_a_file_of_scores_counts_among_every_model(chromium, address):
    reader = reader_of(opened(chromium, address.replace("/out/", "/both/")), "pair")
    assert reader.locator("td").all_inner_texts()[-3:-1] == ["theirs", "1.000"]
    reader.get_by_label("List").select_option("missed by every model")
    assert listed(reader) == []


def test_a_reply_has_the_human_one_that_it_matched_just_below(chromium, address):
    reply = reader_of(opened(chromium, address), "post").locator("li:has(.match)").first
    assert made_up.reference("p000", 0) in reply.locator(".match").inner_text()
    assert reply.bounding_box()["height"] < 300


def test_the_size_limit_counts_the_text_as_the_page_holds_it(tmp_path):
    posts = [made_up.post(n, body="<" * 450_000) for n in range(3)]
    corpus = made_up.make_corpus(tmp_path / "corpus", posts)
    made_up.evaluate(corpus, tmp_path / "logs", "baseline", made_up.copying(5))
    page = report(tmp_path / "logs", "--quick", out=tmp_path / "out").page
    (data,) = re.findall(r'<script type="application/json">(.*?)</script>', page)
    assert len(data.encode()) < PAGE_MEGABYTES * 1e6 and "sample of 2 of the 3 posts" in page
