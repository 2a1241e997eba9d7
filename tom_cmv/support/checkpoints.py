"""The pretrained models that scores and states rest on."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tom_cmv.support.errors import ModelUnavailableError
from tom_cmv.support.paths import could_be_hub_id, user_path

WEIGHT_SUFFIXES = (".safetensors", ".bin")
PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Checkpoint:
    """A Hub id or a folder. A revision keeps a later upload from moving our numbers."""

    source: str
    revision: str | None = None

    @classmethod
    def named(cls, typed: str) -> "Checkpoint":
        """Makes a checkpoint from what a user typed: a folder, a Hub id, or `id@revision`."""
        folder = user_path(typed)
        if folder.is_dir():
            return cls(str(folder))
        if not could_be_hub_id(typed):
            raise ModelUnavailableError(
                f"There is no model folder at {folder}. Name a folder or a Hugging Face model id."
            )
        source, _, revision = typed.partition("@")
        return cls(source, revision or _PINNED.get(source))

    @property
    def is_folder(self) -> bool:
        """Whether the source is a local folder, which is always held as an absolute path."""
        return Path(self.source).is_absolute()

    @property
    def download_folder(self) -> Path | None:
        """Where the Hub's client keeps it, once downloaded. The folder is named after a commit."""
        from huggingface_hub import try_to_load_from_cache

        try:
            path = try_to_load_from_cache(self.source, "config.json", revision=self.revision)
        except ValueError:  # The id is not valid, and loading will say so.
            return None
        return Path(path).parent if isinstance(path, str) else None

    @property
    def is_here(self) -> bool:
        """Whether the weights are on this machine.

        A download that was stopped can leave the small files without the weights.
        """
        folder = Path(self.source) if self.is_folder else self.download_folder
        return bool(folder and any(p.suffix in WEIGHT_SUFFIXES for p in folder.iterdir()))

    @property
    def location(self) -> str:
        """The folder or Hub id to give to transformers.

        Offline it is the download's folder, since transformers calls the Hub for an id even with
        `local_files_only`.
        """
        if self.is_folder or not is_offline():
            return self.source
        if self.download_folder is None:
            raise FileNotFoundError(self.source)
        return str(self.download_folder)

    @property
    def name(self) -> str:
        """The Hub id or the folder's name, for signatures, which are public and hold no paths."""
        return Path(self.source).name if self.is_folder else self.source


ROBERTA = Checkpoint("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b")
DISTILBERT = Checkpoint(
    "distilbert/distilbert-base-uncased", "12040accade4e8a0f71eabdb258fecc2e7e948be"
)
MPNET = Checkpoint(
    "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"
)
_PINNED = {checkpoint.source: checkpoint.revision for checkpoint in (ROBERTA, DISTILBERT, MPNET)}


def digest_of(files: Iterable[Path]) -> str:
    """Returns a short digest of the files' contents, which serves as their version."""
    digest = hashlib.sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]


@functools.cache
def is_offline() -> bool:
    """Returns whether the Hugging Face Hub is unreachable, or offline mode is set.

    It asks once, since the Hub's client would retry each file for half a minute.
    """
    from huggingface_hub import constants, get_session, is_offline_mode

    if is_offline_mode():
        return True
    try:
        get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS, follow_redirects=False)
    except Exception:  # The error's class depends on the client's version.
        return True
    return False
