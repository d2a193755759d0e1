import os
import shutil
import signal

import numpy as np
import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

from dajare_rl.assets import MODELS
from dajare_rl.data.pairs import parse_pair
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.free_policy import FreePolicy
from dajare_rl.generation.head import new_head
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.policy import Policy
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.torch_network import TorchNetwork
from dajare_rl.rewriter import Rewriter

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PAIRS = [
    ("傘", "かさば", "雨なので［かさばる］傘を持った。", "3"),
    ("傘", "重な", "傘を忘れた。［不運が重なる。］", "2"),
    ("猫", "寝転", "猫が［横になった→寝転んだ］。", "2"),
    ("ステーキ", "素敵", "［素敵な］ステーキを焼いた。", "3"),
    ("日", "ひそか", "［ひそかに］その日を待った。", "1"),
    ("秋", "明らか", "［明らかに、］秋が来た。", "3"),
]


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon([parse_pair(dict(zip(["anchor", "echo", "sentence", "fit"], row, strict=True))) for row in PAIRS])


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A random two-layer GPT-2 with the real tokenizer. Its weights are large, so that context changes its choices."""
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    shape = {"n_positions": 256, "n_embd": 32, "n_layer": 2, "n_head": 2, "initializer_range": 0.2}
    GPT2LMHeadModel(GPT2Config(vocab_size=16000, bos_token_id=1, eos_token_id=2, **shape)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODELS["base"]).save_pretrained(folder)
    return folder


@pytest.fixture
def tiny(tiny_folder):
    return LanguageModel.load(tiny_folder)


@pytest.fixture
def tiny_policy(tiny, lexicon):
    network = TorchNetwork(tiny.causal_lm, tiny.format)
    return Policy(network, new_head(), DecodingConfig(), lexicon, lambda puns: np.zeros(len(puns), np.float32))


@pytest.fixture
def free_policy(tiny):
    return FreePolicy(tiny.causal_lm, tiny.format, DecodingConfig(plan=False, max_new_tokens=12))


@pytest.fixture(scope="session")
def rewriter():
    return Rewriter.load()


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("DAJARE_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on PATH, and DAJARE_CHROMIUM does not name it")
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts a background job with SIGINT ignored, and the tests' own processes would inherit that."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
