"""`tom-cmv` finds logs and keys where `inspect` does."""

import json

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.five_replies.judge.verdicts import GRADER
from tests.reports import report
from tests.runs import GOOD, evaluate
from tests.support import loopback, refused, run, succeed, write_lines


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "none")
    client = boto3.client("s3")
    client.create_bucket(Bucket="lab")
    yield client
    server.stop()


def test_logs_in_a_bucket_are_scored_imported_and_reported(bucket, tmp_path):
    bucket.upload_file(evaluate(settings={"score": False})[0].location, "lab", "logs/a/run.eval")
    prompt = json.loads(succeed("prompts", "--dataset", "sample", "--limit", 1).splitlines()[0])
    answers = write_lines(tmp_path / "a.jsonl", [{"id": prompt["id"], "completion": GOOD}])
    importing = ("--dataset", "sample", "--model", "lab/m", "--metrics", "rouge_l")
    for arguments in (
        ("score",),
        ("score", answers, *importing),
        ("report", "--out", tmp_path / "out"),
    ):
        ran = run("tom-cmv", *arguments, INSPECT_LOG_DIR="s3://lab/logs")
        assert ran.returncode == 0, ran.stderr
    (study,) = json.loads((tmp_path / "out" / "results.json").read_bytes())["studies"]
    assert len(study["scores"]) == bucket.list_objects_v2(Bucket="lab")["KeyCount"] == 2
    assert "There is nothing at s3://lab/other" in run("tom-cmv", "score", "s3://lab/other").stderr


def test_a_file_url_and_no_path_at_all(tmp_path):
    evaluate(settings={"score": False})
    assert "scored rouge_l" in succeed("score", f"file://{tmp_path}/logs")
    assert len(report(out=tmp_path / "out").study["scores"]) == 1
    assert "Cannot reach nowhere://x" in refused("score", "nowhere://x")


def test_a_dotenv_file_above_gives_the_keys_and_the_folder(tmp_path, monkeypatch):
    evaluate()
    monkeypatch.delenv("INSPECT_LOG_DIR")
    (tmp_path / "below").mkdir()
    with loopback(lambda _: (400, {}, {"error": {"message": "No such model"}})) as address:
        settings = f"INSPECT_LOG_DIR=logs\nJUDGE_API_KEY=none\nJUDGE_BASE_URL={address}\n"
        (tmp_path / ".env").write_text(settings)
        ran = run(
            "tom-cmv",
            "score",
            "--metrics",
            "reasoning_correctness",
            "--grader",
            GRADER,
            cwd=tmp_path / "below",
        )
    assert ran.returncode == 1 and "No such model" in ran.stderr and "TaskGroup" not in ran.stderr
