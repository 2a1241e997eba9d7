"""Builds the `sample` corpus from the model-written threads and pairs beside this file."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from tom_cmv.corpus.gather import select_threads
from tom_cmv.corpus.labelling import store_with_states
from tom_cmv.corpus.locate import SAMPLE_FOLDER
from tom_cmv.corpus.records import Comment, GivenPair, Record, Submission
from tom_cmv.corpus.request import Request
from tom_cmv.states.reader import StateReader
from tom_cmv.support.progress import ProgressDisplay

THREADS = Path(__file__).with_name("sample_threads.toml")
PAIRS = Path(__file__).with_name("sample_pairs.toml")


def sample_records() -> Iterator[Record]:
    threads = tomllib.loads(THREADS.read_text(encoding="utf-8"))["thread"]
    for number, thread in enumerate(threads, 1):
        post_id = f"sample{number:02}"
        yield Submission(post_id, thread["title"], thread["body"])
        for rank, reply in enumerate(thread["replies"], 1):
            yield Comment(f"{post_id}r{rank}", post_id, True, reply, score=11 - rank)
    for number, pair in enumerate(tomllib.loads(PAIRS.read_text(encoding="utf-8"))["pair"], 1):
        post_id = f"sample{pair['thread']:02}"
        winner_id, loser_id = f"{post_id}w{number}", f"{post_id}l{number}"
        yield Comment(winner_id, post_id, True, pair["winner"], score=None, pairs_only=True)
        yield Comment(loser_id, post_id, True, pair["loser"], score=None, pairs_only=True)
        yield GivenPair(post_id, winner_id, loser_id)


def main() -> None:
    with ProgressDisplay() as display:
        gathered = select_threads(sample_records(), "invented threads", Request(), display)
        gathered.provenance.model_written = True
        manifest = store_with_states(gathered, StateReader(), SAMPLE_FOLDER, display)
    print(f"Wrote {manifest.posts.kept} posts and {len(gathered.pairs)} pairs to {SAMPLE_FOLDER}.")


if __name__ == "__main__":
    main()
