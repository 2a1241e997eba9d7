"""Keeps each completion of an unfinished task on disk, so that a retry does not pay for it again.

Inspect logs a sample only once it is scored, which can be long after it was answered. Its own
cache does not fit: it skips refusals, and misses when a local server comes back on another port.
"""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from pathlib import Path

from inspect_ai.log import transcript
from inspect_ai.model import ModelOutput
from inspect_ai.solver import TaskState

from tom_cmv.running.outcome import WAS_CUT_OFF, was_cut_off
from tom_cmv.running.providers import SERVER
from tom_cmv.running.settings import TEMPERATURE_DROPPED
from tom_cmv.support.paths import unfinished_folder
from tom_cmv.support.progress import notify_once

DAYS_KEPT = 30


class SavedCompletions:
    def __init__(self, task_id: str) -> None:
        """A retry has the id of the task that it resumes, and a second run has a new one."""
        self._folder = unfinished_folder() / hashlib.sha256(task_id.encode()).hexdigest()[:24]

    def path_for(self, state: TaskState) -> Path:
        """The place of the answer to this sample's messages as they now stand."""
        key = json.dumps([str(state.sample_id), state.epoch, [m.text for m in state.messages]])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.json"

    def solved_path(self, state: TaskState) -> Path:
        """The place of a whole sample that other solvers than ours have solved."""
        key = json.dumps([str(state.sample_id), state.epoch])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.solved"

    def forget(self) -> None:
        """Also forgets the tasks that nobody came back to."""
        shutil.rmtree(self._folder, ignore_errors=True)
        for folder in unfinished_folder().glob("*"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > DAYS_KEPT * 86_400:
                    shutil.rmtree(folder)


def restore(state: TaskState, path: Path) -> bool:
    try:
        kept = json.loads(path.read_bytes())
        state.output, cut_off = ModelOutput.model_validate(kept["output"]), kept["cut_off"]
        state.metadata.update(kept.get("notes", {}))
    except (OSError, ValueError, KeyError, TypeError):  # The file is missing or half written.
        return False
    state.metadata[WAS_CUT_OFF] = cut_off  # The call that would show this is not in the new log.
    state.messages.append(state.output.message)
    transcript().info("This completion is from an earlier attempt at this task.", source="tom-cmv")
    return True


def keep(state: TaskState, path: Path) -> None:
    cut_off = was_cut_off(state.output, state.metadata, transcript().events)
    notes = {
        key: value for key, value in state.metadata.items() if key in (TEMPERATURE_DROPPED, SERVER)
    }
    kept = {"output": state.output.model_dump(), "cut_off": cut_off, "notes": notes}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(kept, default=str), "ascii")
    except OSError as error:
        notify_once(
            f"Cannot keep completions in {unfinished_folder()} ({error.strerror}), so after a "
            "crash a retry would ask for some again. Set TOM_CMV_HOME to a writable folder."
        )
