"""The seconds from `inspect eval` to its first call, on the first use of tan2016.

    python benchmarks/first_call.py heldout_pair_data.jsonlist.bz2

A local server holds the files and stands in for the model. The zip is a stand-in of the real size:
the pair file's threads, copied until there are 3,051, and filled up with its own comments.
"""

import bz2
import hashlib
import json
import os
import queue
import random
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from stand_in_zip import Fields, write_zip
from tom_cmv.corpus.labelling import POSTS_AT_ONCE, posts_in
from tom_cmv.corpus.published import OTHER_COPIES, PAIR_FILE, THREADS_FILE
from tom_cmv.corpus.store import read_corpus
from tom_cmv.states.reader import StateReader

THREADS, UTTERANCES, STUBS = 3051, 293_297, 530
TOP_LEVEL_SHARE = 0.2
WORDS_A_COMMENT = 90
PROGRAMS = Path(sys.executable).parent

calls: queue.Queue[float] = queue.Queue()


class FilesAndModel(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        calls.put(time.monotonic())

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def real_size_zip(pair_file: Path, path: Path) -> Path:
    chance, by_post = random.Random(0), defaultdict(list)
    for line in bz2.decompress(pair_file.read_bytes()).splitlines():
        by_post[json.loads(line)["op_name"]].append(line.decode())
    pairs: list[Fields] = []
    for number, (name, lines) in enumerate(islice(cycle(by_post.items()), THREADS)):
        copy = number // len(by_post)
        pairs += [_copied(json.loads(line), name, copy) for line in lines]
    threads: defaultdict[str, dict[str, Fields]] = defaultdict(dict)
    for pair in pairs:
        for side in ("positive", "negative"):
            threads[pair["op_name"]] |= {c["id"]: c for c in pair[side]["comments"]}
    names, real = list(threads), [c for thread in threads.values() for c in thread.values()]
    for number in range(UTTERANCES - THREADS - len(real)):
        name, model = chance.choice(names), chance.choice(real)
        is_top_level = chance.random() < TOP_LEVEL_SHARE
        parent = name if is_top_level else f"t1_{next(iter(threads[name]))}"
        text = " ".join(model["body"].split(" ")[:WORDS_A_COMMENT])
        comment = {} if number < STUBS else model | {"body": text}
        threads[name][f"f{number}"] = comment | {"id": f"f{number}", "parent_id": parent}
    return write_zip(path, pairs, {name: [*thread.values()] for name, thread in threads.items()})


def _copied(pair: Fields, name: str, copy: int) -> Fields:
    if not copy:
        return pair | {"train": 0}
    for side in ("positive", "negative"):
        for comment in pair[side]["comments"]:
            comment |= {key: f"{comment[key]}x{copy}" for key in ("id", "parent_id")}
    return pair | {
        "train": 1,
        "op_name": f"{name}x{copy}",
        "op_title": f"{pair['op_title']} {copy}",
    }


def seconds_to_first_call(environment: dict[str, str], *arguments: str) -> float:
    command = [str(PROGRAMS / "inspect"), "eval", *arguments, "--model", "openai-api/local/model"]
    started = time.monotonic()
    with subprocess.Popen([*command, "--limit", "1"], env=environment) as process:
        try:
            return calls.get(timeout=600) - started
        finally:
            process.kill()


def seconds_to_build_and_label(source: Path, folder: Path, table: str, sampled: int) -> float:
    """Times the other way to get the same prompts: building a corpus and labelling its posts.

    Labelling is timed on a sample, and scaled up.
    """
    started = time.monotonic()
    command: list[Any] = [PROGRAMS / "tom-cmv", "build", source, "--no-states", "--out", folder]
    subprocess.run(command, check=True, capture_output=True)
    (reader := StateReader()).load()
    loaded = time.monotonic()
    corpus = read_corpus(folder)
    posts = posts_in(corpus.posts, ()) if table == "posts" else posts_in((), corpus.pairs)
    texts = [text for post_id, text in posts if "x" not in post_id[6:]]
    sample, labelling = random.Random(0).sample(texts, sampled), time.monotonic()
    for start in range(0, sampled, POSTS_AT_ONCE):
        reader.read_many(sample[start : start + POSTS_AT_ONCE])
    return loaded - started + (time.monotonic() - labelling) * len(texts) / sampled


@click.command(help=__doc__)
@click.argument("pair_file", type=click.Path(exists=True, path_type=Path))
@click.option("--sampled", default=32, help="The number of posts on which labelling is timed.")
def main(pair_file: Path, sampled: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(pair_file, folder / PAIR_FILE.name)
        threads = real_size_zip(pair_file, folder / THREADS_FILE.name)
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(FilesAndModel, directory=name))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        environment = os.environ | {
            **dict.fromkeys(("TOM_CMV_DATA_URL", "LOCAL_BASE_URL"), address),
            "LOCAL_API_KEY": "none",
            "TOM_CMV_HOME": str(folder / "home"),
            "INSPECT_LOG_DIR": str(folder / "logs"),
            "INSPECT_DISPLAY": "none",
        }
        stand_in = {OTHER_COPIES: hashlib.md5(threads.read_bytes()).hexdigest()}
        for table, source, settings, task in (
            ("pairs", pair_file, {}, ("tom_cmv/changed_view", "-T", "condition=combined")),
            ("posts", threads, stand_in, ("tom_cmv/combined",)),
        ):
            first, later = (seconds_to_first_call(environment | settings, *task) for _ in range(2))
            other = later + seconds_to_build_and_label(source, folder / table, table, sampled)
            print(
                f"{task[0]}: {first:.1f} s at first use and {later:.1f} s later. Building from the "
                f"file and labelling takes {other:,.0f} s, {other / first:.0f} times as long."
            )


if __name__ == "__main__":
    main()
