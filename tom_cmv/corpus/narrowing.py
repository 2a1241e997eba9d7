"""Leaves posts out of both tables: those of another corpus, and those outside some dates."""

from collections.abc import Collection

from tom_cmv.corpus.held_out import post_digest
from tom_cmv.corpus.id_list import without_posts
from tom_cmv.corpus.labelling import posts_in
from tom_cmv.corpus.rules import CommentRule, PostRule
from tom_cmv.corpus.spool import Spool
from tom_cmv.corpus.store import Contents
from tom_cmv.corpus.window import Window
from tom_cmv.support.errors import TomCmvError

EXCLUDED = "in an excluded corpus"


def narrowed(contents: Contents, excluded: Collection[str], window: Window) -> Contents:
    """Returns the contents without the posts that are excluded or outside the window's dates.

    `excluded` holds post ids and digests of their texts. The new provenance counts what was
    dropped.
    """
    if not excluded and window == Window():
        return contents
    threads, pairs, provenance = contents.threads, contents.pairs, contents.provenance
    # The tables may date a post a little differently, so one date decides for both of them.
    dates = {pair.post_id: pair.created_utc for pair in pairs}
    dates |= {thread.id: thread.created_utc for thread in threads}
    rules = {key: PostRule.WINDOW.value for key, date in dates.items() if not window.holds(date)}
    for post_id, text in posts_in(threads, pairs):
        if post_id in excluded or post_digest(*text) in excluded:
            rules.setdefault(post_id, EXCLUDED)
    if rules.keys() == dates.keys():
        raise TomCmvError(
            "No corpus was written, since every post is excluded or outside the dates. "
            "Give other threads, other dates or another --exclude."
        )

    provenance = provenance.model_copy(deep=True)
    asked = window.as_dates().model_dump(include={"after", "before"}, exclude_none=True)
    provenance.window = provenance.window.model_copy(update=asked)
    if excluded:  # Its row is shown even if it dropped nothing.
        for tally in filter(None, (provenance.posts, provenance.pairs)):
            tally.drop(EXCLUDED, 0)
    for thread in threads:
        if thread.id not in rules:
            continue
        provenance.posts.drop(rules[thread.id])
        replies = thread.references + thread.extra_replies
        provenance.comments.drop(CommentRule.POST_DROPPED, len(replies))
    for pair in pairs:
        if provenance.pairs and pair.post_id in rules:
            provenance.pairs.drop(rules[pair.post_id])
    return Contents(
        Spool((thread.id, thread) for thread in threads if thread.id not in rules),
        Spool((pair.id, pair) for pair in pairs if pair.post_id not in rules),
        provenance,
        without_posts(contents.id_lines, rules, provenance),
    )
