"""Model-written threads in which the poster awards a delta."""

from tests.support import comment, thread

CONFIRMED = "Confirmed: 1 delta awarded to /u/replier1 (3∆)."
REFUSED = "This delta has been rejected. Say how your view has changed."
ADDED = "The moderators have confirmed a change of view.\n\n1 delta awarded to /u/replier1 (3∆)."
REMOVED = "The moderators have confirmed that this delta was a slip. It has been removed."


def answer(n, to, body, author="poster", post_id="p1"):
    return comment(post_id, n, parent_id=f"t1_{post_id}c{to}", body=body, author=author)


def exchange(post_id, award="∆ You are right."):
    """The poster rebuts reply 2, and then gives reply 1 the award."""
    return [answer(20, 2, "I doubt it.", post_id=post_id), answer(21, 1, award, post_id=post_id)]


def won_thread(post_id="p1", award="∆ You are right.", more=(), **fields):
    return thread(post_id, more=[*exchange(post_id, award), *more], **fields)


def given_pair(winner, loser, post_id="p1"):
    """A line of a pair file."""
    post = thread(post_id)
    return {
        "op_name": f"t3_{post_id}",
        "op_title": post["title"],
        "op_text": post["selftext"],
        "op_author": post["author"],
        "positive": {"comments": [comment(post_id, winner)]},
        "negative": {"comments": [comment(post_id, loser)]},
    }
