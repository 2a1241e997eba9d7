"""Times the usual packages and tom-cmv on the same real posts, in one run with the same threads.

pip install moverscore==1.0.3 pyemd
python benchmarks/peers.py CORPUS [--posts 10] [--threads 1]
"""

import importlib.util
import os
import tempfile
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click
import numpy as np
import torch
from rouge_score.rouge_scorer import RougeScorer
from sentence_transformers import SentenceTransformer

from real_posts import real_cases
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import Case, score_batch
from tom_cmv.support.checkpoints import DISTILBERT, MPNET
from tom_cmv.support.products import ONEDNN_ROUTES
from tom_cmv.support.workload import layer_operations

CONDITIONS = 5
SITUATIONS = ("one condition, cold", "five conditions, cold", "a condition of a later model")
Scorer = Callable[[Sequence[Case]], Any]  # It gives a matrix for each case.


def load_moverscore() -> Callable[..., list[float]]:
    """Returns the `moverscore` package's scoring function, with equal weights and on the CPU.

    The package needs CUDA and old libraries, so its source is patched as it loads.
    """
    spec = importlib.util.find_spec("moverscore_v2")
    if spec is None or spec.origin is None:
        raise click.ClickException("Run: pip install moverscore==1.0.3 pyemd")
    source = Path(spec.origin).read_text("utf-8")
    for old, new in {
        "import *": "import DistilBertConfig, DistilBertModel, DistilBertTokenizer",
        "'distilbert-base-uncased'": repr(DISTILBERT.source),
        "cuda:0": "cpu",
        "max_len - 2": "model_max_length - 2",
        "np.float)": "float)",
        ", output_attentions=True": "",
        "output, x_encoded_layers, _ =": "_, x_encoded_layers =",
        "attention_mask = attention_mask)": "attention_mask=attention_mask, return_dict=False)",
    }.items():
        source = source.replace(old, new)
    module: dict[str, Any] = {}
    exec(source, module)
    equal: defaultdict[int, float] = defaultdict(lambda: 1.0)
    return lambda references, replies: module["word_mover_score"](
        references, replies, equal, equal, device="cpu"
    )


def peers() -> dict[str, tuple[Scorer, Scorer]]:
    """Returns two scorers from other packages for each metric: the usual call, and the fastest."""
    rouge, mover = RougeScorer(["rougeL"]), load_moverscore()
    sentences = SentenceTransformer(MPNET.source, revision=MPNET.revision, device="cpu")
    kept: dict[str, Any] = {}

    def pair_by_pair(score: Callable[[str, str], float]) -> Scorer:
        return lambda cases: [
            [[score(a, b) for b in c.references] for a in c.replies] for c in cases
        ]

    def cosine(reply: str, reference: str) -> float:
        return float(sentences.encode(reply) @ sentences.encode(reference))

    def cosines_of_kept(cases: Sequence[Case]) -> Any:
        new = [t for c in cases for t in (*c.replies, *c.references) if t not in kept]
        # On a CPU its default of 32 pads more than it saves.
        kept.update(zip(new, sentences.encode(new, batch_size=4), strict=True))
        return pair_by_pair(lambda a, b: kept[a] @ kept[b])(cases)

    def mover_by_reference(cases: Sequence[Case]) -> Any:
        """Scores a batch for each reference, which pads least. The package caches no encodings."""
        return [np.array([mover([b] * 5, list(c.replies)) for b in c.references]).T for c in cases]

    rouge_pairs = pair_by_pair(lambda a, b: rouge.score(b, a)["rougeL"].fmeasure)
    return {
        "rouge_l": (rouge_pairs, rouge_pairs),
        "bertscore": (pair_by_pair(cosine), cosines_of_kept),
        "moverscore": (pair_by_pair(lambda a, b: mover([b], [a])[0]), mover_by_reference),
    }


def ours(name: str) -> Scorer:
    metric = load_metric(name, device="cpu")
    score_batch(metric, [Case(["Warming up."], ["Warm."])])
    return lambda cases: [result.matrix for result in score_batch(metric, cases)]


def timed(score: Scorer, cases: Sequence[Case]) -> tuple[float, Any]:
    started = time.process_time()
    values = np.array(score(cases))
    return time.process_time() - started, values


def in_situations(seconds: list[float]) -> list[float]:
    """Returns the seconds of the first round, of all the conditions, and of the last round.

    A peer that caches nothing is timed for one round, which then counts for every condition.
    """
    seconds = seconds if len(seconds) > 1 else seconds * (CONDITIONS + 1)
    return [seconds[0], sum(seconds[:CONDITIONS]), seconds[-1]]


def fastest_rate() -> float:
    """Measures the operations a second of the fastest float32 product, on the encoders' shapes."""
    rows, weights = torch.randn(2016, 768), torch.randn(3072, 768)
    seconds = min(
        median(timeit.repeat(partial(product, rows, weights, None), number=1))
        for product in (torch.nn.functional.linear, *ONEDNN_ROUTES)
    )
    return 2 * len(rows) * weights.numel() / seconds


def encoder_share(name: str, layers: int, cases: Sequence[Case]) -> float:
    """Measures the share of `fastest_rate` that a metric's encoder reaches.

    That rate is measured just before and after each case. Padding does not count as work.
    """
    encoder = load_metric(name, device="cpu").encoder  # type: ignore[attr-defined]
    shares = []
    for case in cases:
        texts = [f"New. {text}" for text in (*case.replies, *case.references)]
        before, started = fastest_rate(), time.perf_counter()
        lengths = [len(text.token_ids) for text in encoder.encode(texts, []).values()]
        seconds = time.perf_counter() - started
        work = layers * sum(layer_operations(n, 768) for n in lengths)
        shares.append(work / seconds / ((before + fastest_rate()) / 2))
    return float(np.mean(shares))


@click.command()
@click.argument("dataset")
@click.option("--posts", default=10)
@click.option("--threads", default=1)
def main(dataset: str, posts: int, threads: int) -> None:
    torch.set_num_threads(threads)
    rounds = real_cases(dataset, posts, CONDITIONS + 1)
    times: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as os.environ["TOM_CMV_HOME"]:
        for name, (usual, best) in peers().items():
            score, our_runs, at_best = ours(name), [], []
            # In turns, since a shared machine's speed drifts.
            for number, cases in enumerate(rounds):
                our_runs.append(timed(score, cases))
                if number == 0 or name == "bertscore":
                    at_best.append(timed(best, cases))
            as_usual = [timed(usual, rounds[0])]
            table = np.array(
                [in_situations([s for s, _ in side]) for side in (as_usual, at_best, our_runs)]
            )
            times[name] = np.stack([table[0], table[:2].min(axis=0), table[2]]) / posts
            values, theirs = our_runs[0][1], as_usual[0][1]
            print(f"{name}: values differ by at most {abs(values - theirs).max():.1e}", flush=True)
        for name, layers in (("bertscore", 12), ("moverscore", 6)):
            print(f"{name}: {encoder_share(name, layers, rounds[0]):.0%} of the fastest product")
    print("CPU seconds a post: the usual call, the peer at its best, tom-cmv")
    for name, table in {**times, "all three": sum(times.values())}.items():
        for situation, (slow, fast, we) in zip(SITUATIONS, table.T, strict=True):
            print(
                f"{name:11} {situation:29} {slow:8.3f} {fast:8.3f} {we:8.3f}"
                f"   {slow / we:5.1f}x {fast / we:5.1f}x"
            )


if __name__ == "__main__":
    main()
