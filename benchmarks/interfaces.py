"""Times scoring through each interface, as a ratio to the encoders' own time on full batches.

python benchmarks/interfaces.py CORPUS [--posts 20] [--threads 1]

The models are loaded and the references cached, as for any model after the first. That is when an
interface's own cost shows most.
"""

import contextlib
import io
import json
import logging
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import evaluate
import inspect_ai
import lm_eval
import torch
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager

import tom_cmv
from tom_cmv.cli.main import main as tom_cmv_command
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.metrics.scoring import Case, score_examples

METRICS = "rouge_l,bertscore,moverscore"
REPLY_WORDS = (25, 110)


def some_cases(dataset: str, posts: int, seed: int) -> list[Case]:
    """Returns cases with real references and replies of shuffled words.

    Each seed gives the same words in another order, so that the work is equal but new.
    """
    lengths, order, every_post = random.Random(0), random.Random(seed), open_corpus(dataset).posts
    texts = [text.split() for post in every_post for text in post.references]

    def reply() -> str:
        words = lengths.choice(texts)[: lengths.randint(*REPLY_WORDS)]
        words = [word for word in words if word[0].isalpha()]
        return " ".join(order.sample(words, len(words)))

    return [Case([reply() for _ in range(5)], post.references) for post in every_post[:posts]]


def completions(cases: Sequence[Case]) -> list[str]:
    return ["\n".join(f"{n}. {text}" for n, text in enumerate(c.replies, 1)) for c in cases]


def in_full_batches(dataset: str, cases: Sequence[Case]) -> None:
    score_examples([c.replies for c in cases], [c.references for c in cases], METRICS)


def in_a_loop(dataset: str, cases: Sequence[Case]) -> None:
    for case in cases:
        tom_cmv.score(case.replies, case.references, METRICS)


def by_inspect(dataset: str, cases: Sequence[Case]) -> None:
    outputs = [ModelOutput.from_content("model", text) for text in completions(cases)]
    for output in outputs:
        output.usage = ModelUsage()
    (log,) = inspect_ai.eval(
        "tom_cmv/baseline",
        get_model("mockllm/model", custom_outputs=outputs),
        task_args={"dataset": dataset, "metrics": METRICS},
        limit=len(cases),
        display="none",
    )
    if log.status != "success":
        raise click.ClickException(f"The run failed: {log.error}")


def by_command(dataset: str, cases: Sequence[Case]) -> None:
    def run(*arguments: str) -> None:
        tom_cmv_command([*arguments, "--dataset", dataset], standalone_mode=False)

    path = Path(os.environ["INSPECT_LOG_DIR"]).with_name("answers.jsonl")
    run("prompts", "--conditions", "baseline", "--limit", str(len(cases)), "--out", str(path))
    prompts = map(json.loads, path.read_text("utf-8").splitlines())
    answers = zip(prompts, completions(cases), strict=True)
    lines = [json.dumps({"id": prompt["id"], "completion": text}) for prompt, text in answers]
    path.write_text("\n".join(lines), "utf-8")
    run("score", str(path), "--model", "lab/model", "--metrics", METRICS)


def by_evaluate(dataset: str, cases: Sequence[Case]) -> None:
    evaluate.load(tom_cmv.evaluate_path()).compute(
        predictions=[case.replies for case in cases],
        references=[case.references for case in cases],
        metrics=METRICS,
    )


def by_lm_eval(dataset: str, cases: Sequence[Case]) -> None:
    class Scripted(LM):  # type: ignore[misc]
        loglikelihood = loglikelihood_rolling = None

        def generate_until(self, requests: Any) -> list[str]:
            return completions(cases)

    options = {"dataset": dataset, "metrics": METRICS}
    tasks = TaskManager(
        include_path=tom_cmv.lm_eval_path(), include_defaults=False, metadata=options
    )
    lm_eval.simple_evaluate(
        Scripted(), tasks=["tom_cmv_baseline"], task_manager=tasks, limit=len(cases)
    )


INTERFACES: dict[str, Callable[[str, Sequence[Case]], None]] = {
    "full batches": in_full_batches,
    "inspect eval": by_inspect,
    "tom-cmv score": by_command,
    "tom_cmv.score in a loop": in_a_loop,
    "evaluate": by_evaluate,
    "lm-eval": by_lm_eval,
}


@click.command()
@click.argument("dataset")
@click.option("--posts", default=20)
@click.option("--threads", default=1)
def main(dataset: str, posts: int, threads: int) -> None:
    torch.set_num_threads(threads)
    logging.disable(logging.WARNING)
    times: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("TOM_CMV_HOME", folder)
        os.environ["INSPECT_LOG_DIR"] = str(Path(folder, "logs"))
        references_only = [
            Case(["Warming up."], c.references) for c in some_cases(dataset, posts, 0)
        ]
        in_full_batches(dataset, references_only)
        for name, interface in INTERFACES.items():
            cases, started = some_cases(dataset, posts, time.time_ns()), time.monotonic()
            with contextlib.redirect_stdout(io.StringIO()):
                interface(dataset, cases)
            times.append((time.monotonic() - started) / posts)
            print(f"{name:24} {times[-1]:6.2f} s a post  {times[-1] / times[0]:5.2f}x", flush=True)


if __name__ == "__main__":
    main()
