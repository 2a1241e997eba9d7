"""The wheel, in a venv outside the checkout, with the Hub out of reach."""

import json
import os
import socket
import subprocess
import sysconfig

import pytest

from tests.support import (
    REPLIES,
    ROOT,
    chat_completion,
    loopback,
    numbered,
    run,
    succeed,
    thread,
    write_lines,
)

METRICS = "rouge_l,bertscore,moverscore"


@pytest.fixture
def no_hub():
    with socket.socket() as reserved:  # it never listens, so it refuses every connection
        reserved.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{reserved.getsockname()[1]}"}


@pytest.fixture
def venv(tmp_path):
    """It borrows our dependencies, but not the checkout: a borrowed folder's .pth is not read."""
    folder = tmp_path / "venv"
    for step in [
        ("python", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT),
        ("python", "-m", "venv", "--without-pip", folder),
        (
            "uv",
            "pip",
            "install",
            "-p",
            folder,
            "--no-deps",
            "--no-index",
            "-f",
            tmp_path,
            "tom-cmv",
        ),
    ]:
        done = run(*step, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder


def test_build_eval_report_and_the_other_tools_files(venv, no_hub, tmp_path):
    def typed(program, *arguments, status=0):
        done = subprocess.run(
            [venv / "bin" / program, *arguments],
            cwd=tmp_path,
            env=os.environ | no_hub | {"LOCAL_BASE_URL": address, "LOCAL_API_KEY": "none"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    succeed("cache", "fetch", "--metrics", METRICS)
    write_lines(tmp_path / "threads.jsonl", [thread("p1"), thread("p2")])
    with loopback(lambda _: (200, {}, chat_completion(numbered(REPLIES)))) as address:
        typed("tom-cmv", "build", "threads.jsonl")
        model = ("--model", "openai-api/local/model", "-T", f"metrics={METRICS}")
        typed("python", "-m", "inspect_ai", "eval", "tom_cmv/combined", *model)
        pairs = ("tom_cmv/changed_view", *model[:2], "-T", "dataset=sample", "--log-dir", "pairs")
        typed("python", "-m", "inspect_ai", "eval", *pairs)
    assert "balanced_accuracy" in typed("tom-cmv", "report", "pairs", "--out", "of-pairs")
    assert "rouge_l cannot tell" in typed("tom-cmv", "validate", "--metrics", "rouge_l", status=1)
    typed("tom-cmv", "report", "logs", "--out", "report")
    (study,) = json.loads((tmp_path / "report" / "results.json").read_bytes())["studies"]
    assert [(row["metric"], row["posts"]) for row in study["scores"]] == [
        (name, 2) for name in METRICS.split(",")
    ]
    typed("tom-cmv", "ratings", "plan", "logs", "--raters", "a,b", "--out", "study")
    folder = typed("python", "-c", "import tom_cmv; print(tom_cmv.lm_eval_path())").strip()
    assert (venv / folder / "_shared_yaml").is_relative_to(venv)
    assert (venv / folder / "_shared_yaml").is_file()


def test_a_model_that_is_missing_offline_gets_one_line(no_hub, tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path / "empty")}
    done = run("tom-cmv", "cache", "fetch", "--metrics", "bertscore", **no_hub, **empty)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "all-mpnet-base-v2" in line and "tom-cmv cache fetch" in line
