"""`tom-cmv validate`."""

from typing import Any

import click

from tom_cmv.cli.options import metric_options
from tom_cmv.cli.printing import print_table
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay, console, printable
from tom_cmv.support.text import listed


@click.command()
@click.option("--metrics", help="Names with commas between. Default: the default metrics.")
@click.option(
    "--grader", help="The model that judges. If no graded metric is named, it adds same_point."
)
@metric_options
def validate(metrics: str | None, grader: str | None, **options: Any) -> None:
    """Check whether a metric, with your grader, can tell good replies from bad ones.

    It scores model-written sound, agreeing, fallacious and off-topic replies to the ten sample
    posts, and the pasted post. same_point takes about 50 calls. The exit status is 1 if a metric
    that you named, or your grader, fails.

    \b
    Example:
        tom-cmv validate --metrics same_point --grader openai/gpt-4o
    """
    from tom_cmv.five_replies.case_scoring import CaseScorer
    from tom_cmv.five_replies.catalogue import EVERY_METRIC, GRADED, chosen_metrics
    from tom_cmv.metrics.catalogue import select_metrics
    from tom_cmv.report.five_replies.validation import LEAD_AT_LEAST
    from tom_cmv.report.five_replies.validation import validate as validate_metric

    graded = [name for name in chosen_metrics(metrics) if name in GRADED]
    if grader and not graded:
        graded = ["same_point"]
    by_grader = [CaseScorer(name, {}, grader) for name in graded]
    selection = select_metrics(metrics, options, EVERY_METRIC)
    by_encoder = [CaseScorer(metric.name, options) for metric in selection.metrics]
    with ProgressDisplay() as display:
        for name, reason in selection.left_out.items():
            display.notice(f"Going on without {name}. {reason}")
        validations = [validate_metric(scorer, display) for scorer in by_encoder + by_grader]
    for validation in validations:
        console().print(printable(f"\n{validation.table.title}"), style="bold", soft_wrap=True)
        print_table(validation.table.header, validation.table.rows)
    click.echo(
        "\nThe posts and replies are model-written. Leads are paired, with 95% intervals. A lead "
        f"counts if its interval is above 0 and it is {LEAD_AT_LEAST:.0%} of the sound mean "
        "or more.\n"
    )
    for validation in validations:
        console().print(printable(validation.verdict), soft_wrap=True)
    failed = [validation.metric for validation in validations if not validation.has_passed]
    if named := [name for name in failed if metrics is not None or name in graded]:
        raise TomCmvError(f"{listed(named)} failed this check, so do not rank replies by it.")
