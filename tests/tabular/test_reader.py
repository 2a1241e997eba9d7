"""The reader that threads, completions and returned ratings share."""

import gzip
import io
import json

import click
import pytest

from tests.corpus.formats import write_csv, write_parquet, write_xlsx
from tom_cmv.tabular.containers import refusing_broken, streams_in
from tom_cmv.tabular.damage import FileHealth
from tom_cmv.tabular.reader import TableRows, contents_of

ROWS = [["id", "text"], ["a", "naïve, £5; “so”"], ["b", 'Two lines:\n{"id": "c"}']]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def count_known(row):
    return sum(str(cell).strip('"\n ').partition('"')[0] in ROWS[0] for cell in row)


def read(data, health=None, name="file"):
    """The rows of each table, or the JSON records."""
    with refusing_broken(name):
        return [
            [list(row) for _, row in content.rows]
            if isinstance(content, TableRows)
            else [value for _, value in content.values]
            for stream in streams_in(name, io.BytesIO(data))
            for content in contents_of(stream, count_known, health or FileHealth("file"))
        ]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_whose_cell_holds_json_is_a_table(tmp_path, delimiter, encoding):
    saved = [["Run 3"], *ROWS]
    write_csv(tmp_path / "table", saved, encoding, delimiter=delimiter)
    assert read((tmp_path / "table").read_bytes()) == [saved]


def test_parquet_and_each_sheet_of_a_workbook(tmp_path):
    write_parquet(tmp_path / "parquet", ROWS)
    write_xlsx(tmp_path / "book", [["Notes"]], ROWS)
    assert read((tmp_path / "parquet").read_bytes(), name="a.parquet.gzip") == [ROWS]
    assert read(gzip.compress((tmp_path / "book").read_bytes()), name="A.XLSX.gz")[-2:] == [
        [["Notes"]],
        ROWS,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_json_records_however_they_are_laid_out(text):
    assert read(text.encode()) == [RECORDS]


def test_the_tail_of_a_record_is_a_damaged_line_and_no_header():
    lines = ['5, "id": "z", "text": ""}', *map(json.dumps, RECORDS)]
    assert read("\n".join(lines).encode(), health := FileHealth("file")) == [RECORDS]
    assert health.damage.places == ["line 1: it is not valid JSON"]


def test_a_dump_that_breaks_off_inside_a_character_loses_only_that_line():
    lines = [json.dumps(record, ensure_ascii=False) for record in [*RECORDS, RECORDS[0]]]
    assert read("\n".join(lines).encode()[:-3], health := FileHealth("file")) == [RECORDS]
    assert health.damage.count == 1


def test_a_blank_file_holds_nothing():
    assert read(b"") == read(b" \r\n\n") == []


def test_a_file_that_breaks_off_is_refused():
    with pytest.raises(click.ClickException, match=r"Cannot read a\.gz to its end"):
        read(gzip.compress(json.dumps(RECORDS).encode())[:-12], name="a.gz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["café", "así", "À “groß” é é"])
def test_an_encoding_that_shows_only_at_the_end(text, encoding):
    assert read(("plain\n" * 20_000 + text).encode(encoding))[0][-1] == [text]


def test_a_file_that_mixes_encodings_is_mended_and_named(caplog):
    data = "“so” Δ Erdoğan π\n".encode() + "café\n".encode("cp1252")
    assert (
        read(data) == [[["“so” Δ Erdoğan π"], ["café"]]] and "file is not all in one" in caplog.text
    )


@pytest.mark.parametrize(
    "data",
    [lambda: "café".encode("utf-16") + b"x", lambda: "café".encode("cp1252") * 8_000_001],
    ids=["cut", "large"],
)
def test_a_file_that_no_guess_can_read_is_refused_and_not_garbled(data):
    with pytest.raises(click.ClickException, match=r"Cannot read file as text.*Save it as UTF-8"):
        read(data())


@pytest.mark.parametrize("depth", [101, 600, 1000, 100_000])
@pytest.mark.parametrize("form", ['{"id": "a", "text": @}', '{}\n{"id": @}', '[\n {"id": @}\n]'])
def test_a_value_that_nests_too_deep_is_refused(form, depth):
    with pytest.raises(click.ClickException, match="deeper than the limit of 100 levels"):
        read(form.replace("@", "[" * depth + "]" * depth).encode())


def test_what_pythons_json_writes_is_read():
    record = {"id": "\ud83d", "score": float("inf"), "text": float("nan")}
    assert read(json.dumps(record).encode()) == [[record | {"text": None}]]
