"""An id list that was made under the first cleaning rules, from model-written threads."""

import json

import click
import pytest

from tests.support import ROOT, Recorder, gather, write_lines
from tom_cmv.corpus.migrations import as_once_cleaned
from tom_cmv.corpus.records import Comment, Submission

STORED = ROOT / "tests" / "stored" / "rules-1"


def test_text_that_is_only_cleaned_otherwise_has_not_changed():
    reporter = Recorder()
    rebuilt = gather(STORED / "threads.jsonl", ids=STORED / "ids.txt", reporter=reporter)
    assert rebuilt.provenance.changes.model_dump() == {"gone": [], "changed": [], "posts_lost": []}
    first, second, _ = rebuilt.threads
    assert first.body == "Buses are slow. Fares are a tax on the poor."
    assert second.references[0] == "Insulin is 100 U/mL."
    assert ["cleans 2 of its unchanged texts" in notice for notice in reporter.notices] == [True]


def test_text_that_has_changed_is_still_named(tmp_path):
    posts = list(map(json.loads, (STORED / "threads.jsonl").read_bytes().splitlines()))
    posts[0]["selftext"] = posts[0]["selftext"].replace("slow", "fast")
    rebuilt = gather(write_lines(tmp_path / "threads", posts), ids=STORED / "ids.txt")
    assert rebuilt.provenance.changes.changed == ["t3_p1"]


def test_a_new_list_states_its_rules_and_one_of_newer_rules_is_refused(tmp_path):
    lines, path = "".join(gather(STORED / "threads.jsonl").id_lines), tmp_path / "ids.txt"
    path.write_text(lines, "utf-8")
    rebuilt = gather(STORED / "threads.jsonl", ids=path, reporter=(reporter := Recorder()))
    assert not rebuilt.provenance.changes.changed and not reporter.notices
    path.write_text(lines.replace('"rules_version":', '"rules_version":9'), "utf-8")
    with pytest.raises(click.ClickException, match="Upgrade tom-cmv"):
        gather(STORED / "threads.jsonl", ids=path)


def test_a_list_of_the_second_rules_gives_the_same_corpus():
    stored, reporter = STORED.with_name("format-2"), Recorder()
    listed = stored / "corpus" / "ids.txt"
    rebuilt = gather(stored / "threads.jsonl", ids=listed, reporter=reporter)
    assert "".join(rebuilt.id_lines).splitlines()[1:] == listed.read_text().splitlines()[1:]
    assert rebuilt.pairs and not reporter.notices


@pytest.mark.parametrize(
    ("text", "as_post", "as_reply"),
    [
        (
            "&gt; Fares\r\n\r\nAsk u/ab &amp;amp; me.",
            "> Fares\n\nAsk [user] & me.",
            "Ask [user] & me.",
        ),
        ("Edit:\n\nThanks.\n\nBuses. Edit: no.\n\nTrams.", "Buses.", None),
        ("Edit: no.\n\n---\n\nBuses.\n\nUPDATE statements", "Buses.", None),
        ("Buses.\n\n___\n\n*This is a footnote from your moderators.*", "Buses.", None),
        ("\u200b\n\nA\u00a0bus \ud83d", "A bus \ufffd", "A bus \ufffd"),
    ],
)
def test_the_first_cleaning_never_changes(text, as_post, as_reply):
    assert as_once_cleaned(Submission("p", "1 U/mL", text), 1, True) == ["1 [user]", as_post]
    assert as_once_cleaned(Comment("c", "p", True, text, 1), 1, True) == [as_reply or text]


@pytest.mark.parametrize(
    "header", ["[]", "{", '{"format_version": null}', "[" * 5000], ids=lambda h: h[:9]
)
def test_a_damaged_header_is_named(tmp_path, header):
    (tmp_path / "ids.txt").write_text(f"# tom-cmv id list {header}\n", "utf-8")
    with pytest.raises(click.ClickException, match="line 1, is not an id"):
        gather(STORED / "threads.jsonl", ids=tmp_path / "ids.txt")
