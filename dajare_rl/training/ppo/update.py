"""One PPO update: from scored episodes to advantages, then the clipped steps."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from dajare_rl.generation.choices import FLOOR
from dajare_rl.models.prompt import Ids
from dajare_rl.models.supervised import clip_gradients
from dajare_rl.training.ppo import maths
from dajare_rl.training.ppo.config import PPOConfig
from dajare_rl.training.ppo.games import EditGame, Episode, Game
from dajare_rl.training.ppo.ranks import against_all_siblings


class ActorCritic(nn.Module):
    """The policy, which is a language model and a head, and a value head that reads the model's last layer."""

    def __init__(self, game: Game, model: PreTrainedModel, head: Tensor, value_width: int) -> None:
        super().__init__()
        self.game, self.model = game, model
        self.head = nn.Parameter(head.to(model.device, copy=True), requires_grad=isinstance(game, EditGame))
        last = nn.Linear(value_width, 1)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        width = model.get_output_embeddings().weight.shape[1]
        self.value_head = nn.Sequential(nn.Linear(width, value_width), nn.Tanh(), last).to(model.device)

    def forward(self, episodes: Sequence[Episode]) -> tuple[Tensor, Tensor]:
        """Log-probabilities over each step's candidates, [steps, k], and values, [steps]."""
        log_probabilities, states = self.game.replay(self.model, self.head, episodes)
        return log_probabilities, self.values(states)

    def values(self, states: Tensor) -> Tensor:
        """The states are detached, so that the value loss cannot drown the gradient of the policy's choices."""
        values: Tensor = self.value_head(states.detach().float())[:, 0]
        return values


@dataclass(frozen=True)
class Experience:
    """An episode, and a number for each of its steps as things stood when it was sampled."""

    episode: Episode
    log_probabilities: Tensor
    values: Tensor
    advantages: Tensor
    returns: Tensor


def _taken(log_probabilities: Tensor, episodes: Sequence[Episode]) -> Tensor:
    return log_probabilities.gather(1, torch.cat([episode.choices for episode in episodes])[:, None])[:, 0]


def _as_sampled(episodes: Sequence[Episode]) -> Tensor:
    """The sampler's log-probabilities, padded as a replay pads them: [steps, k]."""
    rows = [row for episode in episodes for row in episode.log_probabilities]
    return pad_sequence(rows, batch_first=True, padding_value=FLOOR)


def _grouped(keys: Sequence[Ids]) -> list[list[int]]:
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return list(groups.values())


def _micro_batches(episodes: Sequence[Episode], config: PPOConfig) -> list[list[int]]:
    """Indices, sorted so that one prompt's episodes share a pass and little is padding. Equal sequences count once."""
    sequences, tokens = _grouped([episode.ids for episode in episodes]), Counter[Ids]()
    for group in sequences:
        tokens[episodes[group[0]].prompt] += len(episodes[group[0]].ids)
    sequences.sort(key=lambda group: (tokens[episodes[group[0]].prompt], episodes[group[0]].prompt))
    starts = range(0, len(sequences), config.micro_batch_size)
    return [[index for group in sequences[start:][: config.micro_batch_size] for index in group] for start in starts]


def _minibatches(experiences: Sequence[Experience], count: int, rng: random.Random) -> list[list[Experience]]:
    """Equal shares in a random order, which keeps together the episodes of one prompt."""
    groups = _grouped([item.episode.prompt for item in experiences])
    order = [experiences[index] for group in rng.sample(groups, len(groups)) for index in group]
    return [order[share * len(order) // count : (share + 1) * len(order) // count] for share in range(count)]


@torch.no_grad()
def assess(
    agent: ActorCritic,
    reference: ActorCritic,
    episodes: Sequence[Episode],
    scores: Sequence[float],
    config: PPOConfig,
    accelerator: Accelerator,
) -> tuple[list[Experience], dict[str, float]]:
    """Charge each step for its KL, pay the score at the last one, and whiten the advantages over all processes."""
    if config.compare_samples and config.samples_per_prompt > 1:
        scores = against_all_siblings(scores, [episode.prompt for episode in episodes], accelerator)
    order, parts = [], []
    for indices in _micro_batches(episodes, config):
        batch = [episodes[index] for index in indices]
        log_probabilities, values = _as_sampled(batch), agent.values(torch.cat([own.states for own in batch]))
        anchor, _ = reference(batch)
        divergence = maths.kl_divergence(log_probabilities, anchor)
        taken = _taken(log_probabilities, batch)
        parts.append((taken, values, taken - _taken(anchor, batch), divergence, maths.entropy(log_probabilities)))
        order += indices
    taken, values, log_ratio, divergence, entropy = (torch.cat(column) for column in zip(*parts, strict=True))
    lengths = [len(episodes[index].choices) for index in order]

    # The sampled log-ratio is what gives each choice its own cost. Its mean is the exact KL that is logged.
    rewards = -config.kl_weight * log_ratio
    rewards[torch.tensor(lengths).cumsum(0) - 1] += rewards.new_tensor([scores[index] for index in order])
    advantages = maths.gae(rewards, values, lengths, config.gamma, config.gae_lambda)
    returns = advantages + values
    moments = torch.stack([advantages.new_tensor(len(advantages)), advantages.sum(), advantages.square().sum()])
    count, total, squares = accelerator.reduce(moments, "sum")
    mean = total / count
    advantages = (advantages - mean) * torch.rsqrt((squares / count - mean**2).clamp(min=0) + 1e-8)

    columns = (column.split(lengths) for column in (taken, values, advantages, returns))
    experiences = [Experience(episodes[index], *row) for index, *row in zip(order, *columns, strict=True)]
    totals = {"kl": divergence.sum().item(), "entropy": entropy.sum().item(), "tokens": sum(lengths)}
    return experiences, {name: total / len(episodes) for name, total in totals.items()}


def learn(
    agent: nn.Module,
    optimizer: torch.optim.Optimizer,
    experiences: Sequence[Experience],
    config: PPOConfig,
    accelerator: Accelerator,
    rng: random.Random,
) -> dict[str, float]:
    """The epochs of clipped steps. `agent` is the ActorCritic, as Accelerate prepared it."""
    totals: Counter[str] = Counter()
    sampling_gap = None
    for _ in range(config.epochs):
        for minibatch in _minibatches(experiences, config.minibatches, rng):
            steps = sum(len(item.values) for item in minibatch)
            micro_batches = _micro_batches([item.episode for item in minibatch], config)
            for indices in micro_batches:
                with nullcontext() if indices is micro_batches[-1] else accelerator.no_sync(agent):
                    loss, sums = _loss(agent, [minibatch[index] for index in indices], config)
                    accelerator.backward(loss / steps)
                totals.update(sums)
            if sampling_gap is None:
                # No step is taken yet, so this is all rounding: the sampler runs a merged copy with a cache.
                sampling_gap = totals["gap"] / steps
            # Each has its own norm, so that a large value error does not shrink the policy's step.
            clip_gradients([group["params"] for group in optimizer.param_groups], config.max_grad_norm)
            optimizer.step()
            optimizer.zero_grad()
    means = {name: totals[name] / totals["steps"] for name in ("policy_loss", "value_loss", "clip_fraction")}
    return means | {"sampling_gap": sampling_gap or 0.0}


def _loss(agent: nn.Module, batch: Sequence[Experience], config: PPOConfig) -> tuple[Tensor, dict[str, float]]:
    """The loss and its statistics, each summed over steps."""
    episodes = [item.episode for item in batch]
    log_probabilities, values = agent(episodes)
    log_ratio = _taken(log_probabilities, episodes) - torch.cat([item.log_probabilities for item in batch])
    policy = maths.policy_loss(log_ratio, torch.cat([item.advantages for item in batch]), config.clip).sum()
    old_values, returns = torch.cat([item.values for item in batch]), torch.cat([item.returns for item in batch])
    value = maths.value_loss(values, old_values, returns, config.clip).sum()
    loss = policy + config.value_weight * value - config.entropy_weight * maths.entropy(log_probabilities).sum()
    clipped = (log_ratio.exp() - 1).abs() > config.clip
    sums = {"policy_loss": policy.item(), "value_loss": value.item(), "clip_fraction": clipped.sum().item()}
    return loss, sums | {"gap": log_ratio.abs().sum().item(), "steps": len(values)}
