"""The poster's intent: a CLINC label, and the words that weigh most for "out of scope"."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from tom_cmv.states.classifier import Classifier, Probabilities, top_label
from tom_cmv.states.phrases import Passage, key_phrases
from tom_cmv.support.errors import ModelUnavailableError

OUT_OF_SCOPE = "oos"
CONFIDENT = 0.9
TITLE_WEIGHT = 2.0  # The title states the view, so its words count for more.


def check_intent_labels(classifier: Classifier) -> None:
    """Raises a ModelUnavailableError if the classifier has no out-of-scope label."""
    if OUT_OF_SCOPE not in classifier.labels:
        raise ModelUnavailableError(
            f"The intent model {classifier.identity} has no label named {OUT_OF_SCOPE}. "
            "Name one that was trained on CLINC-OOS and has its label names in config.json."
        )


def read_intents(
    classifier: Classifier, titles: list[str], bodies: list[str]
) -> Iterator[dict[str, Any]]:
    """Yields, for each post, the fields of `MentalStates` that concern intent."""
    of_titles = [classifier.passages(title) for title in titles]
    windows = [w + classifier.passages(body) for w, body in zip(of_titles, bodies, strict=True)]
    weights = classifier.token_weights(windows, [OUT_OF_SCOPE] * len(windows))
    for number, in_title in enumerate(classifier.read_many(titles)):
        scales = chain([TITLE_WEIGHT] * len(of_titles[number]), repeat(1.0))
        passages = map(Passage, (w.text for w in windows[number]), weights[number], scales)
        label = _label(classifier, in_title, bodies[number])
        yield {"intent": label, "intent_phrases": key_phrases(passages)}


def _label(classifier: Classifier, in_title: Probabilities, body: str) -> str:
    """Returns the intent that both the title and the body are confident of, or else out of scope.

    The bar is high because CLINC's voice-assistant intents fit few posts.
    """
    label = top_label(in_title)
    if label == OUT_OF_SCOPE or in_title[label] < CONFIDENT:
        return OUT_OF_SCOPE
    return label if classifier.read_many([body])[0][label] >= CONFIDENT else OUT_OF_SCOPE
