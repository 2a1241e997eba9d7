"""Reads completions from JSON Lines, a provider's batch results, or a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspect_ai.model import ModelUsage, StopReason

from tom_cmv.calls.finish_reasons import stop_reason_of
from tom_cmv.support.errors import TomCmvError
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import some_of, well_formed
from tom_cmv.tabular.containers import refusing_broken, streams_in
from tom_cmv.tabular.damage import DamagedRecordError, FileHealth
from tom_cmv.tabular.reader import records_in
from tom_cmv.tabular.table_rows import Row, plain_name

MAX_CHARACTERS = 2_000_000  # A completion may be this long, which is about 500,000 tokens.
_ID_FIELDS = ("customid", "id", "recordid", "key")
_TEXT_FIELDS = (
    "completion",
    "response",
    "output",
    "generatedtext",
    "generation",
    "outputtext",
    "text",
    "content",
    "parts",
)
_WRAPPERS = ("response", "result", "body", "modeloutput", "output", "message", "content")
_CHOICE_LISTS = ("choices", "candidates", "outputs", "results")
_STOP_FIELDS = ("finishreason", "stopreason", "donereason", "completionreason")
_UNTYPED_PARTS = ("text", "reasoningContent", "thoughtSignature")
_BLANK = ("", "none", "null", "nan", "na")  # Tables write a missing stop reason in these ways.
_FAILURES = ("error", "errored", "failed", "expired", "canceled", "cancelled", "abort", "aborted")

Fields = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """One completion from a file, with its prompt's id and where in the file it was found."""

    id: str
    epoch: int
    text: str
    model: str | None
    finish_reason: str  # This is the file's own word for why the answer ended, if it has one.
    usage: ModelUsage | None = field(compare=False)
    place: str = field(compare=False)

    @property
    def stop_reason(self) -> StopReason | None:
        """Returns Inspect's word for the finish reason, or None if the file gives none."""
        return stop_reason_of(self.finish_reason) if self.finish_reason else None

    @property
    def is_stopped(self) -> bool:
        """Whether it has a stop reason that means neither finished nor cut off."""
        return self.stop_reason in ("content_filter", "unknown")


class FailedRequestError(DamagedRecordError):
    """A well-formed record which says that its request failed."""


def read_answers(paths: Sequence[Path], reporter: Reporter) -> list[Answer]:
    """Reads the completions in these files.

    Records that cannot be read, and failed requests, are reported and left out.
    """
    written = [path for path in paths if path.stat().st_size]  # A batch's error file may be empty.
    answers = [answer for path in written or paths for answer in _answers_in(path, reporter)]
    if not answers:
        raise TomCmvError("Every request failed, as listed above. Ask again, or add the answers.")
    if stopped := Counter(answer.finish_reason for answer in answers if answer.is_stopped):
        reasons = some_of([f"{reason!r} ({count:,})" for reason, count in stopped.most_common()])
        reporter.notice(
            f"Left unscored, since these stop reasons mean neither finished nor cut off: "
            f"{reasons}. If one does mean finished, change it to stop in the file."
        )
    return answers


def _answers_in(path: Path, reporter: Reporter) -> list[Answer]:
    """Reads the completions in one file, and reports the records that it leaves out.

    A file may hold only failed requests, as the error file of an OpenAI batch does.
    """
    answers, failures, problems = [], [], []
    with refusing_broken(str(path)), path.open("rb") as file:
        for stream in streams_in(str(path), file):
            health = FileHealth(stream.name)
            for place, record in records_in(stream, _known_cells, health):
                try:
                    answers.append(_answer(record, f"{stream.name}, {place}"))
                    health.good += 1
                except DamagedRecordError as error:
                    if isinstance(error, FailedRequestError):
                        failures.append(place)
                        health.good += 1
                    health.skip(place, error)
            problems += health.damage.places
            for problem in health.damage.places:
                reporter.notice(f"Left out {stream.name}, {problem}.")
            if unnamed := health.damage.count - len(health.damage.places):
                reporter.notice(f"Left out {unnamed:,} more records of {stream.name}.")
    if not answers and not failures:
        first = f" ({problems[0]})" if problems else ""
        raise TomCmvError(
            f"{path} is no log, and holds no completions{first}. Each record needs an id from "
            "`tom-cmv prompts` and a completion, in fields of those names."
        )
    return answers


def _known_cells(row: Row) -> int:
    names = set(map(plain_name, row))
    return sum(not names.isdisjoint(fields) for fields in (_ID_FIELDS, _TEXT_FIELDS))


def _answer(record: object, place: str) -> Answer:
    if not isinstance(record, dict):
        is_damaged = isinstance(record, DamagedRecordError)
        raise DamagedRecordError(str(record) if is_damaged else "it is no JSON object")
    fields = _by_plain_name(record)
    prompt_id = next((str(fields[key]).strip() for key in _ID_FIELDS if fields.get(key)), "")
    if not prompt_id:
        raise DamagedRecordError("it has no id")
    epoch = fields.get("epoch")
    fields = _unwrapped(fields, prompt_id)
    contents = [fields[key] for key in _TEXT_FIELDS if key in fields]
    content = next((content for content in contents if content is not None), None)
    finish_reason = _finish_reason(fields)
    # A model that was cut off while thinking, or was stopped, may have written nothing. Only Gemini
    # then leaves the field out, so any other record without one has its text under another name.
    has_ended_early = finish_reason and stop_reason_of(finish_reason) != "stop"
    may_be_empty = contents or fields.keys() & {"candidates", "promptfeedback"}
    text = "" if has_ended_early and may_be_empty and not content else _text_of(content)
    if text is None:
        raise DamagedRecordError(f"{prompt_id} has no completion, as one text")
    if len(text) > MAX_CHARACTERS:
        raise DamagedRecordError(f"{prompt_id} is over the limit of {MAX_CHARACTERS:,} characters")
    epoch_number = str(epoch or 1).strip().removesuffix(".0")
    if not epoch_number.isdecimal() or epoch == 0 or int(epoch_number) == 0:
        raise TomCmvError(f"{place}: its epoch is {epoch!r}. Count epochs from 1.")
    model = str(fields.get("model") or fields.get("modelversion") or "").strip()
    return Answer(
        id=prompt_id,
        epoch=int(epoch_number),
        text=well_formed(text),
        model=model or None,
        finish_reason=finish_reason,
        usage=_usage(fields.get("usage")),
        place=place,
    )


def _by_plain_name(record: Mapping[Any, Any]) -> Fields:
    return {plain_name(key): value for key, value in record.items()}


def _unwrapped(fields: Fields, prompt_id: str) -> Fields:
    """Merges the layers that a provider wraps an answer in. Inner fields override outer ones."""
    merged: Fields = {}
    while True:
        _refuse_failure(fields, prompt_id)
        merged |= {key: value for key, value in fields.items() if key not in _TEXT_FIELDS}
        inner = next((fields[key] for key in _WRAPPERS if isinstance(fields.get(key), dict)), None)
        has_text = any(isinstance(fields.get(key), str) for key in _TEXT_FIELDS)
        lists = (fields[key] for key in _CHOICE_LISTS if isinstance(fields.get(key), list))
        choices = next(lists, None)
        if not has_text and choices is not None:
            if len(choices) != 1:
                raise DamagedRecordError(f"{prompt_id} has {len(choices)} choices, and not one")
            inner = choices[0]
        if has_text or not isinstance(inner, dict):
            break
        fields = _by_plain_name(inner)
    is_message = "role" in fields and "completion" not in fields
    if is_message and not any(fields.get(key) for key in _TEXT_FIELDS):
        # The request succeeded, and the model refused, was stopped or only thought.
        fields = {"completion": fields.get("refusal") or ""}
    return merged | fields


def _refuse_failure(fields: Fields, prompt_id: str) -> None:
    """Raises FailedRequestError if the fields say that the request failed.

    Such a request has no answer, so it must not be scored as an empty one.
    """
    status = str(fields.get("statuscode") or 200).removesuffix(".0")
    if status != "200":
        raise FailedRequestError(f"the request for {prompt_id} failed with status {status[:20]}")
    for key in ("type", "status", *_STOP_FIELDS):
        outcome = plain_name(fields.get(key))
        if outcome in _FAILURES:
            raise FailedRequestError(f"the request for {prompt_id} failed ({outcome})")
    if fields.get("error"):
        raise FailedRequestError(f"the request for {prompt_id} failed")


def _text_of(content: object) -> str | None:
    """Returns the text of a string or a list of parts, or None if the content is neither.

    Only text and refusal parts count. They are joined as Inspect joins them.
    """
    if isinstance(content, str):
        return content
    if not (content and isinstance(content, list) and all(isinstance(p, dict) for p in content)):
        return None
    texts = []
    for part in content:
        # Gemini's and Bedrock's parts have no type, and are known by their keys.
        kind = part.get("type") or next((key for key in _UNTYPED_PARTS if key in part), None)
        if kind == "message":
            texts.append(_text_of(part.get("content") or ""))
        elif kind in ("text", "output_text", "refusal") and not part.get("thought"):
            texts.append(_text_of(part.get("text", part.get("refusal"))))
        elif kind is None:
            return None
    return None if None in texts else "\n".join(filter(None, texts))


def _finish_reason(fields: Fields) -> str:
    """Returns the file's word for why the answer ended, or "" if it has none."""
    if fields.get("amazonbedrockguardrailaction") == "INTERVENED":
        return "guardrail_intervened"  # Its stop reason then says that the model finished.
    stated = [fields.get(key) for key in _STOP_FIELDS]
    stated = [word.get("type", word) if isinstance(word, dict) else word for word in stated]
    for holder, key in (("incompletedetails", "reason"), ("promptfeedback", "blockreason")):
        if isinstance(fields.get(holder), dict):
            stated.append(_by_plain_name(fields[holder]).get(key))
    if fields.get("status") == "incomplete":
        stated.append(fields["status"])
    words = (well_formed(str(word)).strip()[:100] for word in stated if word)
    return next((word for word in words if plain_name(word) not in _BLANK), "")


def _usage(stated: object) -> ModelUsage | None:
    counts: Fields = _by_plain_name(stated) if isinstance(stated, dict) else {}
    input_key = "prompttokens" if "prompttokens" in counts else "inputtokens"
    output_key = "completiontokens" if "completiontokens" in counts else "outputtokens"
    try:
        read = int(counts[input_key])
        written = int(counts[output_key])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
