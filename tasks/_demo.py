"""`make demo`: both tasks on a few sample posts, and their report.

The underscore hides this file from Inspect.
"""

import sys
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.log import EvalLog
from rich.console import Console

from tom_cmv.cli.main import main as tom_cmv

HERE = Path(__file__).parent
CONDITIONS = ("baseline", "combined")
# With the real prompt, a model this small talks on, and seldom gets to its replies.
REPLIES_PROMPT = str(HERE / "_demo_replies_prompt.txt")


def main(model: str, folder: str = "demo") -> None:
    """Runs both tasks under two conditions, and prints their report."""
    print(f"Step 1 of 3: {model} writes five replies to each of 5 posts.", flush=True)
    options = {"metrics": "rouge_l,bertscore", "template": REPLIES_PROMPT}
    logs = _run("cmv_tom.py@{}", model, folder, options, limit=5, max_tokens=250)
    _check_has_replies(logs)

    print("Step 2 of 3: it picks the reply that changed the view, in 10 pairs.", flush=True)
    options = {"answer": "logprobs"}
    logs += _run("cmv_changed_view.py@changed_view_{}", model, folder, options, limit=10)

    print("Step 3 of 3: the report.", flush=True)
    tom_cmv(["report", *(log.location for log in logs), "--quick", "--out", f"{folder}/report"])


def _run(
    task: str, model: str, folder: str, options: dict[str, str], **settings: Any
) -> list[EvalLog]:
    """Runs a task under each condition, whose name fills the braces in `task`."""
    with Console().status("Running"):
        logs = inspect_ai.eval(
            [str(HERE / task.format(condition)) for condition in CONDITIONS],
            model=model,
            # Most processors emulate the checkpoint's bfloat16, which is several times slower.
            model_args={"dtype": "float32"} if model.startswith("hf/") else {},
            task_args={"dataset": "sample", **options},
            max_tasks=len(CONDITIONS),
            log_dir=f"{folder}/logs",
            display="none",
            # The notices are advice for a real run, and the report repeats those that matter here.
            log_level="error",
            **settings,
        )
    # Inspect itself reports success even when a task fails.
    for log in logs:
        if cause := _failure(log):
            sys.exit(f"The demo failed in {log.eval.task}: {cause}")
    return logs


def _failure(log: EvalLog) -> str | None:
    """Returns the first thing that went wrong in a run, if anything did."""
    errors = [sample.error for sample in log.samples or []]
    if error := next(filter(None, [log.error, *errors]), None):
        return error.message
    if log.status != "success" or not log.results:
        return "it did not finish."
    if any(score.unscored_samples for score in log.results.scores):
        return f"some answers were not scored. `inspect view` says why, in {log.location}."
    return None


def _check_has_replies(logs: list[EvalLog]) -> None:
    samples = [sample for log in logs for sample in log.samples or []]
    counts = [(sample.scores or {})["replies"].value for sample in samples]
    if counts.count(0) > len(counts) / 2:
        sys.exit(
            f"The demo failed: {counts.count(0)} of {len(counts)} completions have no replies, so "
            "there is nothing to compare. Try another DEMO_MODEL."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
