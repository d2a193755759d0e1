"""Choosing among known continuations of one prompt, in a few forward passes and not one for each token.

When every possible continuation is in a trie, the likeliest path can be fed whole, and the choice at each of its forks
read off together. The result has the distribution that sampling token by token would give.
"""

import copy
import math
import random
from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from dajare_rl.generation.trie import Trie
from dajare_rl.models.language_model import candidate_logits
from dajare_rl.models.prompt import Ids

Forks = dict[int, dict[int, float]]
"""For each step of a path at which there is a choice, the logit of each token that could come."""


class Chooser:
    """The prompt is read once, and shared by everything that follows it."""

    @torch.inference_mode()
    def __init__(self, model: PreTrainedModel, prompt: Ids) -> None:
        self.model, self.last = model, prompt[-1]
        self.cache = model.base_model(input_ids=torch.tensor([prompt[:-1]], device=model.device), use_cache=True).cache

    def log_probabilities(self, sequences: Sequence[Ids]) -> list[float]:
        """The chance of each sequence when sampling is held to these."""
        trie = Trie(sequences)
        forks = self._forks([((), trie, ids) for ids in sequences])
        return [
            sum(logits[ids[step]] - _log_sum_exp(list(logits.values())) for step, logits in own.items())
            for ids, own in zip(sequences, forks, strict=True)
        ]

    def sample(self, jobs: Sequence[tuple[Ids, Trie]], temperature: float, rng: random.Random) -> list[Ids]:
        """For each job, one sequence of the trie, to follow the prompt and the job's own tokens."""
        paths: list[Ids] = [() for _ in jobs]
        while open_jobs := [i for i, (_, trie) in enumerate(jobs) if len(trie.starting(paths[i])) > 1]:
            drafts = [(*jobs[i], jobs[i][1].trunk(paths[i])) for i in open_jobs]
            for index, (_, _, draft), forks in zip(open_jobs, drafts, self._forks(drafts), strict=True):
                for step in (step for step in forks if step >= len(paths[index])):
                    top = max(forks[step].values())
                    weights = [math.exp((logit - top) / temperature) for logit in forks[step].values()]
                    (token,) = rng.choices(list(forks[step]), weights)
                    paths[index] = (*draft[:step], token)
                    if token != draft[step]:
                        break
        return [trie.starting(path)[0] for (_, trie), path in zip(jobs, paths, strict=True)]

    @torch.inference_mode()
    def _forks(self, jobs: Sequence[tuple[Ids, Trie, Ids]]) -> list[Forks]:
        """The forks of each job's path through its trie, after its own tokens."""
        found: list[Forks] = [{} for _ in jobs]
        options = [
            (row, step, len(lead) + step, token)
            for row, (lead, trie, path) in enumerate(jobs)
            for step in range(len(path))
            if len(tokens := trie.after(path[:step])) > 1
            for token in tokens
        ]
        if not options:
            return found
        rows, _, positions, tokens_of = torch.tensor(options, device=self.model.device).T
        fed = pad_sequence([torch.tensor((self.last, *lead, *path)) for lead, _, path in jobs], batch_first=True)
        cache = copy.deepcopy(self.cache)
        cache.reorder_cache(torch.zeros(len(jobs), dtype=torch.long))
        ids = fed[:, : int(positions.max()) + 1].to(self.model.device)
        hidden = self.model.base_model(input_ids=ids, cache=cache).last_hidden_state
        logits = candidate_logits(self.model, hidden[rows, positions], tokens_of[:, None])[:, 0]
        for (row, step, _, token), logit in zip(options, logits.tolist(), strict=True):
            found[row].setdefault(step, {})[token] = logit
        return found


def _log_sum_exp(values: Sequence[float]) -> float:
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values))
