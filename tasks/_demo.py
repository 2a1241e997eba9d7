"""`make demo`: both tasks on a few sample posts, and their report.

The underscore hides this file from Inspect.
"""

import sys
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.log import EvalLog

from tom_cmv.cli.main import main as tom_cmv

CONDITIONS = ("baseline", "combined")
# With the real prompt, a model this small talks on, and seldom gets to its replies.
REPLIES_PROMPT = str(Path(__file__).with_name("_demo_replies_prompt.txt"))
# For each task: its names, its options, and the settings of its run.
TASKS: dict[str, tuple[str, dict[str, str], dict[str, Any]]] = {
    "Five replies": (
        "cmv_tom.py@{}",
        {"metrics": "rouge_l,bertscore", "template": REPLIES_PROMPT},
        {"limit": 5, "max_tokens": 250},
    ),
    "Which reply changed the view?": (
        "cmv_changed_view.py@changed_view_{}",
        {"answer": "logprobs"},
        {"limit": 16},
    ),
}


def main(model: str, folder: str = "demo") -> None:
    logs: list[EvalLog] = []
    for step, (title, (name, options, settings)) in enumerate(TASKS.items(), 1):
        print(f"\nStep {step} of 3. {title}", flush=True)
        logs += inspect_ai.eval(
            [str(Path(__file__).with_name(name.format(condition))) for condition in CONDITIONS],
            model=model,
            # Most processors emulate the checkpoint's bfloat16, which is several times slower.
            model_args={"dtype": "float32"} if model.startswith("hf/") else {},
            task_args={"dataset": "sample", **options},
            max_tasks=len(CONDITIONS),
            log_dir=f"{folder}/logs",
            display="rich" if sys.stdout.isatty() else "plain",
            **settings,
        )
        # Inspect itself reports success even when a task fails.
        if failed := [log.eval.task for log in logs if not _succeeded(log)]:
            sys.exit(f"The demo failed in: {', '.join(failed)}. The cause is printed above.")
        scores = [sample.scores or {} for log in logs for sample in log.samples or []]
        replies = [by_name["replies"].value for by_name in scores if "replies" in by_name]
        if replies.count(0) > len(replies) / 2:
            sys.exit(
                f"The demo failed: {replies.count(0)} of {len(replies)} completions have no "
                "replies, so there is nothing to compare. Try another DEMO_MODEL."
            )

    print("\nStep 3 of 3. The report", flush=True)
    tom_cmv(["report", *(log.location for log in logs), "--quick", "--out", f"{folder}/report"])


def _succeeded(log: EvalLog) -> bool:
    if log.status != "success" or not log.results:
        return False
    has_errors = log.results.completed_samples < log.results.total_samples
    return not has_errors and not any(score.unscored_samples for score in log.results.scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
