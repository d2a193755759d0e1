"""A batched sampler. It sees ids, never text, and keeps what PPO needs to replay each choice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from dajare_rl.generation.choices import FLOOR
from dajare_rl.models.language_model import all_logits, candidate_logits, positions_of
from dajare_rl.models.prompt import Ids
from dajare_rl.models.torch_network import tree_states
from dajare_rl.models.trees import TokenTree

Processor = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
LEAST_LIVE_SHARE = 0.7
"""Taking a row out of the batch copies the whole cache, so rows that have ended stay until only this share goes on."""


@dataclass(frozen=True)
class Episode:
    """At step t the policy chose `candidates[t, choices[t]]` from softmax((logits + bias[t]) / temperature)."""

    prompt: Ids
    actions: Ids
    candidates: torch.Tensor
    bias: torch.Tensor
    choices: torch.Tensor
    log_probabilities: torch.Tensor
    """[steps, k], over the candidates, as the sampler computed them."""
    states: torch.Tensor
    """[steps, width], the last layer's output that each choice was made from."""

    @property
    def ids(self) -> Ids:
        return self.prompt + self.actions


@torch.no_grad()
def sample(
    model: PreTrainedModel,
    prompts: Sequence[Ids],
    processor: Processor,
    *,
    limits: Sequence[int],
    top_k: int,
    temperature: float,
    eos: int,
    pad: int,
    generator: torch.Generator,
) -> list[Episode]:
    """Continue each prompt up to `eos` or its limit of new tokens, among the `top_k` best that `processor` leaves.

    Equal prompts share one prefill, and rows that have ended leave the batch.
    """
    device = model.device
    distinct = {prompt: index for index, prompt in enumerate(dict.fromkeys(prompts))}
    rows = [torch.tensor(prompt) for prompt in distinct]
    ids = pad_sequence(rows, batch_first=True, padding_value=pad, padding_side="left").to(device)
    mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True, padding_side="left").to(device)
    positions = (mask.cumsum(1) - 1).clamp(min=0)
    output = model.base_model(input_ids=ids, attention_mask=mask, position_ids=positions, use_cache=True)
    cache, hidden = output.cache, output.last_hidden_state[:, -1]

    keep = torch.tensor([distinct[prompt] for prompt in prompts], device=device)
    cache.reorder_cache(keep)
    ids, mask, hidden, positions = ids[keep], mask[keep], hidden[keep], positions[keep, -1:]
    owners, last_step = torch.arange(len(prompts), device=device), torch.tensor(limits, device=device) - 1
    live = owners  # The rows of the batch that have not ended. `owners` gives the episode in each row.
    steps = []
    for step in range(max(limits)):
        states = hidden[live]
        logits = all_logits(model, states)
        scores, candidates = processor(ids[live], logits).topk(min(top_k, logits.shape[1]), sorted=False)
        bias = (scores - logits.gather(1, candidates)).clamp(min=FLOOR)
        log_probabilities = ((logits.gather(1, candidates) + bias) / temperature).log_softmax(1)
        choices = torch.multinomial(log_probabilities.exp(), 1, generator=generator)
        steps.append((owners[live], candidates, bias, choices[:, 0], log_probabilities, states))
        tokens = torch.full_like(positions, eos).index_copy_(0, live, candidates.gather(1, choices))
        live = ((tokens[:, 0] != eos) & (step < last_step[owners])).nonzero()[:, 0]
        if not len(live):
            break
        if len(live) < LEAST_LIVE_SHARE * len(owners):
            cache.reorder_cache(live)
            ids, mask, positions, tokens, owners = ids[live], mask[live], positions[live], tokens[live], owners[live]
            live = torch.arange(len(live), device=device)
        ids, mask = torch.cat([ids, tokens], 1), torch.cat([mask, torch.ones_like(tokens)], 1)
        positions = (positions + 1).clamp(max=positions_of(model) - 1)  # An ended row must not outrun the context.
        output = model.base_model(input_ids=tokens, attention_mask=mask, position_ids=positions, cache=cache)
        hidden = output.last_hidden_state[:, -1]

    owners, *columns = (torch.cat(column) for column in zip(*steps, strict=True))
    order, lengths = owners.argsort(stable=True), owners.bincount().tolist()
    return [
        Episode(prompt, tuple(options.gather(1, chosen[:, None])[:, 0].tolist()), options, bias, chosen, logs, states)
        for prompt, options, bias, chosen, logs, states in zip(
            prompts, *(c[order].split(lengths) for c in columns), strict=True
        )
    ]


def replay(
    model: PreTrainedModel, episodes: Sequence[Episode], temperature: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """`model`'s log-probabilities over each step's stored candidates, [steps, k], and its states, [steps, width].

    The steps of all episodes are laid end to end. The samples of one prompt make one tree, so the prompt and the
    words that they begin with are read once. Logits are computed for the candidates alone.
    """
    trees = {episode.prompt: TokenTree() for episode in episodes}
    nodes = [trees[own.prompt].add(own.ids[:-1])[len(own.prompt) - 1 :] for own in episodes]
    starts = dict(zip(trees, accumulate(map(len, trees.values()), initial=0), strict=False))
    steps = [starts[episode.prompt] + node for episode, own in zip(episodes, nodes, strict=True) for node in own]
    hidden = torch.cat(tree_states(model, list(trees.values())))
    states = hidden.index_select(0, torch.tensor(steps, device=hidden.device))
    logits = candidate_logits(model, states, torch.cat([episode.candidates for episode in episodes]))
    bias = torch.cat([episode.bias for episode in episodes])
    return ((logits + bias) / temperature).log_softmax(1), states
