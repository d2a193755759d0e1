"""Logit processors, for our sampler and for `model.generate`.

Each only adds to logits or removes tokens, so PPO can store its effect as a bias and replay it. None keeps
state by row, so rows may be repeated, reordered or dropped. `prompt_length` is the width of the left-padded prompts.
"""

from collections.abc import Mapping, Sequence

import torch
from transformers import LogitsProcessor

from dajare_rl.generation.config import Scorer
from dajare_rl.generation.trie import Trie
from dajare_rl.models.prompt import Ids, PromptFormat, find

REMOVED = float("-inf")


class EchoTrie(LogitsProcessor):
    """Holds what follows each prompt to its trie, such as the phrases that echo it. Then it removes `forbidden`."""

    def __init__(self, tries: Mapping[Ids, Trie], prompt_length: int, pad: int, forbidden: Sequence[int] = ()) -> None:
        self.tries = {(pad,) * (prompt_length - len(prompt)) + prompt: trie for prompt, trie in tries.items()}
        self.prompt_length = prompt_length
        self.forbidden = list(forbidden)

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        rows, tokens = [], []
        for row, ids in enumerate(map(tuple, input_ids.tolist())):
            allowed = self.tries[ids[: self.prompt_length]].after(ids[self.prompt_length :])
            rows += [row] * len(allowed)
            tokens += allowed
        steered = scores.clone()
        steered[:, self.forbidden] = REMOVED
        if rows:
            steered[sorted(set(rows))] = REMOVED
            steered[rows, tokens] = scores[rows, tokens]
        return steered


def _already_written(input_ids: torch.Tensor, scores: torch.Tensor, format: PromptFormat) -> torch.Tensor:
    """[rows, vocabulary], true for the tokens of each row's rewrite. The prompt and the plan are no history."""
    starts = [find(tuple(ids), format.write_mark) or len(ids) for ids in input_ids.tolist()]
    positions = torch.arange(input_ids.shape[1], device=input_ids.device)
    rows, columns = (positions >= positions.new_tensor(starts)[:, None]).nonzero(as_tuple=True)
    written = torch.zeros_like(scores, dtype=torch.bool)
    written[rows, input_ids[rows, columns]] = True
    written[:, format.eos] = False
    return written


class RepeatBanned(LogitsProcessor):
    """Forbids a token that the rewrite already holds. It goes before `TopKTruncation`."""

    def __init__(self, format: PromptFormat) -> None:
        self.format = format

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        return scores.masked_fill(_already_written(input_ids, scores, self.format), REMOVED)


class RepeatPenalty(LogitsProcessor):
    """Subtracts `penalty` from a token that the rewrite already holds."""

    def __init__(self, format: PromptFormat, penalty: float = 0.5) -> None:
        self.format, self.penalty = format, penalty

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        return scores - self.penalty * _already_written(input_ids, scores, self.format)


class TopKTruncation(LogitsProcessor):
    """Removes the `forbidden` tokens, then keeps the best `k`."""

    def __init__(self, k: int = 40, forbidden: Sequence[int] = ()) -> None:
        self.k, self.forbidden = k, list(forbidden)

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        scores = scores.clone()
        scores[:, self.forbidden] = REMOVED
        best = scores.topk(min(self.k, scores.shape[1]), sorted=False)
        return scores.fill_(REMOVED).scatter_(1, best.indices, best.values)


class PunBonus(LogitsProcessor):
    """Adds `weight` times the pun score of the rewrite with each token that is left. It goes after `TopKTruncation`.

    With `skip_repeats`, a token already written gets no bonus, as the PPO paper's Repeat Penalty asks.
    """

    def __init__(self, format: PromptFormat, scorer: Scorer, weight: float = 2.0, skip_repeats: bool = False) -> None:
        self.format, self.scorer, self.weight, self.skip_repeats = format, scorer, weight, skip_repeats
        self._pieces: dict[int, str] = {}

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        open_tokens = scores > REMOVED
        if self.skip_repeats:
            open_tokens &= ~_already_written(input_ids, scores, self.format)
        rows, tokens = open_tokens.nonzero(as_tuple=True)
        prefixes = [self.format.rewrite_in(tuple(ids)) for ids in input_ids.tolist()]
        self._pieces |= {token: self.format.decode([token]) for token in set(tokens.tolist()) - set(self._pieces)}
        texts = [prefixes[row] + self._pieces[token] for row, token in zip(rows.tolist(), tokens.tolist(), strict=True)]
        distinct = list(dict.fromkeys(texts))
        score_of = dict(zip(distinct, self.scorer(distinct), strict=True))
        bonus = self.weight * scores.new_tensor([score_of[text] for text in texts])
        return scores.index_put((rows, tokens), bonus, accumulate=True)
