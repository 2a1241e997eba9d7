"""Finds the corpus that a user names: a folder, a Hub id, one of our names, or their default."""

import json
from functools import partial
from pathlib import Path
from typing import get_args

from tom_cmv.corpus.named import open_named, open_what_is_here
from tom_cmv.corpus.names import NAMES, SAMPLE, TEST_SET
from tom_cmv.corpus.store import (
    DATA_FILE,
    MANIFEST_FILE,
    PAIRS_FILE,
    Corpus,
    TableName,
    is_corpus,
    read_corpus,
)
from tom_cmv.support.checkpoints import is_offline
from tom_cmv.support.errors import TomCmvError, failing_as
from tom_cmv.support.paths import could_be_hub_id, data_folder, user_path
from tom_cmv.support.progress import notify_once

SAMPLE_FOLDER = Path(__file__).parent / "sample"


def default_corpus_folder() -> Path:
    """Returns the folder of the user's own corpus, which is opened if no dataset is named."""
    return data_folder() / "corpus"


def open_corpus(
    dataset: str | Path | None, table: TableName | None = None, *, may_lack_a_table: bool = False
) -> Corpus:
    """Opens the corpus that a folder, a Hub id or one of our names refers to.

    With no `dataset`, it opens the user's default corpus, or else the test set. A named corpus
    fetches the given `table`, or else both. With `may_lack_a_table`, it leaves out a table that
    cannot be fetched, or that would need a download while the other is on disk.
    """
    if dataset is None:
        dataset = default_corpus_folder() if default_corpus_folder().exists() else TEST_SET
    elif dataset in NAMES and is_corpus(user_path(dataset)):
        notify_once(f"{dataset} is one of our names. For your folder of that name, give {dataset}/")
    if dataset == SAMPLE:
        return read_corpus(SAMPLE_FOLDER)
    if dataset in NAMES and may_lack_a_table and not table:
        return open_what_is_here(str(dataset))
    if dataset in NAMES:
        return open_named(str(dataset), [table] if table else get_args(TableName))

    typed = str(dataset)
    path = user_path(typed)
    if path.is_dir():
        return read_corpus(path)
    if path.exists():
        raise TomCmvError(
            f"{path} is a file, not a corpus folder. Make a corpus from it with "
            "`tom-cmv build FILE --out FOLDER`, and name that folder."
        )
    if "/" in typed and could_be_hub_id(typed):
        return read_corpus(_download(typed, path), shown_as=typed)
    raise TomCmvError(
        f"There is no corpus at {path}. Make one with `tom-cmv build`, or name a corpus folder, "
        f"a Hub id or one of {', '.join(NAMES)}."
    )


def _download(hub_id: str, path: Path) -> Path:
    from huggingface_hub import hf_hub_download

    repository, _, revision = hub_id.partition("@")
    fetch = partial(hf_hub_download, repository, repo_type="dataset", local_files_only=is_offline())
    problem = f"There is no folder {path}, and no corpus {hub_id} could be had from the Hub"
    with failing_as(problem, "Check the name; for a private one, run `hf auth login`.", Exception):
        folder = Path(fetch(MANIFEST_FILE, revision=revision or None)).parent
        # The folder is named after the commit, so all files come from the same one.
        fetch(DATA_FILE, revision=folder.name)
        if json.loads((folder / MANIFEST_FILE).read_bytes()).get("pairs_hash"):
            fetch(PAIRS_FILE, revision=folder.name)
    return folder
