"""The disk cache, and the encodings in it."""

import os
import subprocess
import sys

import pytest
import torch

import tom_cmv
from tests.support import REPLIES, command
from tom_cmv.metrics.catalogue import load_metric
from tom_cmv.metrics.definitions.moverscore import MoverScore
from tom_cmv.metrics.scoring import Case, score_batch
from tom_cmv.support.cache import DiskCache, entries


@pytest.fixture
def encoded():
    """The number of texts that have gone through any model."""
    counts = []

    def count(module, inputs, output):
        if hasattr(output, "last_hidden_state") and hasattr(module, "embeddings"):
            counts.append(len(output.last_hidden_state))

    with torch.nn.modules.module.register_module_forward_hook(count):
        yield counts


def test_a_later_run_encodes_only_replies_and_what_was_damaged(encoded):
    case = Case(["Who pays?"], REPLIES)

    def texts_encoded_by_a_new_run():
        encoded.clear()
        assert score_batch(MoverScore(None, None), [case])[0].value == pytest.approx(
            value, abs=1e-5
        )
        return sum(encoded)

    value = score_batch(load_metric("moverscore"), [case])[0].value
    assert texts_encoded_by_a_new_run() == 1
    cut, flipped, *_ = (entry.path for entry in entries("encodings"))
    cut.write_bytes(cut.read_bytes()[:999])
    flipped.write_bytes(flipped.read_bytes().replace(b"\x3c", b"\x3d", 9))
    assert texts_encoded_by_a_new_run() == 3
    assert texts_encoded_by_a_new_run() == 1


def test_precisions_do_not_share_entries():
    for fast in (None, "always"):
        tom_cmv.score(["a"], ["b"], "moverscore", fast=fast)
    assert len(list(entries())) == 2


def test_it_stays_within_its_size_and_keeps_what_is_used(monkeypatch):
    monkeypatch.setenv("TOM_CMV_CACHE_GB", "0.0001")
    cache = DiskCache("scores", "test")
    for key in range(100):
        cache.put(key, bytes(4000))
        for entry in entries():  # the clock may be too coarse to order them
            os.utime(entry.path, (entry.last_used - 1,) * 2)
        assert cache.get(0) and sum(entry.size for entry in entries()) <= 100_000
    assert cache.get(99) and cache.get(1) is None


def test_two_processes_can_write_read_and_trim_at_once(monkeypatch):
    monkeypatch.setenv("TOM_CMV_CACHE_GB", "0.002")
    code = """
from tom_cmv.support.cache import DiskCache
cache, hits = DiskCache("scores", "test"), 0
for turn in range(300):
    value = bytes([turn % 50]) * 50_000
    cache.put(turn % 50, value)
    assert cache.get(turn % 50) in (value, None)
    hits += cache.get(turn % 50) == value
assert hits > 200
"""
    both = [subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) for _ in "ab"]
    assert [(p.communicate()[1], p.returncode) for p in both] == [(b"", 0)] * 2


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TOM_CMV_HOME", str(tmp_path / "file"))
    assert tom_cmv.score(["a"], ["a"], "moverscore")["moverscore"].value > 0.99
    assert "Cannot write to the cache" in caplog.text


def test_the_command_shows_clears_and_fetches(tmp_path, monkeypatch):
    DiskCache("encodings", "test").put("key", bytes(300_000))
    (mine := tmp_path / "home" / "cache" / "mine.txt").touch()
    assert "0.3 MB" in command("cache").output
    assert "Cleared 0.3 MB" in command("cache", "clear").output
    assert mine.exists() and not list(entries())
    assert "Ready: moverscore|" in command("cache", "fetch", "--metrics", "moverscore").output
    monkeypatch.setenv("TOM_CMV_CACHE_GB", "lots")
    assert "Give a number of gigabytes" in command("cache").output
