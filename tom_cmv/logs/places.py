"""Where logs are kept: in a folder, or behind a URL that Inspect takes, such as s3://."""

import os
from collections.abc import Sequence
from pathlib import Path

from upath import UPath

from tom_cmv.support.errors import TomCmvError, first_line

LogPath = Path | UPath


def log_path(typed: str) -> LogPath:
    if "://" not in typed:
        return Path(typed)
    try:
        url = UPath(typed, use_listings_cache=False)  # Inspect writes past our listings.
        if url.protocol == "file":
            return Path(url.path)
        url.exists()  # This shows a wrong address or missing credentials at once.
    except Exception as error:
        raise TomCmvError(
            f"Cannot reach {typed} ({first_line(error)}). Check the address and your credentials."
        ) from error
    return url


def default_log_folder() -> LogPath:
    return log_path(os.environ.get("INSPECT_LOG_DIR") or "logs")


def log_paths(typed: Sequence[str]) -> list[LogPath]:
    return [*map(log_path, typed)] or [default_log_folder()]


def location(path: LogPath) -> str:
    """What to give Inspect."""
    return str(path.absolute())
