"""What a rater is given: a page, a workbook and a CSV file. None names a model or a condition."""

import io
import math
from collections.abc import Iterator

import jinja2
from markupsafe import escape
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from tom_cmv.ratings.plan import ROW_ID, ChoicePlan, Plan
from tom_cmv.ratings.returned import ANSWER_HEADER, PAGE_COLUMN, REPLY_HEADERS
from tom_cmv.ratings.scales import AROUND_ANSWER, NUMBER_AND_LABEL
from tom_cmv.support.markdown import rendered
from tom_cmv.support.text import csv_text
from tom_cmv.tabular.table_rows import DELIMITERS

_CELL_CHARACTERS = 32_000  # A cell in Excel holds at most 32,767.
_LINE_POINTS = 14
_ROW_POINTS = 409  # Excel allows no taller row.


def page(plan: Plan, rater: str) -> bytes:
    """Renders a rater's sheet as an HTML page."""
    sheet = plan.sheets[rater]
    items = {row_id: plan.items[index] for row_id, index in sheet.items()}
    posts = {item.post_id: plan.post_shown(item) for item in items.values()}
    post_ids = list(posts)
    # A model's reply is rated as it was scored, and the parser has taken its markup out.
    as_html = rendered if isinstance(plan, ChoicePlan) else escape
    data = {
        "plan": plan.id,
        "rater": rater,
        "unit": plan.unit,
        "posts": [{"title": post.title, "html": rendered(post.body)} for post in posts.values()],
        "rows": [
            {
                "id": row_id,
                "post": post_ids.index(item.post_id),
                "texts": item.texts,
                "html": [as_html(text) for text in item.texts],
            }
            for row_id, item in items.items()
        ],
        "choices": [
            {"value": value, "answer": plan.scale.typed(value), "label": label.capitalize()}
            for value, label in plan.scale.labels.items()
        ],
        # The page parses a loaded file with the same words and patterns as `collect`.
        "reading": {
            "delimiters": DELIMITERS,
            "headings": list(_widths(plan)),
            "replyHeaders": REPLY_HEADERS,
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
    """Returns a rater's sheet as the bytes of a CSV file."""
    text = csv_text([_widths(plan), *(cells for cells, _ in _lines(plan, rater))])
    return text.encode("utf-8-sig")  # The byte-order mark tells Excel that it is UTF-8.


def workbook(plan: Plan, rater: str) -> bytes:
    """Returns a rater's sheet as an Excel workbook, with a drop-down list of the answers."""
    book = Workbook()
    widths = _widths(plan)
    sheet = book.worksheets[0]
    sheet.title = "ratings"
    sheet.freeze_panes = "A2"
    sheet.append(list(widths))
    for cell, width in zip(sheet[1], widths.values(), strict=True):
        cell.font = Font("Calibri", 11, bold=True)
        sheet.column_dimensions[cell.coordinate[0]].width = width
    number = 2
    for cells, opens_post in _lines(plan, rater):
        heights = []
        for column, (name, text) in enumerate(zip(widths, cells, strict=True), 1):
            cell = sheet.cell(number, column, text or None)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.border = Border(top=Side("medium" if opens_post else "hair"))
            if name == "rating":
                cell.fill = PatternFill("solid", fgColor="FFF6D6")
            elif text:
                cell.data_type = "s"
                cell.quotePrefix = True  # It stays text even if it is edited.
            if name == "post" and not opens_post:
                cell.font = Font("Calibri", 11, color="808080")
            else:
                heights.append(sum(len(part) // widths[name] + 1 for part in text.split("\n")))
        points = _LINE_POINTS * (max(heights) + 1)
        # A pair's texts are long, and must be seen whole, so it takes as many rows as they need.
        span = math.ceil(points / _ROW_POINTS) if isinstance(plan, ChoicePlan) else 1
        for row in range(number, number + span):
            sheet.row_dimensions[row].height = min(_ROW_POINTS, points / span)
        if span > 1:
            for letter in sheet.column_dimensions:
                sheet.merge_cells(f"{letter}{number}:{letter}{number + span - 1}")
        number += span
    answers = ",".join(map(plan.scale.typed, plan.scale.labels))
    menu = DataValidation(type="list", formula1=f'"{answers}"', allow_blank=True)
    letter = get_column_letter(list(widths).index("rating") + 1)
    menu.add(f"{letter}2:{letter}{max(2, sheet.max_row)}")
    sheet.add_data_validation(menu)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _widths(plan: Plan) -> dict[str, int]:
    """Returns each column's heading and its width, which a spreadsheet measures in characters."""
    post = 90 if len(plan.headings) == 1 else 60
    replies = dict.fromkeys(plan.headings, 60)
    return {"id": 16, "post": post, **replies, "rating": 12, "instructions": 60}


def _lines(plan: Plan, rater: str) -> Iterator[tuple[list[str], bool]]:
    """Yields the cells of each row, and whether it is the first row of its post.

    Every row repeats its post, so that the rows can be sorted.
    """
    instructions = (
        f"{plan.criterion}\nIn the rating column, answer {plan.scale.choices}. Leave the ids as "
        f"they are. {_label(plan)}"
    )
    previous = None
    for row_id, index in plan.sheets[rater].items():
        item = plan.items[index]
        post = plan.post_shown(item)
        cells = [row_id, f"{post.title}\n\n{post.body}", *item.texts, "", instructions]
        yield [_fitted(cell) for cell in cells], item.post_id != previous
        previous = item.post_id
        instructions = ""  # Only the first row has them.


def _fitted(text: str) -> str:
    text = ILLEGAL_CHARACTERS_RE.sub(" ", text).replace("\ufffe", " ").replace("\uffff", " ")
    if len(text) <= _CELL_CHARACTERS:
        return text
    return f"{text[:_CELL_CHARACTERS]} [too long for a cell: the HTML sheet has it all]"


def _label(plan: Plan) -> str:
    return "These threads are invented and model-written." if plan.corpus["model_written"] else ""
