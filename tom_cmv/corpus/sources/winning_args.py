"""One half of ConvoKit's winning-args-corpus, as Tan et al. split and paired it."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tom_cmv.corpus.records import Comment, GivenPair, Record
from tom_cmv.corpus.sources.convokit import ConvoKit, flattened
from tom_cmv.corpus.sources.values import flag
from tom_cmv.support.progress import Reporter

_FOLDER = "winning-args-corpus"
_LINES_PER_REPORT = 5000


def winning_args(path: Path, is_training: bool, reporter: Reporter) -> Iterator[Record]:
    """Nested comments are left out, so that the only pairs are those that the file marks."""
    reader = ConvoKit()
    sides: defaultdict[tuple[str, str], tuple[list[Comment], ...]] = defaultdict(lambda: ([], []))
    with zipfile.ZipFile(path) as archive:
        every_thread = json.loads(archive.read(f"{_FOLDER}/conversations.json"))
        threads = {
            key: about
            for key, conversation in every_thread.items()
            if flag((about := flattened(conversation))["train"]) == is_training
        }
        reader.add_conversations(threads)
        for utterance in _utterances(archive, reporter):
            fields = flattened(utterance)
            if (thread := threads.get(fields.get("root") or fields["conversation_id"])) is None:
                continue
            for comment in reader.add_utterance(utterance):
                if comment.top_level:
                    yield comment
                # The poster's answers carry their challenger's marks too.
                if comment.top_level or comment.author != thread["op-userID"]:
                    for pair_id in fields["pair_ids"] or ():
                        sides[comment.post_id, pair_id][flag(fields["success"])].append(comment)
    yield from reader.posts()
    for (post_id, _), (losing, winning) in sides.items():
        yield GivenPair(post_id, _opening(winning), _opening(losing), len(winning) == 1)


def _utterances(archive: zipfile.ZipFile, reporter: Reporter) -> Iterator[dict[str, object]]:
    member = archive.getinfo(f"{_FOLDER}/utterances.jsonl")
    stage, total = "Reading (kB)", member.file_size // 1000
    with archive.open(member) as lines:
        for number, line in enumerate(lines):
            if number % _LINES_PER_REPORT == 0:
                reporter.progress(stage, lines.tell() // 1000, total)
            yield json.loads(line)
    reporter.progress(stage, total, total)


def _opening(side: list[Comment]) -> str:
    """No id, which drops the pair, unless the side has exactly one top-level comment."""
    ids = [comment.id for comment in side if comment.top_level]
    return ids[0] if len(ids) == 1 else ""
