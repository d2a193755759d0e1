"""The two games that PPO plays: choosing one of a sentence's legal edits, and writing a whole rewrite freely."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor
from transformers import PreTrainedModel

from dajare_rl.generation import sampler
from dajare_rl.generation.choices import FLOOR, Choices
from dajare_rl.generation.free_policy import FreePolicy
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.replay import edit_log_probabilities
from dajare_rl.models.language_model import LanguageModel, autocast, by_length
from dajare_rl.models.prompt import Ids


class Episode(Protocol):
    @property
    def prompt(self) -> Ids: ...

    @property
    def ids(self) -> Ids:
        """The tokens that a replay reads. Episodes with the same ones share a pass."""

    @property
    def choices(self) -> Tensor:
        """[steps], the index of each step's action among its candidates."""

    @property
    def log_probabilities(self) -> Tensor:
        """[steps, k], over each step's candidates when it was sampled."""

    @property
    def states(self) -> Tensor:
        """[steps, width], what the value head reads at each step."""


@dataclass(frozen=True)
class EditEpisode:
    """One step: the whole plan is one action, since nothing is paid before its end."""

    options: Choices
    prompt: Ids
    choices: Tensor
    log_probabilities: Tensor
    states: Tensor

    @property
    def ids(self) -> Ids:
        return tuple(self.options.tree.tokens)


@dataclass(frozen=True)
class EditGame:
    """The game of `dajare generate`: the same edits, truncation and distribution."""

    policy: Policy
    model: LanguageModel
    micro_batch_size: int

    @torch.no_grad()
    def play(self, head: Tensor, sources: Sequence[str], seed: int) -> tuple[list[Any], list[str | None]]:
        policy, network, generator = self.policy, self.model.causal_lm, torch.Generator().manual_seed(seed)
        distinct = list(dict.fromkeys(sources))
        options = [policy.choices(policy.lexicon.puns(source, "auto")) for source in distinct]
        found: dict[str, tuple[Choices, Tensor, Tensor]] = {}
        for batch in by_length([len(own.tree) for own in options], self.micro_batch_size):
            distributions, states = self._distributions(network, head, [options[index] for index in batch])
            for index, distribution, state in zip(batch, distributions, states, strict=True):
                found[distinct[index]] = options[index], distribution, state
        episodes, rewrites = [], list[str | None]()
        for source in sources:
            choices, distribution, state = found[source]
            choice = torch.multinomial(distribution.exp().cpu(), 1, generator=generator).to(network.device)
            episodes.append(EditEpisode(choices, policy.prompt(source), choice, distribution[None], state[None]))
            rewrites.append(choices.puns[int(choice)].edit.rewrite)
        return episodes, rewrites

    def replay(self, network: PreTrainedModel, head: Tensor, episodes: Sequence[Any]) -> tuple[Tensor, Tensor]:
        """Log-probabilities over each episode's edits, [episodes, edits], and the states, [episodes, width]."""
        rows = {own: row for row, own in enumerate(dict.fromkeys(episode.options for episode in episodes))}
        distributions, states = self._distributions(network, head, list(rows))
        chosen = torch.tensor([rows[episode.options] for episode in episodes], device=network.device)
        padded = torch.nn.utils.rnn.pad_sequence(distributions, batch_first=True, padding_value=FLOOR)
        return padded.index_select(0, chosen), states.index_select(0, chosen)

    def _distributions(
        self, network: PreTrainedModel, head: Tensor, options: Sequence[Choices]
    ) -> tuple[list[Tensor], Tensor]:
        with autocast(network.device):
            distributions, states = edit_log_probabilities(network, head, options)
        return [(own / self.policy.decoding.temperature).log_softmax(0) for own in distributions], states


@dataclass(frozen=True)
class FreeGame:
    """A step for each token. There is no head."""

    policy: FreePolicy
    model: LanguageModel

    def play(self, head: Tensor, sources: Sequence[str], seed: int) -> tuple[list[Any], list[str | None]]:
        episodes = self.policy.using(self.model.frozen(self.policy.model.device)).roll_out(sources, seed)
        return episodes, [self.policy.rewrite_of(episode) for episode in episodes]

    def replay(self, network: PreTrainedModel, head: Tensor, episodes: Sequence[Any]) -> tuple[Tensor, Tensor]:
        """Log-probabilities over each step's stored candidates, [steps, k], and the states, [steps, width]."""
        with autocast(network.device):
            return sampler.replay(network, episodes, self.policy.decoding.temperature)


Game = EditGame | FreeGame
