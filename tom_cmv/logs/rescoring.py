"""Scores finished logs in place, without their model."""

from inspect_ai.log import EvalLog, recompute_metrics

from tom_cmv.logs.files import LogPath, UnusableLogError
from tom_cmv.logs.saving import opened
from tom_cmv.running.hooks import warning_of
from tom_cmv.running.kind import Kinds, Wanted
from tom_cmv.support.errors import first_line
from tom_cmv.support.progress import Reporter


def score_log(path: LogPath, kinds: Kinds, wanted: Wanted, reporter: Reporter, label: str) -> None:
    """Fills in the scores that are missing or have another signature.

    A log that needs nothing is not written to. Any other is replaced in one step.
    """
    with opened(path, kinds, reporter) as file:
        log, kind, scored = file.log, file.kind, list[str]()
        upgrade = kind.upgrade(log, wanted)
        steps = kind.steps(log, wanted)
        if not upgrade and not steps:
            reporter.notice(f"{path}: up to date.")
            return
        # Whatever would keep the log from being saved shows before a grader is paid.
        file.check_writable()
        _summarise(log, path)
        try:
            for step in steps:
                step.run(reporter, f"{label} {step.metric}")
                scored.append(step.metric)
        finally:  # The metrics that are done are kept, even if a later one fails.
            if scored or not steps:
                kind.update_checks(log)
                _summarise(log, path)
                file.save()
    changes = filter(None, [upgrade, f"scored {', '.join(scored)}" if scored else ""])
    reporter.notice(f"{path}: {'; '.join(changes)}.")
    if warning := warning_of(log.eval, kind.doubts(log)):
        reporter.notice(warning)


def _summarise(log: EvalLog, path: LogPath) -> None:
    try:
        recompute_metrics(log)
    except LookupError as error:
        raise UnusableLogError(
            path, f"it has a scorer of your own ({first_line(error)}). Use `inspect score`."
        ) from error
