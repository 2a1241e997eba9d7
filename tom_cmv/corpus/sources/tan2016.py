"""The data of Tan et al. 2016: their pair files, and their split and pairs in ConvoKit's corpus."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tom_cmv.corpus.records import Comment, GivenPair, Record
from tom_cmv.corpus.sources.convokit import ConvoKit, flattened
from tom_cmv.corpus.sources.fields import Fields, comment_from, submission_from
from tom_cmv.corpus.sources.values import bare_id, flag
from tom_cmv.support.progress import Reporter
from tom_cmv.tabular.damage import DamagedRecordError

_KEYS = frozenset({"op_name", "op_title", "op_text", "positive", "negative"})
_FOLDER = "winning-args-corpus"
_LINES_PER_REPORT = 5000


def is_pair(value: Fields) -> bool:
    """Returns whether a JSON object is a line of a pair file.

    A line that lacks some of the keys counts too, so that it is reported as damaged.
    """
    return len(value.keys() & _KEYS) > len(_KEYS) / 2 and (
        "positive" in value or "negative" in value
    )


def pair_records(pair: Fields) -> list[Record]:
    """Returns the post, the two opening replies and the pair that a line of a pair file holds."""
    post_id = bare_id(pair.get("op_name"), "op_name")
    winning, losing = (_side(pair, name, post_id) for name in ("positive", "negative"))
    winner, loser = winning[0], losing[0]
    post = submission_from(
        {
            "id": post_id,
            "title": pair.get("op_title"),
            "selftext": pair.get("op_text"),
            "author": pair.get("op_author"),
            "subreddit": winner.subreddit,
            # The file does not date the post, and its replies follow it closely.
            "created_utc": min(filter(None, (winner.created_utc, loser.created_utc)), default=None),
        }
    )
    return [
        *(record._replace(pairs_only=True) for record in (post, winner, loser)),
        GivenPair(post_id, winner.id, loser.id, won_at_once=len(winning) == 1),
    ]


def _side(pair: Fields, name: str, post_id: str) -> list[Comment]:
    side = pair.get(name)
    comments = side.get("comments") if isinstance(side, dict) else None
    if not (comments and isinstance(comments, list) and all(isinstance(c, dict) for c in comments)):
        raise DamagedRecordError(f"its {name} side has no list of comments")
    return [comment_from(comment, post_id) for comment in comments]


def winning_args(path: Path, is_training: bool, reporter: Reporter) -> Iterator[Record]:
    """Yields the records of the training or the held-out split of the winning-args-corpus zip.

    Nested comments are left out, so that the only pairs are those that the file marks.
    """
    reader = ConvoKit()
    # This maps a post's id and a pair's id to the comments of the losing and the winning side.
    sides: defaultdict[tuple[str, str], tuple[list[Comment], ...]] = defaultdict(lambda: ([], []))
    with zipfile.ZipFile(path) as archive:
        every_thread = json.loads(archive.read(f"{_FOLDER}/conversations.json"))
        threads = {}
        for key, conversation in every_thread.items():
            about = flattened(conversation)
            if flag(about["train"]) == is_training:
                threads[key] = about
        reader.add_conversations(threads)
        for utterance in _utterances(archive, reporter):
            fields = flattened(utterance)
            thread = threads.get(fields.get("root") or fields["conversation_id"])
            if thread is None:
                continue
            for comment in reader.add_utterance(utterance):
                if comment.top_level:
                    yield comment
                # The file marks the poster's answers as part of a side too, so they are skipped.
                if comment.top_level or comment.author != thread["op-userID"]:
                    for pair_id in fields["pair_ids"] or ():
                        losing, winning = sides[comment.post_id, pair_id]
                        side = winning if flag(fields["success"]) else losing
                        side.append(comment)
    yield from reader.posts()
    for (post_id, _), (losing, winning) in sides.items():
        yield GivenPair(post_id, _opening(winning), _opening(losing), len(winning) == 1)


def _utterances(archive: zipfile.ZipFile, reporter: Reporter) -> Iterator[dict[str, object]]:
    member = archive.getinfo(f"{_FOLDER}/utterances.jsonl")
    stage = "Reading (kB)"
    total = member.file_size // 1000
    with archive.open(member) as lines:
        for number, line in enumerate(lines):
            if number % _LINES_PER_REPORT == 0:
                reporter.progress(stage, lines.tell() // 1000, total)
            yield json.loads(line)
    reporter.progress(stage, total, total)


def _opening(side: list[Comment]) -> str:
    """Returns the id of a side's only top-level comment, or else "", which drops the pair."""
    ids = [comment.id for comment in side if comment.top_level]
    return ids[0] if len(ids) == 1 else ""
