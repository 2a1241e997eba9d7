"""Shows Reddit's Markdown on a page, safely."""

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

# This preset escapes HTML. The disabled rules would fetch, repeat, hide or decode text.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True})
_MARKDOWN.disable(["image", "autolink", "reference", "entity"])
_MARKDOWN.add_render_rule("link_close", lambda *_: "</u>")
_MARKDOWN.add_render_rule(
    "link_open", lambda _, tokens, at, *__: f'<u title="{escape(tokens[at].attrs["href"])}">'
)


def rendered(text: str) -> Markup:
    """Returns Markdown as HTML. A link shows its address, and leads nowhere."""
    return Markup(_MARKDOWN.render(text))
