"""The reasons not to take a log's means at face value."""

from collections.abc import Iterator, Mapping

from inspect_ai.log import EvalLog

from tom_cmv.calls.checks import CUT_OFF_AT_MOST, MIXED, NO_ANSWER, UNSCORED
from tom_cmv.calls.outcome import causes_text
from tom_cmv.calls.settings import TEMPERATURE_DROPPED
from tom_cmv.five_replies.checks import FIVE_REPLIES_AT_LEAST, UNREADABLE
from tom_cmv.pair_choice.scorers import NO_LETTER_AT_MOST
from tom_cmv.results.kinds import CHECKS


def log_warnings(log: EvalLog) -> Iterator[str]:
    """Yields a message for each problem that may distort the log's means."""
    scores = log.results.scores if log.results else []
    checks = [score for score in scores if score.name in CHECKS]
    figures = {name: metric.value for check in checks for name, metric in check.metrics.items()}
    if errors := sum(bool(sample.error) for sample in log.samples or []):
        yield f"Samples with an error: {errors:,}. `inspect eval-retry` asks for them again."
    if figures.get("five_replies", 1) < FIVE_REPLIES_AT_LEAST:
        yield (
            f"{figures['five_replies']:.0%} of completions had five replies, and one with none "
            "scores 0. Read some in `inspect view`."
        )
    if figures.get("no_letter", 0) > NO_LETTER_AT_MOST:
        yield (
            f"{figures['no_letter']:.0%} of answers gave no letter, and each counts as a half. "
            "Read some in `inspect view`."
        )
    if unreadable := figures.get(UNREADABLE):
        yield f"{unreadable:.0f} of the judge's verdicts cannot be read, and are left out."
    if causes := _counted(figures, NO_ANSWER):
        yield f"Some answers were stopped, and are left out of the means: {causes_text(causes)}."
    if figures.get("cut_off", 0) > CUT_OFF_AT_MOST:
        yield f"{figures['cut_off']:.0%} were cut off. Raise --max-tokens."
    if figures.get(TEMPERATURE_DROPPED):
        yield "The provider dropped the temperature, so the model ran at its own."
    if figures.get(MIXED):
        yield (
            "Its samples differ in corpus, template or task version, so its means mix them. "
            "`tom-cmv report` keeps them apart."
        )
    for name, count in _counted(figures, UNSCORED).items():
        yield (
            f"{name} left {count:,.0f} unscored, which its mean leaves out. Their explanations "
            "say why, and `tom-cmv score` tries again."
        )


def _counted(figures: Mapping[str, float], prefix: str) -> dict[str, float]:
    return {k.removeprefix(f"{prefix}_"): n for k, n in figures.items() if k.startswith(prefix)}
