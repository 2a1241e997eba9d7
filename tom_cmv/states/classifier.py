"""A text classifier that reads a long text in windows and says which tokens weighed most."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tom_cmv.support.batches import in_batches, model_inputs, outputs
from tom_cmv.support.checkpoints import Checkpoint, digest_of
from tom_cmv.support.models import for_inference, identity_of, load_pretrained, loading

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

ADAPTERS = Path(__file__).parent / "adapters"
DESCRIPTION_FILE = "classifier.json"
MAX_WINDOW_TOKENS = 512
PASSAGE_WORDS = 40
GRADIENT_TOKENS = 512  # Gradients take far more memory than a plain pass, so batches are small.
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’)*]*\s+|\n+")

Probabilities = dict[str, float]
T = TypeVar("T")


class TokenWeight(NamedTuple):
    """A token's character span in its window, and how much it weighed for a label."""

    start: int
    end: int
    weight: float


class Window(NamedTuple):
    """A piece of text that fits the model, with its tokens' ids and character spans."""

    text: str
    token_ids: list[int]
    offsets: list[tuple[int, int]]


# A group holds one text's windows. Many groups are read at once, which fills the batches.
Groups = Sequence[Sequence[Window]]


class Classifier:
    """A sequence classifier, loaded from a LoRA adapter or from a whole checkpoint."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoModelForSequenceClassification

        from tom_cmv.support.attention import skip_unread_work

        folder = Path(checkpoint.source)
        if checkpoint.is_folder and (folder / DESCRIPTION_FILE).is_file():
            self._model, self._tokenizer = load_adapter(folder)
            self.identity = adapter_identity(folder)
        else:
            self._model, self._tokenizer = load_pretrained(
                AutoModelForSequenceClassification, checkpoint
            )
            self.identity = identity_of(checkpoint)
        skip_unread_work(self._model)
        names = self._model.config.id2label or {}
        self.labels = [name.lower() for _, name in sorted(names.items())]
        self._multi_label = self._model.config.problem_type == "multi_label_classification"

    def read_many(self, texts: list[str]) -> list[Probabilities]:
        """Returns each text's label probabilities.

        A text that does not fit is read in windows, which are averaged, weighted by their length.
        """
        fitted = [self._fitted(text) for text in texts]
        means = []
        for windows, rows in zip(fitted, self.probabilities(fitted), strict=True):
            lengths = [len(window.token_ids) for window in windows]
            means.append({label: fmean([r[label] for r in rows], lengths) for label in self.labels})
        return means

    def passages(self, text: str) -> list[Window]:
        """Splits a text into passages of a few sentences, in which phrases are looked for."""
        return [window for passage in _passages(text) for window in self._fitted(passage)]

    def probabilities(self, groups: Groups) -> list[list[Probabilities]]:
        """Returns the label probabilities of each window, grouped as the windows are."""
        import torch

        rows = [window.token_ids for windows in groups for window in windows]
        logits = torch.empty(len(rows), len(self.labels))
        for index, row_logits in outputs(self._model, rows):
            logits[index] = row_logits
        scores = logits.sigmoid() if self._multi_label else logits.softmax(1)
        by_window = (dict(zip(self.labels, row, strict=True)) for row in scores.tolist())
        return _regrouped(groups, by_window)

    def token_weights(self, groups: Groups, labels: Sequence[str]) -> list[list[list[TokenWeight]]]:
        """Returns each window's token weights for its group's label, by gradient times input.

        One backward pass gives the weights of all the tokens in a batch.
        """
        import torch

        windows = [window for group in groups for window in group]
        targets: list[int] = []
        for group, label in zip(groups, labels, strict=True):
            targets.extend(self.labels.index(label) for _ in group)
        rows = [window.token_ids for window in windows]

        def gradient_sizes(batch: list[int]) -> torch.Tensor:
            inputs = model_inputs(self._model, batch, rows)
            vectors = self._model.get_input_embeddings()(inputs.pop("input_ids")).requires_grad_()
            logits = self._model(inputs_embeds=vectors, **inputs).logits
            of_targets = logits[list(range(len(batch))), [targets[i] for i in batch]]
            (gradient,) = torch.autograd.grad(of_targets.sum(), vectors)
            sizes: torch.Tensor = (gradient * vectors.detach()).norm(dim=-1)
            return sizes

        weights: list[list[TokenWeight]] = [[] for _ in windows]
        for i, sizes in in_batches(self._model, rows, gradient_sizes, GRADIENT_TOKENS):
            # Padding makes a row longer than its window.
            spans = zip(windows[i].offsets, sizes.tolist(), strict=False)
            weights[i] = [TokenWeight(*span, size) for span, size in spans if span[1] > span[0]]
        return _regrouped(groups, weights)

    def _fitted(self, passage: str) -> list[Window]:
        encoded = self._tokenizer(passage, return_offsets_mapping=True, verbose=False)
        limit = min(MAX_WINDOW_TOKENS, self._tokenizer.model_max_length)
        if len(encoded["input_ids"]) <= limit or len(passage) < 2:
            return [Window(passage, encoded["input_ids"], encoded["offset_mapping"])]
        middle = len(passage) // 2
        space = passage.rfind(" ", middle // 2 + 1, middle)
        cut = space if space > 0 else middle
        return self._fitted(passage[:cut]) + self._fitted(passage[cut:])


def top_label(probabilities: Probabilities, but: Collection[str] = ()) -> str:
    """Returns the likeliest label that is not in `but`, or the likeliest of all if each is."""
    return max(probabilities, key=lambda label: (label not in but, probabilities[label]))


def adapter_identity(folder: Path) -> str:
    """Returns an adapter's name with a digest of its weights, without loading it."""
    return f"{folder.name} adapter@{digest_of(folder.glob('*.safetensors'))}"


def load_adapter(folder: Path) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Loads a LoRA adapter, as the scripts in dataset_builder/ save it, onto its base model."""
    from peft import PeftModel
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    adapter = Checkpoint(str(folder.absolute()))
    with loading(adapter):
        description = json.loads((folder / DESCRIPTION_FILE).read_text(encoding="utf-8"))
        base = Checkpoint(description["base"], description["revision"])
    with loading(base):
        tokenizer = AutoTokenizer.from_pretrained(base.location, revision=base.revision)
        model = AutoModelForSequenceClassification.from_pretrained(
            base.location,
            revision=base.revision,
            id2label=dict(enumerate(description["labels"])),
            problem_type=description["problem_type"],
        )
    with loading(adapter):
        adapted = PeftModel.from_pretrained(model, str(folder), torch_device="cpu")
    return for_inference(adapted.merge_and_unload()), tokenizer


def _regrouped(groups: Groups, values: Iterable[T]) -> list[list[T]]:
    remaining = iter(values)
    return [[next(remaining) for _ in group] for group in groups]


def _passages(text: str) -> list[str]:
    passages: list[str] = []
    for sentence in filter(str.strip, _SENTENCE_END.split(text)):
        if passages and len(passages[-1].split()) + len(sentence.split()) <= PASSAGE_WORDS:
            ends_sentence = passages[-1][-1] in ".!?"
            passages[-1] += (" " if ends_sentence else "\n") + sentence
        else:
            passages.append(sentence)
    return passages or [text]
