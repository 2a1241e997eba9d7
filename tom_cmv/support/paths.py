"""The user's folders."""

import os
import re
from pathlib import Path

import platformdirs

from tom_cmv.support.errors import failing_as

# Inspect imports us in the user's folder, then builds a task file from inside that file's folder.
_LAUNCH_FOLDER = Path.cwd()


def user_path(typed: str | Path) -> Path:
    """Returns a path as the user meant it: relative to where they typed the command.

    A path that exists only relative to the current folder is taken from there.
    """
    path = Path(typed).expanduser()
    from_launch = _LAUNCH_FOLDER / path
    return path.absolute() if path.exists() and not from_launch.exists() else from_launch


def make_folder(folder: Path, flag: str) -> None:
    """Creates a folder and its parents. If that fails, the error suggests changing `flag`."""
    with failing_as(f"Cannot make the folder {folder}", f"Name another with {flag}."):
        folder.mkdir(parents=True, exist_ok=True)


def could_be_hub_id(typed: str) -> bool:
    """Returns whether the text has the form of a Hugging Face id, `[owner/]name[@revision]`."""
    return re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?(@[\w./-]+)?", typed) is not None


def data_folder() -> Path:
    """Returns the folder for lasting data: TOM_CMV_HOME, or else the platform's usual one."""
    return _chosen_home() or platformdirs.user_data_path("tom-cmv", appauthor=False)


def cache_folder() -> Path:
    """Returns the cache's folder: one inside TOM_CMV_HOME, or else the platform's usual one."""
    home = _chosen_home()
    return home / "cache" if home else platformdirs.user_cache_path("tom-cmv", appauthor=False)


def _chosen_home() -> Path | None:
    home = os.environ.get("TOM_CMV_HOME")
    return _LAUNCH_FOLDER / Path(home).expanduser() if home else None
