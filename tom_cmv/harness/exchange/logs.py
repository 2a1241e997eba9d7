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

from tom_cmv.choices import task as changed_view
from tom_cmv.choices.answers import note_answer
from tom_cmv.harness.exchange.answers import Answer
from tom_cmv.harness.exchange.matching import Answered
from tom_cmv.harness.exchange.prompts import Prompt
from tom_cmv.logs.places import LogPath
from tom_cmv.logs.saving import write_whole
from tom_cmv.logs.wanted import Wanted
from tom_cmv.metrics.catalogue import Selection
from tom_cmv.replies import task as five_replies
from tom_cmv.support.paths import make_folder


def write_log(answered: Answered, wanted: Wanted, folder: LogPath) -> LogPath:
    """A log that is ready to be scored. Completions that were imported before keep their log."""
    corpus = answered.pairs[0][0].questions.corpus
    by_id = sorted(answered.pairs, key=lambda pair: (pair[1].epoch, str(pair[0].sample.id)))
    content = [(prompt.full_id, a.epoch, a.text, _ending(a)) for prompt, a in by_id]
    identity = [answered.model, corpus["text_hash"], corpus["states_hash"], content]
    task_id = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:22]
    if earlier := next(folder.glob(f"*_{task_id}.eval"), None):
        return earlier
    if isinstance(folder, Path):
        make_folder(folder, "--log-dir")
    now = datetime.now(UTC)
    log = _log(answered, wanted, task_id, now.isoformat())
    task = log.eval.task.partition("/")[2].replace("_", "-")
    path = folder / f"{now:%Y-%m-%dT%H-%M-%S}-00-00_{task}_{task_id}.eval"
    write_whole(log, path, "eval")
    return path


def _ending(answer: Answer) -> bool | str:
    """An answer that was neither filtered nor too long keeps the identity that it always had."""
    reason = answer.stop_reason
    return reason if reason in ("content_filter", "model_length") else answer.is_cut_off


def _log(answered: Answered, wanted: Wanted, task_id: str, now: str) -> EvalLog:
    by_sample = defaultdict(list)
    for prompt, answer in answered.pairs:
        by_sample[prompt.sample.id, answer.epoch].append((prompt, answer))
    samples = [_sample(exchanges, answered.model) for exchanges in by_sample.values()]
    questions = answered.pairs[0][0].questions
    if answered.kind == changed_view.KIND:
        task, task_version = changed_view.KIND, changed_view.TASK_VERSION
        metadata = changed_view.task_metadata(questions)
    else:
        task, task_version = questions.condition.name, five_replies.TASK_VERSION
        metadata = five_replies.task_metadata(questions, Selection([], {}))
    spec = EvalSpec(
        created=now,
        task=f"tom_cmv/{task}",
        task_id=task_id,
        run_id=task_id,
        task_version=task_version,
        task_args={"metrics": wanted.metrics},
        dataset=EvalDataset(
            name=questions.dataset.name,
            samples=len(questions.dataset),
            sample_ids=list(dict.fromkeys(str(sample.id) for sample in samples)),
        ),
        model=answered.model,
        # We never saw the settings, so the log claims none, and its row stays apart from our own.
        model_args={"generated": "outside tom-cmv"},
        config=EvalConfig(epochs=max(sample.epoch for sample in samples)),
        packages={"inspect_ai": version("inspect-ai")},
        metadata=metadata,
    )
    stats = EvalStats(started_at=now, completed_at=now)
    if usages := [answer.usage for _, answer in answered.pairs if answer.usage]:
        stats.model_usage = {answered.model: sum(usages[1:], usages[0])}
    return EvalLog(status="success", eval=spec, stats=stats, samples=samples)


def _sample(exchanges: Sequence[tuple[Prompt, Answer]], model: str) -> EvalSample:
    """A post has one exchange, and a pair has one for each order."""
    sample = exchanges[0][0].sample
    metadata, messages = dict(sample.metadata or {}), list[ChatMessage]()
    for prompt, answer in exchanges:
        output = ModelOutput.from_content(model, answer.text, answer.stop_reason or "unknown")
        output.usage = answer.usage
        messages += [ChatMessageUser(content=prompt.text), output.message]
        if prompt.order:
            note_answer(metadata, output, [])
    return EvalSample(
        id=str(sample.id),
        epoch=answer.epoch,
        input=sample.input,
        target=sample.target,
        metadata=metadata,
        messages=messages,
        output=output,
    )
