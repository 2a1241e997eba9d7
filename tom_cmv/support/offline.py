"""Finds out once whether the Hub is there. Its client would retry each file for half a minute."""

import functools

PATIENCE_SECONDS = 10


@functools.cache
def is_offline() -> bool:
    from huggingface_hub import constants, get_session, is_offline_mode

    if is_offline_mode():
        return True
    try:
        get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS, follow_redirects=False)
    except Exception:  # The error's class depends on the client's version.
        return True
    return False
