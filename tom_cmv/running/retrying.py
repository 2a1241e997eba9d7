"""Has `eval-retry` and `eval-set` ask again for the samples that a passing fault left unscored.

They ask again only for samples that are invalidated, or that raised, which ends the whole task.
"""

import tempfile
from pathlib import Path

from inspect_ai.log import (
    ProvenanceData,
    invalidate_samples,
    read_eval_log_async,
    read_eval_log_sample_summaries_async,
    write_eval_log_async,
)

from tom_cmv.support.whole_files import replace_all

ASK_AGAIN = "ask_again"  # This is a key of a sample's metadata.


async def mark_for_retry(location: str) -> bool:
    """Whether the log has any such samples."""
    samples = await read_eval_log_sample_summaries_async(location)
    if not (uuids := [s.uuid for s in samples if s.uuid and s.metadata.get(ASK_AGAIN)]):
        return False
    reason = ProvenanceData(author="tom-cmv", reason="A passing fault left it with no answer.")
    log = invalidate_samples(await read_eval_log_async(location), uuids, reason)
    if "://" in location:
        await write_eval_log_async(log, location)
    else:  # A local log that is written in place can be left half written.
        with tempfile.TemporaryDirectory() as folder:
            await write_eval_log_async(log, draft := Path(folder, Path(location).name))
            replace_all({Path(location): draft.read_bytes()})
    return True
