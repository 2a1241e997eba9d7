"""Lays threads out as ConvoKit's winning-args-corpus.zip, for where that file cannot be had."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

Fields = dict[str, Any]

_REDDIT_FIELDS = (
    "approved_by author_flair_css_class author_flair_text banned_by controversiality distinguished "
    "downs edited gilded likes mod_reports num_reports replies report_reasons saved score "
    "score_hidden subreddit subreddit_id ups user_reports"
)


def write_zip(path: Path, pairs: Sequence[Fields], comments: Mapping[str, list[Fields]]) -> Path:
    """Writes the threads to `path` in the layout of ConvoKit's zip file, and returns the path.

    `pairs` are lines of a pair file, each with `train` added. `comments` has each post's whole
    thread under its `op_name`.
    """
    by_post = defaultdict(list)
    for number, pair in enumerate(pairs, 1):
        by_post[pair["op_name"]].append(pair | {"pair_id": f"p_{number}"})
    conversations = {
        name: {
            "op-userID": group[0]["op_author"],
            "op-text-body": group[0]["op_text"],
            "op-title": group[0]["op_title"],
            "pair_ids": [pair["pair_id"] for pair in group],
            "train": group[0]["train"],
        }
        for name, group in by_post.items()
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("winning-args-corpus/utterances.jsonl", "w") as file:
            for name, group in by_post.items():
                lines = (json.dumps(line) + "\n" for line in _utterances(group, comments[name]))
                file.write("".join(lines).encode())
        archive.writestr("winning-args-corpus/conversations.json", json.dumps(conversations))
        archive.writestr("winning-args-corpus/users.json", "{}")
    return path


def _utterances(pairs: Sequence[Fields], thread: Sequence[Fields]) -> Iterator[Fields]:
    name, poster = pairs[0]["op_name"], pairs[0]["op_author"]
    success, pair_ids = {}, defaultdict(list)
    for pair in pairs:
        for side, has_won in (("positive", 1), ("negative", 0)):
            challenges = [comment["id"] for comment in pair[side]["comments"]]
            answers = [
                comment["id"]
                for comment in thread
                if comment.get("author") == poster and comment["parent_id"][3:] in challenges
            ]
            for comment_id in challenges + answers:
                success[comment_id] = has_won
                pair_ids[comment_id].append(pair["pair_id"])

    post = {"id": name[3:], "author": poster, "body": pairs[0]["op_text"], "parent_id": None}
    for item in (post, *thread):
        created = item.get("created", item.get("created_utc"))
        yield {
            "id": name if item is post else f"t1_{item['id']}",
            "user": item.get("author", "[missing]"),
            "root": name,
            "reply-to": item["parent_id"],
            "timestamp": created and int(created),
            "text": item.get("body"),
            "meta": {
                "pair_ids": pair_ids[item["id"]],
                "success": success.get(item["id"]),
                **{field: item.get(field) for field in _REDDIT_FIELDS.split()},
            },
        }
