"""The commands of docs/publishing.md, against stand-ins for every server."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.corpus.delta_threads import won_thread
from tests.corpus.services import FakeArchive
from tests.five_replies.judge.scripted import matching
from tests.mirror import checksums, fake_files, serving
from tests.runs import GOOD
from tests.support import ROOT, chat_completion, loopback

PROBES = tomllib.loads((ROOT / "tom_cmv/report/five_replies/probes.toml").read_text("utf-8"))
SOUND = {reply for sets in PROBES.values() for reply in sets["sound"]}


def answer(call):
    request = json.loads(call.body)
    if request["model"] == "weak":
        return 200, {}, chat_completion(matching(lambda *_: True)(request))
    if request["model"] == "grader":
        return 200, {}, chat_completion(matching(lambda reply, _: reply in SOUND)(request))
    return 200, {}, chat_completion("ANSWER: A" if b"<reply_a>" in call.body else GOOD)


def test_the_commands_run_as_printed(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "publishing.md").read_text("utf-8")
    script = re.search(r"```sh\nexport .*?\n(.*?)```", page, re.S)[1]
    script = script.replace("2026-09-01", "2024-02-01")  # The stand-in's threads are of that time.
    files, archive = (
        fake_files(tmp_path),
        FakeArchive([won_thread("r1") | {"title": "CMV: Trams are best"}]),
    )
    with serving(files, monkeypatch), loopback(answer) as models, loopback(archive) as threads:
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "INSPECT_EVAL_MODEL": "openai-api/local/model",
            "GRADER": "openai-api/local/grader",
            "INSPECT_DISPLAY": "none",
            "LOCAL_BASE_URL": models,
            "LOCAL_API_KEY": "none",
            "TOM_CMV_ARCHIVE_URL": threads,
            "TOM_CMV_DATA_CHECKSUMS": checksums(files),
        }
        weak = environment | {"GRADER": "openai-api/local/weak"}
        assert subprocess.run(["bash", "-c", script], cwd=tmp_path, env=weak).returncode == 1
        assert not (tmp_path / "recent").exists()
        subprocess.run(["bash", "-c", script], cwd=tmp_path, env=environment, check=True)
    studies = json.loads((tmp_path / "report" / "results.json").read_bytes())["studies"]
    assert len(studies) == 4 and all(study["groups"] for study in studies)
    assert all("reading" in {row["kind"] for row in study["comparisons"]} for study in studies)
    for name in re.findall(r"`((?:report|recent)/.+?)`", page):
        assert list(tmp_path.glob(name.replace("tan2016", "tan2016-copy-*")))
