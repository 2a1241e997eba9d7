"""Stops a resumed task whose inputs have changed, since Inspect would reuse its old samples."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from inspect_ai.log import EvalSpec, list_eval_logs_async, read_eval_log_async

from tom_cmv.running.metadata import VERSION, kind_of
from tom_cmv.running.order import BY_ID, check_order, order_of
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import data_folder


class FirstInputs:
    """The inputs of a task's first answer. They outlast the task, since `eval-set` also resumes a
    finished one when its limit is raised."""

    def __init__(self, spec: EvalSpec) -> None:
        name = hashlib.sha256(spec.task_id.encode()).hexdigest()[:24]
        self._path = data_folder() / "started" / f"{name}.json"
        self._recorded: dict[str, Any] | None = None
        with suppress(OSError, ValueError):
            self._recorded = json.loads(self._path.read_bytes())
        self._is_recorded = self._recorded is not None
        is_whole = len(spec.dataset.sample_ids or []) == spec.dataset.samples
        self._order_matters = spec.config.limit is not None and not is_whole
        self._order = order_of(spec.metadata or {})
        if self._recorded is not None:
            self._order = self._recorded.get("order", BY_ID)

    def check(self, inputs: dict[str, Any]) -> None:
        if changes := [
            f"{name} (from {str(first)[:12]} to {str(inputs[name])[:12]})"
            for name, first in (self._recorded or {}).items()
            # Each sample keeps its version, and `tom-cmv score` brings the older ones up.
            if name != VERSION and inputs.get(name, first) != first
        ]:
            raise TomCmvError(
                f"This run cannot be resumed, since its inputs changed: {', '.join(changes)}. "
                "Put them back to go on, or start a new run in another --log-dir."
            )
        if self._order_matters:
            check_order(self._order)

    def record(self, inputs: dict[str, Any]) -> None:
        if not self._is_recorded:
            self._is_recorded = True
            # The journal warns of a folder that cannot be written.
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(json.dumps(inputs | {"order": self._order}), "ascii")


async def note_earlier_attempts(log_dir: str) -> None:
    """Unlike `eval-retry`, `eval-set` does not hand an attempt's header on to the next."""
    for log in await list_eval_logs_async(log_dir):
        spec = (await read_eval_log_async(log, header_only=True)).eval
        if kind_of(spec) and order_of(spec.metadata or {}) == BY_ID:
            FirstInputs(spec).record({})
