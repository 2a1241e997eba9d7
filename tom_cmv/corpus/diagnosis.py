"""Says why a source made no corpus, and what would help."""

from tom_cmv.corpus.manifest import Provenance
from tom_cmv.corpus.rules import CommentRule, PostRule
from tom_cmv.support.errors import TomCmvError


class NoPostsError(TomCmvError):
    def __init__(self, provenance: Provenance) -> None:
        super().__init__(f"No corpus was written. {_why(provenance)}")
        self.provenance = provenance


def _why(provenance: Provenance) -> str:
    posts, comments = provenance.posts, provenance.comments
    if not posts.read and (pairs := provenance.pairs) and pairs.read:
        rule = max(pairs.dropped, key=lambda name: pairs.dropped[name])
        return (
            f"No pair is left: {pairs.dropped[rule]:,} of {pairs.read:,} were dropped as: {rule}. "
            "Give more pairs, and check any dates or ids that you gave."
        )
    if not posts.read and not comments.read:
        return "No posts were found in the source. Check the files, dates or ids that you gave."
    if not posts.read:
        return (
            f"The build found {comments.read:,} comments but no post bodies. Add the file that "
            "holds the posts, with their id, title and body."
        )

    rule = max(posts.dropped, key=lambda name: (name != PostRule.DUPLICATE) * posts.dropped[name])
    share = f"{posts.dropped[rule]:,} of {posts.read:,} posts"
    if rule == PostRule.WINDOW:
        return f"{share} are undated or outside the dates. Widen or drop --after and --before."
    if rule == PostRule.UNSETTLED:
        return (
            f"In {share} the votes are not in yet: the replies' scores are hidden, never above 1, "
            "or were read within a day. Fetch the threads again later, or choose other dates."
        )
    if rule == PostRule.NOT_REVISITED:
        return (
            f"{share} were archived when new and never visited again, so removals are not marked. "
            "Choose other dates with --after and --before."
        )
    if not comments.read and rule == PostRule.FEW_REPLIES:
        return (
            "The build found posts but no comments. Add the file that holds them. Inside a post's "
            'JSON, they must be under "comments", "replies" or "children", each with a "body".'
        )
    if comments.read and comments.dropped[CommentRule.NO_POST] == comments.read:
        return (
            "None of the comments belongs to any of the posts, going by their ids. Give files of "
            "the same threads, in which each comment's link_id is its post's id."
        )
    if rule == PostRule.FEW_REPLIES:
        return (
            f"{share} have fewer than five usable replies: top-level, scored above 0, not deleted, "
            "and not by the poster, a bot or a moderator. Give whole threads, or more of them."
        )
    return f"{share} were dropped as: {rule}. Give threads whose posts still have their text."
