"""`tom-cmv ratings collect`, on synthetic ratings returned the way people return them."""

import shutil
import zipfile

import pytest
from openpyxl import load_workbook

from tests.ratings.study import Study, read_csv, write_csv
from tests.support import refused


def taken(ratings):
    return {(r["rater"], r["model"], r["post_id"], r["reply_number"]): r["rating"] for r in ratings}


def key_of(rater, item):
    return rater, item["model"], item["post_id"], str(item["number"])


def test_sheets_come_back_sorted_renamed_resaved_and_half_done(study):
    spellings = {1: ["Y", "yes ", "1", "YES.", "true", "1.0"], 0: ["n", " No", "0", "FALSE"]}
    expected = {}

    def answer(rater, row_id):
        item = study.sheets[rater][row_id]
        value = item["number"] % 2
        expected[key_of(rater, item)] = str(value)
        return spellings[value][len(expected) % len(spellings[value])]

    rows = read_csv(study.file("r1.csv"))
    moved = sorted([r["reply"], answer("r1", r["id"]), r["id"].upper(), r["post"]] for r in rows)
    table = [["My ratings"], [], *moved[:7], ["Reply", "Rating ", "ID", "Post"], *moved[7:]]
    write_csv(study.returned / "final (2).csv", table, "cp1252", delimiter=";")

    book = load_workbook(study.file("r2.xlsx"))
    for number, row in enumerate(list(book.active)[1:31]):
        answer("r2", row[0].value)
        value = study.sheets["r2"][row[0].value]["number"] % 2
        row[3].value = bool(value) if number % 2 else value
    book.create_sheet("notes", 0).append(["rating", "these was hard"])
    book.save(study.file("r2.xlsx"))

    rows = [[key, answer("r3", key)] for key in study.sheets["r3"]]
    write_csv(study.folder / "r4.txt", [["id", "my rating"], *rows], "utf-16", delimiter="\t")
    with zipfile.ZipFile(study.returned / "again.zip", "w") as archive:
        archive.write(study.folder / "r4.txt", "copy.txt")
    (study.returned / "~$r2.xlsx").write_bytes(b"\x00lock")

    before = {path: path.read_bytes() for path in study.folder.rglob("*.*")}
    for _ in range(2):
        ran, ratings = study.collect()
        assert ran.exit_code == 0, ran.output
        assert taken(ratings) == expected and len(ratings) == 150
    assert before == {path: path.read_bytes() for path in before}


def test_what_is_unclear_is_named_and_the_rest_is_kept(logs, study, tmp_path):
    rows = read_csv(study.file("r1.csv"))
    ids = [row["id"] for row in rows]
    write_csv(
        study.returned / "a.csv",
        [
            ["id", "reply", "rating", "notes"],
            [ids[0], "two\nlines", "yes", ""],
            [ids[1], "", "maybe", ""],
            [ids[2], "", "2", ""],
            [ids[3], "", "yes", ""],
            ["", "", "no", ""],
            [ids[4], "", "", "yes"],
            [ids[5], rows[-1]["reply"], "no", ""],
        ],
    )
    write_csv(study.returned / "b.csv", [["id", "rating"], [ids[3], "no"], [ids[0], "y"]])
    other = Study(logs, tmp_path / "other", "--seed", 1)
    other.rate(lambda *_: "yes")
    shutil.copy(other.returned / "r1.csv", study.returned / "old.csv")
    shutil.copy(study.file("r2.html"), study.returned)
    (study.returned / "cut.xlsx").write_bytes(study.file("r3.xlsx").read_bytes()[:900])

    ran, ratings = study.collect()
    assert taken(ratings) == {key_of("r1", study.sheets["r1"][ids[0]]): "1"}
    assert ran.exit_code == 1
    for problem in [
        "a.csv, row 3: 'maybe' is no answer",
        "a.csv, row 4: '2' is no answer",
        "yes (returned/a.csv, row 5) and no (returned/b.csv, row 2)",
        "a.csv, row 6: it has an answer, but none of the plan's ids",
        "a.csv, row 7: its answer is not in the rating column",
        "a.csv, row 8: its id is another reply's",
        "old.csv, row 2: it is of another plan, as are 59 more rows",
        "r2.html: a page holds no answers",
        "returned/cut.xlsx: Cannot read",
    ]:
        assert problem in ran.stderr


@pytest.mark.parametrize(
    ("scale", "answers", "values"),
    [
        ("3", ["1", "Partly", "yes", "3.0", "N", "y", "4", "0", "1 - yes"], "123313"),
        ("5", ["5", "4 - mostly", "not at all", "2,0", "yes", "3.5", "6"], "5412"),
    ],
)
def test_the_graded_scales(logs, tmp_path, scale, answers, values):
    study = Study(logs, tmp_path / "study", "--scale", scale)
    rows = zip(study.sheets["r1"], answers, strict=False)
    write_csv(study.returned / "a.csv", [["id", "rating"], *rows])
    ran, ratings = study.collect()
    assert "".join(rating["rating"] for rating in ratings) == values
    assert ran.stderr.count("is no answer") == 3


def return_copy(study, form, name, answered):
    """r1's sheet with yes in those rows. The released page listed no other rows."""
    rows = [[key, "yes" if i in answered else None] for i, key in enumerate(study.sheets["r1"])]
    if form == "workbook":
        book = load_workbook(study.file("r1.xlsx"))
        for number, (_, answer) in enumerate(rows, 2):
            book.active.cell(number, 4, answer)
        book.save(study.returned / f"{name}.xlsx")
    else:
        listed = [row for row in rows if row[1] or form == "csv"]
        write_csv(study.returned / f"{name}.csv", [["id", "rating"], *listed])


@pytest.mark.parametrize("form", ["workbook", "csv", "released page"])
@pytest.mark.parametrize(
    ("first", "second", "counted", "said"),
    [
        (range(60), range(60), 60, None),
        (range(60), range(1, 60), 59, "has cleared or skipped r1's answer"),
        (range(5), [0, 1, 3, 4, 5, 6], 6, "has cleared or skipped r1's answer"),
        (range(60), range(59), 60, "lacks r1's answer"),
        (range(20), range(60), 60, "and 39 more. It looks half done"),
        (range(30), range(30, 60), 60, "and 29 more. It looks half done"),
    ],
)
def test_an_answer_that_one_copy_lacks_is_named(study, form, first, second, counted, said):
    return_copy(study, form, "a", first)
    return_copy(study, form, "b", second)
    ran, ratings = study.collect()
    assert len(ratings) == counted
    assert ran.exit_code == (counted < len({*first, *second}))
    assert said in ran.output if said else "r1's answer" not in ran.output


def test_a_sorted_copy_is_half_done_in_its_own_order(study):
    rows = [[key, "yes"] for key in sorted(study.sheets["r1"])]
    write_csv(study.returned / "all.csv", [["id", "rating"], *rows])
    half = [*rows[:30], *([key, ""] for key, _ in rows[30:])]
    write_csv(study.returned / "half.csv", [["id", "rating"], *half])
    ran, ratings = study.collect()
    assert (ran.exit_code, len(ratings)) == (0, 60)


def test_raters_who_share_no_reply_are_told_whose_file_is_needed(logs, tmp_path):
    study = Study(logs, tmp_path / "study", "--posts", 1)
    piles = {}
    for rater, sheet in study.plan["sheets"].items():
        piles.setdefault(frozenset(sheet.values()), []).append(rater)
    late = sorted(second for _, second in piles.values())
    study.rate(lambda rater, _: "" if rater in late else "yes")
    assert f"are due from {late[0]} (10), {late[1]} (10)." in study.collect()[0].output
    study.rate(lambda *_: "yes")
    assert "due from" not in study.collect()[0].output


def test_no_ratings_and_no_plan(study):
    assert "no ratings yet" in refused("ratings", "collect", study.folder)
    assert "plan.json" in refused("ratings", "collect", study.returned)
    (study.folder / "plan.json").write_text('{"format_version": 1}')
    assert "is damaged" in refused("ratings", "collect", study.folder)
