"""Works out the weights of tan2016's pairs, for the file that the package ships.

    python dataset_builder/weigh_held_out.py

A change to these weights moves every balanced accuracy, so it needs a new task version.
"""

import csv
from pathlib import Path

import click

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.pair_choice.weights import RULES, STANDARD_FILE, fit_weights


@click.command(help=__doc__)
@click.option("--out", type=Path, default=STANDARD_FILE)
def main(out: Path) -> None:
    pairs = {pair.id: vars(pair) for pair in open_corpus("tan2016", "pairs").pairs}
    with out.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "weight", *RULES], lineterminator="\n")
        writer.writeheader()
        writer.writerows({"id": key, **facts} for key, facts in fit_weights(pairs).items())


if __name__ == "__main__":
    main()
