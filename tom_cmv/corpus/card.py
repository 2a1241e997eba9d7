"""The dataset card of a corpus folder."""

import hashlib
from pathlib import Path

from tom_cmv.corpus.manifest import Manifest

CARD_MARK = "A corpus for the tom-cmv benchmark"


def dataset_card(manifest: Manifest, folder: Path, configs: dict[str, str]) -> str:
    """Returns the text of a corpus's README.md, in the form of a Hugging Face dataset card.

    `configs` gives each table's file, under the name by which `load_dataset` opens it.
    """
    # `load_dataset` serves its cached rows until this block changes, so it holds the files' hashes.
    block = ""
    for name, path in configs.items():
        with (folder / path).open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        block += f"- config_name: {name}\n  description: SHA-256 {sha256}\n"
        block += f"  data_files:\n  - split: test\n    path: {path}\n"
    states = (
        "Each row has the poster's mental states, which are model-labelled."
        if manifest.has_states
        else "The columns of the poster's mental states are empty."
    )
    tables = []
    if manifest.posts.kept:
        tables.append(
            f"- {manifest.posts.kept:,} posts, each with its five best replies: "
            '`datasets.load_dataset(FOLDER, split="test")`\n'
            f"  - Text hash: `{manifest.text_hash}`\n  - States hash: `{manifest.states_hash}`\n"
        )
    if manifest.pairs_hash:
        tables.append(
            "- Pairs of replies, of which one won the poster's delta: "
            '`datasets.load_dataset(FOLDER, "pairs", split="test")`\n'
            f"  - Text hash: `{manifest.pairs_hash}`\n"
            f"  - States hash: `{manifest.pairs_states_hash}`\n"
        )
    origin = (
        "The threads are invented and model-written. Scores on them say nothing about a model."
        if manifest.model_written
        else "The text belongs to its authors on Reddit and is under Reddit's terms: do not "
        "publish this folder without checking them."
    )
    return f"""---
language:
- en
task_categories:
- text-generation
tags:
- tom-cmv
configs:
{block}---

# r/ChangeMyView posts with their replies

{CARD_MARK}. {states}

{"".join(tables)}
{origin}

`manifest.json` gives its source, dates and classifiers, and what each rule dropped. `ids.txt` holds
no text: share that, and others get the corpus with `tom-cmv build --ids ids.txt`.
"""
