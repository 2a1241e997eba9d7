"""Matches completions to prompts, and names the ids that are missing, repeated or unknown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.harness.answers import Answer
from tom_cmv.harness.prompts import Prompt, PromptFiles, id_prefix, name_in_id, prompts_of
from tom_cmv.prompts.conditions import OUR_NAMES
from tom_cmv.prompts.kind import Kind
from tom_cmv.prompts.template import has_escaped_tag
from tom_cmv.results.kinds import KINDS
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import some_of

Asked = tuple[Kind, str]  # This is a kind and a condition.


@dataclass(frozen=True)
class Answered:
    """What becomes one log."""

    model: str
    exchanges: list[tuple[Prompt, Answer]]


def match(
    answers: Sequence[Answer],
    files: PromptFiles,
    model: str | None,
    reporter: Reporter,
) -> list[Answered]:
    asked = _asked(answers, [*OUR_NAMES, *([files.custom.name] if files.custom else [])])
    corpora = {kind: open_corpus(files.dataset, kind.table) for kind in dict(asked)}
    prompts = {
        (kind, name): prompts_of(corpora[kind], kind, files.request(name), files.template)
        for kind, name in asked
    }
    by_id = {prompt.id: prompt for group in prompts.values() for prompt in group}
    task_of = {prompt.id: key for key, group in prompts.items() for prompt in group}
    short_ids = {prompt.full_id: key for key, prompt in by_id.items()}
    answers = [replace(answer, id=short_ids.get(answer.id, answer.id)) for answer in answers]
    _check_unknown([a for a in answers if a.id not in by_id], by_id, len(answers), reporter)

    groups: defaultdict[tuple[str, Asked], dict[tuple[str, int], Answer]] = defaultdict(dict)
    repeated, differing = [], []
    for answer in (answer for answer in answers if answer.id in by_id):
        group = groups[_model_of(answer, model), task_of[answer.id]]
        first = group.setdefault((answer.id, answer.epoch), answer)
        if first.text != answer.text:
            differing.append(f"{answer.id} ({first.place} and {answer.place})")
        elif first is not answer:
            repeated.append(answer.id)
    if differing:
        raise TomCmvError(
            f"Repeated ids with different completions: {some_of(differing)}. Keep one of each, or "
            "number them in an epoch field."
        )
    if repeated:
        reporter.notice(f"Repeated ids, counted once: {some_of(repeated)}.")

    if empty := [
        a.id
        for a in answers
        if a.id in by_id
        and not by_id[a.id].order
        and not a.text.strip()
        and a.stop_reason in (None, "stop")
    ]:
        reporter.notice(
            f"Empty completions score 0. Remove any not yet asked for: {some_of(empty)}."
        )

    matched = []
    order = {key: index for index, key in enumerate(by_id)}
    for (name, task), group in groups.items():
        answered = {key for key, _ in group}
        if missing := [prompt.id for prompt in prompts[task] if prompt.id not in answered]:
            reporter.notice(
                f"Missing ids of {name}, left out and not scored 0: {some_of(missing)}."
            )
        keys = sorted(group, key=lambda key: (key[1], order[key[0]]))
        matched.append(Answered(name, [(by_id[key[0]], group[key]) for key in keys]))
    return matched


def _asked(answers: Sequence[Answer], conditions: Sequence[str]) -> list[Asked]:
    """The kinds and conditions that the ids start with. Any other id is reported as unknown."""
    starts = {answer.id.rsplit("-", 2)[0] + "-" for answer in answers}
    return [
        (kind, name)
        for kind in KINDS.values()
        for name in conditions
        if any(
            s.startswith(f"{id_prefix(kind)}{n}-") for s in starts for n in (name, name_in_id(name))
        )
    ]


def _check_unknown(
    unknown: Sequence[Answer], known: Mapping[str, Prompt], total: int, reporter: Reporter
) -> None:
    by_stem = {key.rpartition("-")[0]: p for p in known.values() for key in (p.id, p.full_id)}
    stale = {a.id: prompt for a in unknown if (prompt := by_stem.get(a.id.rpartition("-")[0]))}
    fix = "Give the --dataset, --template, --name, --block and --states that `tom-cmv prompts` had."
    if wrong := [key for key, prompt in stale.items() if not has_escaped_tag(prompt.text)]:
        raise TomCmvError(
            f"These ids are of another prompt for their post: {some_of(wrong)}. {fix}"
        )
    if stale:
        reporter.notice(
            "These ids are of an earlier prompt, in which a post or a reply closed one of its "
            f"tags: {some_of(list(stale))}. Ask today's from `tom-cmv prompts`."
        )
    located = [f"{answer.id[:80]} ({answer.place})" for answer in unknown if answer.id not in stale]
    if len(located) == total:
        raise TomCmvError(f"Every id is unknown: {some_of(located)}. {fix}")
    if located:
        reporter.notice(f"Unknown ids, left out: {some_of(located)}.")


def _model_of(answer: Answer, given: str | None) -> str:
    name = given or answer.model
    if not name:
        raise TomCmvError(f"{answer.place} does not say which model wrote it. Add --model NAME.")
    return name if "/" in name else f"imported/{name}"  # Inspect needs a provider's name.
