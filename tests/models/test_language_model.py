import json
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from peft import AutoPeftModelForCausalLM, PeftModel
from tokenizers import Tokenizer
from tokenizers.models import Unigram
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

from dajare_rl.assets import MODELS
from dajare_rl.errors import DajareError
from dajare_rl.io.folders import staged
from dajare_rl.models.language_model import LanguageModel, hidden_states
from dajare_rl.models.prompt import PromptFormat, find

CPU = torch.device("cpu")
ROW = (1, 500, 600, 700)


@given(st.lists(st.sampled_from(["[SEP]", "</s>", "<s>", "[CLS]", "[PAD]", "<unk>", "猫", "😂", "[", "鱚"])))
def test_control_tokens_in_text_stay_text(rewriter, pieces):
    format, text = rewriter.policy.format, "".join(pieces)
    assert min(format.encode(text), default=7) > 6
    assert format.decode(format.encode(text)) == text


def test_the_episode_format(tiny):
    format = tiny.format
    ids = format.prompt("傘") + format.plan("かさばる") + format.answer("かさばる傘")
    assert format.tokenizer.decode(ids) == "<s>傘[CLS]かさばる[SEP]かさばる傘</s>"
    assert (format.rewrite_in(ids), format.rewrite_in(format.prompt("傘"))) == ("かさばる傘", "")


@pytest.mark.parametrize(("mark", "end"), [((2,), 2), ((2, 3), 5), ((9,), None), ((3, 1), None)])
def test_find(mark, end):
    assert find((1, 2, 4, 2, 3), mark) == end


def test_right_padding_changes_nothing(tiny):
    alone, padded = hidden_states(tiny.causal_lm, [ROW])[0], hidden_states(tiny.causal_lm, [ROW, ROW * 3])[0]
    torch.testing.assert_close(alone, padded[: len(ROW)], atol=1e-5, rtol=0)


@pytest.mark.parametrize("rank", [0, 2])
def test_a_saved_model_comes_back(tiny, tiny_folder, tmp_path, rank):
    tiny.make_trainable(rank, CPU)
    for parameter in tiny.network.parameters():
        parameter.data += parameter.requires_grad * 0.1 * torch.randn_like(parameter)
    tiny.settings = {"note": "猫"}
    tiny.save(tmp_path)
    loaded = LanguageModel.load(tmp_path)
    saved, back, before = (hidden_states(m.frozen(CPU), [ROW]) for m in (tiny, loaded, LanguageModel.load(tiny_folder)))
    assert loaded.settings == {"format_version": 2, "note": "猫"}
    assert (saved - back).abs().mean() < 0.1 * (saved - before).abs().mean()


def test_the_bundled_policy_loads_with_plain_peft():
    plain = PeftModel.from_pretrained(
        AutoModelForCausalLM.from_pretrained(MODELS["base"], dtype="float32"), MODELS["ppo"]
    )
    ids = torch.tensor([ROW])
    torch.testing.assert_close(plain(ids).logits, LanguageModel.load("ppo").network(ids).logits)


def test_a_newer_format_is_refused(tiny, tmp_path):
    tiny.save(tmp_path)
    (tmp_path / "dajare.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(DajareError, match="newer dajare-rl"):
        LanguageModel.load(tmp_path)


@pytest.mark.parametrize("name", ["adapter_config.json", "adapter_model.safetensors", "dajare.json"])
@pytest.mark.parametrize("content", [b"", b"{}", b"[]", b'{"r": 2'])
def test_a_damaged_file_is_refused_in_a_line(tiny, tmp_path, name, content):
    tiny.make_trainable(2, CPU)
    tiny.save(tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DajareError, match=str(tmp_path)):
        LanguageModel.load(tmp_path)


def test_an_adapter_finds_its_own_base_after_a_move(tiny_folder, tmp_path):
    shutil.copytree(tiny_folder, tmp_path / "a/base")
    model = LanguageModel.load(tmp_path / "a/base")
    model.make_trainable(2, CPU)
    with staged(tmp_path / "a/policy") as stage:
        model.save(stage)
    (tmp_path / "a").rename(tmp_path / "b")
    assert LanguageModel.load(tmp_path / "b/policy").base == str(tmp_path / "b/base")

    (tmp_path / "b/base/config.json").write_text("{}")
    with pytest.raises(DajareError, match="is another"):
        LanguageModel.load(tmp_path / "b/policy")
    shutil.copytree(tiny_folder, tmp_path / "a/base")  # as if the policy had moved alone, to beside a stranger
    assert LanguageModel.load(tmp_path / "b/policy").base == str(tmp_path / "a/base")


def test_a_saved_adapter_opens_with_peft_alone(tmp_path):
    LanguageModel.load("sft").save(tmp_path)
    assert AutoPeftModelForCausalLM.from_pretrained(tmp_path).config.n_layer == 8
    assert json.loads((tmp_path / "dajare.json").read_bytes())["base"] == "base"


def test_a_tokenizer_with_no_marks_whose_unknown_is_eos():
    pieces = [(piece, -1.0) for piece in ["<unk>", "<s>", "</s>", *"\n:洒落書換猫"]]
    names = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    format = PromptFormat(PreTrainedTokenizerFast(tokenizer_object=Tokenizer(Unigram(pieces, unk_id=2)), **names))
    assert format.encode("猫鰤") == (9, 0)
    assert format.rewrite_in(format.prompt("猫") + format.plan("猫") + format.answer("猫")) == "猫"
