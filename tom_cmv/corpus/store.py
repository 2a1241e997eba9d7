"""A corpus folder: a Hugging Face dataset with a manifest."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from tom_cmv.corpus.card import CARD_MARK, dataset_card
from tom_cmv.corpus.manifest import (
    FORMAT_NAME,
    Hashes,
    Manifest,
    Provenance,
    this_version,
)
from tom_cmv.corpus.migrations import upgraded_manifest
from tom_cmv.corpus.records import NO_STATES, Columns, Pair, Post
from tom_cmv.corpus.spool import Spool
from tom_cmv.corpus.window import iso
from tom_cmv.support.errors import TomCmvError, failing_as, first_line

if TYPE_CHECKING:
    import pyarrow as pa

DATA_FILE = "data/test-00000-of-00001.parquet"
PAIRS_FILE = "pairs/test-00000-of-00001.parquet"
MANIFEST_FILE = "manifest.json"
CARD_FILE = "README.md"
IDS_FILE = "ids.txt"
ROWS_PER_GROUP = 500

Row = TypeVar("Row", Post, Pair)
TableName = Literal["posts", "pairs"]


class Contents(NamedTuple):
    """What a corpus is written from. Each table is sorted by id, and may lack its states yet."""

    threads: Spool[Any] | list[Any]
    pairs: Spool[Any] | list[Any]
    provenance: Provenance
    id_lines: Iterable[str]


@dataclass(frozen=True)
class Corpus:
    """An opened corpus: its manifest and the rows of both tables."""

    manifest: Manifest
    posts: list[Post]
    pairs: list[Pair] = field(default_factory=list)
    folders: tuple[Path, ...] = ()  # A named corpus has one for each table.
    add_states: Callable[[], Corpus] | None = None  # A named corpus may label its posts on demand.

    def contents(self) -> Contents:
        """Returns the rows, provenance and id list, from which a new corpus can be written."""
        lines = []
        for folder in self.folders:
            problem = f"The corpus {folder} has lost its {IDS_FILE}"
            with failing_as(problem, "Build it again from its source.", OSError, ValueError):
                lines += (folder / IDS_FILE).read_text(encoding="utf-8").splitlines(keepends=True)
        entries = [line for line in lines if not line.startswith("#")]
        return Contents(self.posts, self.pairs, self.manifest, [*lines[:1], *entries])


def is_corpus(folder: Path) -> bool:
    """Returns whether a folder has our manifest or our dataset card.

    A damaged corpus counts too, so that it can be built again in its place.
    """
    marks = ((folder / MANIFEST_FILE, f'"{FORMAT_NAME}"'), (folder / CARD_FILE, CARD_MARK))
    return any(path.is_file() and mark.encode() in path.read_bytes() for path, mark in marks)


def read_corpus(folder: Path, shown_as: str | None = None) -> Corpus:
    """Reads a corpus folder, and checks its tables against the manifest's hashes.

    Errors call the corpus `shown_as`, if that is given.
    """
    import pyarrow as pa

    name = shown_as or str(folder)
    if not is_corpus(folder):
        raise TomCmvError(f"{name} is not a corpus. Make one with `tom-cmv build`.")
    try:
        stored = json.loads((folder / MANIFEST_FILE).read_bytes())
        manifest = Manifest.model_validate(upgraded_manifest(stored, name))
        posts = _read_table(folder / DATA_FILE, Post, manifest.text_hash, manifest.states_hash)
        pairs = []
        if manifest.pairs_hash:
            hashes = manifest.pairs_hash, manifest.pairs_states_hash
            pairs = _read_table(folder / PAIRS_FILE, Pair, *hashes)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise TomCmvError(
            f"The corpus {name} is damaged ({first_line(error)}). "
            "Build it again with `tom-cmv build`."
        ) from error
    return Corpus(manifest, posts, pairs, (folder,))


def check_destination(folder: Path) -> None:
    """Refuses a folder that cannot be written, or that is neither empty nor a corpus."""
    if folder.exists() and not is_corpus(folder) and (folder.is_file() or any(folder.iterdir())):
        raise TomCmvError(
            f"{folder} exists and is not a corpus, so it is left alone. Give --out a new folder."
        )
    with _staging(folder):
        pass


def write_corpus(
    folder: Path,
    contents: Contents,
    classifiers: dict[str, str],
    name: str | None = None,
    states: Mapping[str, Columns] = {},
) -> Manifest:
    """Writes a corpus's tables, card, id list and manifest to `folder`, and returns the manifest.

    `folder` is not touched until every file is complete. The corpus is called `name`, or else after
    the folder, with "-local" added if that would be a name of the standard set. `states` are keyed
    by post id, and replace those that the rows have.
    """
    posts, pairs, provenance, id_lines = contents
    check_destination(folder)
    folder = folder.resolve()
    with _staging(folder) as staging:
        hashes, post_dates = _write_table(staging / DATA_FILE, Post, posts, states)
        pair_hashes, pair_dates = _write_table(staging / PAIRS_FILE, Pair, pairs, states)
        tables = {"default": DATA_FILE, "pairs": PAIRS_FILE}
        if not pair_dates:
            del tables["pairs"]
            shutil.rmtree((staging / PAIRS_FILE).parent)
        dates = post_dates | pair_dates
        known = sorted(date for date in dates.values() if date is not None)
        origin = provenance.model_dump(include=set(Provenance.model_fields))
        origin["window"] |= {
            "first_post": iso(known[0]) if known else None,
            "last_post": iso(known[-1]) if known else None,
            "undated_posts": len(dates) - len(known),
        }
        manifest = Manifest(
            **origin,
            name=name or re.sub(r"\Atan2016(-train)?\Z", r"\g<0>-local", folder.name),
            built_with=this_version(),
            classifiers=classifiers,
            text_hash=hashes.text.hexdigest(),
            states_hash=hashes.states.hexdigest(),
            pairs_hash=pair_hashes.text.hexdigest() if pair_dates else None,
            pairs_states_hash=pair_hashes.states.hexdigest() if pair_dates else None,
        )
        # `load_dataset` refuses a table with no rows, so without posts the pairs are the default.
        default = {"default": PAIRS_FILE} if pair_dates and not post_dates else {}
        texts = {
            CARD_FILE: dataset_card(manifest, staging, tables | default),
            MANIFEST_FILE: manifest.model_dump_json(indent=2) + "\n",
        }
        if not manifest.model_written:
            texts[".gitignore"] = "# Reddit's text stays out of git.\n*\n"
        for file_name, text in texts.items():
            (staging / file_name).write_text(text, encoding="utf-8")
        with (staging / IDS_FILE).open("w", encoding="utf-8") as file:
            file.writelines(id_lines)
        _move_into_place(staging, folder, [*tables.values(), IDS_FILE, *texts])
    return manifest


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Yields an empty folder on the same disk as `folder`, so that moving out of it is atomic."""
    folder = folder.resolve()
    with failing_as(f"Cannot write {folder}", "Free some space, or give --out another folder."):
        parent = folder if is_corpus(folder) else next(p for p in folder.parents if p.exists())
        with TemporaryDirectory(prefix=".tom-cmv-", dir=parent, ignore_cleanup_errors=True) as temp:
            Path(temp, ".gitignore").write_text("*\n", encoding="utf-8")  # A kill leaves it behind.
            Path(temp, "corpus").mkdir()
            yield Path(temp, "corpus")


def _move_into_place(staging: Path, folder: Path, names: list[str]) -> None:
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(folder)
        return
    # Moving file by file leaves the user's other files in the folder.
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (staging / name).replace(folder / name)
    if PAIRS_FILE not in names and (folder / PAIRS_FILE).exists():
        (folder / PAIRS_FILE).unlink()


def _write_table(
    path: Path, kind: type[Row], rows: Iterable[object], states: Mapping[str, Columns]
) -> tuple[Hashes, dict[str, int | None]]:
    """Writes rows as Parquet, and returns the table's hashes and the date of each of its posts."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    hashes = Hashes()
    dates = {}
    remaining = iter(rows)
    path.parent.mkdir()
    with pq.ParquetWriter(path, schema_of(kind), write_page_checksum=True) as writer:
        while group := [NO_STATES | vars(row) for row in islice(remaining, ROWS_PER_GROUP)]:
            for row in group:
                post_id = row.get("post_id", row["id"])
                row |= states.get(post_id, {})
                hashes.add(row)
                dates[post_id] = row["created_utc"]
            writer.write_table(pa.Table.from_pylist(group, schema_of(kind)))
    return hashes, dates


def _read_table(path: Path, kind: type[Row], text_hash: str, states_hash: str | None) -> list[Row]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        stored = file.read().select(schema_of(kind).names).to_pylist()
    rows = sorted((kind(**row) for row in stored), key=lambda row: row.id)
    hashes = Hashes()
    for row in rows:
        hashes.add(vars(row))
    if hashes.text.hexdigest() != text_hash:
        raise ValueError("its text does not match its text hash")
    if hashes.states.hexdigest() != states_hash:
        raise ValueError("its mental states do not match its states hash")
    return rows


def schema_of(kind: type[Post | Pair]) -> pa.Schema:
    """Returns the Arrow schema of a table with these rows."""
    import pyarrow as pa

    types: dict[object, pa.DataType] = {
        str: pa.string(),
        int | None: pa.int64(),
        list[str]: pa.list_(pa.string()),
        list[int | None]: pa.list_(pa.int64()),
    }
    return pa.schema([(column.name, types[column.type]) for column in fields(kind)])
