"""Stops a resumed task whose inputs have changed, since Inspect would reuse its old samples."""

import hashlib
import json
from contextlib import suppress
from typing import Any

import click
from inspect_ai.log import EvalSpec, list_eval_logs, read_eval_log

from tom_cmv.running.metadata import TEXT, VERSION, kind_of
from tom_cmv.running.order import BY_ID, check_order, order_of
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import data_folder


class FirstInputs:
    """The inputs of a task's first answer. They outlast the task, since `eval-set` also resumes a
    finished one when its limit is raised."""

    def __init__(self, spec: EvalSpec) -> None:
        name = hashlib.sha256(spec.task_id.encode()).hexdigest()[:24]
        self._spec, self._path = spec, data_folder() / "started" / f"{name}.json"
        # With no note, there is the header, which `eval-retry` hands on to the next attempt.
        self._first, self._is_noted = _inputs_in_header(spec), False
        with suppress(OSError, ValueError):
            self._first = {"order": BY_ID} | json.loads(self._path.read_bytes())
            self._is_noted = True

    def check(self, inputs: dict[str, Any]) -> None:
        _check(self._spec, self._first, inputs)

    def record(self, inputs: dict[str, Any]) -> None:
        if not self._is_noted:
            self._is_noted = True
            # Saved completions warn of a folder that cannot be written.
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(json.dumps(inputs | {"order": self._first["order"]}), "ascii")


def check_eval_set(kind: str, dataset: str | None, text_hash: str) -> None:
    """Call this while building a task. `eval-set` hands no header on, and it deletes the earlier
    log even if the new attempt then fails, so its folder is checked before it starts."""
    command = click.get_current_context(silent=True)
    if command is None or command.info_name != "eval-set":
        return
    for log in list_eval_logs(command.params["log_dir"]):
        spec = read_eval_log(log, header_only=True).eval
        if kind_of(spec) == kind and spec.task_args.get("dataset") == dataset:
            _check(spec, _inputs_in_header(spec), {TEXT: text_hash})


def _inputs_in_header(spec: EvalSpec) -> dict[str, Any]:
    header = spec.metadata or {}
    return {TEXT: header["corpus"]["text_hash"], "order": order_of(header)}


def _check(spec: EvalSpec, first: dict[str, Any], inputs: dict[str, Any]) -> None:
    if changes := [
        f"{name} (from {str(value)[:12]} to {str(inputs[name])[:12]})"
        for name, value in first.items()
        # Each sample keeps its version, and `tom-cmv score` brings the older ones up.
        if name != VERSION and inputs.get(name, value) != value
    ]:
        fix = "Put them back to go on"
        if (spec.metadata or {})["corpus"]["name"] == "sample" and not spec.task_args.get(
            "dataset"
        ):
            fix = "It began on the sample posts. `tom-cmv build sample` makes those your default"
        raise TomCmvError(
            f"This run cannot be resumed, since its inputs changed: {', '.join(changes)}. "
            f"{fix}. Or start a new run in another --log-dir."
        )
    if spec.config.limit is not None and len(spec.dataset.sample_ids or []) != spec.dataset.samples:
        check_order(first["order"])
