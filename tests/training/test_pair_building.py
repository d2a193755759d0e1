import io
import json
import shutil
from dataclasses import replace

import pytest
import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

from dajare_rl.assets import MODELS
from dajare_rl.cli import main
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_table
from dajare_rl.training.pair_building.builder import PROBE, build_pairs
from dajare_rl.training.pair_building.config import PairsConfig
from dajare_rl.training.pair_building.translation import Marian

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

FUTON, CAT, CAN = "布団が吹っ飛んだ。", "猫が寝込んだ。", "アルミ缶の上にあるミカン"
PLAIN = {
    PROBE: PROBE,
    FUTON: "寝具が強い風で遠くへ飛ばされた。",
    CAT: "猫が病気になった。",
    CAN: "金属の容器の上に果物が置かれている。",
}
ENGLISH = dict(zip(PLAIN, ["I drink coffee.", "The bedding blew away.", "A cat fell ill.", "On a can."], strict=True))


def teach_marian(folder, lessons):
    """A real Marian model and tokenizer, trained until they know these translations by heart."""
    folder.mkdir()
    vocabulary = ["</s>", "<unk>", ">>jpn<<"]
    for name, texts in {"source.spm": lessons.keys(), "target.spm": lessons.values()}.items():
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=model, model_type="char", character_coverage=1.0, minloglevel=2
        )
        (folder / name).write_bytes(model.getvalue())
        vocabulary += sorted(set("▁" + "".join(texts).replace(" ", "")) - set(vocabulary))
    (folder / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate([*vocabulary, "<pad>"])}))
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))
    shape = {"layers": 1, "attention_heads": 2, "ffn_dim": 32}
    config = MarianConfig(
        vocab_size=len(tokenizer), d_model=32, max_position_embeddings=48, dropout=0.0, scale_embedding=True,
        pad_token_id=tokenizer.pad_token_id, decoder_start_token_id=tokenizer.pad_token_id, init_std=0.1,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in shape.items()},
    )  # fmt: skip
    torch.manual_seed(0)
    model = MarianMTModel(config)
    batch = tokenizer(list(lessons), text_target=list(lessons.values()), padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(120):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    model.generation_config.num_beams = 4
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def marians(tmp_path_factory):
    root = tmp_path_factory.mktemp("marian")
    back = {ENGLISH[pun]: plain for pun, plain in PLAIN.items()}
    return teach_marian(root / "ja-en", ENGLISH), teach_marian(root / "en-ja", back)


def config_for(folder, lines, name="puns.txt", **settings):
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return PairsConfig(input=folder / name, output=folder / "pairs.tsv", **settings)


def pairs_in(path):
    return [(row["source"], row["pun"]) for row in read_table(path, ["source", "pun"])]


def alike(firsts, seconds):
    return [0.79 if "関係" in a + b else 0.8 for a, b in zip(firsts, seconds, strict=True)]


def look_up(texts):
    return [PLAIN[text] for text in texts]


@pytest.mark.parametrize("beams", [None, 1])
def test_marian_translates_in_order_and_gives_nothing_for_what_it_cannot_take(marians, beams):
    translate = Marian.load(marians[0], beams=beams, batch_size=2)
    assert translate([CAN, "", FUTON, "猫" * 60, CAT]) == [ENGLISH[CAN], "", ENGLISH[FUTON], "", ENGLISH[CAT]]


def test_a_translation_that_does_not_end_is_none(marians):
    translate = Marian.load(marians[0], beams=1)
    translate.model.generation_config.max_length = 20
    assert translate([FUTON, CAT]) == ["", ENGLISH[CAT]]


def test_the_model_reads_its_tag_as_a_tag_and_a_users_text_as_text(marians):
    translate, seen = Marian.load(marians[0], ">>jpn<<", beams=1), []
    translate.model.get_encoder().embed_tokens.register_forward_pre_hook(lambda _, ids: seen.append(ids[0].tolist()))
    translate(["猫</s>x"])
    [ids] = seen[0]
    assert ids[0] == 2 and ids.count(translate.tokenizer.eos_token_id) == 1
    with pytest.raises(DajareError, match="no language tag >>fra<<"):
        Marian.load(marians[0], ">>fra<<")


@pytest.mark.parametrize("name", ["source.spm", "vocab.json", "model.safetensors"])
@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_model_is_named(marians, tmp_path, name, damage):
    file = shutil.copytree(marians[0], tmp_path / "model") / name
    file.unlink() if damage == "missing" else file.write_bytes(file.read_bytes()[:50])
    with pytest.raises(DajareError, match="cannot load the translation model"):
        Marian.load(str(file.parent))


def test_the_command_with_real_models(marians, tmp_path, capsys):
    config = config_for(tmp_path, [FUTON, CAT, CAN])
    # The bundled model, mean-pooled, stands in for the encoder that would need a download.
    models = f"--forward {marians[0]} --back {marians[1]} --encoder {MODELS['base']} --min_similarity 0"
    assert main(f"build-pairs --input {config.input} --output {config.output} {models}".split()) == 0
    out, err = capsys.readouterr()
    assert pairs_in(config.output) == [(PLAIN[FUTON], FUTON), (PLAIN[CAN], CAN)]
    assert json.loads(out)["kept"] == 2 and json.loads(out)["dropped"]["min_length"] == 1 and err == ""


def test_each_check_drops_its_own(tmp_path, capsys):
    returns = {
        PROBE: PROBE,
        FUTON: "寝具が強い風で遠くへ飛んだよ！",  # 15 characters
        CAT: "猫が病気になって休んでいる。",  # 14
        CAN: "アルミ缶の上にあるミカンを見た。",
        "イルカはいるか": "これは元の文と何の関係もない話だ。",
        "電話に誰も出んわ": "Nobody answers the phone.",
    }
    lines = [*list(returns)[1:], "今日は天気が良い。", "ｱﾙﾐ缶の上にあるﾐｶﾝ", "English", "長" * 201, "猫\0猫"]
    config = config_for(tmp_path, lines)
    summary = build_pairs(config, lambda texts: [returns[text] for text in texts], alike)
    assert (summary.puns, summary.kept) == (10, 1)
    assert summary.dropped == {
        "bad_line": 3, "duplicate": 1, "min_pun_score": 1, "untranslated": 1,
        "min_length": 1, "max_source_score": 1, "min_similarity": 1,
    }  # fmt: skip
    [row] = read_table(config.output, ["source", "pun"])
    assert (row["source"], row["pun"], row["similarity"]) == ("寝具が強い風で遠くへ飛んだよ!", FUTON, "0.8")
    assert float(row["source_score"]) <= 0.2 and float(row["pun_score"]) >= 0.8
    assert "line 8: not Japanese" in capsys.readouterr().err


def test_a_line_that_breaks_the_reader_or_the_translator_costs_only_itself(tmp_path, capsys):
    lines = [json.dumps(FUTON), "{broken", json.dumps("イルカはいるか"), '"\\ud800猫"', json.dumps(CAN)]
    config = config_for(tmp_path, lines, "puns.jsonl")
    summary = build_pairs(config, look_up, alike)
    assert [pun for _, pun in pairs_in(config.output)] == [FUTON, CAN]
    assert (summary.dropped["bad_line"], summary.dropped["untranslated"]) == (2, 1)
    assert "cannot translate 'イルカはいるか'" in capsys.readouterr().err


def test_an_interrupted_job_keeps_its_pairs_and_is_not_overwritten(tmp_path):
    def until_the_can(texts):
        if CAN in texts:
            raise KeyboardInterrupt
        return look_up(texts)

    config = config_for(tmp_path, [FUTON] * 8 + [CAN], batch_size=1)
    with pytest.raises(KeyboardInterrupt, match="1 pairs up to line 8"):
        build_pairs(config, until_the_can, alike)
    with pytest.raises(DajareError, match="already exists"):
        build_pairs(config, look_up, alike)
    assert pairs_in(config.output) == [(PLAIN[FUTON], FUTON)]


def test_a_faulty_translator_shows_before_the_job(tmp_path, capsys):
    config = config_for(tmp_path, [FUTON])
    with pytest.raises(DajareError, match="the translator fails"):
        build_pairs(config, lambda texts: 1 / 0, alike)
    for number, nonsense in enumerate(["the the the", "関係関係"]):
        build_pairs(replace(config, output=tmp_path / f"{number}.csv"), lambda _, text=nonsense: [text], alike)
        assert f"comes back as {nonsense!r}" in capsys.readouterr().err
    assert not config.output.exists()
