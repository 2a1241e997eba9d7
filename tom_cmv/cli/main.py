"""The `tom-cmv` command."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

import click
from dotenv import find_dotenv, load_dotenv

from tom_cmv.cli.build import build
from tom_cmv.cli.cache import cache
from tom_cmv.cli.corpus import corpus
from tom_cmv.cli.estimate import estimate
from tom_cmv.cli.prompts import prompts
from tom_cmv.cli.ratings import ratings
from tom_cmv.cli.report import report
from tom_cmv.cli.score import score
from tom_cmv.cli.states import states
from tom_cmv.cli.validate import validate
from tom_cmv.support.errors import TomCmvError


class Commands(click.Group):
    """A click group that turns an unhandled OSError into a message for the user."""

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # Click handles this one, and exits quietly.
        except OSError as error:  # The fallback for errors that no command explains itself.
            raise TomCmvError(f"{error}. Check the path, its permissions and the disk.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tom-cmv")
def main() -> None:
    """Tools around the tom-cmv benchmark. The benchmark itself runs through Inspect.

    \b
    Example:
        tom-cmv estimate --task changed_view --conditions baseline --price 2.5 10
        inspect eval tom_cmv/changed_view --model MODEL
        tom-cmv report logs --out report
    """
    _load_dotenv()
    atexit.register(gc.freeze)  # This skips a slow garbage collection at exit.
    # Posts hold characters that a Windows pipe or an ASCII locale cannot print.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def _load_dotenv() -> None:
    """Loads the nearest .env file, as Inspect does.

    A local log folder that the file sets is taken relative to the file.
    """
    if not (file := find_dotenv(usecwd=True)):
        return
    was_set = "INSPECT_LOG_DIR" in os.environ
    load_dotenv(file)
    folder = os.environ.get("INSPECT_LOG_DIR")
    if not was_set and folder is not None and "://" not in folder:
        os.environ["INSPECT_LOG_DIR"] = str(Path(file).parent / folder)


for command in (build, cache, corpus, estimate, prompts, ratings, report, score, states, validate):
    main.add_command(command)
