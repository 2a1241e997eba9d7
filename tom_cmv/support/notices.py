"""Things that the user should know but that do not stop a run."""

import functools
import logging

logger = logging.getLogger("tom_cmv")


@functools.cache
def notify_once(message: str) -> None:
    """Five tasks in one run would otherwise say the same thing five times."""
    logger.warning(message)
