"""What several test files need. All text here is model-written."""

import json
import math
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner

from tom_cmv.cli.main import main
from tom_cmv.corpus.gather import gather_files
from tom_cmv.corpus.request import Request

ROOT = Path(__file__).resolve().parents[1]
REDDIT_DATA = ROOT.parent / "shared" / "data" / "reddit"
needs_real_data = pytest.mark.skipif(
    not REDDIT_DATA.is_dir(), reason="the real threads in ../shared/data are not here"
)

SMALL_MODEL = "hf/HuggingFaceTB/SmolLM2-135M-Instruct"

REPLIES = [
    "Frequency matters more than price.",
    "Fares pay for the night routes.",
    "Most new riders used to walk.",
    "A means-tested pass costs less.",
    "Somebody still pays the driver.",
]


def numbered(items, form="{n}. {text}", between="\n"):
    return between.join(form.format(n=n, text=text) for n, text in enumerate(items, 1))


def chat_completion(text, finish_reason="stop", model="model", **message):
    message |= {"role": "assistant", "content": text}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18},
    }


def first_token(probabilities):
    """A chat completion of one token, with the probabilities of the likeliest."""
    likeliest = [
        {"token": token, "logprob": math.log(probability), "bytes": None}
        for token, probability in probabilities.items()
    ]
    completion = chat_completion(likeliest[0]["token"], "length")
    completion["choices"][0]["logprobs"] = {"content": [likeliest[0] | {"top_logprobs": likeliest}]}
    return completion


def comment(post_id, n, **fields):
    return {
        "id": f"{post_id}c{n}",
        "link_id": f"t3_{post_id}",
        "parent_id": f"t3_{post_id}",
        "author": f"replier{n}",
        "body": f"Reply {n} to {post_id}: {REPLIES[n % 5]}",
        "score": 20 - n,
        "created_utc": 1_706_832_000 + n,
        **fields,
    }


def thread(post_id="p1", replies=5, more=(), **fields):
    return {
        "id": post_id,
        "title": f"CMV: Buses should be free in town {post_id}",
        "selftext": "Fares are a tax on the poor.",
        "author": "poster",
        "created_utc": 1_706_800_000,
        "comments": [*(comment(post_id, n) for n in range(1, replies + 1)), *more],
        **fields,
    }


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


class Recorder:
    """A reporter that keeps its notices."""

    def __init__(self):
        self.notices = []

    def progress(self, stage, done, total):
        pass

    def notice(self, message):
        self.notices.append(message)


def gather(*paths, reporter=None, **options):
    """A build from files, up to where the classifiers would load."""
    return gather_files(Request(paths, **options).checked(), reporter or Recorder())


def texts(threads):
    """What the text hash covers."""
    return [(t.id, t.title, t.body, t.references) for t in threads]


def command(*arguments):
    """Runs `tom-cmv` in this process, where torch is already imported."""
    runner = CliRunner(env={"COLUMNS": "200"})
    return runner.invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeed(*arguments):
    ran = command(*arguments)
    assert ran.exit_code == 0, ran.output
    return ran.output


def refused(*arguments):
    """The message, which must be on standard error."""
    ran = command(*arguments)
    assert ran.exit_code != 0, ran.output
    return ran.stderr


def run(program, *arguments, cwd=ROOT, **environment):
    """Runs an installed command as a user would."""
    return subprocess.run(
        [Path(sys.executable).with_name(program), *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "COLUMNS": "400", **environment},
        capture_output=True,
        text=True,
        timeout=600,
    )


@contextmanager
def launched_chromium():
    """Yields a browser. Inspect cannot run meanwhile, since Playwright holds the event loop."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("neither chromium nor google-chrome is here")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@contextmanager
def loopback(answer):
    """Serves `answer(request) -> (status, headers, bytes or JSON)`, and yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            status, headers, body = answer(Call(self.command, url.path, query, self.headers, sent))
            if not isinstance(body, bytes):
                body, headers = (
                    json.dumps(body).encode(),
                    {"Content-Type": "application/json", **headers},
                )
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        def handle(self):
            with suppress(ConnectionError):  # the client timed out or was killed
                super().handle()

        do_GET = do_HEAD = do_POST = do_PUT = respond

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
