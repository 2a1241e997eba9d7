"""Keeps local paths and servers' addresses out of a report's files. The terminal shows them."""

import re
from collections.abc import Iterable, Sequence

from tom_cmv.logs.places import LogPath

_ADDRESS = re.compile(
    r"""\b\w+://[^\s'"]*[^\s'".,:;)]|\b(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?"""
    r"|\b[a-z][\w-]*(?:\.[\w-]+)+:\d+|\blocalhost:\d+"
)
_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?:~|\.{0,2}|[A-Za-z]:)[/\\]+(?:[^\s/\\'"]+[/\\]+)*""")


def shared_notices(notices: Sequence[str], places: Iterable[LogPath]) -> list[str]:
    """The user's files are looked for by name, since their paths may be relative or hold spaces."""
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    names = {str(form): file.name for file in files for form in (file, file.absolute())}
    for path in sorted(names, key=len, reverse=True):
        notices = [notice.replace(path, names[path]) for notice in notices]
    return [*map(without_places, notices)]


def without_places(message: str) -> str:
    return _FOLDERS.sub("", _ADDRESS.sub("[address]", message))
