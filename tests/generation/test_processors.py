import math
from dataclasses import replace

import pytest
import torch

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.controls import Controls
from dajare_rl.generation.processors import EchoTrie, PunBonus, RepeatBanned, RepeatPenalty, TopKTruncation
from dajare_rl.generation.trie import Trie

INF = math.inf
SCORES = torch.arange(10.0)[None]
HISTORY = torch.tensor([[3, 1, 7, 5, 8, 9]])  # padding, a prompt that holds 7, [SEP], then 8 and 9 written


def test_top_k_filters_before_it_truncates():
    assert TopKTruncation(2, forbidden=[9])(HISTORY, SCORES).tolist() == [[-INF] * 7 + [7, 8, -INF]]


def test_only_the_rewrite_is_history(tiny):
    assert RepeatBanned(tiny.format)(HISTORY, SCORES).tolist() == [[*range(8), -INF, -INF]]
    assert RepeatPenalty(tiny.format, 0.5)(HISTORY, SCORES).tolist() == [[*range(8), 7.5, 8.5]]


@pytest.mark.parametrize(("skip_repeats", "repeated"), [(False, 2.0), (True, 0.0)])
def test_the_bonus_scores_the_rewrite_plus_each_token(tiny, skip_repeats, repeated):
    format = tiny.format
    (cat,), (dog,) = format.encode("猫"), format.encode("犬")
    scores = torch.full((1, 16000), -INF)
    scores[0, [cat, dog]] = 0.0
    table = {"猫猫": 1.0, "猫犬": 0.25}
    bonus = PunBonus(format, lambda texts: [table[text] for text in texts], 2.0, skip_repeats)
    steered = bonus(torch.tensor([(*format.prompt("鳥", plan=False), cat)]), scores)
    assert steered[0, [cat, dog]].tolist() == [repeated, 0.5]
    assert steered.isfinite().sum() == 2


def test_the_trie_holds_the_plan_and_then_lets_go():
    trie = EchoTrie({(1, 4): Trie([(7, 5), (8, 9, 5)])}, prompt_length=3, pad=3, forbidden=[5])

    def allowed(*written):
        return trie(torch.tensor([(3, 1, 4, *written)]), SCORES).isfinite().nonzero()[:, 1].tolist()

    assert [allowed(), allowed(8), allowed(7)] == [[7, 8], [9], [5]]
    assert allowed(7, 5) == [0, 1, 2, 3, 4, 6, 7, 8, 9]


def test_processors_work_in_model_generate(tiny_policy):
    sources, format = ["傘を買った。", "今夜は家でステーキを食べる。"], tiny_policy.format
    batch = format.tokenizer.pad({"input_ids": [list(tiny_policy.prompt(s)) for s in sources]}, padding_side="left")
    output = tiny_policy.model.generate(
        **batch.convert_to_tensors("pt"), logits_processor=tiny_policy.processors(sources), do_sample=True,
        num_return_sequences=3, max_new_tokens=30, pad_token_id=format.pad,
    )  # fmt: skip
    cues = [format.tokenizer.decode(row).split("[CLS]")[1].split("[SEP]")[0] for row in output]
    assert set(cues[:3]) <= {"かさばる傘", "不運が重なる。"}
    assert cues[3:] == ["素敵なステーキ"] * 3
    assert format.rewrite_in(tuple(output[3].tolist())) == "今夜は家で素敵なステーキを食べる。"


def test_a_hard_limit_holds_in_model_generate(tiny_policy):
    source, format = "傘を買った。", tiny_policy.format
    output = tiny_policy.model.generate(
        torch.tensor([tiny_policy.prompt(source)]), do_sample=True, num_return_sequences=6, max_new_tokens=30,
        logits_processor=tiny_policy.processors([source], Controls(form="closing")), pad_token_id=format.pad,
    )  # fmt: skip
    assert {format.rewrite_in(tuple(row.tolist())) for row in output} == {"傘を買った。不運が重なる。"}


def test_banned_never_repeats(free_policy):
    def repeats(repeat):
        policy = replace(free_policy, decoding=DecodingConfig(plan=False, repeat=repeat, top_k=1, max_new_tokens=40))
        (episode,) = policy.roll_out(["猫だ"], 0)
        return len(episode.actions) - len(set(episode.actions))

    assert repeats("allow") > 0
    assert repeats("ban") == 0
