"""Which replies make a pair. All text is model-written."""

import bz2
import json

import click
import pytest

from tests.corpus import formats
from tests.corpus.delta_threads import (
    ADDED,
    CONFIRMED,
    REFUSED,
    REMOVED,
    answer,
    given_pair,
    won_thread,
)
from tests.support import REDDIT_DATA, comment, gather, needs_real_data, write_lines
from tom_cmv.corpus.window import Window

WON = [("p1c1", "p1c2")]


@pytest.fixture
def build(tmp_path):
    return lambda *lines, **options: gather(write_lines(tmp_path / "lines", lines), **options)


def matched(gathered):
    return sorted((pair.winner_id, pair.loser_id) for pair in gathered.pairs)


def dropped(gathered):
    return {rule: count for rule, count in gathered.provenance.pairs.dropped.items() if count}


@pytest.mark.parametrize(
    "award",
    [
        "∆ You are right.",
        "You are right. Δ",
        "&#8710; Yes.",
        "&amp;#8710; Yes.",
        "Yes, **!Delta**",
        "&gt; Frequency\n\n!delta",
        "&gt; Frequency\nTrue. !delta",
        "So:\r\n- > Frequency\r\n∆",
    ],
)
def test_a_delta_that_deltabot_never_answered_counts(build, award):
    assert matched(build(won_thread(award=award))) == WON


@pytest.mark.parametrize(
    "award",
    [
        "> ∆\n\nIs that the sign?",
        "&gt; It says\n&gt; !delta\n\nNo.",
        ">!delta",
        "- > ∆",
        "Type `!delta` if you agree.",
        "```\n∆\n```",
        "    !delta",
        "Ask !deltabot, or see https://example.org/#!delta",
        "No delta yet, δ is too small.",
    ],
)
def test_a_quoted_or_merely_mentioned_delta_does_not(build, award):
    assert build(won_thread(award=award)).provenance.pairs.read == 0


def test_somebody_elses_delta_makes_no_winner_and_spares_no_loser(build):
    theirs = [answer(30, 2, "∆", "reader"), answer(31, 30, CONFIRMED, "DeltaBot")]
    assert matched(build(won_thread(more=theirs))) == WON


def test_a_closed_account_is_not_taken_for_the_poster(build):
    post = won_thread(author="[deleted]")
    for reply in post["comments"][5:]:
        reply["author"] = "[deleted]"
    assert matched(build(post)) == []


def deleted(text):
    return {"body": text, "_meta": {"was_deleted_later": True}}


@pytest.mark.parametrize(
    ("award", "verdicts", "wins"),
    [
        ("∆", [CONFIRMED], True),
        ("∆", [REFUSED, CONFIRMED], True),
        ("∆", [CONFIRMED, REFUSED], True),
        ("I will add it from my desk.", [CONFIRMED], True),
        ("You have moved me.", [ADDED], True),
        ("∆", [deleted(REFUSED), ADDED], True),
        ("∆", [deleted(CONFIRMED), CONFIRMED], True),
        ("∆", [CONFIRMED, REMOVED, ADDED], True),
        ("∆", [CONFIRMED, {"body": "[deleted]", "author": "[deleted]"}], True),
        ("∆", [REFUSED], False),
        ("∆", [REMOVED], False),
        ("∆", [CONFIRMED, REMOVED], False),
        ("∆", [deleted(CONFIRMED)], False),
        ("∆", ["[removed]"], False),
        ("∆", [{"body": "[deleted]", "author": "[deleted]"}], False),
        ("You have moved me.", [ADDED, REMOVED], False),
        ("On second thoughts, no.", [deleted(CONFIRMED)], False),
        ("On second thoughts, no.", [REFUSED], False),
    ],
)
def test_deltabot_has_the_last_word_and_a_reply_in_doubt_is_in_no_pair(
    build, award, verdicts, wins
):
    more = [
        answer(30 + n, 21, "", "DeltaBot") | ({"body": said} if isinstance(said, str) else said)
        for n, said in enumerate(verdicts)
    ]
    # The later delta takes whichever of the first two replies is left to lose.
    post = won_thread(award=award, more=[*reversed(more), answer(40, 3, "∆")])
    post["comments"][0]["body"] = post["comments"][2]["body"] + "!"
    post["comments"][1]["body"] *= 5
    assert matched(build(post)) == (WON if wins else [("p1c3", "p1c2")])


@pytest.mark.parametrize(
    "below_the_loser",
    [
        [answer(30, 20, "Think again.", "other"), answer(31, 30, "∆")],
        [answer(30, 2, "∆"), answer(31, 30, REFUSED, "DeltaBot")],
        [answer(30, 2, "[deleted]", "[deleted]"), answer(31, 30, CONFIRMED, "DeltaBot")],
        [answer(30, 2, "[deleted]", "[deleted]"), answer(31, 30, ADDED, "DeltaBot")],
        [answer(30, 2, "∆", "[deleted]")],
        [answer(30, 2, "[removed]")],
        [answer(30, 2, "On second thoughts, no."), answer(31, 30, "[deleted]", "[deleted]")],
    ],
)
def test_a_reply_that_may_have_led_to_a_delta_is_no_loser(build, below_the_loser):
    gathered = build(won_thread(more=below_the_loser))
    assert matched(gathered) == []
    assert dropped(gathered)["no answered reply to set against the winner"] == 1


@pytest.mark.parametrize(
    "change",
    [
        {"author": "Replier1"},
        {"author": "poster"},
        {"author": "AutoModerator"},
        {"body": "[deleted]"},
        {"created_utc": 1_706_832_022},
        {"parent_id": "t1_p1c3"},
    ],
)
def test_a_loser_is_another_challengers_earlier_top_level_reply(build, change):
    post = won_thread(replies=6)
    post["comments"][1] |= change
    assert matched(build(post)) == []


def test_the_nearest_in_length_loses_and_each_reply_is_used_once(build):
    more = [answer(22, 3, "No."), answer(23, 4, "No."), answer(24, 5, "∆"), answer(25, 1, "∆")]
    post = won_thread(replies=6, more=more)
    for reply, words in zip(post["comments"], (20, 40, 23, 10, 22, 20), strict=False):
        reply["body"] = f"{reply['id']} " * words
    post["comments"][3]["body"] += "\n\nEdit: " + "more " * 9
    gathered = build(post)
    assert matched(gathered) == [("p1c1", "p1c3"), ("p1c5", "p1c4")]
    assert dropped(gathered) == {"duplicate": 1}


def test_undated_comments_are_ordered_by_their_ids(build):
    post = won_thread()
    for reply in post["comments"]:
        del reply["created_utc"]
    assert matched(build(post)) == WON
    assert matched(build(json.loads(json.dumps(post).replace('p1c2"', 'p1c99"')))) == []
    unordered = json.dumps(post).replace('p1c21"', 'a1"')
    assert matched(build(json.loads(unordered))) == WON


def test_a_pair_needs_neither_five_references_nor_votes(build):
    post = won_thread(replies=2)
    post["comments"][0]["score"] = -4
    gathered = build(post)
    assert (len(gathered.threads), matched(gathered)) == (0, WON)
    assert matched(build(post, order_is_ranking=True)) == WON


def test_the_rules_for_posts_and_the_limit_hold_for_pairs(build):
    posts = [won_thread("p1", selftext="[removed]"), won_thread("p2"), won_thread("p3")]
    gathered = build(*posts, window=Window(limit=1))
    assert matched(gathered) == [("p2c1", "p2c2")]
    assert dropped(gathered) == {"its post was dropped": 2}


def test_edits_and_names_are_cut_from_all_three_texts_and_references_keep_their_edits(build):
    post = won_thread(selftext="Fares are unfair.\n\nEdit: a delta to /u/replier1.")
    post["comments"][0]["body"] = "As u/replier2 says, no.\n\n**Edit:** thanks for the delta!"
    post["comments"][1]["body"] = "Somebody must pay EDIT: why did you ignore me?"
    gathered = build(post)
    (pair,), (kept,) = gathered.pairs, gathered.threads
    assert (pair.body, pair.winner, pair.loser) == (
        "Fares are unfair.",
        "As [user] says, no.",
        "Somebody must pay",
    )
    assert kept.references[0].endswith("thanks for the delta!")


VIEW = "Fares are a tax on the poor, and they slow every stop."
EDITED = f"{VIEW}\n\nEdit: I now see that **night routes** need the money from fares."


@pytest.mark.parametrize(
    ("body", "reply", "rule"),
    [
        (VIEW, "I hope that this earns a Delta.", "speaks of a delta"),
        (f"{VIEW} Two &#8710; given.", "No.", "speaks of a delta"),
        (EDITED, "&gt; night routes need the money\n\nYes.", "quotes one of the poster's edits"),
        (EDITED, "You say “night routes need the money”.", "quotes one of the poster's edits"),
        (VIEW, "> EDIT: I was wrong\n\nYou were not.", "quotes one of the poster's edits"),
        (f"{VIEW} ~~Nobody pays.~~", "No.", "the post has struck-out text"),
        (EDITED, "> they slow every stop\n\nNight routes need the money from fares.", None),
        (f"{VIEW}\n\n~~~~~~\n\nIt takes ~5 minutes.", "It is ~~free~~ cheap.", None),
    ],
)
@pytest.mark.parametrize("side", [0, 1])
def test_a_pair_that_gives_its_answer_away_is_dropped_and_counted(build, body, reply, rule, side):
    post = won_thread(selftext=body)
    post["comments"][side]["body"] = reply
    gathered = build(post)
    assert (dropped(gathered), matched(gathered)) == (({rule: 1}, []) if rule else ({}, WON))


def test_the_id_does_not_tell_which_reply_won(build):
    (first,), (second,) = build(given_pair(1, 2)).pairs, build(given_pair(2, 1)).pairs
    assert first.id == second.id and first.winner == second.loser


def test_comments_that_answer_each_other_in_a_circle_end(build):
    circle = [answer(30, 31, "∆"), answer(31, 30, "No.", "other")]
    assert matched(build(won_thread(more=circle))) == WON


@pytest.mark.parametrize("write", [*formats.JSON_FORMATS, *formats.TABLES])
def test_every_format_of_whole_threads_gives_the_same_pairs(tmp_path, write):
    if callable(write):
        write(tmp_path)
    else:
        for number, rows in enumerate(formats.TABLES[write]):
            formats.write_csv(tmp_path / str(number), formats.grid(rows))
    assert matched(gather(tmp_path)) == [("p1c1", "p1c2"), ("p2c1", "p2c2")]


def test_nesting_alone_says_what_a_comment_answers(build):
    def bare(reply, under):
        return {key: reply[key] for key in ("id", "author", "body", "score")} | {"replies": under}

    post = won_thread()
    assert matched(build(post | {"comments": formats.nested(post, bare)})) == WON


def test_a_pair_files_pairs_are_taken_as_they_are_and_make_no_posts(build):
    lines = [given_pair(1, loser) for loser in range(2, 9)]
    lines[0]["negative"]["comments"].append(answer(30, 20, "And another thing.", "replier2"))
    longer = given_pair(1, 2)
    longer["positive"]["comments"].append(answer(31, 21, "Think again.", "replier1"))
    gathered = build(longer, *lines, lines[1])
    assert matched(gathered) == [("p1c1", f"p1c{loser}") for loser in range(2, 9)]
    assert dropped(gathered) == {"duplicate": 1, "the delta was not for a top-level reply alone": 1}
    assert not gathered.threads
    assert {pair.created_utc for pair in gathered.pairs} == {comment("p1", 1)["created_utc"]}


def test_a_pair_file_beside_the_thread_changes_no_post_and_repeats_no_pair(build):
    post = won_thread(selftext="Fares are unfair.")
    both = build(given_pair(1, 9), post)
    assert list(both.threads) == list(build(post).threads)
    assert [(pair.body, pair.loser_id) for pair in both.pairs] == [("Fares are unfair.", "p1c9")]


def test_a_damaged_pair_is_skipped_and_a_file_with_no_pair_left_says_why(build):
    lines = [given_pair(1, loser) for loser in range(2, 30)]
    assert build(*lines, given_pair(1, 30) | {"negative": None}).provenance.damaged_lines == 1
    with pytest.raises(click.ClickException, match="1 of 1 were dropped as: speaks of a delta"):
        build(given_pair(1, 2) | {"op_title": "CMV: Deltas are useless"})


@needs_real_data
def test_the_real_pair_file():
    path = REDDIT_DATA / "heldout_pair_data.jsonlist.bz2"
    sides = [(p["positive"], p["negative"]) for p in map(json.loads, bz2.open(path))]  # noqa: SIM115
    single = {
        (won["comments"][0]["id"], lost["comments"][0]["id"])
        for won, lost in sides
        if len(won["comments"]) == 1
    }
    gathered = gather(path)
    assert len(single) == 807 - dropped(gathered)["the delta was not for a top-level reply alone"]
    assert set(matched(gathered)) < single and (len(single), len(gathered.pairs)) == (575, 544)


@needs_real_data
def test_the_real_threads():
    gathered = gather(REDDIT_DATA / "cmv_2015.jsonlist")
    assert matched(gathered) == [
        ("cnhxfvv", "cnhv12w"),
        ("cni5c2h", "cni4p0b"),
        ("cnjrf90", "cnidt3q"),
    ]
    assert dropped(gathered) == {"no answered reply to set against the winner": 2}
