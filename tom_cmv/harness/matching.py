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
    """One model's answers under one task and condition, with their prompts. It becomes one log."""

    model: str
    exchanges: list[tuple[Prompt, Answer]]


def match(
    answers: Sequence[Answer],
    files: PromptFiles,
    model: str | None,
    reporter: Reporter,
) -> list[Answered]:
    """Pairs each answer with its prompt, and groups them by model, task and condition.

    Ids that are unknown, repeated or missing are reported. It raises TomCmvError if an id is
    repeated with another completion, if one belongs to another prompt for its post, or if every id
    is unknown.
    """
    conditions = list(OUR_NAMES)
    if files.custom:
        conditions.append(files.custom.name)
    asked = _asked(answers, conditions)
    corpora = {kind: open_corpus(files.dataset, kind.table) for kind in dict(asked)}
    prompts = {
        (kind, name): prompts_of(corpora[kind], kind, files.request(name), files.template)
        for kind, name in asked
    }
    by_id = {prompt.id: prompt for group in prompts.values() for prompt in group}
    task_of = {prompt.id: key for key, group in prompts.items() for prompt in group}
    short_ids = {prompt.full_id: key for key, prompt in by_id.items()}
    answers = [replace(answer, id=short_ids.get(answer.id, answer.id)) for answer in answers]
    known = [answer for answer in answers if answer.id in by_id]
    unknown = [answer for answer in answers if answer.id not in by_id]
    _check_unknown(unknown, by_id, len(answers), reporter)

    groups: defaultdict[tuple[str, Asked], dict[tuple[str, int], Answer]] = defaultdict(dict)
    repeated, differing = [], []
    for answer in known:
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

    empty = [
        answer.id
        for answer in known
        if not by_id[answer.id].order
        and not answer.text.strip()
        and answer.stop_reason in (None, "stop")
    ]
    if empty:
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
    """Returns the kinds and conditions that the answers' ids start with.

    An id that starts with none of them is later reported as unknown.
    """
    starts = {answer.id.rsplit("-", 2)[0] + "-" for answer in answers}
    asked = []
    for kind in KINDS.values():
        for name in conditions:
            prefixes = (f"{id_prefix(kind)}{name}-", f"{id_prefix(kind)}{name_in_id(name)}-")
            if any(start.startswith(prefixes) for start in starts):
                asked.append((kind, name))
    return asked


def _check_unknown(
    unknown: Sequence[Answer], known: Mapping[str, Prompt], total: int, reporter: Reporter
) -> None:
    """Reports the ids that match no prompt, and raises if they point to the wrong options."""
    # An id's stem is all but its last part, which is the digest of the prompt's text.
    by_stem = {
        key.rpartition("-")[0]: prompt
        for prompt in known.values()
        for key in (prompt.id, prompt.full_id)
    }
    stale = {}
    for answer in unknown:
        stem = answer.id.rpartition("-")[0]
        if stem in by_stem:
            stale[answer.id] = by_stem[stem]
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
