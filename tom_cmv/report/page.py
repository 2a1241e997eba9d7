"""The report as one page, which needs no server and loads nothing."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2
from markupsafe import Markup

from tom_cmv.report.blocks import PUBLISHED, Example, Plot, Reader
from tom_cmv.report.chapters import Chapter
from tom_cmv.report.plots import drawn
from tom_cmv.support.markdown import rendered

_MOST_DOTS_IN_PANELS = 60
_PARTS = Path(__file__).with_name("page_parts")


def page(
    chapters: Sequence[Chapter], pictures: Mapping[tuple[int, str], bytes], notices: Sequence[str]
) -> str:
    """Returns the report's HTML, with its style, script and plots embedded.

    `pictures` holds each plot's SVG, by its chapter's number and its name.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PARTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters |= {"markdown": rendered, "panels": _panels, "base64": _base64}
    script = "".join((_PARTS / name).read_text("utf-8") for name in ("page.js", "reader.js"))
    return environment.get_template("page.html").render(
        chapters=chapters,
        pictures=pictures,
        notices=notices,
        published=PUBLISHED,
        version=version("tom-cmv"),
        has_quotes=any(isinstance(b, Example | Reader) for c in chapters for b in c.blocks),
        style=Markup((_PARTS / "page.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def _panels(plot: Plot) -> list[bytes]:
    """Draws each panel as an SVG of its own, since a phone is too narrow for two.

    The list is empty for a long plot, which would take seconds to draw again and so stays whole.
    """
    columns = plot.columns if len(plot.dots) <= _MOST_DOTS_IN_PANELS else ()
    return [drawn(plot._replace(columns=[column]), "svg")[0] for column in columns]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
