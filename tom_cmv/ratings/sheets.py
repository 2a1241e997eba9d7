"""What a rater is given: a page, a workbook and a CSV file. None names a model or a condition."""

import io
from collections.abc import Iterator

import jinja2
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation

from tom_cmv.ratings.plan import ROW_ID, Plan
from tom_cmv.ratings.returned import ANSWER_HEADER, PAGE_COLUMN
from tom_cmv.ratings.scales import AROUND_ANSWER, NUMBER_AND_LABEL
from tom_cmv.support.text import csv_text
from tom_cmv.tabular.table_rows import DELIMITERS

# A spreadsheet measures the width of a column in characters.
_WIDTHS = {"id": 16, "post": 90, "reply": 60, "rating": 12, "instructions": 60}
_CELL_CHARACTERS = 32_000  # A cell in Excel holds at most 32,767.
_LINE_POINTS = 14
_ROW_POINTS = 409  # Excel allows no taller row.


def page(plan: Plan, rater: str) -> bytes:
    sheet = plan.sheets[rater]
    post_ids = list(dict.fromkeys(plan.items[index].post_id for index in sheet.values()))
    data = {
        "plan": plan.id,
        "rater": rater,
        "posts": [plan.posts[key].model_dump() for key in post_ids],
        "rows": [
            {"id": row_id, "post": post_ids.index(item.post_id), "text": item.text}
            for row_id, item in ((key, plan.items[index]) for key, index in sheet.items())
        ],
        "choices": [
            {"value": value, "answer": plan.scale.typed(value), "label": label.capitalize()}
            for value, label in plan.scale.labels.items()
        ],
        # The page reads a loaded file by the words and patterns that `collect` reads it by.
        "reading": {
            "delimiters": DELIMITERS,
            "headings": list(_WIDTHS),
            "pageColumn": PAGE_COLUMN,
            "rowId": ROW_ID.pattern,
            "answerHeader": ANSWER_HEADER.pattern,
            "numberAndLabel": NUMBER_AND_LABEL.pattern,
            "aroundAnswer": AROUND_ANSWER,
            "words": plan.scale.words,
            "choicesInWords": plan.scale.choices,
        },
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tom_cmv.ratings", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    template = environment.get_template("sheet.html")
    return template.render(data=data, criterion=plan.criterion, label=_label(plan)).encode()


def csv_sheet(plan: Plan, rater: str) -> bytes:
    text = csv_text([_WIDTHS, *(cells for cells, _ in _lines(plan, rater))])
    return text.encode("utf-8-sig")  # The byte-order mark tells Excel that it is UTF-8.


def workbook(plan: Plan, rater: str) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "ratings", "A2"
    sheet.append(list(_WIDTHS))
    for cell, width in zip(sheet[1], _WIDTHS.values(), strict=True):
        cell.font = Font("Calibri", 11, bold=True)
        sheet.column_dimensions[cell.coordinate[0]].width = width
    for number, (cells, opens_post) in enumerate(_lines(plan, rater), 2):
        heights = []
        for column, (name, text) in enumerate(zip(_WIDTHS, cells, strict=True), 1):
            cell = sheet.cell(number, column, text or None)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.border = Border(top=Side("medium" if opens_post else "hair"))
            if name == "rating":
                cell.fill = PatternFill("solid", fgColor="FFF6D6")
            elif text:
                cell.data_type, cell.quotePrefix = "s", True  # It stays text even if it is edited.
            if name == "post" and not opens_post:
                cell.font = Font("Calibri", 11, color="808080")
            else:
                heights.append(sum(len(part) // _WIDTHS[name] + 1 for part in text.split("\n")))
        sheet.row_dimensions[number].height = min(_ROW_POINTS, _LINE_POINTS * (max(heights) + 1))
    answers = ",".join(map(plan.scale.typed, plan.scale.labels))
    menu = DataValidation(type="list", formula1=f'"{answers}"', allow_blank=True)
    menu.add(f"D2:D{max(2, sheet.max_row)}")
    sheet.add_data_validation(menu)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _lines(plan: Plan, rater: str) -> Iterator[tuple[list[str], bool]]:
    """Each row, and whether it opens a post. All hold their post, so that they can be sorted."""
    instructions = (
        f"{plan.criterion}\nIn the rating column, answer {plan.scale.choices}. Leave the ids as "
        f"they are. {_label(plan)}"
    )
    previous = None
    for row_id, index in plan.sheets[rater].items():
        item = plan.items[index]
        post = plan.posts[item.post_id]
        cells = [row_id, f"{post.title}\n\n{post.body}", item.text, "", instructions]
        yield [*map(_fitted, cells)], item.post_id != previous
        previous, instructions = item.post_id, ""


def _fitted(text: str) -> str:
    text = ILLEGAL_CHARACTERS_RE.sub(" ", text).replace("\ufffe", " ").replace("\uffff", " ")
    if len(text) <= _CELL_CHARACTERS:
        return text
    return f"{text[:_CELL_CHARACTERS]} [too long for a cell: the HTML sheet has it all]"


def _label(plan: Plan) -> str:
    return "These threads are invented and model-written." if plan.corpus["model_written"] else ""
