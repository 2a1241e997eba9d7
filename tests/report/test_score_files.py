"""What a scores.csv must not get away with, and where it is found."""

import gzip
import shutil

import pytest

import tom_cmv
from tests.ratings.study import read_csv, write_csv
from tests.reports import only, report
from tests.support import ROOT, refused

STORED = ROOT / "tests" / "stored" / "results-1"
POST, PAIR = 0, 2  # These are the first rows of each task.


def saved(path, rows):
    write_csv(path, [list(rows[0]), *(list(row.values()) for row in rows)])
    return path


@pytest.fixture
def rows():
    return [row | {"weight": ""} for row in read_csv(STORED / "scores.csv")]


@pytest.mark.parametrize(
    ("index", "cells", "reason"),
    [
        (PAIR, {"value": "125"}, "125, is not between 0 and 1"),
        (PAIR, {"replies": "AC"}, "its replies, 'AC'"),
        (PAIR, {"replies": "A"}, "its replies"),
        (PAIR, {"no_answer": "error"}, "a value, and no answer"),
        (PAIR, {"post_id": "1.00E+05"}, "its post_id"),
        (PAIR, {"weight": "7"}, "its weight"),
        (PAIR, {"longer_won": "2"}, "only 0 or 1"),
        (POST, {"value": "-0.2"}, "-0.2, is not between"),
        (POST, {"value": "nan"}, "nan is no number"),
        (POST, {"value": "high"}, "high"),
        (POST, {"epochs": "0"}, "its epoch"),
        (POST, {"replies": "9999999999"}, "its replies"),
        (POST, {"epochs": "1 2"}, "for each epoch"),
        (POST, {"created_utc": "1e30"}, "its created_utc"),
        (POST, {"metric": "bleurt"}, "its metric"),
        (POST, {"kind": "", "format_version": "Total"}, "its kind is empty"),
        (POST, {"created": "Monday"}, "Monday"),
        (POST, {"settings": '{"a":' * 600 + "1" + "}" * 600}, "nests too deep"),
        (POST, {"definition": '{"states_written_by": [5]}'}, "written by no model"),
    ],
)
def test_a_row_that_cannot_be_true_is_named(rows, tmp_path, index, cells, reason):
    rows[index] |= cells
    message = refused("report", saved(tmp_path / "s.csv", rows), "--out", tmp_path / "out")
    assert f"s.csv, line {index + 2} cannot be true" in message and reason in message


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"value": "0.9"}, "an earlier row"),
        ({"id": "1E+05", "post_id": "1E+05"}, "has the id sample01"),
        ({"id": "1E+05", "post_id": "1E+05", "model": "lab/other"}, "has the id sample01"),
        ({"content_digest": "x0", "model": "lab/other"}, "another text"),
    ],
)
def test_a_post_counts_once(rows, tmp_path, cells, reason):
    path = saved(tmp_path / "s.csv", [*rows, rows[POST] | cells])
    message = refused("report", path, "--out", tmp_path / "out")
    assert f"line {len(rows) + 2} cannot be true" in message and reason in message


def test_an_older_files_row_stands_for_each_of_its_epochs(rows, tmp_path):
    by_epoch = {"epochs": "1 2 3", "no_answer": "none error none", "replies": "5 0 5"}
    row = rows[POST] | by_epoch | dict.fromkeys(["cut_off", "recited"], "0 0 0")
    scores, value = (
        tom_cmv.load_results(saved(tmp_path / "s.csv", [row])).scores,
        float(row["value"]),
    )
    assert list(scores.epoch) == [1, 2, 3] and list(scores.value.fillna(-1)) == [value, -1, value]


def test_a_weight_that_was_rounded_to_zero_still_counts(rows, tmp_path):
    rows = [row | {"weight": "0.00" if row is rows[PAIR] else "0.50"} for row in rows[PAIR:]]
    means = tom_cmv.load_results(saved(tmp_path / "s.csv", rows)).means
    assert set(means.pairs) == {len(rows)}


def test_a_pair_counts_once(rows, tmp_path):
    path = saved(tmp_path / "s.csv", [*rows, rows[PAIR] | {"id": rows[PAIR]["id"][:-3] + "000"}])
    assert f"has the id {rows[PAIR]['id']}" in refused("report", path, "--out", tmp_path / "out")


def test_an_id_is_checked_against_the_logs(rows, tmp_path):
    path = saved(tmp_path / "s.csv", [rows[POST] | {"id": "1E+05", "post_id": "1E+05"}])
    log = STORED.with_name("format-1") / "combined.eval"
    assert "line 2 cannot be true" in refused("report", path, log, "--out", tmp_path / "out")


def test_rs_na_is_an_empty_cell_and_a_folder_of_scores_is_read(rows, tmp_path):
    rows[POST]["value"] = ""
    (tmp_path / "theirs").mkdir()
    saved(tmp_path / "theirs" / "r.csv", [{k: v or "NA" for k, v in r.items()} for r in rows * 2])
    written = report(tmp_path / "theirs", out=tmp_path / "out")
    assert only(written.study["scores"], metric="rouge_l")["mean"] == float(rows[1]["value"])


def test_a_file_among_logs_is_named(tmp_path):
    written = report(shutil.copytree(STORED, tmp_path / "logs"), out=tmp_path / "out")
    assert (
        "scores.csv stands among logs" in written.notices and len(written.studies[1]["logs"]) == 1
    )


def test_too_many_rows_are_refused_before_any_is_read(tmp_path):
    (path := tmp_path / "scores.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 4_000_000, 1))
    assert "limit of 1,500,000 rows" in refused("report", path, "--out", tmp_path / "out")
