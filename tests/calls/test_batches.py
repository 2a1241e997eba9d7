"""Running out of memory, with a stand-in for a model on a full GPU."""

from types import SimpleNamespace

import pytest
import torch

from tom_cmv.support.batches import outputs

ROWS = [[number] * 4 for number in range(8)]


class OnFullCard:
    config = SimpleNamespace(pad_token_id=0)

    def __init__(self, room, error):
        self.room, self.error, self.sizes = room, error, []
        self.device = torch.device("meta")  # any device that is not the CPU

    def to(self, device):
        self.device = torch.device(device)

    def __call__(self, input_ids, attention_mask):
        self.sizes.append(len(input_ids))
        if self.device.type != "cpu" and len(input_ids) > self.room:
            raise self.error
        return (torch.zeros(len(input_ids)) if input_ids.is_meta else input_ids[:, 0],)


def test_batches_halve_until_they_fit():
    model = OnFullCard(2, torch.OutOfMemoryError())
    assert sorted(index for index, _ in outputs(model, ROWS)) == list(range(8))
    assert model.sizes == [8, 4, 2, 2, 2, 2] and model.device.type == "meta"


def test_when_one_row_is_too_much_it_goes_on_with_the_cpu(caplog):
    model = OnFullCard(0, RuntimeError("MPS backend out of memory"))
    assert {index: float(value) for index, value in outputs(model, ROWS)} == {
        n: n for n in range(8)
    }
    assert "goes on with the CPU" in caplog.text


def test_another_fault_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="shapes"):
        list(outputs(OnFullCard(0, RuntimeError("shapes differ")), ROWS))
