"""A loopback mirror of the published files, with model-written stand-ins for them."""

import bz2
import hashlib
import json
from contextlib import contextmanager
from types import SimpleNamespace

from benchmarks.stand_in_zip import write_zip
from tests.corpus.delta_threads import answer, given_pair, won_thread
from tests.support import loopback

PAIR_FILE, ZIP = "heldout_pair_data.jsonlist.bz2", "winning-args-corpus.zip"
HELD_OUT, TRAINING = ["p1", "p2", "p3"], ["p4", "p5", "p6"]


def fake_files(folder):
    """Each thread has a delta for reply 1, and Tan et al.'s pair of 3 over 4. p3 has only four
    replies, and p6's winner took two comments."""
    pairs, threads = [], {}
    for key in HELD_OUT + TRAINING:
        more = [answer(22, 3, "Go on.", post_id=key), {"id": f"{key}m", "parent_id": f"t3_{key}"}]
        pair = given_pair(3, 4, key) | {"train": int(key in TRAINING)}
        if key == "p6":
            more.append(answer(23, 22, "There is more.", "replier3", key))
            pair["positive"]["comments"].append(more[-1])
        pairs.append(pair)
        threads[f"t3_{key}"] = won_thread(key, more=more, replies=4 if key == "p3" else 6)[
            "comments"
        ]
    lines = "".join(json.dumps(pair) + "\n" for pair in pairs if not pair["train"])
    return {
        PAIR_FILE: bz2.compress(lines.encode()),
        ZIP: write_zip(folder / "stand-in.zip", pairs, threads).read_bytes(),
    }


def checksums(files):
    return ",".join(
        hashlib.new("md5" if name == ZIP else "sha256", content).hexdigest()
        for name, content in files.items()
    )


@contextmanager
def serving(files, monkeypatch):
    mirror = SimpleNamespace(files=files, asked=[], before_answer=lambda: {})

    def respond(call):
        mirror.asked.append(name := call.path.removeprefix("/files/"))
        headers = mirror.before_answer()
        return (200, headers, files[name]) if name in files else (404, {}, b"")

    with loopback(respond) as address:
        monkeypatch.setenv("TOM_CMV_DATA_URL", f"{address}/files/")
        yield mirror
