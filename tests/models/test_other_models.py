"""Tiny random models with the architectures and tokenizer classes of real Japanese ones, through every stage."""

import io
import json

import pytest
import sentencepiece
import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from dajare_rl.assets import MODELS, PROMPTS
from dajare_rl.cli import main
from dajare_rl.errors import DajareError
from dajare_rl.generation.sampler import replay, sample
from dajare_rl.models.language_model import LanguageModel, all_logits, candidate_logits, hidden_states

SOURCE = "駅でAI搭載の傘と鰤を買った😂"
TEXT = [*PROMPTS.read_text(encoding="utf-8").splitlines()[:300], "駅でaiの傘を買った。かさばる。洒落書換:"]
SHAPE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
LLAMA_SHAPE = SHAPE | {"num_key_value_heads": 1, "intermediate_size": 32, "head_dim": 8}


def pieces(**options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXT), model_writer=model, character_coverage=1.0, minloglevel=2, **options
    )
    return model.getvalue()


def rinna(folder):
    control = ["[PAD]", "[CLS]", "[SEP]", "[MASK]"]
    (folder / "spiece.model").write_bytes(pieces(vocab_size=1200, control_symbols=control))
    names = dict(zip(["pad_token", "cls_token", "sep_token", "mask_token"], control, strict=True))
    settings = {"tokenizer_class": "T5Tokenizer", "extra_ids": 0, "do_lower_case": True, "bos_token": "<s>"} | names
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return AutoConfig.for_model("gpt2", vocab_size=1200, bos_token_id=1, eos_token_id=2, **SHAPE)


def abeja(folder):
    tokens = [*sorted(set("".join(TEXT)) - set(", ")), "<SP>", "<BR>", *(f"<|byte{n}|>" for n in range(256))]
    tokens += ["<|startoftext|>", "<|endoftext|>"]
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")
    (folder / "emoji.json").write_text('{"emoji": {}, "emoji_inv": {}}')
    ids = {"bos_token_id": len(tokens) - 2, "eos_token_id": len(tokens) - 1}
    return AutoConfig.for_model("gpt_neox_japanese", vocab_size=len(tokens), **ids, **SHAPE)


def llama(folder):
    (folder / "tokenizer.model").write_bytes(pieces(vocab_size=1400, model_type="bpe", byte_fallback=True))
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer"}')
    return AutoConfig.for_model("llama", vocab_size=1400, **LLAMA_SHAPE)


FAMILIES = {rinna: "T5Tokenizer", abeja: "GPTNeoXJapaneseTokenizer", llama: "LlamaTokenizer"}


@pytest.fixture(scope="module", params=FAMILIES, ids=lambda family: family.__name__)
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param.__name__)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(request.param(folder)).save_pretrained(folder)
    assert type(AutoTokenizer.from_pretrained(folder)) is getattr(transformers, FAMILIES[request.param])
    return folder


def test_text_never_ends_an_episode(folder):
    format = LanguageModel.load(folder).format
    ids = format.encode(SOURCE + "</s><|endoftext|>[SEP]")
    assert format.eos not in ids
    assert "ai" in format.decode(ids).lower()
    episode = format.prompt("傘を買った。") + format.plan("かさばる") + format.answer("かさばる傘を買った。")
    assert format.rewrite_in(episode) == "かさばる傘を買った。"


def test_warm_up_then_ppo_then_generate(folder, tmp_path, capsys):
    (tmp_path / "prompts.txt").write_text("\n".join(TEXT[:10]), encoding="utf-8")
    warm, run = str(tmp_path / "warm"), str(tmp_path / "run")
    assert main(["finetune", "--model", str(folder), "--output", warm, "--limit", "8", "--labels", "[]"]) == 0
    flags = "--ppo.episodes 8 --ppo.batch_size 4 --decoding.max_new_tokens 24 --reward.similarity 0 --threads 1"
    assert (
        main(["train", "--model", warm, "--output", run, "--prompts", f"{tmp_path}/prompts.txt", *flags.split()]) == 0
    )
    capsys.readouterr()
    assert main(["generate", SOURCE, "--model", run, "--json"]) == 0
    candidates = json.loads(capsys.readouterr().out)["candidates"]
    assert candidates
    assert all(set(SOURCE) < set(candidate["text"]) for candidate in candidates)


def saved(folder, kind, **settings):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=16000, initializer_range=0.5, **settings)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODELS["base"]).save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("gemma2", LLAMA_SHAPE | {"final_logit_softcapping": 2.0}),
        ("cohere", LLAMA_SHAPE | {"logit_scale": 0.25, "eos_token_id": 2}),
        ("granite", LLAMA_SHAPE | {"logits_scaling": 4.0}),
        ("bloom", SHAPE),
    ],
)
@torch.no_grad()
def test_our_logits_are_the_models_own(tmp_path, kind, settings):
    model, row = LanguageModel.load(saved(tmp_path, kind, **settings)).causal_lm, (1, 500, 600)
    states, own = hidden_states(model, [row])[0], model(torch.tensor([row])).logits[0]
    torch.testing.assert_close(all_logits(model, states), own)
    torch.testing.assert_close(candidate_logits(model, states, torch.tensor([[7, 9]] * 3)), own[:, [7, 9]])


HYBRIDS = {
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {
        "layer_types": ["linear_attention", "full_attention"],
        **{f"linear_{part}_head_dim": 8 for part in ("key", "value")},
        **{f"linear_num_{part}_heads": 2 for part in ("key", "value")},
    },
}


@pytest.mark.parametrize("kind", HYBRIDS)
@torch.no_grad()
def test_a_hybrid_model_samples_as_it_scores(tmp_path, kind):
    """The prompts differ in length, and rows leave the batch at different steps."""
    model = LanguageModel.load(
        saved(tmp_path, kind, **LLAMA_SHAPE | {"num_hidden_layers": 2} | HYBRIDS[kind])
    ).causal_lm
    episodes = sample(
        model, [(1, 500, 600, 700), (1, 800), (1, 800)], lambda ids, scores: scores, limits=[3, 6, 5], top_k=8,
        temperature=1.0, eos=2, pad=3, generator=torch.Generator().manual_seed(0),
    )  # fmt: skip
    replayed = replay(model, episodes, 1.0)[0]
    torch.testing.assert_close(replayed, torch.cat([e.log_probabilities for e in episodes]), atol=1e-3, rtol=0)


def test_a_frozen_copy_keeps_ropes_frequencies_exact(tmp_path, monkeypatch):
    monkeypatch.setattr("dajare_rl.models.language_model.fast_dtype", lambda device: torch.bfloat16)
    model = LanguageModel.load(saved(tmp_path, "llama", **LLAMA_SHAPE))
    frozen = model.frozen(torch.device("cpu"))
    assert frozen.dtype == torch.bfloat16
    torch.testing.assert_close(
        frozen.model.rotary_emb.inv_freq, model.causal_lm.model.rotary_emb.inv_freq, atol=0, rtol=0
    )


@pytest.mark.parametrize("kind", ["bert", "mamba"])
def test_a_model_that_we_would_run_wrongly_is_refused(tmp_path, kind):
    with pytest.raises(DajareError, match="cannot be a policy"):
        LanguageModel.load(saved(tmp_path, kind, **SHAPE))
