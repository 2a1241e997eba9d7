"""How much faster bfloat16 is on this machine, and how far it moves the means.

python benchmarks/fast_mode.py CORPUS [--posts 51]
"""

import os
import tempfile
import time
from statistics import fmean

import click

from real_posts import real_cases
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.scoring import score_batch
from tom_cmv.support.devices import ALWAYS


@click.command()
@click.argument("dataset")
@click.option("--posts", default=51)
def main(dataset: str, posts: int) -> None:
    (cases,) = real_cases(dataset, posts, rounds=1)
    seconds = {False: 0.0, ALWAYS: 0.0}
    with tempfile.TemporaryDirectory() as os.environ["TOM_CMV_HOME"]:
        for name in ("bertscore", "moverscore"):
            values = []
            for fast in seconds:
                metric = load_metric(name, fast=fast)
                started = time.process_time()
                values.append([result.value for result in score_batch(metric, cases)])
                seconds[fast] += time.process_time() - started
            moves = [fast - exact for exact, fast in zip(*values, strict=True)]
            largest = max(map(abs, moves))
            print(f"{name}: the mean moves by {fmean(moves):+.4f}, a post by {largest:.4f} at most")
    print(f"bfloat16 runs at {seconds[False] / seconds[ALWAYS]:.2f} times the speed")


if __name__ == "__main__":
    main()
