"""Reads all the mental states of a post, and the emotions of replies."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tom_cmv.states.classifier import ADAPTERS, Classifier, adapter_identity, top_label
from tom_cmv.states.emotion import check_emotion_labels, read_emotions
from tom_cmv.states.intent import check_intent_labels, read_intents
from tom_cmv.support.cache import DiskCache
from tom_cmv.support.checkpoints import Checkpoint, digest_of
from tom_cmv.support.progress import Reporter
from tom_cmv.support.text import well_formed

TEXTS_PER_BATCH = 64
# Matches the "(/wiki/Mercury_(planet))" of "[text](/wiki/Mercury_(planet))", or "www.example.com".
_LINK_TARGET = re.compile(
    r"""
    (?<=\]) \(                          # a Markdown link's target,
        (?: [^()\s] | \([^()\s]*\) )*   # which may hold one level of parentheses
    \)
    | (?:https?://|www\.) \S+           # or a bare address
    """,
    re.X,
)


@dataclass(frozen=True)
class MentalStates:
    """What the emotion and intent classifiers read from one post."""

    sentiment: str
    title_emotion: str
    body_emotion: str
    emotion_phrases: list[str]
    intent: str
    intent_phrases: list[str]


class StateReader:
    """Reads posts' mental states with an emotion classifier and an intent classifier.

    It uses the package's adapters, unless given a Hub id or folder for either classifier.
    """

    def __init__(self, emotion_model: str | None = None, intent_model: str | None = None) -> None:
        self._models = {"emotion": emotion_model, "intent": intent_model}
        if emotion_model or intent_model:
            self.load()  # An unfit classifier should show before a dump is read.

    @functools.cached_property
    def classifiers(self) -> dict[str, str]:
        """The identity of each classifier.

        The package's adapters are identified without loading them, which would import torch.
        """
        return {
            name: self._loaded[name].identity if model else adapter_identity(ADAPTERS / name)
            for name, model in self._models.items()
        }

    @property
    def identity(self) -> str:
        """All that a post's states depend on besides its text."""
        code = Path(__file__).parent
        return f"{self.classifiers} {digest_of([*code.glob('*.py'), *code.glob('*.txt')])}"

    def load(self) -> None:
        """Loads both classifiers, if they are not loaded yet, and checks their labels."""
        check_emotion_labels(self._loaded["emotion"])
        check_intent_labels(self._loaded["intent"])

    @functools.cached_property
    def _loaded(self) -> dict[str, Classifier]:
        return {
            name: Classifier(Checkpoint.named(model or str(ADAPTERS / name)))
            for name, model in self._models.items()
        }

    def read(self, title: str, body: str) -> MentalStates:
        """Returns the mental states of one post."""
        return self.read_many([(title, body)])[0]

    def read_many(self, posts: Sequence[tuple[str, str]]) -> list[MentalStates]:
        """Returns the mental states of each post, given as a title and a body.

        The posts' passages share batches, which is faster than reading them one by one.
        """
        self.load()
        titles = [_prose(title) for title, _ in posts]
        bodies = [_prose(body) for _, body in posts]
        emotions = read_emotions(self._loaded["emotion"], titles, bodies)
        intents = read_intents(self._loaded["intent"], titles, bodies)
        return [
            MentalStates(**emotion, **intent)
            for emotion, intent in zip(emotions, intents, strict=True)
        ]


def top_emotions(texts: Iterable[str], reporter: Reporter) -> dict[str, str]:
    """Returns each text's strongest emotion by the package's classifier, cached on disk."""
    cache = DiskCache("emotions", adapter_identity(ADAPTERS / "emotion"))
    emotions = {text: (cache.get(text) or b"").decode() for text in texts}
    unread = [text for text, emotion in emotions.items() if not emotion]
    for start in range(0, len(unread), TEXTS_PER_BATCH):
        batch = unread[start : start + TEXTS_PER_BATCH]
        classifier = _shipped_emotion_classifier()
        readings = classifier.read_many([_prose(well_formed(text)) for text in batch])
        for text, reading in zip(batch, readings, strict=True):
            emotions[text] = top_label(reading)
            cache.put(text, emotions[text].encode())
        reporter.progress("Emotions of replies", start + len(batch), len(unread))
    return emotions


@functools.cache
def _shipped_emotion_classifier() -> Classifier:
    return Classifier(Checkpoint(str(ADAPTERS / "emotion")))


def _prose(text: str) -> str:
    """Removes web addresses, whose many odd tokens would draw all the weight."""
    return _LINK_TARGET.sub("", text)
