"""The Python API from many threads, on objects whose caches and lazy parts are still cold."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch

from dajare_rl import Detector, Rewriter

TEXTS = [
    "電車で会社に行った。",
    "ＡＩが3時にcoffeeを淹れた😋",
    "朝は晴れていた。猫が寝転んだ。",
    "アルミ缶の上にあるミカン",
]


@pytest.fixture
def restless():
    """Threads swap far more often than they would, so that a race has many chances."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def calls(rewriter, detector):
    return [
        call
        for seed in (0, 1)
        for text in TEXTS
        for call in (
            partial(rewriter.generate, text, n=12, seed=seed, sample=True),
            partial(detector.detect, [text, *TEXTS]),
        )
    ]


def test_threads_get_what_one_thread_gets(rewriter, restless):
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda call: call(), calls(Rewriter.load(), Detector.load())))
    assert together == [call() for call in calls(rewriter, Detector.load())]
    assert together[:8] != together[8:], "the seed changed nothing, so this would not notice a shared generator"


def test_the_seed_owes_nothing_to_the_global_generators_and_leaves_them_alone(rewriter):
    results = []
    for other in (1, 2):
        random.seed(other)
        before = random.getstate(), torch.manual_seed(other).get_state().tolist()
        results.append(rewriter.generate_many(TEXTS[:2], n=12, seed=5))
        assert (random.getstate(), torch.get_rng_state().tolist()) == before
    assert results[0] == results[1]
