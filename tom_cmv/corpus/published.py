"""The published files that the named corpora are built from, and their download."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.paths import data_folder
from tom_cmv.support.progress import Reporter

MIRROR, OTHER_COPIES = "TOM_CMV_DATA_URL", "TOM_CMV_DATA_CHECKSUMS"
OTHER_WAYS = (
    "Or use another corpus: `tom-cmv build` downloads newer threads, `tom-cmv build FILE` reads "
    "threads that you have, and `-T dataset=sample` has invented ones to try the tool on."
)


class PublishedFile(NamedTuple):
    folder_address: str
    name: str
    algorithm: str
    checksum: str

    @property
    def address(self) -> str:
        return f"{(os.environ.get(MIRROR) or self.folder_address).rstrip('/')}/{self.name}"

    @property
    def path(self) -> Path:
        return data_folder() / "published" / self.name


PAIR_FILE = PublishedFile(
    "https://raw.githubusercontent.com/adsingh-64/CMV/9a4fe333dec70ceae4f732dcdd14f2182a02f1a5"
    "/pair_task",
    "heldout_pair_data.jsonlist.bz2",
    "sha256",
    "51f0e7ddc6de165fa80f465ffbc19e784024221905ef7fd2946e954b8c64bc6b",
)
THREADS_FILE = PublishedFile(
    "https://zissou.infosci.cornell.edu/convokit/datasets/winning-args-corpus",
    "winning-args-corpus.zip",
    "md5",
    "d17056c46f4805a83cd192e56900863f",
)


def other_copies(file: PublishedFile) -> list[str]:
    """The checksums that the user accepts in place of this file's. Their length tells whose."""
    checksums = os.environ.get(OTHER_COPIES, "").lower().replace(",", " ").split()
    return sorted(checksum for checksum in checksums if len(checksum) == len(file.checksum))


def fetch(file: PublishedFile, reporter: Reporter) -> str:
    """Downloads the file unless it is here, and gives its checksum."""
    import pooch

    file.path.parent.mkdir(parents=True, exist_ok=True)
    partial = file.path.with_suffix(".partial")
    with FileLock(file.path.with_suffix(".lock")):
        if not file.path.exists():
            reporter.notice(f"Downloading {file.address}, once.")
            download = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16)
            try:
                download(file.address, str(partial), None)
            except (OSError, ValueError) as error:
                partial.unlink(missing_ok=True)
                raise TomCmvError(
                    f"Cannot download {file.address} ({_cause(error)}).\nTry again, set {MIRROR} "
                    f"to a mirror, or put the file in {file.path.parent}.\n{OTHER_WAYS}"
                ) from error
            partial.replace(file.path)
        with file.path.open("rb") as stream:
            # FIPS systems refuse md5 unless they are told that it guards no secret.
            checksum = hashlib.new(file.algorithm, usedforsecurity=False)
            return hashlib.file_digest(stream, lambda: checksum).hexdigest()


def wrong_bytes(file: PublishedFile, checksum: str) -> TomCmvError:
    """Sets the file aside, so that the next try downloads it again."""
    aside = file.path.replace(file.path.with_name(f"{file.name}.refused"))
    return TomCmvError(
        f"This is not the published {file.name}: its {file.algorithm} checksum is {checksum}, and "
        f"should be {file.checksum}. It is now {aside}.\nTry again, or set {MIRROR} to another "
        f"mirror. To use this copy under another name, set {OTHER_COPIES}={checksum}.\n{OTHER_WAYS}"
    )


def _cause(error: BaseException) -> str:
    """A failed connection names its cause only at the end of a long chain."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or first_line(error).partition(" for url")[0]
