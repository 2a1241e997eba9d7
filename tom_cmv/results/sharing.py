"""Keeps texts, local paths and servers' addresses out of a report's files."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from tom_cmv.metrics.signature import Signature
from tom_cmv.results.files import LogPath
from tom_cmv.support.text import digest_text

if TYPE_CHECKING:  # `tom-cmv score` imports this module, and needs no pandas.
    from tom_cmv.results.table import Run

_ADDRESS = re.compile(
    r"""\b\w+://[^\s'"]*[^\s'".,:;)]|\b(?:\d{1,3}\.){3}\d{1,3}(?::\d+)?"""
    r"|\b[a-z][\w-]*(?:\.[\w-]+)+:\d+|\blocalhost:\d+"
)
_FOLDERS = re.compile(r"""(?<![^\s'"(=/])(?:~|\.{0,2}|[A-Za-z]:)[/\\]+(?:[^\s/\\'"]+[/\\]+)*""")


def shared_digest(texts: list[Any]) -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return "x" + hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def shown_model(model: str) -> str:
    """A model that is named by a local path shows only that path's last part, and a digest."""
    if not (local := re.fullmatch(r"((?:[^/]+/)*?)(?:~|\.{0,2}|[A-Za-z]:)[/\\].+", model)):
        return model
    return f"{local[1]}{PureWindowsPath(model).name} ({digest_text(model)})"


def shown_signature(signature: Signature) -> Signature:
    named = {"grader": shown_model(signature.grader)} if signature.grader else {}
    return Signature.of(signature.metric, **dict(signature.settings) | named)


def shown_run(run: Run) -> Run:
    """Its model, its graders and the writers of its states may each be named by a path."""
    table, definition = run.table, dict(run.definition)
    for signature in run.signatures.values():
        if (shown := shown_signature(signature)) != signature:
            names = {str(signature): str(shown)}
            table = table.replace({"metric": names, "signature": names})
    if writers := definition.get("states_written_by"):
        definition["states_written_by"] = [*map(shown_model, writers)]
    return replace(run, model=shown_model(run.model), table=table, definition=definition)


def shared_notices(notices: Sequence[str], places: Iterable[LogPath]) -> list[str]:
    """The user's files are looked for by name, since their paths may be relative or hold spaces."""
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    names = {str(form): file.name for file in files for form in (file, file.absolute())}
    for path in sorted(names, key=len, reverse=True):
        notices = [notice.replace(path, names[path]) for notice in notices]
    return [*map(without_places, notices)]


def without_places(message: str) -> str:
    return _FOLDERS.sub("", _ADDRESS.sub("[address]", message))
