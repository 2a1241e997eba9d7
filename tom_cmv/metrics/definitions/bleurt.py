"""BLEURT: a cross-encoder trained on people's ratings of sentence pairs."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tom_cmv.metrics.base import Costs, Metric, PairScore, TextPair, texts_of
from tom_cmv.metrics.bleurt_checkpoint import load_bleurt
from tom_cmv.support.batches import outputs
from tom_cmv.support.checkpoints import Checkpoint
from tom_cmv.support.devices import Fast
from tom_cmv.support.errors import ModelUnavailableError
from tom_cmv.support.progress import notify_once
from tom_cmv.support.workload import Workload

DEFAULT_CHECKPOINT = "BLEURT-20-D6"
MAX_TOKENS = 512
TOLERANCE = 0.01

_SAME = TextPair("a bird chirps by the window", "a bird chirps by the window")
_CLOSE = TextPair("this looks like a random sentence", "this is a random sentence")
# These outputs are from the model cards. We check the loader against them on the user's machine.
PUBLISHED_OUTPUTS = {
    "BLEURT-20": {_SAME: 0.999050, _CLOSE: 0.793018},
    "BLEURT-20-D12": {_SAME: 0.960441, _CLOSE: 0.808005},
    "BLEURT-20-D6": {_SAME: 0.963693, _CLOSE: 0.789547},
    "BLEURT-20-D3": {_SAME: 0.951487, _CLOSE: 0.800938},
    "bleurt-base-512": {
        TextPair("hi universe", "hello world"): 1.0327,
        TextPair("bye world", "hello world"): 0.2055,
    },
}


class _Miss(NamedTuple):
    value: float
    expected: float


class Bleurt(Metric):
    """BLEURT's rating of a pair. Loading checks the model against any published outputs."""

    name = "bleurt"
    meaning = "a trained model's rating of a reply's likeness to the closest human reply"
    options = ("bleurt_checkpoint", "device", "fast")
    column = 2
    is_default = True

    def __init__(self, checkpoint: str | None, device: str | None, fast: Fast) -> None:
        workload = self.workload(checkpoint, device, fast)
        weights = workload.checkpoint
        self._model, self._vocabulary, self._digest = load_bleurt(weights, device)
        self._max_tokens = min(MAX_TOKENS, self._model.config.max_position_embeddings)
        self._name = weights.name.rpartition("/")[2]
        self._precision: dict[str, object] = {}
        published = PUBLISHED_OUTPUTS.get(self._name, {})
        if miss := self._first_miss(published):
            raise ModelUnavailableError(
                f"The BLEURT checkpoint {weights.source} gives {miss.value:.3f} where its "
                f"published output is {miss.expected:.3f}, so its scores cannot be trusted. "
                "Download it again, or name another with bleurt_checkpoint."
            )
        if workload.is_fast:
            self._try_bfloat16(published or self._values([_SAME, _CLOSE]))

    def settings(self) -> dict[str, object]:
        model = f"{self._name}@{self._digest}"
        return {"model": model, "max_tokens": self._max_tokens, **self._precision}

    @classmethod
    def workload(cls, *options: Any) -> Workload:
        checkpoint, device, fast = options
        weights = Checkpoint.named(checkpoint or DEFAULT_CHECKPOINT)
        if weights.source in PUBLISHED_OUTPUTS:
            owner = "lucadiliello" if weights.source.startswith("BLEURT-20") else "Elron"
            weights = Checkpoint(f"{owner}/{weights.source}", weights.revision)
        return Workload(weights, MAX_TOKENS, device, fast)

    @classmethod
    def costs(cls, pairs: Sequence[TextPair], *options: Any) -> Costs:
        words = {text: len(text.split()) for text in texts_of(pairs)}
        lengths = (words[pair.reply] + words[pair.reference] for pair in pairs)
        workload = cls.workload(*options)
        # The last layer computes one token, which takes no time worth counting.
        share = (workload.layers - 1) / workload.layers
        return Costs({cls: share * sum(workload.seconds(lengths))}, {})

    def score_pairs(self, pairs: Sequence[TextPair]) -> list[PairScore]:
        start, separator = self._vocabulary.start, self._vocabulary.separator
        tokens = {text: self._vocabulary.encode(text) for text in texts_of(pairs)}
        rows, segments, cuts = [], [], []
        for pair in pairs:
            reference, reply = tokens[pair.reference], tokens[pair.reply]
            first, second = _longest_first(len(reference), len(reply), self._max_tokens - 3)
            rows.append([start, *reference[:first], separator, *reply[:second], separator])
            segments.append([0] * (first + 2) + [1] * (second + 1))
            cuts.append((second < len(reply), first < len(reference)))

        values = {i: float(logits[0]) for i, logits in outputs(self._model, rows, segments)}
        return [PairScore(values[i], *cut) for i, cut in enumerate(cuts)]

    def _values(self, pairs: Sequence[TextPair]) -> dict[TextPair, float]:
        scores = self.score_pairs(pairs)
        return {pair: score.value for pair, score in zip(pairs, scores, strict=True)}

    def _first_miss(self, expected: Mapping[TextPair, float]) -> _Miss | None:
        for pair, value in self._values(list(expected)).items():
            if not abs(value - expected[pair]) <= TOLERANCE:
                return _Miss(value, expected[pair])
        return None

    def _try_bfloat16(self, expected: Mapping[TextPair, float]) -> None:
        """Changes to bfloat16, provided that the model then still gives the expected outputs."""
        exact = self._model
        self._model = copy.deepcopy(exact).bfloat16()
        if miss := self._first_miss(expected):
            self._model = exact
            notify_once(
                f"In bfloat16, {self._name} gives {miss.value:.3f} where {miss.expected:.3f} is "
                "right, so BLEURT is computed in full precision."
            )
        else:
            self._precision = {"precision": "bfloat16"}


def _longest_first(reference: int, reply: int, room: int) -> tuple[int, int]:
    """Returns how many tokens of the reference and the reply fit, truncating the longer first.

    As in BLEURT's own code, a tie costs the reply a token.
    """
    kept_of_reply = min(reply, max(room // 2, room - reference))
    return min(reference, room - kept_of_reply), kept_of_reply
