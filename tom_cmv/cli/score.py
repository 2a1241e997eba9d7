"""`tom-cmv score`."""

from pathlib import Path
from typing import Any

import click

from tom_cmv.cli.options import metric_options, prompt_options
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import ProgressDisplay


@click.command()
@click.argument("paths", nargs=-1, metavar="[LOG_FOLDER_OR_FILE]...")
@click.option(
    "--metrics", help="Names with commas between. Default: those that each run asked for."
)
@click.option(
    "--grader", help="The model that judges. If no graded metric is named, it adds same_point."
)
@click.option("--device", help="cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
@click.option(
    "--fast/--exact", default=None, help="bfloat16, or full precision. Default: the log's."
)
@metric_options
@click.option("--model", help="Who wrote a file's completions. Default: what the file says.")
@prompt_options
@click.option("--log-dir", help="Where a file's new logs go. Default: INSPECT_LOG_DIR, or logs.")
def score(
    paths: tuple[str, ...],
    metrics: str | None,
    grader: str | None,
    model: str | None,
    log_dir: str | None,
    **options: Any,
) -> None:
    """Score finished logs in place, or make logs of a file of completions.

    It needs neither the model nor its API key. Scores that are missing, unscored or made with other
    settings are computed; the rest stay. If it is stopped, run it again. With no path, it reads
    INSPECT_LOG_DIR, or else ./logs.

    A file answers `tom-cmv prompts`, as JSON Lines or CSV with an id and a completion, or as
    OpenAI's or Anthropic's batch output.

    \b
    Examples:
        tom-cmv score logs --metrics bleurt
        tom-cmv score logs --grader openai/gpt-4o
        tom-cmv score completions.jsonl --model my-lab/my-model
    """
    from tom_cmv.harness.answers import read_answers
    from tom_cmv.harness.imported_logs import write_log
    from tom_cmv.harness.matching import match
    from tom_cmv.harness.prompts import PromptFiles
    from tom_cmv.results.files import UnusableLogError, find_logs, is_log, log_paths
    from tom_cmv.results.rescoring.five_replies import checked_request
    from tom_cmv.results.rescoring.logs import score_log
    from tom_cmv.results.saving import UnsavedLogError

    prompt_files = PromptFiles(**{name: options.pop(name) for name in PromptFiles._fields})
    given = {name: value for name, value in options.items() if value is not None}
    request = checked_request(metrics, given, grader)
    places = log_paths(paths)
    files = [p for p in places if isinstance(p, Path) and p.is_file() and not is_log(p)]
    if not files and (model or any(prompt_files)):
        raise TomCmvError(
            "--model, --dataset, --template, --name, --block and --states are not for logs. "
            "Leave them out."
        )
    logs = find_logs(path for path in places if path not in files)
    used = unsaved = 0
    with ProgressDisplay() as display:
        if files:
            answers = read_answers(files, display)
            (folder,) = log_paths([log_dir] if log_dir else [])
            for answered in match(answers, prompt_files, model, display):
                log = write_log(answered, request, folder)
                if log not in logs:
                    logs.append(log)
        for number, log in enumerate(logs, 1):
            try:
                score_log(log, request, display, f"Log {number} of {len(logs)},")
                used += 1
            except (UnusableLogError, UnsavedLogError) as error:
                display.notice(error.message)
                if isinstance(error, UnsavedLogError):
                    unsaved += 1
    if unsaved:
        raise TomCmvError(f"{unsaved:,} of the logs could not be written, for the reasons above.")
    if not used:
        raise TomCmvError("None of the logs can be scored, for the reasons above.")
