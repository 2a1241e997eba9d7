"""What differs between kinds of task when a log is read or scored again."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from inspect_ai.log import EvalLog, EvalSample

from tom_cmv.choices import scorers as pair_scorers
from tom_cmv.choices import task as changed_view
from tom_cmv.logs import pair_logs, pair_upgrade, reply_reading, reply_rescoring, reply_upgrade
from tom_cmv.logs.files import UnusableLogError
from tom_cmv.logs.places import LogPath
from tom_cmv.logs.records import Completion
from tom_cmv.logs.wanted import Step, Wanted
from tom_cmv.replies import task as five_replies
from tom_cmv.replies.catalogue import EVERY_METRIC
from tom_cmv.replies.checks import doubts
from tom_cmv.running.metadata import kind_of


class Kind(NamedTuple):
    name: str
    metrics: Collection[str]
    checks: str  # This scorer only counts answers, and is no column of the report.
    read_completion: Callable[[EvalSample], Completion]  # It leaves the scores to the caller.
    upgrade: Callable[[EvalLog, Wanted], str]  # It says what it changed in an older log.
    steps: Callable[[EvalLog, Wanted], list[Step]]
    update_checks: Callable[[EvalLog], None]
    doubts: Callable[[EvalLog], Iterator[str]]


KINDS = {
    kind.name: kind
    for kind in [
        Kind(
            five_replies.KIND,
            EVERY_METRIC,
            "replies",
            reply_reading.read_completion,
            reply_upgrade.upgrade,
            reply_rescoring.steps,
            reply_rescoring.update_checks,
            doubts,
        ),
        Kind(
            changed_view.KIND,
            [pair_scorers.SIGNATURE.metric],
            "answers",
            pair_logs.read_completion,
            pair_upgrade.upgrade,
            pair_logs.steps,
            pair_logs.update_checks,
            pair_scorers.doubts,
        ),
    ]
}


def known_kind(log: EvalLog, path: LogPath) -> Kind:
    if (name := kind_of(log.eval)) not in KINDS:
        raise UnusableLogError(
            path, f"its kind of task, {name!r}, is unknown here. Upgrade tom-cmv."
        )
    return KINDS[name]
