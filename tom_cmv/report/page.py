"""The report as one page, which needs no server and loads nothing."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup

from tom_cmv.report.blocks import Example, Reader
from tom_cmv.report.chapters import Chapter

_PARTS = Path(__file__).with_name("page_parts")


def page(
    chapters: Sequence[Chapter], pictures: Mapping[tuple[int, str], bytes], notices: Sequence[str]
) -> str:
    """`pictures` holds each plot's SVG, by its chapter's number and its name."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PARTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    script = (_PARTS / "reader.js").read_text("utf-8")
    return environment.get_template("page.html").render(
        chapters=chapters,
        pictures={key: base64.b64encode(svg).decode() for key, svg in pictures.items()},
        notices=notices,
        version=version("tom-cmv"),
        has_quotes=any(isinstance(b, Example | Reader) for c in chapters for b in c.blocks),
        style=Markup((_PARTS / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
