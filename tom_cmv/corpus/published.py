"""The published files that the named corpora are built from, and their download."""

import bz2
import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from tom_cmv.support.errors import TomCmvError, first_line
from tom_cmv.support.paths import data_folder
from tom_cmv.support.progress import Reporter

MIRROR = "TOM_CMV_DATA_URL"
OTHER_COPIES = "TOM_CMV_DATA_CHECKSUMS"
OTHER_WAYS = (
    "Or use another corpus: `tom-cmv build` downloads newer threads, `tom-cmv build FILE` reads "
    "threads that you have, and `-T dataset=sample` has invented ones to try the tool on."
)


class PublishedFile(NamedTuple):
    """A file to download, with its checksum and the addresses that hold it."""

    name: str
    algorithm: str
    checksum: str
    addresses: tuple[str, ...]  # They are tried in turn.
    unpacked_checksum: str | None = None  # An address may hold a .bz2 file unpacked.

    @property
    def path(self) -> Path:
        """Where the file is kept in the user's data folder."""
        return data_folder() / "published" / self.name


class Fetched(NamedTuple):
    """The checksum of a file on disk, and whether it has just been downloaded."""

    checksum: str
    is_new: bool  # It is False if the file was already here, where the user may have put it.


_GITHUB = "https://raw.githubusercontent.com"
PAIR_FILE = PublishedFile(
    "heldout_pair_data.jsonlist.bz2",
    "sha256",
    "51f0e7ddc6de165fa80f465ffbc19e784024221905ef7fd2946e954b8c64bc6b",
    (
        f"{_GITHUB}/adsingh-64/CMV/9a4fe333dec70ceae4f732dcdd14f2182a02f1a5"
        "/pair_task/heldout_pair_data.jsonlist.bz2",
        f"{_GITHUB}/isSherrrrry/Persuasive-arg-predict/7442d3502d0418ca8df48d7da039f6480559e08a"
        "/pair_task/heldout_pair_data.jsonlist",
        f"{_GITHUB}/JoNeedsSleep/ChangeMyView-GPT3.5/f3a2e41f88df8aa4980066d4f0b33d02c9cabbd0"
        "/heldout_pair_data.jsonlist",
    ),
    "9e18d3ae0bd2a846b6a07f6d7e028f5be4d37497162f2ca376ff029f8cc64e62",
)
_CONVOKIT = "zissou.infosci.cornell.edu/convokit/datasets/winning-args-corpus"
THREADS_FILE = PublishedFile(
    "winning-args-corpus.zip",
    "md5",
    "d17056c46f4805a83cd192e56900863f",
    # The host's certificate has been out of date before, and ConvoKit itself uses http.
    tuple(f"{scheme}://{_CONVOKIT}/winning-args-corpus.zip" for scheme in ("https", "http")),
)


def other_copies(file: PublishedFile) -> list[str]:
    """Returns the checksums that the user accepts in place of this file's, by their length."""
    checksums = os.environ.get(OTHER_COPIES, "").lower().replace(",", " ").split()
    return sorted(checksum for checksum in checksums if len(checksum) == len(file.checksum))


def fetch(file: PublishedFile, reporter: Reporter) -> Fetched:
    """Downloads the file unless it is here. The caller decides whether its checksum will do."""
    file.path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.path.with_suffix(".lock")):
        if is_new := not file.path.exists():
            _download_best(file, reporter).replace(file.path)
        return Fetched(_checksum(file.path, file.algorithm), is_new)


def wrong_bytes(file: PublishedFile, fetched: Fetched) -> TomCmvError:
    """Returns the error for a file that will not do. It deletes a download, and no other file."""
    if fetched.is_new:
        file.path.unlink(missing_ok=True)
        subject, fix = "The download", f"Try again, or set {MIRROR} to another mirror"
    else:
        subject, fix = str(file.path), "Delete it, and it is downloaded again"
    return TomCmvError(
        f"{subject} is not the published {file.name}: its {file.algorithm} checksum is "
        f"{fetched.checksum}, and should be {file.checksum}.\n{fix}. To use this copy under "
        f"another name, set {OTHER_COPIES}={fetched.checksum}.\n{OTHER_WAYS}"
    )


def _download_best(file: PublishedFile, reporter: Reporter) -> Path:
    """Returns the first download that has a right checksum, or else the last that arrived."""
    mirror = os.environ.get(MIRROR, "").rstrip("/")
    addresses = (f"{mirror}/{file.name}",) if mirror else file.addresses
    partial = file.path.with_suffix(".partial")
    arrived = file.path.with_suffix(".arrived")
    failures = []
    for address in addresses:
        reporter.notice(f"Downloading {address}, once.")
        try:
            _download(address, partial)
        except (OSError, ValueError) as error:
            partial.unlink(missing_ok=True)
            failures.append(f"{address} ({_cause(error)})")
            continue
        partial.replace(arrived)
        checksum = _checksum(arrived, file.algorithm)
        if checksum == file.unpacked_checksum:
            arrived.write_bytes(bz2.compress(arrived.read_bytes()))
        if checksum in (file.checksum, file.unpacked_checksum, *other_copies(file)):
            break
    if len(failures) == len(addresses):
        raise TomCmvError(
            f"Cannot download {', or '.join(failures)}.\nTry again, set {MIRROR} to a mirror, or "
            f"put the file in {file.path.parent}.\n{OTHER_WAYS}"
        )
    return arrived


def _is_transient(error: BaseException) -> bool:
    """Returns whether a second try may help, as it cannot after a 404."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    return isinstance(error, OSError) and (status is None or status == 429 or status >= 500)


@retry(
    retry=retry_if_exception(_is_transient),
    stop=stop_after_attempt(2),
    wait=wait_fixed(1),
    reraise=True,
)
def _download(address: str, path: Path) -> None:
    import pooch

    pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16)(address, str(path), None)


def _checksum(path: Path, algorithm: str) -> str:
    with path.open("rb") as stream:
        # FIPS systems refuse md5 unless they are told that it guards no secret.
        checksum = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(stream, lambda: checksum).hexdigest()


def _cause(error: BaseException) -> str:
    """Returns the cause of a failed connection, which stands at the end of a long chain."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or first_line(error).partition(" for url")[0]
