"""Pushing to, and reading from, a loopback stand-in for the Hugging Face Hub."""

import base64
import hashlib
import json
from urllib.parse import parse_qs

import pytest

from tests.support import ROOT, loopback, run
from tom_cmv.corpus.locate import SAMPLE_FOLDER, open_corpus

REPOSITORY = "lab/cmv"
COMMIT = "1" * 40


class FakeHub:
    def __init__(self):
        self.private = None  # until the repository is made
        self.files, self.large_files = {}, {}

    def __call__(self, call):
        path = call.path
        if path.endswith(("whoami-v2", "validate-yaml")):
            return 200, {}, {"name": "lab"}
        if path.endswith("repos/create"):
            asked = json.loads(call.body)
            if self.private is None:
                self.private = bool(asked.get("private") or asked.get("visibility") == "private")
            return 200, {}, {"url": f"http://{call.headers['Host']}/datasets/{REPOSITORY}"}
        if "/datasets/" not in path:  # the base models are cached, and have no further files
            return (
                (200, {}, []) if "/tree/" in path else (404, {"X-Error-Code": "EntryNotFound"}, {})
            )
        if self.private is None or REPOSITORY not in path:
            return 404, {"X-Error-Code": "RepoNotFound"}, {}
        if "/preupload/" in path:
            files = json.loads(call.body)["files"]
            for file in files:
                mode = "lfs" if file["path"].endswith(".parquet") else "regular"
                file.update(uploadMode=mode, shouldIgnore=False)
            return 200, {}, {"files": files}
        if path.endswith("objects/batch"):
            upload = {"href": f"http://{call.headers['Host']}/datasets/{REPOSITORY}/upload"}
            objects = json.loads(call.body)["objects"]
            return 200, {}, {"objects": [{**o, "actions": {"upload": upload}} for o in objects]}
        if call.method == "PUT":
            self.large_files[hashlib.sha256(call.body).hexdigest()] = call.body
            return 200, {}, b""
        if "/commit/" in path:
            for part in map(json.loads, call.body.splitlines()):
                if part["key"] == "lfsFile":
                    self.files[part["value"]["path"]] = self.large_files[part["value"]["oid"]]
                elif part["key"] == "deletedFile":
                    del self.files[part["value"]["path"]]
                elif part["key"] == "file":
                    self.files[part["value"]["path"]] = base64.b64decode(part["value"]["content"])
            url = f"http://{call.headers['Host']}/datasets/{REPOSITORY}/commit/{COMMIT}"
            return 200, {}, {"commitUrl": url, "commitOid": COMMIT}
        if "/resolve/" in path:
            content = self.files.get(path.split("/", 6)[6])
            if content is None:
                return 404, {"X-Error-Code": "EntryNotFound"}, {}
            return (
                200,
                {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(content).hexdigest()},
                content,
            )
        entries = [
            {"type": "file", "path": name, "size": len(content), "oid": COMMIT}
            for name, content in self.files.items()
        ]
        if any(name.startswith("data/") for name in self.files):
            entries.append({"type": "directory", "path": "data", "oid": COMMIT})
        if "/paths-info/" in path:
            asked = parse_qs(call.body.decode()).get("paths", [])
            return 200, {}, [entry for entry in entries if entry["path"] in asked]
        if "/tree/" in path:
            folder = "".join(path.split("/")[7:])
            inside = [entry for entry in entries if entry["path"].rpartition("/")[0] == folder]
            return (200, {}, inside) if inside else (404, {"X-Error-Code": "EntryNotFound"}, {})
        return 200, {}, {"id": REPOSITORY, "sha": COMMIT, "private": self.private}


@pytest.fixture
def hub(tmp_path):
    """The Hub's address is read on import, so commands run in their own process."""
    with loopback(fake := FakeHub()) as address:
        settings = {"HF_ENDPOINT": address, "HF_TOKEN": "hf_loopback", "HF_HUB_DISABLE_XET": "1"}
        fake.run = lambda *arguments, **more: run(
            "tom-cmv", *arguments, cwd=tmp_path, **settings | more
        )
        yield fake


@pytest.mark.parametrize("public", [False, True])
def test_a_pushed_corpus_is_private_unless_asked_and_opens_by_its_id(hub, tmp_path, public):
    options = ["--push-to-hub", REPOSITORY, *["--public"] * public]
    pushed = hub.run("build", SAMPLE_FOLDER, "--no-states", "--out", "copy", *options)
    assert pushed.returncode == 0, pushed.stderr
    assert hub.private is not public and "ids.txt" in hub.files
    assert b"model-written" in hub.files["README.md"]
    shown = hub.run("corpus", REPOSITORY, HF_HUB_CACHE=str(tmp_path / "cache"))
    assert open_corpus("sample").manifest.text_hash in shown.stdout
    assert "16, on 10 posts" in shown.stdout and b"config_name: pairs" in hub.files["README.md"]


def test_a_push_with_no_pairs_removes_those_of_an_earlier_push(hub):
    hub.private, hub.files = True, {"pairs/test-00000-of-00001.parquet": b"earlier"}
    source = ROOT / "tests" / "stored" / "format-1" / "corpus"
    pushed = hub.run("build", source, "--no-states", "--out", "copy", "--push-to-hub", REPOSITORY)
    assert pushed.returncode == 0, pushed.stderr
    assert [name for name in hub.files if "/" in name] == ["data/test-00000-of-00001.parquet"]


def test_a_private_push_to_a_public_repository_is_refused_before_the_build(hub, tmp_path):
    hub.private = False
    refused = hub.run("build", SAMPLE_FOLDER, "--out", "copy", "--push-to-hub", REPOSITORY)
    assert "exists and is public" in refused.stderr
    assert not hub.files and not (tmp_path / "copy").exists()


def test_a_missing_hub_corpus_is_named(hub):
    missing = hub.run("corpus", "lab/other")
    assert missing.returncode == 1 and "no corpus lab/other could be had" in missing.stderr
