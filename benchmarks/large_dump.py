"""Time and peak memory of a build from a large dump, up to where the classifiers load.

    python benchmarks/large_dump.py [--comments 2000000]

The dump is made up: random words in Pushshift's layout, with each post's comments scattered over
the whole file. It is built at the given size and at a tenth of it, each in a process of its own.
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import pyzstd

from tom_cmv.corpus.gather import gather_files
from tom_cmv.corpus.request import Request
from tom_cmv.support.progress import ProgressDisplay

COMMENTS_PER_POST = 40
TOP_LEVEL_SHARE = 0.4
WORDS_PER_COMMENT, WORDS_PER_POST = 90, 350


def write_dump(folder: Path, comments: int) -> None:
    chance = random.Random(0)
    vocabulary = [
        "".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(9999)
    ]
    words = chance.choices(vocabulary, k=1_000_000)

    def record(number: int, field: str, length: int, **fields: str) -> bytes:
        start = chance.randrange(len(words) - length)
        shared = {
            field: " ".join(words[start : start + length]),
            "author": f"user{chance.randrange(100_000)}",
            "score": chance.randint(-2, 60),
            "created_utc": 1_706_745_600 + number,
            "subreddit": "changemyview",
        }
        return json.dumps(shared | fields).encode() + b"\n"

    posts = comments // COMMENTS_PER_POST
    with pyzstd.ZstdFile(folder / "submissions.zst", "w") as file:
        for n in range(posts):
            file.write(record(n, "selftext", WORDS_PER_POST, id=f"p{n}", title=f"CMV: view {n}"))
    with pyzstd.ZstdFile(folder / "comments.zst", "w") as file:
        for n in range(comments):
            post = f"t3_p{chance.randrange(posts)}"
            parent = post if chance.random() < TOP_LEVEL_SHARE else f"t1_c{n - 1}"
            file.write(
                record(n, "body", WORDS_PER_COMMENT, id=f"c{n}", link_id=post, parent_id=parent)
            )


def measure(folder: Path) -> tuple[int, float, float]:
    """Reads the dump, and returns the posts kept, the seconds taken and the peak megabytes."""
    start = time.perf_counter()
    with ProgressDisplay() as display:
        gathered = gather_files(Request((folder,)), display)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    return (
        len(gathered.threads),
        seconds,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--comments", type=int, default=2_000_000)
    largest = parser.parse_args().comments
    times = []
    for comments in (largest // 10, largest):
        with (
            tempfile.TemporaryDirectory() as folder,
            multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
        ):
            pool.apply(write_dump, (Path(folder), comments))
            posts, seconds, megabytes = pool.apply(measure, (Path(folder),))
        times.append(seconds)
        print(
            f"{comments:,} comments: {posts:,} posts kept, {seconds:.1f} s, peak {megabytes:.0f} MB"
        )
    print(f"Ten times the comments took {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
