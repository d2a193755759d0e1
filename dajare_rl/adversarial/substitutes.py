"""The k words that might stand in each token's place, as ids in an encoder's vocabulary.

A token with no substitutes, such as a control token, has its own id k times, which gives it no direction to move in.
"""

from bisect import bisect_right
from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import BatchEncoding, PreTrainedTokenizerBase

from dajare_rl.models.language_model import LanguageModel, all_logits, by_length, hidden_states, positions_of

_BATCH_SIZE = 64
_NO_WORD = -1


@torch.no_grad()
def nearest_words(rows: Sequence[Sequence[int]], vectors: Tensor, control: Sequence[int], k: int) -> list[Tensor]:
    """For each row of ids, (tokens, k): the other words whose `vectors` are nearest by cosine."""
    nearest = torch.arange(len(vectors), device=vectors.device)[:, None].repeat(1, k)
    lengths = vectors.norm(dim=1).clamp(min=1e-12)
    used = sorted({word for row in rows for word in row} - set(control))
    for words in torch.tensor(used, dtype=torch.long, device=vectors.device).split(_BATCH_SIZE):
        scores = vectors[words] @ vectors.T / lengths
        scores[:, list(control)] = -torch.inf
        nearest[words] = scores.scatter_(1, words[:, None], -torch.inf).topk(k).indices
    nearest = nearest.cpu()
    return [nearest[list(row)] for row in rows]


@torch.no_grad()
def likely_words(
    texts: Sequence[str],
    tokens: BatchEncoding,
    tokenizer: PreTrainedTokenizerBase,
    language_model: LanguageModel,
    k: int,
    device: torch.device,
) -> list[Tensor]:
    """For each text, (tokens, k): the other words that the language model finds likeliest after the text so far.

    `tokens` are the texts as the encoder's `tokenizer` cuts them, with offsets. The language model may cut them
    elsewhere, so a token gets the guesses for the piece in which it starts.
    """
    network, start = language_model.frozen(device), language_model.format.start or (language_model.format.eos,)
    pieces = language_model.format.tokenizer(
        list(texts), add_special_tokens=False, truncation=True, max_length=positions_of(network) - 1,
        return_offsets_mapping=True,
    )  # fmt: skip
    words = _first_tokens(language_model.format.tokenizer, tokenizer).to(device)
    result = [torch.tensor(row, dtype=torch.long)[:, None].repeat(1, k) for row in tokens["input_ids"]]
    for batch in by_length([len(row) for row in pieces["input_ids"]], _BATCH_SIZE):
        states = hidden_states(network, [(*start, *pieces["input_ids"][index]) for index in batch])
        for index, state in zip(batch, states, strict=True):
            ends = [end for _, end in pieces["offset_mapping"][index]]
            places = {
                token: piece
                for token, (first, end) in enumerate(tokens["offset_mapping"][index])
                if first < end and (piece := bisect_right(ends, first)) < len(ends)
            }
            logits = all_logits(network, state[list(places.values())])[:, : len(words)]
            own = result[index][list(places), :1].to(device)
            guesses = logits.masked_fill((words == _NO_WORD) | (words == own), -torch.inf).topk(k).indices
            result[index][list(places)] = words[guesses].cpu()
    return result


def _first_tokens(source: PreTrainedTokenizerBase, target: PreTrainedTokenizerBase) -> Tensor:
    """For each piece of `source`, the token with which `target` begins to spell it, not counting a word-start mark."""
    texts = source.batch_decode([[piece] for piece in range(len(source))], skip_special_tokens=True)
    spellings = target(texts, add_special_tokens=False)["input_ids"]
    used = {token for spelling in spellings for token in spelling}
    # Control tokens and word-start marks decode to nothing, and a lone byte to the replacement character.
    real = {token for token in used if str(target.decode([token], skip_special_tokens=True)).strip(" \n\ufffd")}
    return torch.tensor([next((token for token in spelling if token in real), _NO_WORD) for spelling in spellings])
