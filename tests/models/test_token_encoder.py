import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertJapaneseTokenizer, BertModel, T5Config, T5Model

from dajare_rl.assets import MODELS
from dajare_rl.models.encoders import TokenEncoder

CPU = torch.device("cpu")
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "橋", "を", "渡", "##る", "1", "の", "川", "。"]


@pytest.fixture(scope="module")
def japanese_bert(tmp_path_factory):
    """Its tokenizer gives no offsets and names no limit, and the model has only 16 positions."""
    folder = tmp_path_factory.mktemp("bert")
    (folder / "vocab.txt").write_text("\n".join(PIECES), encoding="utf-8")
    mecab = {"word_tokenizer_type": "mecab", "mecab_kwargs": {"mecab_dic": "unidic_lite"}}
    BertJapaneseTokenizer(str(folder / "vocab.txt"), **mecab).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(PIECES), max_position_embeddings=16, **shape)).save_pretrained(folder)
    return TokenEncoder.load(str(folder), CPU)


def test_offsets_are_found_for_a_tokenizer_that_gives_none(japanese_bert):
    texts = ["１の 鉄道の橋を渡る", "橋"]
    pieces = {n: [texts[n][a:b] for a, b in tokens.spans] for n, tokens in japanese_bert.encode(texts)}
    assert pieces == {0: ["１", "の", "鉄", "の", "橋", "を", "渡", "る"], 1: ["橋"]}


def test_a_span_is_the_mean_of_its_tokens(japanese_bert):
    _, tokens = next(japanese_bert.encode(["橋を渡る"]))
    assert torch.equal(japanese_bert.encode_spans(["橋を渡る"], [(2, 4)])[0], tokens.vectors[2:].mean(0))


def test_a_span_past_the_models_limit_is_kept(japanese_bert):
    texts = ["川の" * 200 + word + "を渡る" for word in "橋川"]
    bridge, river = japanese_bert.encode_spans(texts, [(400, 401)] * 2, layer=0)
    assert torch.cosine_similarity(bridge, river, dim=0) < 0.9


def test_an_encoder_decoder_without_a_pad_token(tmp_path):
    T5Model(T5Config(vocab_size=16000, d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2)).save_pretrained(
        tmp_path
    )
    AutoTokenizer.from_pretrained(MODELS["base"], pad_token=None).save_pretrained(tmp_path)
    encoder = TokenEncoder.load(str(tmp_path), CPU)
    together = encoder.encode_spans(["長い長い橋を渡った", "橋だ"], [(4, 5), (0, 1)])
    assert torch.allclose(together[1], encoder.encode_spans(["橋だ"], [(0, 1)])[0], atol=0.05)
