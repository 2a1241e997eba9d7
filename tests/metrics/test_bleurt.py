import shutil

import click
import pytest
import torch
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

import tom_cmv
from tests.support import REPLIES


def bleurt(replies, references, checkpoint, **options):
    options["bleurt_checkpoint"] = str(checkpoint)
    return tom_cmv.score(replies, references, "bleurt", **options)["bleurt"]


@pytest.mark.parametrize(
    ("reply_repeats", "reference_repeats"), [(1, 1), (60, 1), (1, 60), (60, 70)]
)
def test_reads_the_reference_then_the_reply_cut_longest_first(
    tiny_bleurt, reply_repeats, reference_repeats
):
    folder, model = tiny_bleurt
    pieces = SentencePieceProcessor(model_file=str(folder / "spm.model"))
    reply, reference = REPLIES[0] * reply_repeats, REPLIES[1] * reference_repeats
    first, second = pieces.encode(reference), pieces.encode(reply)
    while len(first) + len(second) > 509:
        (first if len(first) > len(second) else second).pop()
    ids = [pieces["[CLS]"], *first, pieces["[SEP]"], *second, pieces["[SEP]"]]
    segments = [0] * (len(first) + 2) + [1] * (len(second) + 1)
    expected = model(torch.tensor([ids]), token_type_ids=torch.tensor([segments])).logits.item()

    result = bleurt([reply, *REPLIES[2:]], [reference], folder)
    assert result.matrix[0][0] == pytest.approx(expected, abs=1e-4)
    assert result.truncated_replies == (reply_repeats > 1)
    assert result.truncated_references == (reference_repeats > 1)
    assert "model:tiny-bleurt@" in result.signature


def test_loads_a_plain_bert_checkpoint(tmp_path):
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification

    shutil.copy(hf_hub_download("distilbert/distilbert-base-uncased", "vocab.txt"), tmp_path)
    torch.manual_seed(0)
    config = BertConfig(
        hidden_size=24,
        num_hidden_layers=1,
        intermediate_size=32,
        num_labels=1,
        initializer_range=0.3,
    )
    model = BertForSequenceClassification(config).eval()
    model.save_pretrained(tmp_path)
    inputs = AutoTokenizer.from_pretrained(tmp_path)(REPLIES[1], REPLIES[0], return_tensors="pt")
    expected = model(**inputs).logits.item()
    assert bleurt(REPLIES[:1], REPLIES[1:2], tmp_path).value == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("fault", ["missing", "extra"])
def test_refuses_a_checkpoint_that_leaves_a_weight_unloaded(tiny_bleurt, tmp_path, fault):
    folder = shutil.copytree(tiny_bleurt[0], tmp_path / "faulty")
    weights = torch.load(folder / "pytorch_model.bin")
    if fault == "missing":
        del weights["bleurt.pooler.dense.bias"]
    else:
        weights["bleurt.encoder.layer.2.output.dense.bias"] = torch.zeros(32)
    torch.save(weights, folder / "pytorch_model.bin")
    with pytest.raises(click.ClickException, match=r"leaves 1 weight.*dense\.bias"):
        bleurt(REPLIES, REPLIES, folder)


def test_refuses_a_known_checkpoint_that_misses_its_published_outputs(tiny_bleurt, tmp_path):
    folder = shutil.copytree(tiny_bleurt[0], tmp_path / "BLEURT-20-D6")
    with pytest.raises(click.ClickException, match=r"published output is 0\.964"):
        bleurt(REPLIES, REPLIES, folder)


@pytest.mark.parametrize(("scale", "passes"), [(0.1, True), (1000, False)])
def test_bfloat16_is_used_only_if_it_passes_the_check(tiny_bleurt, tmp_path, caplog, scale, passes):
    folder = shutil.copytree(tiny_bleurt[0], tmp_path / "scaled")
    weights = torch.load(folder / "pytorch_model.bin")
    weights["classifier.weight"] *= scale  # The rounding errors grow with the outputs.
    torch.save(weights, folder / "pytorch_model.bin")
    exact, fast = (bleurt(REPLIES, REPLIES[:1], folder, fast=fast) for fast in (None, "always"))
    if passes:
        assert fast.signature == exact.signature.replace("|v:", "|precision:bfloat16|v:")
        assert 0 < abs(fast.value - exact.value) < 0.01
    else:
        assert fast == exact and "computed in full precision" in caplog.text


def test_a_cut_off_download_is_named(tiny_bleurt, tmp_path):
    folder = shutil.copytree(tiny_bleurt[0], tmp_path / "cut")
    (folder / "pytorch_model.bin").write_bytes(b"PK\x03\x04")
    with pytest.raises(click.ClickException, match=r"Cannot load the model .*cut.*whole model"):
        bleurt(REPLIES, REPLIES, folder)


def test_the_real_checkpoint_gives_its_published_outputs():
    try:
        hf_hub_download("lucadiliello/BLEURT-20-D6", "config.json")
    except OSError:
        pytest.skip("the real BLEURT-20-D6 checkpoint cannot be downloaded here")
    bird = "a bird chirps by the window"
    result = tom_cmv.score(
        [bird, "this looks like a random sentence"], [bird, "this is a random sentence"], "bleurt"
    )["bleurt"]
    assert result.matrix[0][0] == pytest.approx(0.963693, abs=0.01)
    assert result.matrix[1][1] == pytest.approx(0.789547, abs=0.01)
