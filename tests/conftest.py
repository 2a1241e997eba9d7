import functools
import gc
import io
import json
import os
from pathlib import Path

import pytest
from hypothesis import settings
from matplotlib.figure import Figure
from rich.syntax import Syntax

from tests.support import REPLIES, launched_chromium, loopback
from tom_cmv.states import reader
from tom_cmv.states.classifier import ADAPTERS, Classifier
from tom_cmv.support.progress import notify_once

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # The workers fill the cores, which torch shares badly.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

# A full collection walks every object of torch and Inspect, so they should be rare.
gc.set_threshold(50_000, 20, 20)


@pytest.fixture(scope="session", autouse=True)
def empty_mirror():
    """Keeps tests away from the real addresses of the named corpora."""
    with loopback(lambda _: (404, {}, b"")) as address, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOM_CMV_DATA_URL", address)
        yield


@pytest.fixture(autouse=True)
def separate_home(tmp_path, monkeypatch):
    """Keeps tests away from the user's default corpus and logs."""
    monkeypatch.setenv("TOM_CMV_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path / "logs"))


@pytest.fixture(autouse=True)
def no_notice_given_yet():
    notify_once.cache_clear()


@pytest.fixture(autouse=True)
def blank_plots(request, monkeypatch):
    """Saves a plot as an empty picture, unless the test is marked `draws_plots`.

    The figure is still built. Turning it into SVG and PDF is most of the time of a small report.
    A fixture of a wider scope runs before this one, so its reports always have real plots.
    """
    if not request.node.get_closest_marker("draws_plots"):
        monkeypatch.setattr(Figure, "savefig", lambda _, file, **options: file.write(b"<svg/>"))


@pytest.fixture(autouse=True)
def tracebacks_without_source(monkeypatch):
    """Keeps excerpts of code out of the traceback that Inspect draws for each failed sample."""
    monkeypatch.setattr(Syntax, "__rich_console__", lambda *_: ())


@pytest.fixture(scope="session", autouse=True)
def adapters_loaded_once():
    """Shares the package's own two classifiers between tests."""
    shared = functools.cache(Classifier)

    def load(checkpoint):
        is_shipped = Path(checkpoint.source).parent == ADAPTERS
        return shared(checkpoint) if is_shipped else Classifier(checkpoint)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "Classifier", load)
        yield


@pytest.fixture(scope="session")
def tiny_bleurt(tmp_path_factory):
    """A small random checkpoint, laid out like the BLEURT-20 conversions, and its model."""
    import sentencepiece
    import torch
    from transformers import RemBertConfig, RemBertForSequenceClassification

    folder = tmp_path_factory.mktemp("bleurt") / "tiny-bleurt"
    folder.mkdir()
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(REPLIES * 5),
        model_writer=pieces,
        vocab_size=50,
        hard_vocab_limit=False,
        control_symbols=["[CLS]", "[SEP]"],
        pad_id=0,
        unk_id=1,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    (folder / "spm.model").write_bytes(pieces.getvalue())

    shape = {
        "vocab_size": 50,
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 512,
        "initializer_range": 0.3,
    }
    torch.manual_seed(0)
    config = RemBertConfig(**shape, input_embedding_size=16, num_labels=1)
    model = RemBertForSequenceClassification(config).eval()
    weights = {
        name.replace("rembert.", "bleurt.").replace(
            "embedding_hidden_mapping_in", "embedding_projection"
        ): tensor
        for name, tensor in model.state_dict().items()
    }
    weights["bleurt.embeddings.position_ids"] = torch.arange(512)[None]
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "config.json").write_text(
        json.dumps({**shape, "model_type": "bleurt", "embedding_size": 16})
    )
    return folder, model


@pytest.fixture
def chromium():
    with launched_chromium() as browser:
        yield browser
