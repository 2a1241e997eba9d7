"""The poster's emotion and sentiment, in GoEmotions' terms."""

from collections.abc import Iterator
from typing import Any

from tom_cmv.states.classifier import Classifier, Probabilities, Window, top_label
from tom_cmv.states.phrases import Passage, key_phrases
from tom_cmv.support.errors import ModelUnavailableError

NEUTRAL = "neutral"
PASSAGES_SEARCHED = 4
# In an argument these fire on "I see", "I agree" and "thanks", which say nothing about the view.
_COURTESIES = (NEUTRAL, "approval", "realization", "gratitude")

# This is GoEmotions' published grouping, with its four ambiguous emotions counted as neutral.
_GROUPS = {
    "positive": "admiration amusement approval caring desire excitement gratitude joy love "
    "optimism pride relief",
    "negative": "anger annoyance disappointment disapproval disgust embarrassment fear grief "
    "nervousness remorse sadness",
    NEUTRAL: "confusion curiosity realization surprise neutral",
}
SENTIMENTS = tuple(_GROUPS)
SENTIMENT_OF = {emotion: group for group, names in _GROUPS.items() for emotion in names.split()}


def check_emotion_labels(classifier: Classifier) -> None:
    """Raises a ModelUnavailableError if the classifier has a label that is not GoEmotions'."""
    if unknown := [label for label in classifier.labels if label not in SENTIMENT_OF]:
        raise ModelUnavailableError(
            f"The emotion model {classifier.identity} has the label {unknown[0]!r}, which is not "
            "one of GoEmotions'. Name one that has GoEmotions' label names in config.json."
        )


def read_emotions(
    classifier: Classifier, titles: list[str], bodies: list[str]
) -> Iterator[dict[str, Any]]:
    """Yields, for each post, the fields of `MentalStates` that concern emotion."""
    in_bodies = classifier.read_many(bodies)
    of_titles = [top_label(in_title) for in_title in classifier.read_many(titles)]
    targets = list(map(_target, of_titles, in_bodies))
    windows = [
        classifier.passages(title) + classifier.passages(body)
        for title, body in zip(titles, bodies, strict=True)
    ]
    strongest = list(map(_strongest, windows, classifier.probabilities(windows), targets))
    searched = [[window for window, _ in pairs] for pairs in strongest]
    weights = classifier.token_weights(searched, targets)
    for number, of_title in enumerate(of_titles):
        of_body = top_label(in_bodies[number])
        passages = (
            Passage(window.text, tokens, strength)
            for (window, strength), tokens in zip(strongest[number], weights[number], strict=True)
        )
        sentiment = SENTIMENT_OF[of_body]
        if sentiment == NEUTRAL:
            sentiment = SENTIMENT_OF[of_title]
        yield {
            "sentiment": sentiment,
            "title_emotion": of_title,
            "body_emotion": of_body,
            "emotion_phrases": key_phrases(passages),
        }


def _target(title_emotion: str, in_body: Probabilities) -> str:
    """Returns the emotion to find phrases for: the body's, the title's, or the body's runner-up.

    Neutral is passed over, since the words that make a text neutral express nothing.
    """
    felt = [emotion for emotion in (top_label(in_body), title_emotion) if emotion != NEUTRAL]
    return felt[0] if felt else top_label(in_body, but=_COURTESIES)


def _strongest(
    windows: list[Window], readings: list[Probabilities], target: str
) -> list[tuple[Window, float]]:
    strengths = zip(windows, (scores[target] for scores in readings), strict=True)
    return sorted(strengths, key=lambda pair: -pair[1])[:PASSAGES_SEARCHED]
