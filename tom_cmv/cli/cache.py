"""`tom-cmv cache`."""

from collections.abc import Iterable

import click

from tom_cmv.cli.options import dataset_option, metric_options, table_option
from tom_cmv.cli.printing import print_table
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.store import TableName
from tom_cmv.support.cache import KINDS, entries, size_limit, trim
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.paths import cache_folder


@click.group(invoke_without_command=True)
@click.pass_context
def cache(context: click.Context) -> None:
    """Show the disk cache, clear it, or fetch the models and the corpus ahead of time.

    \b
    Example:
        tom-cmv cache
    """
    if context.invoked_subcommand:
        return
    click.echo(f"{cache_folder()}, at most {_size([size_limit()])} (TOM_CMV_CACHE_GB)")
    sizes = {kind: [entry.size for entry in entries(kind)] for kind in KINDS}
    rows = [[kind, f"{len(of_kind):,}", _size(of_kind)] for kind, of_kind in sizes.items()]
    print_table(["Kind", "Entries", "Size"], rows)


@cache.command()
def clear() -> None:
    """Empty the cache. Models and corpora stay.

    \b
    Example:
        tom-cmv cache clear
    """
    size = _size(entry.size for entry in entries())
    try:
        trim(0)
    except OSError as error:
        raise click.FileError(str(error.filename), error.strerror) from error
    click.echo(f"Cleared {size}.")


@cache.command()
@click.option("--metrics", help="Names with commas between. Default: the default metrics.")
@metric_options
@dataset_option
@table_option
def fetch(
    metrics: str | None, dataset: str | None, table: TableName | None, **options: object
) -> None:
    """Download the corpus and the metrics' and classifiers' models, and check that they load.

    \b
    Example:
        tom-cmv cache fetch
    """
    from tom_cmv.metrics.catalogue import select_metrics
    from tom_cmv.states.reader import StateReader

    selection = select_metrics(metrics, options)
    names = [str(metric.signature) for metric in selection.metrics]
    reader = StateReader()
    reader.load()
    for name in [*names, *reader.classifiers.values()]:
        click.echo(f"Ready: {name}")
    for reason in selection.left_out.values():
        click.echo(f"Not fetched. {reason}", err=True)
    for name in [table] if table else ("pairs", "posts"):
        try:
            click.echo(f"Ready: the {name} of {open_corpus(dataset, name).manifest.name}")
        except TomCmvError as error:
            if dataset or table:
                raise
            # As with metrics, a failure is fatal only for what the user asked for by name.
            click.echo(f"Not fetched. {error.message}", err=True)


def _size(sizes: Iterable[int]) -> str:
    total = sum(sizes)
    return f"{total / 1e9:.1f} GB" if total >= 1e9 else f"{total / 1e6:.1f} MB"
