"""The faster routes give the stock model's values, whichever of them this machine would choose."""

import copy

import click
import numpy as np
import pytest
import torch
import transformers

import tom_cmv
from tests.support import REPLIES
from tom_cmv.metrics.definitions.moverscore import MoverScore
from tom_cmv.metrics.scoring import Case, score_batch
from tom_cmv.support import products
from tom_cmv.support.attention import skip_unread_work
from tom_cmv.support.products import ONEDNN_ROUTES, fastest_routes

needs_onednn = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN"
)


@needs_onednn
@pytest.mark.parametrize("route", ONEDNN_ROUTES)
@pytest.mark.parametrize("shape", [(1, 1), (2, 12), (7, 31), (50,)])
@pytest.mark.parametrize("has_bias", [True, False])
def test_each_route_gives_torchs_outputs_and_gradients(route, shape, has_bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(40, 72, bias=has_bias).requires_grad_(False)
    inputs, upstream = torch.randn(*shape, 40, requires_grad=True), torch.randn(*shape, 72)
    ours, stock = route(inputs, layer.weight, layer.bias), layer(inputs)
    torch.testing.assert_close(ours, stock)
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, upstream) for y in (ours, stock)))


@needs_onednn
@pytest.mark.parametrize("route", ONEDNN_ROUTES)
def test_a_metric_gives_the_same_values_by_each_route(route, monkeypatch):
    def by(name, product):
        def counting(*arguments):
            used.add(name)
            return product(*arguments)

        monkeypatch.setattr(products, "fastest_routes", lambda threads: {1: counting})
        monkeypatch.setenv("TOM_CMV_CACHE_GB", "0")
        metric = MoverScore("cpu", None)  # A new one remembers no text.
        return score_batch(metric, [Case(REPLIES[:3], REPLIES[3:])])[0].matrix

    used = set()
    np.testing.assert_allclose(
        by("route", route), by("stock", torch.nn.functional.linear), atol=1e-5
    )
    assert used == {"route", "stock"}


def test_the_trial_leaves_a_seeded_models_random_numbers_alone():
    before = torch.get_rng_state()
    fastest_routes.__wrapped__(1)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("model_type", ["bert", "rembert", "roberta", "distilbert", "mpnet"])
@pytest.mark.parametrize("attention", ["eager", None])
def test_a_classifier_that_skips_work_gives_the_same_logits_and_gradients(model_type, attention):
    torch.manual_seed(0)
    shape = {"hidden_size": 24, "num_attention_heads": 3, "num_hidden_layers": 3, "vocab_size": 30}
    config = transformers.AutoConfig.for_model(model_type, **shape)
    stock = transformers.AutoModelForSequenceClassification.from_config(
        config, attn_implementation=attention
    ).eval()
    for weights in stock.parameters():  # The biases start at 0, which would hide their absence.
        torch.nn.init.normal_(weights, std=0.3)
    ours = copy.deepcopy(stock)
    skip_unread_work(ours)
    vectors = stock.get_input_embeddings()(torch.randint(3, 30, (3, 9)))
    mask = (torch.arange(9) < torch.tensor([[9], [5], [2]])).long()

    def logits_and_gradient(model):
        logits = model(inputs_embeds=vectors, attention_mask=mask).logits
        return logits, torch.autograd.grad(logits[:, 0].sum(), vectors)

    torch.testing.assert_close(logits_and_gradient(ours), logits_and_gradient(stock))


@pytest.fixture
def card_without_kernels(monkeypatch):
    """Torch lists a card, as it does an old one, and this build fails on whatever it is given."""
    if torch.cuda.is_available():
        pytest.skip("this machine has a card that works")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


def test_a_card_that_cannot_compute_is_passed_over(card_without_kernels, caplog):
    # No other test names this device, so the metric is not loaded yet.
    result = tom_cmv.score(REPLIES[:1], REPLIES[:1], "moverscore", device="AUTO")
    assert result["moverscore"].value == pytest.approx(1, abs=1e-3)
    assert "cannot compute on cuda" in caplog.text


def test_a_card_that_cannot_compute_is_refused_by_name(card_without_kernels):
    with pytest.raises(click.ClickException, match="cannot compute on cuda:0"):
        tom_cmv.score(REPLIES, REPLIES, "moverscore", device="cuda:0")
