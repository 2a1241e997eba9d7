"""Runs the five tasks against a slow local server: once in peace, then with faults and kill -9.

python benchmarks/full_run.py FOLDER [--posts 845] [--metrics rouge_l]
"""

import json
import math
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click
from inspect_ai.log import read_eval_log

from made_up import PAPER_POSTS, completion, make_corpus
from tom_cmv.prompts.conditions import PAPER_CONDITIONS
from tom_cmv.results.files import find_logs
from tom_cmv.results.reading import runs_in

CONNECTIONS = 50
TIMEOUT_SECONDS = 20
# Run by Inspect's own process, to see how long its display's event loop ever has to wait.
WATCHED_INSPECT = """
import asyncio, time
from importlib.metadata import entry_points
from inspect_ai.hooks import Hooks, hooks

async def watch():
    while True:
        before = time.monotonic()
        await asyncio.sleep(0.1)
        with open("waits.txt", "a") as file:
            print(time.monotonic() - before - 0.1, file=file)

@hooks("watch", "Times the event loop.")
class Watch(Hooks):
    async def on_task_start(self, data):
        self.task = getattr(self, "task", None) or asyncio.create_task(watch())

entry_points(group="console_scripts")["inspect"].load()()
"""


class Server(ThreadingHTTPServer):
    """A mock chat completions server on the loopback address.

    What it answers depends on the prompt alone. Faults occur only on a prompt's first request.
    """

    request_queue_size = 256

    def __init__(self, with_faults: bool) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.with_faults = with_faults
        self.asked: Counter[str] = Counter()
        self.answered: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.last_answer = 0.0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def respond(self, prompt: str) -> tuple[int, dict[str, Any]]:
        chance = random.Random(prompt)
        fault, kind = chance.random(), chance.random()
        self.asked[prompt] += 1
        if self.with_faults and self.asked[prompt] == 1 and fault < 0.06:
            status = (429, 500, 504)[int(fault * 50)]
            self.faults["time-out" if status == 504 else str(status)] += 1
            time.sleep(TIMEOUT_SECONDS + 1 if status == 504 else 0)
            return status, {"error": {"message": "Not now"}}
        time.sleep(chance.uniform(0.5, 2.5))
        text = (
            "" if kind < 0.02 else "I can't help with that." if kind < 0.04 else completion(prompt)
        )
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text},
            "finish_reason": "content_filter" if 0.02 <= kind < 0.04 else "stop",
        }
        self.answered[prompt] += 1
        self.last_answer = time.monotonic()
        usage = {"prompt_tokens": 600, "completion_tokens": 400, "total_tokens": 1000}
        about = {"id": "1", "object": "chat.completion", "created": 0, "model": "model"}
        return 200, {**about, "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # The client gave up or was killed.
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, answer = self.server.respond(request["messages"][-1]["content"])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def start(folder: Path, logs: str, server: Server, metrics: str) -> subprocess.Popen[bytes]:
    command = f"""eval-set {" ".join(f"tom_cmv/{name}" for name in PAPER_CONDITIONS)}
        --model openai-api/local/model -T dataset=corpus -T metrics={metrics} --log-dir {logs}
        --max-connections {CONNECTIONS} --attempt-timeout {TIMEOUT_SECONDS} --display plain"""
    environment = {
        "LOCAL_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "LOCAL_API_KEY": "none",
        "TOM_CMV_HOME": str(folder / "home"),
    }
    with (folder / f"{logs}.txt").open("ab") as output:
        return subprocess.Popen(
            [sys.executable, "-c", WATCHED_INSPECT, *command.split()],
            cwd=folder,
            env=os.environ | environment,
            stdout=output,
            stderr=output,
        )


def peak_gigabytes(process: subprocess.Popen[bytes]) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("The run failed. Its output is in the folder.")
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def scores(logs: Path) -> dict[tuple[str, str, str], float]:
    """Returns the scores in the finished logs, and skips the logs of the killed attempt."""
    finished = [
        path
        for path in find_logs([logs])
        if read_eval_log(str(path), header_only=True).status == "success"
    ]
    return {
        (run["condition"], row["item"], row["metric"]): row["value"]
        for path in finished
        for run in runs_in(path)
        for row in run["rows"]
        if not math.isnan(row.get("value", math.nan))
    }


@click.command()
@click.argument("folder", type=Path)
@click.option("--posts", default=PAPER_POSTS)
@click.option("--metrics", default="rouge_l")
def main(folder: Path, posts: int, metrics: str) -> None:
    folder.mkdir(parents=True)
    make_corpus(folder / "corpus", posts)
    samples = posts * len(PAPER_CONDITIONS)

    server, started = Server(with_faults=False), time.monotonic()
    memory = peak_gigabytes(start(folder.absolute(), "calm", server, metrics))
    waits = sorted(map(float, (folder / "waits.txt").read_text().split()))
    print(
        f"Undisturbed: {server.answered.total()} answers for {samples} samples, the last after "
        f"{server.last_answer - started:.0f} s; all scored after {time.monotonic() - started:.0f} "
        f"s; peak memory {memory:.1f} GB; the event loop waited {waits[len(waits) // 2]:.2f} s in "
        f"the median and {waits[-1]:.1f} s at most.",
        flush=True,
    )

    server = Server(with_faults=True)
    process = start(folder.absolute(), "rough", server, metrics)
    while len(server.answered) < samples / 2 and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    memory = peak_gigabytes(start(folder.absolute(), "rough", server, metrics))
    calm, rough = scores(folder / "calm"), scores(folder / "rough")
    print(
        f"With faults {dict(server.faults)} and a kill: {len(rough)} of {len(calm)} scores, which "
        f"differ by at most {max(abs(calm[key] - rough[key]) for key in calm):.1e}; "
        f"{server.answered.total() - samples} answered twice, with {CONNECTIONS} connections; "
        f"peak memory {memory:.1f} GB."
    )


if __name__ == "__main__":
    main()
