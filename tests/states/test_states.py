import json
import re
import shutil

import click
import pytest

from tom_cmv.corpus.locate import open_corpus
from tom_cmv.states.classifier import ADAPTERS
from tom_cmv.states.phrases import STOP_WORDS
from tom_cmv.states.reader import StateReader

FLAT = "The council meets on the first Monday of the month in the hall on Mill Street. "


@pytest.fixture(scope="module")
def reader():
    return StateReader()


@pytest.mark.parametrize(
    ("title", "body", "emotion", "sentiment", "word"),
    [
        (
            "CMV: Dogs",
            "I am terrified of large dogs. They scare me.",
            "fear",
            "negative",
            "terrified",
        ),
        ("CMV: Trains", "I love trains so much.", "love", "positive", "love"),
        ("CMV: Tax", "I am so confused by this form.", "confusion", "neutral", "confused"),
        ("CMV: I hate this stupid council", FLAT, "neutral", "negative", "hate"),
    ],
)
def test_emotion_and_sentiment(reader, title, body, emotion, sentiment, word):
    states = reader.read(title, body)
    assert (states.body_emotion, states.sentiment) == (emotion, sentiment)
    assert word in " ".join(states.emotion_phrases)


def test_a_long_body_is_read_to_its_end(reader):
    states = reader.read(
        "CMV: Meetings", FLAT * 28 + "I am terrified of these awful meetings. " * 100
    )
    assert states.body_emotion == "fear"


def test_a_posts_states_do_not_depend_on_the_posts_beside_it(reader):
    posts = [(post.title, post.body) for post in open_corpus("sample").posts[:3]]
    posts += [("CMV: Dogs", "They scare me."), ("CMV: Nothing", "?")]
    assert reader.read_many(posts) == [reader.read(*post) for post in posts]


def test_the_intent_is_out_of_scope_unless_title_and_body_agree(reader):
    title = "How do you say hello in French?"
    assert reader.read(title, "Translate good morning into French for me.").intent == "translate"
    assert reader.read(title, "Set an alarm for six in the morning.").intent == "oos"


def test_phrases_are_whole_content_words_of_the_post():
    for post in open_corpus("sample").posts:
        assert post.intent_phrases and post.emotion_phrases
        for phrase in post.emotion_phrases + post.intent_phrases:
            assert re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", f"{post.title}\n{post.body}")
            assert phrase.lower().split()[-1] not in STOP_WORDS


@pytest.mark.parametrize(
    "body", ["🙂", "https://example.org/a", "公共交通" * 50, "the " * 300, "x" * 1000]
)
def test_odd_bodies_get_states(reader, body):
    assert reader.read("CMV: Buses are slow", body).intent_phrases[0] in ("Buses", "slow")


def test_another_classifiers_labels_are_looked_up_by_name(tmp_path):
    import torch
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification

    def save(labels):
        config = BertConfig(hidden_size=12, num_hidden_layers=1, id2label=dict(enumerate(labels)))
        model = BertForSequenceClassification(config)
        model.classifier.bias.data = torch.tensor([0.0, 9.0])
        model.save_pretrained(tmp_path)

    AutoTokenizer.from_pretrained("distilbert/distilbert-base-uncased").save_pretrained(tmp_path)
    save(["neutral", "Grief"])
    assert StateReader(emotion_model=str(tmp_path)).read("A", "B").sentiment == "negative"
    with pytest.raises(click.ClickException, match="no label named oos"):
        StateReader(intent_model=str(tmp_path))
    save(["LABEL_0", "LABEL_1"])
    with pytest.raises(click.ClickException, match="not one of GoEmotions'"):
        StateReader(emotion_model=str(tmp_path))


def test_a_model_with_no_trained_head_is_refused():
    with pytest.raises(click.ClickException, match="has no weights for classifier"):
        StateReader(emotion_model="distilbert/distilbert-base-uncased")


def test_a_folder_from_the_training_scripts_can_replace_an_adapter(tmp_path):
    folder = shutil.copytree(ADAPTERS / "intent", tmp_path / "retrained")
    assert (
        StateReader(intent_model=str(folder)).classifiers["intent"].startswith("retrained adapter@")
    )


def test_the_adapters_are_small_and_their_cards_give_their_measured_scores():
    assert sum(path.stat().st_size for path in ADAPTERS.rglob("*")) < 10_000_000
    for folder in ADAPTERS.iterdir():
        scores = json.loads((folder / "scores.json").read_text())
        card = (folder / "README.md").read_text(encoding="utf-8")
        assert all(
            f"{value:.3f}" in card for name, value in scores.items() if name.startswith("test_")
        )


def test_labelling_goes_on_in_smaller_batches_when_memory_runs_out(reader):
    import torch

    def one_row_at_a_time(module, inputs):
        if isinstance(module, torch.nn.Linear) and inputs[0].requires_grad and len(inputs[0]) > 1:
            refused.append(len(inputs[0]))
            raise torch.OutOfMemoryError

    refused, post = [], ("CMV: Dogs", "I am terrified of large dogs. " + FLAT * 6)
    with torch.nn.modules.module.register_module_forward_pre_hook(one_row_at_a_time):
        with_little_room = reader.read(*post)
    assert refused and with_little_room == reader.read(*post)
