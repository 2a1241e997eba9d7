"""ConvoKit corpora, in the spellings of both the subreddit corpora and `winning-args-corpus`."""

from collections.abc import Iterator
from typing import Any

from tom_cmv.corpus.records import Comment, Submission
from tom_cmv.corpus.sources.fields import Fields, comment_from, submission_from
from tom_cmv.corpus.sources.values import bare_id
from tom_cmv.support.errors import TomCmvError

OTHER_FILES = frozenset({"corpus.json", "index.json", "speakers.json", "users.json"})


def is_utterance(value: object) -> bool:
    """Returns whether a JSON value has the keys of a line of utterances.jsonl."""
    return (
        isinstance(value, dict)
        and "text" in value
        and ("root" in value or "conversation_id" in value)
    )


def is_conversations(value: Fields) -> bool:
    """Returns whether a JSON object maps ids to titled threads, as conversations.json does."""
    first = next(iter(value.values()), None)
    if not isinstance(first, dict) or "id" in first:
        return False
    is_titled = "title" in flattened(first) or "op-title" in flattened(first)
    # A scraper's file can open with a post too, but it has a list of comments beside it.
    return is_titled and not any(isinstance(other, list) for other in value.values())


class ConvoKit:
    """Turns a ConvoKit corpus's conversations and utterances into posts and comments.

    A post's title and body are in different files, so posts come last, from `posts`.
    """

    def __init__(self) -> None:
        self._titles: dict[str, Submission] = {}
        self._openings: list[Submission] = []
        self._first_replies: dict[str, int] = {}

    def add_conversations(self, conversations: dict[str, Any]) -> None:
        """Keeps the title and other metadata of each conversation for `posts`."""
        for key, conversation in conversations.items():
            meta = flattened(conversation) if isinstance(conversation, dict) else {}
            self._titles[bare_id(key)] = submission_from(
                {
                    **meta,
                    "id": key,
                    "title": meta.get("title", meta.get("op-title")),
                    "selftext": meta.get("op-text-body"),
                    "author": meta.get("op-userID"),
                    "created_utc": meta.get("timestamp"),
                }
            )

    def add_utterance(self, utterance: Fields) -> list[Comment]:
        """Returns a reply as a list of one comment, or keeps an opening post and returns none."""
        fields = {
            **flattened(utterance),
            "link_id": utterance.get("conversation_id", utterance.get("root")),
            "parent_id": utterance.get("reply-to", utterance.get("reply_to")),
            "author": utterance.get("speaker", utterance.get("user")),
            "created_utc": utterance.get("timestamp"),
            "body": utterance["text"],
            "selftext": utterance["text"],
        }
        if bare_id(fields.get("id")) != bare_id(fields["link_id"], "post id"):
            comment = comment_from(fields)
            if (time := comment.created_utc) is not None:
                earliest = self._first_replies.get(comment.post_id, time)
                self._first_replies[comment.post_id] = min(earliest, time)
            return [comment]
        self._openings.append(submission_from(fields))
        return []

    def posts(self) -> Iterator[Submission]:
        """Yields each post, merged from its opening utterance and its conversation's metadata."""
        if self._openings and not self._titles:
            raise TomCmvError(
                "These ConvoKit utterances have no titles. Give the whole folder, with its "
                "conversations.json."
            )
        for opening in self._openings:
            about = self._titles.get(opening.id, opening)
            # winning-args-corpus does not date its posts, whose replies follow them closely.
            dates = opening.created_utc, about.created_utc, self._first_replies.get(opening.id)
            yield opening._replace(
                title=about.title,
                body=about.body or opening.body,
                author=opening.author or about.author,
                created_utc=next(filter(None, dates), None),
                flair=opening.flair or about.flair,
                by_moderator=opening.by_moderator or about.by_moderator,
            )
        opened = {opening.id for opening in self._openings}
        yield from (post for post in self._titles.values() if post.body and post.id not in opened)


def flattened(item: Fields) -> dict[str, Any]:
    """Returns an item with the fields of its "meta" at the top level, where its own keys win."""
    meta = item.get("meta")
    return {**meta, **item} if isinstance(meta, dict) else dict(item)
