"""Pushes a corpus folder to the Hugging Face Hub."""

import shlex
from pathlib import Path

from tom_cmv.corpus.store import CARD_FILE, DATA_FILE, IDS_FILE, MANIFEST_FILE, PAIRS_FILE
from tom_cmv.support.errors import TomCmvError, failing_as


def check_push(repository: str, public: bool) -> None:
    """Refuses a push with a bad name or token, or to a repository of the other visibility.

    It can run before the build, which may take an hour.
    """
    from huggingface_hub import HfApi, get_token
    from huggingface_hub.errors import RepositoryNotFoundError

    if repository.count("/") != 1:
        raise TomCmvError(f"{repository} is not a Hub id. Give --push-to-hub as OWNER/NAME.")
    if not get_token():
        raise TomCmvError("--push-to-hub needs a Hugging Face token. Run `hf auth login`.")
    with failing_as(f"Cannot push to {repository}", "Check the name and your token.", Exception):
        HfApi().whoami()
        try:
            existing = HfApi().dataset_info(repository)
        except RepositoryNotFoundError:
            return
    # Pushing never changes who can see a repository that exists.
    if bool(existing.private) == public:
        state, fix = ("private", "drop") if existing.private else ("public", "add")
        raise TomCmvError(f"{repository} exists and is {state}. Name another, or {fix} --public.")


def push_corpus(folder: Path, repository: str, public: bool) -> None:
    """Uploads a corpus folder in one commit, and creates the dataset repository if need be."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    check_push(repository, public)
    again = ["tom-cmv", "build", str(folder), "--out", str(folder), "--no-states"]
    again += ["--push-to-hub", repository]
    if public:
        again.append("--public")
    retry = f"The corpus is saved. To push it: {shlex.join(again)}"
    with failing_as(f"The push to {repository} failed", retry, Exception):
        HfApi().create_repo(repository, repo_type="dataset", private=not public, exist_ok=True)
        changes: list[CommitOperationAdd | CommitOperationDelete] = [
            CommitOperationAdd(name, folder / name)
            for name in (CARD_FILE, IDS_FILE, MANIFEST_FILE, DATA_FILE)
        ]
        if (folder / PAIRS_FILE).exists():
            changes.append(CommitOperationAdd(PAIRS_FILE, folder / PAIRS_FILE))
        elif HfApi().file_exists(repository, PAIRS_FILE, repo_type="dataset"):
            changes.append(CommitOperationDelete(PAIRS_FILE))
        HfApi().create_commit(
            repository, changes, commit_message="Upload the corpus", repo_type="dataset"
        )
