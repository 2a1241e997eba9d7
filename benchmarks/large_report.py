"""Times `tom-cmv report` on made-up logs: by default ten models, five conditions and 845 posts.

python benchmarks/large_report.py FOLDER [--posts N] [--models N]
"""

import random
import shutil
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import click
import inspect_ai
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessage, ModelOutput, ModelUsage, get_model

from made_up import PAPER_POSTS, completion, make_corpus
from measuring import measured
from tom_cmv.five_replies.completion import AnsweredSample
from tom_cmv.five_replies.scoring import as_score
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import MetricResult
from tom_cmv.prompts.conditions import PAPER_CONDITIONS
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.report.five_replies.analysis import POSTS_ENCODED
from tom_cmv.report.five_replies.control_replies import cut

SHORT = 10  # In words.
METRICS = ("rouge_l", "bertscore", "moverscore")


def make_logs(folder: Path, posts: int, models: int) -> None:
    """Runs a scripted model, and copies its log with made-up scores per model and condition."""

    def answer(messages: list[ChatMessage], *_: object) -> ModelOutput:
        output = ModelOutput.from_content("model", completion(messages[-1].text))
        output.usage = ModelUsage(input_tokens=600, output_tokens=400, total_tokens=1000)
        return output

    corpus = make_corpus(folder / "corpus", posts)
    [run] = inspect_ai.eval(
        "tom_cmv/combined",
        get_model("mockllm/model", custom_outputs=answer),
        task_args={"dataset": str(corpus.absolute()), "metrics": "rouge_l"},
        log_dir=str(folder / "run"),
        display="none",
    )
    log = read_eval_log(run.location)
    shorten_encoded_posts(log)
    for number, condition in product(range(models + 1), PAPER_CONDITIONS):
        log.eval.model = f"made-up/model-{number}"
        log.eval.metadata = {**(log.eval.metadata or {}), "condition": condition}
        for sample in log.samples or []:
            sample.metadata |= {"condition": condition, "task_condition": condition}
        make_up_scores(log, random.Random(f"{number} {condition}"))
        write_eval_log(log, str(folder / "models" / str(number) / f"{condition}.eval"))


def shorten_encoded_posts(log: EvalLog) -> None:
    """Shortens the texts of the posts that the report will encode.

    This keeps the untimed report, which fills the encoders' cache, quick.
    """
    encoded = seeded_order((str(s.id) for s in log.samples or []), "encoded")[:POSTS_ENCODED]
    for sample in (sample for sample in log.samples or [] if sample.id in encoded):
        sample.target = [cut(text, SHORT) for text in sample.target]
        sample.metadata |= {"body": cut(sample.metadata["body"], SHORT), "extra_replies": []}


def make_up_scores(log: EvalLog, chance: random.Random) -> None:
    for sample in log.samples or []:
        case, sample.scores = AnsweredSample.in_log(sample).discussion, sample.scores or {}
        for name in METRICS:
            matrix = [[chance.random() for _ in case.references] for _ in case.replies]
            signature = str(load_metric(name).signature)
            result = MetricResult(sum(map(max, matrix)) / 5, matrix, signature, 0, 0)
            sample.scores[name] = as_score(case, result, sample.metadata)


@click.command()
@click.argument("folder", type=Path)
@click.option("--posts", default=PAPER_POSTS)
@click.option("--models", default=10)
def main(folder: Path, posts: int, models: int) -> None:
    if not (folder / "models").exists():
        # A command inherits the peak memory of the process that starts it, so this one stays small.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(make_logs, folder, posts, models).result()
    home, logs = folder / "home", [folder / "models" / str(n) for n in range(models + 1)]
    measured(home, "report", logs[0], "--out", folder / "report")
    shutil.rmtree(home / "cache" / "runs")
    cases = {"All logs new": logs[:-1], "All seen before": logs[:-1], "One more model": logs}
    times = {
        case: measured(home, "report", *chosen, "--out", folder / "report")
        for case, chosen in cases.items()
    }
    for case, (seconds, gigabytes) in times.items():
        share = seconds / times["All logs new"].seconds
        print(f"{case}: {seconds:.1f} s ({share:.0%} of the first), {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
