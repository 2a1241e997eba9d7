"""Times `tom-cmv report` on ten models, five conditions and 845 posts, beside another checkout.

python benchmarks/large_report.py FOLDER --against CHECKOUT
"""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import inspect_ai
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log
from inspect_ai.model import ChatMessage, ModelOutput, ModelUsage, get_model

from made_up import PAPER_POSTS, completion, make_corpus
from releases import COMMAND, HERE, against_option, measured
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import MetricResult
from tom_cmv.prompts.conditions import PAPER_CONDITIONS
from tom_cmv.prompts.shuffle import seeded_order
from tom_cmv.kinds.five_replies.completion import AnsweredSample
from tom_cmv.kinds.five_replies.scorers import as_score
from tom_cmv.report.chapters import POSTS_ENCODED
from tom_cmv.kinds.five_replies.stand_ins import cut

MODELS = 10
SHORT = 10  # In words.
METRICS = ("rouge_l", "bertscore", "moverscore", "beyond_post")
FIGURES = ("scores", "comparisons", "one_to_one", "reference_rows", "reply_emotions", "lengths")
NAMES = ("kind", "model", "condition", "against_model", "against_condition", "metric", "source")


def make_logs(folder: Path) -> None:
    """One run of a scripted model, and a copy with other made-up scores for each model."""

    def answer(messages: list[ChatMessage], *_: object) -> ModelOutput:
        output = ModelOutput.from_content("model", completion(messages[-1].text))
        output.usage = ModelUsage(input_tokens=600, output_tokens=400, total_tokens=1000)
        return output

    corpus = make_corpus(folder / "corpus", PAPER_POSTS)
    for condition in PAPER_CONDITIONS:
        [run] = inspect_ai.eval(
            f"tom_cmv/{condition}",
            get_model("mockllm/model", custom_outputs=answer),
            task_args={"dataset": str(corpus.absolute()), "metrics": "rouge_l"},
            log_dir=str(folder / "run"),
            display="none",
        )
        log = read_eval_log(run.location)
        shorten_encoded_posts(log)
        for number in range(MODELS + 1):
            log.eval.model = f"made-up/model-{number}"
            make_up_scores(log, random.Random(f"{number} {condition}"))
            write_eval_log(log, str(folder / "models" / str(number) / f"{condition}.eval"))


def shorten_encoded_posts(log: EvalLog) -> None:
    """This keeps the untimed report, which fills the encoders' cache, quick."""
    encoded = seeded_order((str(s.id) for s in log.samples or []), "encoded")[:POSTS_ENCODED]
    for sample in (sample for sample in log.samples or [] if sample.id in encoded):
        sample.target = [cut(text, SHORT) for text in sample.target]
        sample.metadata |= {"body": cut(sample.metadata["body"], SHORT), "extra_replies": []}


def make_up_scores(log: EvalLog, chance: random.Random) -> None:
    for sample in log.samples or []:
        case, sample.scores = AnsweredSample.in_log(sample).case, sample.scores or {}
        for name in METRICS:
            matrix = [[chance.random() for _ in case.references] for _ in case.replies]
            signature = str(load_metric(name).signature)
            result = MetricResult(sum(map(max, matrix)) / 5, matrix, signature, 0, 0)
            sample.scores[name] = as_score(case, result, sample.metadata)


def figures(report: Path) -> Iterator[tuple[tuple[Any, ...], float]]:
    [study] = json.loads((report / "results.json").read_bytes())["studies"]
    for table in FIGURES:
        for row in study[table]:
            names = (table, *map(row.get, (*NAMES, "replies", "emotion", "sentiment")))
            for column, cell in row.items():
                for place, value in enumerate(cell if isinstance(cell, list) else [cell]):
                    if isinstance(value, float):
                        yield (*names, column, place), value


def timed_reports(checkout: Path, folder: Path, name: str) -> dict[str, tuple[float, float]]:
    home, models = folder / "home", [folder / "models" / str(n) for n in range(MODELS + 1)]

    def report(logs: list[Path]) -> tuple[float, float]:
        return measured(checkout, home, COMMAND, "report", *logs, "--out", folder / name)

    report(models[:1])
    shutil.rmtree(home / "cache" / "runs")
    return {
        "all logs new": report(models[:MODELS]),
        "all logs seen": report(models[:MODELS]),
        "an eleventh model": report(models),
    }


@click.command()
@click.argument("folder", type=Path)
@against_option
def main(folder: Path, against: Path) -> None:
    if not (folder / "models").exists():
        make_logs(folder)
    theirs, ours = timed_reports(against, folder, "theirs"), timed_reports(HERE, folder, "ours")
    for case, (seconds, gigabytes) in ours.items():
        their_seconds, their_gigabytes = theirs[case]
        print(
            f"{case}: {seconds:.1f} s against {their_seconds:.1f} s, "
            f"{their_seconds / seconds:.1f}× as fast; "
            f"{gigabytes:.2f} GB against {their_gigabytes:.2f} GB"
        )
    before, after = dict(figures(folder / "theirs")), dict(figures(folder / "ours"))
    largest = max(abs(after[key] - value) for key, value in before.items())
    print(f"Their {len(before):,} figures differ from ours by at most {largest:.1e}.")


if __name__ == "__main__":
    main()
