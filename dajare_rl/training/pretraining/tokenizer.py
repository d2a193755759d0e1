"""A unigram tokenizer with byte fallback and rinna's control ids, whose pieces are learned inside phrases."""

import io
from collections import Counter
from collections.abc import Iterator

import sentencepiece
from tokenizers import Tokenizer, decoders, models, normalizers
from transformers import PreTrainedTokenizerFast

from dajare_rl.errors import DajareError


def train_tokenizer(parts: Counter[str], most_pieces: int, positions: int) -> PreTrainedTokenizerFast:
    """`parts` counts the contents and the suffixes of phrases, so no piece joins a word to its particle."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=_rows(parts), input_format="tsv", model_writer=model, vocab_size=most_pieces,
            hard_vocab_limit=False, character_coverage=0.9998, byte_fallback=True, add_dummy_prefix=False,
            split_digits=True, normalization_rule_name="identity", max_sentencepiece_length=8, num_threads=1,
            pad_id=3, pad_piece="[PAD]", control_symbols=["[CLS]", "[SEP]", "[MASK]"], minloglevel=2,
        )  # fmt: skip
    except RuntimeError as error:
        if "required_chars" not in str(error):
            raise DajareError(f"cannot train a tokenizer on this text: {' '.join(str(error).split())}") from error
        enough = len(set("".join(parts))) + 256 + 7
        raise DajareError(f"a vocabulary of {most_pieces} cannot hold the text's characters; {enough} can") from error
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    vocabulary = [(pieces.id_to_piece(i), pieces.get_score(i)) for i in range(len(pieces))]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=0, byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Replace(" ", "▁")])
    # Bytes first: a text with few spaces gives no piece for ▁, which is then spelled in bytes.
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Replace("▁", " "), decoders.Fuse()])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=positions, unk_token="<unk>", bos_token="<s>", eos_token="</s>",
        pad_token="[PAD]", cls_token="[CLS]", sep_token="[SEP]", mask_token="[MASK]",
    )  # fmt: skip


def _rows(parts: Counter[str]) -> Iterator[str]:
    """Seed pieces come from what repeats across rows, whatever the counts, so a frequent part is listed twice."""
    for text, count in parts.items():
        if text.strip():
            yield from [f"{text}\t{count // 2}"] * 2 if count > 1 else [f"{text}\t1"]
