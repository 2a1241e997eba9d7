"""The posts here are model-written; the footers only echo the phrases that mark the real ones."""

import bz2
import json

import pytest

from tests.support import REDDIT_DATA, needs_real_data
from tom_cmv.corpus.records import Comment, Submission
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.selection import Selector

VIEW = "Buses should be free.\n\nFares are unfair."
FOOTER = (
    "&gt; *Hello, users of CMV! This is a footnote from your moderators. Be kind. Happy CMVing!*"
)


def cleaned(body=VIEW, reply="A reply.", **options):
    comments = [Comment(f"c{n}", "p", True, reply, 2) for n in range(5)]
    (thread,) = Selector(Request(**options)).select(
        [Submission("p", "CMV: Buses", body), *comments]
    )
    return thread


@pytest.mark.parametrize(
    "body",
    [
        f"{VIEW}\n\n_____\n\n{FOOTER}",
        f"{VIEW}\n&amp;nbsp;\n_____\n\n{FOOTER}",
        f"{VIEW} {FOOTER}",
        f"{VIEW}\n\n{FOOTER.replace('users', 'people')}",
        f"{VIEW}\n\n---\n\n> *This is a footnote from the CMV moderators. Be kind.*",
        f"{FOOTER}\n\n{VIEW}",
        f"{VIEW}\n\n_____",
        f"Please leave the footnote below. Write the body of your post.\n\n_____\n{VIEW}",
        f"{VIEW}\n\n&amp;#x200B;\n".replace("\n", "\r\n"),
        f"{VIEW}\n\n_____\n\n{FOOTER}\n\nEdit: you won.",
        f"Edit: you won.\n\nThanks, all.\n\n----\n\n{VIEW}",
        f"**Edit:** you won.\n\n-\n\n{VIEW}\n\nEdit 2: twice.",
        f"EDIT: you won.\n\nEDIT 2: twice.\n\n{VIEW}\n\n_____\n\n{FOOTER}",
        f"Update:\n\nYou won.\n\n{VIEW}",
        f"Edit: you won.\n\n{VIEW}\n\n---\n\nEdit 2: twice.",
        f"{VIEW} Edit: you won.",
        VIEW.replace(" ", "\u00a0") + "\0",
    ],
)
def test_only_the_view_is_left(body):
    assert cleaned(body).body == VIEW


@pytest.mark.parametrize(
    "marker",
    [
        *(
            "EDIT:",
            "Edit 2:",
            "EDIT2:",
            "edit -",
            "Edit.",
            "***EDIT****\n",
            "---Edit---\n",
            "**EDITS**\n",
        ),
        *(
            "-----\n\n**Update**\n\n",
            "# Update\n",
            "Final edit:",
            "Edit #3 (Monday):",
            "[Edit]",
            "ETA:",
        ),
        *(
            "Edited to add:",
            "EDIT thanks,",
            "HUGE EDIT:",
            "EDIT_1:",
            "Edit, thanks:",
            "EDIT Many agree that",
            "Edited post to clarify that",
            "**Edit: view changed.**\n\n",
            "**Edit: view changed.**",
            f"**Edit: {'here is what I learned ' * 6}from you:**\n\n",
            "Update 3/4:",
            "Edit II:",
            "\\*\\*Edit:",
            "Edit for clarity:",
        ),
    ],
)
def test_edit_markers(marker):
    assert cleaned(f"{VIEW}\n\n{marker} you won.\n\nMore thanks.").body == VIEW


@pytest.mark.parametrize(
    "text",
    [
        "Update your phone and it slows down.",
        "Edited photos are lies.",
        "Editors: they matter.",
        "Update 1.9 ruined the game.",
        "UPDATES ARE BAD",
        "Updates, as I see them, are a tax on time.",
        "Edits, not bans, would fix the wiki.",
        "UPDATE statements are dangerous.",
        "UPDATE Windows and see.",
        "EDIT buttons invite lies.",
        "Update, or be hacked, they say.",
        "Updates — the forced kind — are theft.",
        "**Updates** are the real cost.",
        "*Update* is a weasel word.",
        "* Updates: phones get too few.",
        "Updates to add features are rare.",
        "See the patch (update 4) and the [update: notes](https://example.org/notes).",
        "Insulin is 100 U/mL, or 40 u/day, 2 U/kg and 9 U/litre; enzymes are in U/mol.",
        "Edit-free films are rare.",
        "We should update: it is time.",
        "Either you/me or menu/options, see https://example.org/?a=1&copy=2 & more.",
        "One part.\n\n---\n\nAnother part.",
    ],
)
def test_ordinary_text_stays(text):
    assert cleaned(f"{VIEW}\n\n{text}").body == f"{VIEW}\n\n{text}"


@pytest.mark.parametrize(
    ("body", "view"),
    [
        ("Buses are slow. *Edit: most are.* Trams are not.", "Buses are slow. Trams are not."),
        ("Buses are slow (edit: see [this](http://a.b)) here.", "Buses are slow here."),
        ("Buses are slow [Update 2: most are].", "Buses are slow."),
        ("Buses are slow. [*edit for clarity* - most are] Yes.", "Buses are slow. Yes."),
        ("(Edit: you won.) Buses are slow.\n\n---\n\nYes.", "Buses are slow.\n\n---\n\nYes."),
        ("Buses are slow. Edit: most are.\n\nTrams are not.", "Buses are slow.\n\nTrams are not."),
        ("Buses are slow. **Edit:** most are.\nTrams are not.", "Buses are slow.\nTrams are not."),
        (f"Buses.\n\n**EDIT: {'I mean city buses. ' * 6}Sorry.**\n\nTrams.", "Buses.\n\nTrams."),
    ],
)
def test_an_edit_inside_the_view_takes_only_itself(body, view):
    assert cleaned(f"{body}\n\n{VIEW}\n\nEdit: you won.").body == f"{view}\n\n{VIEW}"


@pytest.mark.parametrize(
    "body",
    [
        f"Edit: you won. {VIEW.replace(chr(10), ' ')}",
        f"Hello.\n\nEdit: a typo.\n\n{VIEW}",
        "Hello. Edit: a typo. Buses should be free.",
        f"Edit: you won.\n\n{VIEW * 40}\n\n---\n\n{VIEW * 15}",
    ],
    ids=["one paragraph", "below the edit", "in its line", "above a separator"],
)
def test_a_post_whose_view_would_be_cut_is_dropped_and_counted(body):
    selector = Selector()
    assert not selector.select([Submission("p", "CMV: Buses", body)])
    assert {rule: count for rule, count in selector.posts.dropped.items() if count} == {
        "its view cannot be told from its edits": 1
    }


def test_long_edits_below_a_whole_view_do_not_drop_it():
    assert cleaned(f"{VIEW}\n\nEdit: {'thanks, all. ' * 99}").body == VIEW
    assert cleaned(f"{VIEW * 15}\n\nEdit:\n\n{'Thanks. ' * 999}").body == VIEW * 15


@needs_real_data
def test_no_real_post_loses_its_view():
    with bz2.open(REDDIT_DATA / "heldout_pair_data.jsonlist.bz2") as file:
        bodies = {pair["op_name"]: pair["op_text"] for pair in map(json.loads, file)}
    lengths = {name: len(cleaned(body).body) for name, body in bodies.items()}
    assert len(lengths) == 542 and min(lengths.values()) > 450
    assert [lengths[f"t3_{key}"] for key in ("3a27yg", "3cm6jy", "3eso20")] == [790, 655, 2411]


def test_entities_are_undone_however_often_they_were_escaped():
    assert cleaned(reply="&gt; a &amp; b &amp;#8710; &amp;amp;lt;").references[0] == "> a & b ∆ <"


@pytest.mark.parametrize(
    "mention",
    [
        "u/some_name",
        "U/Some_name",
        "u/bob",
        "/u/Some-Name9",
        r"u/some\_name",
        "https://www.reddit.com/user/some_name",
    ],
)
def test_user_names_are_masked(mention):
    thread = cleaned(f"As {mention} said.", f"({mention})")
    assert (thread.body, thread.references[0]) == ("As [user] said.", "([user])")


def test_quotations_stay_unless_stripped():
    reply = "> Fares are\nunfair.\n\nThey are not.\n\n&gt;Free\n\n2 > 1. Edit: typo"
    assert cleaned(reply=reply).references[0].startswith("> Fares")
    assert (
        cleaned(reply=reply, strip_quotes=True).references[0]
        == "They are not.\n\n2 > 1. Edit: typo"
    )
