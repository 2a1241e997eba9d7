"""Writes imported completions as Inspect logs."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, EvalStats
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelOutput

from tom_cmv.calls.outcome import STOPPED_BY
from tom_cmv.harness.answers import Answer
from tom_cmv.harness.matching import Answered
from tom_cmv.harness.prompts import Prompt
from tom_cmv.pair_choice.answers import keep_answers
from tom_cmv.pair_choice.kind import CHANGED_VIEW
from tom_cmv.results.files import LogPath
from tom_cmv.results.rescoring.five_replies import ScoreRequest
from tom_cmv.results.saving import write_whole
from tom_cmv.support.paths import make_folder


def write_log(answered: Answered, request: ScoreRequest, folder: LogPath) -> LogPath:
    """Writes the completions as an unscored Inspect log, and returns its path.

    If the folder already has a log of the same completions, it returns that one unchanged.
    """
    questions = answered.exchanges[0][0].questions
    by_id = sorted(answered.exchanges, key=lambda both: (both[1].epoch, str(both[0].sample.id)))
    content = [
        (prompt.full_id, answer.epoch, answer.text, answer.finish_reason)
        for prompt, answer in by_id
    ]
    identity = [answered.model, questions.kind.version, questions.hashes, content]
    task_id = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:22]
    if earlier := next(folder.glob(f"*_{task_id}.eval"), None):
        return earlier
    if isinstance(folder, Path):
        make_folder(folder, "--log-dir")
    now = datetime.now(UTC)
    log = _log(answered, request, task_id, now.isoformat())
    task = log.eval.task.partition("/")[2].replace("_", "-")
    path = folder / f"{now:%Y-%m-%dT%H-%M-%S}-00-00_{task}_{task_id}.eval"
    write_whole(log, path)
    return path


def _log(answered: Answered, request: ScoreRequest, task_id: str, now: str) -> EvalLog:
    by_sample = defaultdict(list)
    for prompt, answer in answered.exchanges:
        by_sample[prompt.sample.id, answer.epoch].append((prompt, answer))
    samples = [_sample(exchanges, answered.model) for exchanges in by_sample.values()]
    questions = answered.exchanges[0][0].questions
    name = CHANGED_VIEW.name if questions.kind is CHANGED_VIEW else questions.condition.name
    spec = EvalSpec(
        created=now,
        task=f"tom_cmv/{name}",
        task_id=task_id,
        run_id=task_id,
        task_version=questions.kind.version,
        task_args={"metrics": request.metrics, "template": questions.template.file},
        dataset=EvalDataset(
            name=questions.dataset.name,
            samples=len(questions.dataset),
            sample_ids=list(dict.fromkeys(str(sample.id) for sample in samples)),
        ),
        model=answered.model,
        # The generation settings are unknown, so the log records none. This marker keeps its row
        # in a report apart from those of runs made through Inspect.
        model_args={"generated": "outside tom-cmv"},
        config=EvalConfig(epochs=max(sample.epoch for sample in samples)),
        packages={"inspect_ai": version("inspect-ai")},
        metadata=questions.metadata,
    )
    stats = EvalStats(started_at=now, completed_at=now)
    if usages := [answer.usage for _, answer in answered.exchanges if answer.usage]:
        stats.model_usage = {answered.model: sum(usages[1:], usages[0])}
    return EvalLog(status="success", eval=spec, stats=stats, samples=samples)


def _output(answer: Answer, model: str) -> ModelOutput:
    output = ModelOutput.from_content(model, answer.text, answer.stop_reason or "unknown")
    output.usage = answer.usage
    if answer.is_stopped:
        is_filtered = answer.stop_reason == "content_filter"
        output.metadata = {STOPPED_BY: "content_filter" if is_filtered else "unknown_reason"}
        output.error = answer.finish_reason
    elif answer.stop_reason == "model_length" and answer.text.strip():
        # With no tokens counted, that reason would mean that the prompt itself was too long.
        output.choices[0].stop_reason = "max_tokens"
    return output


def _sample(exchanges: Sequence[tuple[Prompt, Answer]], model: str) -> EvalSample:
    """Builds a log's sample from a post's one exchange, or a pair's one for each order."""
    sample = exchanges[0][0].sample
    metadata = dict(sample.metadata or {})
    messages: list[ChatMessage] = []
    outputs = []
    for prompt, answer in exchanges:
        output = _output(answer, model)
        messages += [ChatMessageUser(content=prompt.text), output.message]
        outputs.append(output)
    if prompt.questions.kind is CHANGED_VIEW:
        keep_answers(metadata, outputs, [])
    return EvalSample(
        id=str(sample.id),
        epoch=answer.epoch,
        input=sample.input,
        target=sample.target,
        metadata=metadata,
        messages=messages,
        output=output,
    )
