"""`tom-cmv build`."""

import shlex
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from tom_cmv.cli.printing import print_drops
from tom_cmv.corpus.build import build_corpus
from tom_cmv.corpus.gather import NoPostsError
from tom_cmv.corpus.hub import check_push, push_corpus
from tom_cmv.corpus.locate import default_corpus_folder
from tom_cmv.corpus.names import NAMES
from tom_cmv.corpus.request import Request
from tom_cmv.corpus.store import is_corpus
from tom_cmv.corpus.window import Window, unix_time
from tom_cmv.states.reader import StateReader
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay

PATH = click.Path(path_type=Path)


def _source_path(typed: str) -> Path:
    """Returns the argument as a path, refusing a corpus name that is also a local corpus."""
    if typed in NAMES and is_corpus(Path(typed)):
        raise TomCmvError(
            f"{typed} is one of our names, and also a folder here. For the folder, give {typed}/. "
            "For ours, run this in another folder."
        )
    return Path(typed)


def _parse_date(context: click.Context, option: click.Parameter, typed: str | None) -> int | None:
    if typed is None:
        return None
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        raise TomCmvError(
            f"--{option.name} {typed} is not a date. Write it as 2024-02-01 or 2024-02-01T12:00."
        ) from None
    return unix_time(moment)


@click.command()
@click.argument("files", nargs=-1, type=_source_path, metavar="[FILE_OR_CORPUS]...")
@click.option(
    "--out", type=PATH, metavar="DIR", help="Where to write it. Default: your default corpus."
)
@click.option("--source", type=click.Choice(["archive", "reddit"]), help="Where to download from.")
@click.option(
    "--after", metavar="DATE", callback=_parse_date, help="Posts from this date on (UTC)."
)
@click.option(
    "--before", metavar="DATE", callback=_parse_date, help="Posts before this date (UTC)."
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Take N posts, then select.")
@click.option("--ids", type=PATH, metavar="FILE", help="Rebuild the corpus of this id list.")
@click.option(
    "--exclude", multiple=True, metavar="CORPUS", help="Leave out this corpus's posts. Repeatable."
)
@click.option("--strip-quotes", is_flag=True, help="Remove quotations from the replies.")
@click.option("--order-is-ranking", is_flag=True, help="The files list replies best first.")
@click.option("--no-states", is_flag=True, help="Skip the classifiers of mental states.")
@click.option("--emotion-model", metavar="ID_OR_DIR", help="Another GoEmotions classifier.")
@click.option("--intent-model", metavar="ID_OR_DIR", help="Another CLINC-OOS classifier.")
@click.option("--push-to-hub", metavar="OWNER/NAME", help="Also push it, as a private dataset.")
@click.option("--public", is_flag=True, help="Make the pushed dataset public.")
def build(
    out: Path | None,
    after: int | None,
    before: int | None,
    limit: int | None,
    no_states: bool,
    emotion_model: str | None,
    intent_model: str | None,
    push_to_hub: str | None,
    public: bool,
    **request_fields: Any,
) -> None:
    """Build a corpus of posts and pairs from a download, from files or from another corpus.

    With no arguments it takes the first 1,000 posts from 1 February 2024 from the Arctic Shift
    archive. A download that is interrupted resumes when the same command is run again.

    \b
    Examples:
        tom-cmv build
        tom-cmv build --after 2026-06-01 --limit 500 --out recent
        tom-cmv build submissions.zst comments.zst --out corpus
        tom-cmv build threads.jsonl --exclude tan2016 --no-states --out training
    """
    if public and not push_to_hub:
        raise TomCmvError("--public is for a push. Add --push-to-hub OWNER/NAME, or drop it.")
    if no_states and (emotion_model or intent_model):
        raise TomCmvError("--no-states runs no classifier. Drop it, or the classifier you named.")
    if push_to_hub:
        check_push(push_to_hub, public)
    request = Request(window=Window(after, before, limit), **request_fields)
    reader = None if no_states else StateReader(emotion_model, intent_model)
    folder = out or default_corpus_folder()
    try:
        with ProgressDisplay() as display:
            manifest = build_corpus(request, folder, reader, display)
    except NoPostsError as error:
        print_drops(error.provenance)
        raise
    except KeyboardInterrupt:
        resume = "" if request.files else " Run the same command to resume."
        raise TomCmvError(f"Stopped; no corpus was written.{resume}") from None

    print_drops(manifest)
    if manifest.posts.kept:
        text_hash = manifest.text_hash[:12]
        click.echo(f"Wrote {manifest.posts.kept:,} posts to {folder} (text hash {text_hash}).")
    if manifest.pairs and manifest.pairs_hash:
        pairs_hash = manifest.pairs_hash[:12]
        click.echo(f"Wrote {manifest.pairs.kept:,} pairs to {folder} (pairs hash {pairs_hash}).")
    if not manifest.has_states:
        command = shlex.join(["tom-cmv", "build", f"{folder}/", "--out", str(folder)])
        click.echo(f"It has no mental states. To add them: {command}")
    if push_to_hub:
        push_corpus(folder, push_to_hub, public)
        click.echo(f"Pushed it to {push_to_hub}, which is {'public' if public else 'private'}.")
    # The trailing slash keeps a folder named `sample` or `tan2016` from meaning the named corpus.
    option = f" -T {shlex.quote(f'dataset={out}/')}" if out else ""
    if manifest.posts.kept:
        condition = "combined" if manifest.has_states else "baseline"
        click.echo(f"Next: inspect eval tom_cmv/{condition} --model MODEL{option}")
    if manifest.pairs_hash:
        click.echo(f"Next: inspect eval tom_cmv/changed_view --model MODEL{option}")
