import pytest
from datasets import ClassLabel, Dataset, Features, List, Value

import train_intent
from build_sample import sample_records
from labelled_data import LOCAL_COPIES, LabelledData, load_clinc, load_goemotions
from tom_cmv.corpus.locate import open_corpus
from tom_cmv.corpus.selection import Selector
from tom_cmv.states.classifier import ADAPTERS


def hub_layout(folder, config, rows, features):
    """A folder that `load_dataset` reads as it would the Hub's repository."""
    splits = ("train", "validation", "test")
    for split in splits:
        Dataset.from_list(rows, Features(features)).to_parquet(folder / config / f"{split}.parquet")
    files = "".join(f"  - split: {s}\n    path: {config}/{s}.parquet\n" for s in splits)
    (folder / "README.md").write_text(
        f"---\nconfigs:\n- config_name: {config}\n  data_files:\n{files}---\n"
    )
    return str(folder)


def test_without_a_local_copy_the_data_comes_through_datasets(tmp_path):
    features = {"text": Value("string"), "labels": List(ClassLabel(names=["joy", "fear"]))}
    emotions = hub_layout(tmp_path / "e", "simplified", [{"text": "Eek", "labels": [1]}], features)
    assert load_goemotions(tmp_path / "absent", emotions).test == [("Eek", ["fear"])]

    features = {"text": Value("string"), "intent": ClassLabel(names=["time", "oos"])}
    intents = hub_layout(tmp_path / "i", "plus", [{"text": "Why", "intent": 1}], features)
    assert load_clinc(tmp_path / "absent", intents).validation == [("Why", ["oos"])]


@pytest.mark.skipif(not LOCAL_COPIES.is_dir(), reason="CLINC-OOS in ../shared/data is not here")
def test_the_shipped_intent_adapter_is_accurate_on_a_tenth_of_the_test_split():
    data = load_clinc(LOCAL_COPIES / "clinc_oos")
    part = LabelledData(data.labels, [], [], data.test[::10])
    assert train_intent.evaluate(part, ADAPTERS / "intent")["test_accuracy"] > 0.86


def test_the_shipped_sample_holds_the_threads_of_its_recipe():
    threads = (selector := Selector()).select(sample_records())
    sample = open_corpus("sample")
    posts = sample.posts
    assert (len(posts), len(sample.pairs)) == (10, 16)
    for pair, shipped in zip(selector.kept_pairs, sample.pairs, strict=True):
        assert vars(pair).items() <= vars(shipped).items()
    for column in ("id", "title", "body", "references", "extra_replies"):
        assert [vars(t)[column] for t in threads] == [vars(p)[column] for p in posts]
