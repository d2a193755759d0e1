"""Joins a language model to the lexicon and the logit processors: sentences in, episodes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from transformers import LogitsProcessor, LogitsProcessorList, PreTrainedModel

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.lexicon import Lexicon, Plan
from dajare_rl.generation.placement import placements
from dajare_rl.generation.processors import (
    EchoTrie,
    PunBonus,
    RepeatBanned,
    RepeatPenalty,
    Scorer,
    TopKTruncation,
)
from dajare_rl.generation.sampler import FLOOR, Episode, replay, sample
from dajare_rl.generation.trie import Trie
from dajare_rl.models.prompt import Ids, PromptFormat

SPARE_TOKENS = 24
"""Room that a rewrite has beyond the length of its source. A plan has as much again."""


@dataclass(frozen=True)
class Policy:
    model: PreTrainedModel
    format: PromptFormat
    decoding: DecodingConfig
    lexicon: Lexicon
    pun_scorer: Scorer | None = None
    """Needed when `decoding.bonus` is above 0."""

    def using(self, model: PreTrainedModel) -> "Policy":
        return replace(self, model=model)

    def prompt(self, source: str) -> Ids:
        return self.format.prompt(source, plan=self.decoding.plan)

    def fits(self, source: str) -> bool:
        """Whether the model's context holds this sentence, a plan and a rewrite."""
        return bool(2 * (len(self.prompt(source)) + SPARE_TOKENS) <= self.model.config.max_position_embeddings)

    def accepts(self, source: str) -> bool:
        """Whether an episode can start from this normalised sentence."""
        return self.fits(source) and (not self.decoding.plan or bool(self.lexicon.plans(source)))

    def processors(self, sources: Sequence[str]) -> LogitsProcessorList:
        """The steering for the left-padded prompts of `sources`."""
        planned = set(sources) if self.decoding.plan else ()
        return self._steering({self.prompt(source): self._trie(source) for source in planned})

    def _steering(self, tries: Mapping[Ids, Trie]) -> LogitsProcessorList:
        config, format = self.decoding, self.format
        steps: list[LogitsProcessor] = []
        forbidden = format.control_ids
        if tries:
            steps.append(EchoTrie(tries, max(map(len, tries)), format.pad, forbidden))
            forbidden = []
        if config.repeat == "ban":
            steps.append(RepeatBanned(format))
        steps.append(TopKTruncation(config.top_k, forbidden))
        if config.bonus:
            if self.pun_scorer is None:
                raise ValueError("a policy with a bonus needs a pun_scorer")
            steps.append(PunBonus(format, self.pun_scorer, config.bonus, skip_repeats=config.repeat == "penalty"))
        if config.repeat == "penalty":
            steps.append(RepeatPenalty(format, config.repeat_penalty))
        return LogitsProcessorList(steps)

    def roll_out(self, sources: Sequence[str], generator: torch.Generator) -> list[Episode]:
        """One whole episode for each accepted sentence."""
        prompts = [self.prompt(source) for source in sources]
        return self._sample(prompts, self.processors(sources), self.decoding.temperature, generator)

    def write(
        self, jobs: Sequence[tuple[str, Plan]], temperature: float, generator: torch.Generator
    ) -> list[str | None]:
        """A rewrite for each sentence, by the plan given with it.

        The policy decides where the phrase goes and how it is joined on, and is held to the source for the rest,
        since a small model cannot copy an emoji or a rare kanji. A row ends as soon as one rewrite is left.
        """
        prompts = [self.prompt(source) + self.format.plan(plan.cue) for source, plan in jobs]
        options = {prompt: placements(self.format, *job) for prompt, job in zip(prompts, jobs, strict=True)}
        tries = {prompt: Trie(texts or [()], when_decided=self.format.eos) for prompt, texts in options.items()}
        episodes = self._sample(prompts, self._steering(tries), temperature, generator)
        left = (tries[episode.prompt].starting(episode.actions[:-1]) for episode in episodes)
        return [
            options[prompt].get(ids[0]) if len(ids) == 1 else None for prompt, ids in zip(prompts, left, strict=True)
        ]

    def rewrite_of(self, episode: Episode) -> str | None:
        """The episode's text, or None if it ran out of tokens."""
        return self.format.rewrite_in(episode.ids) if episode.actions[-1] == self.format.eos else None

    @torch.no_grad()
    def plan_log_probabilities(self, source: str) -> list[float]:
        """How likely the policy is to name each of the sentence's plans, under the trie."""
        prompt, trie, device = self.prompt(source), self._trie(source), self.model.device
        plans = [self.format.plan(plan.cue) for plan in self.lexicon.plans(source)]
        width = max(len(trie.after(ids[:step])) for ids in plans for step in range(len(ids)))
        episodes = []
        for ids in plans:
            options = [trie.after(ids[:step]) for step in range(len(ids))]
            candidates = [tokens + [0] * (width - len(tokens)) for tokens in options]
            bias = [[0.0] * len(tokens) + [FLOOR] * (width - len(tokens)) for tokens in options]
            choices = [tokens.index(token) for tokens, token in zip(options, ids, strict=True)]
            episodes.append(
                Episode(prompt, ids, *(torch.tensor(t, device=device) for t in (candidates, bias, choices)))
            )
        chosen = torch.cat([episode.choices for episode in episodes])
        steps = replay(self.model, episodes, 1.0)[0].gather(1, chosen[:, None])
        return [part.sum().item() for part in steps.split([len(ids) for ids in plans])]

    def _trie(self, source: str) -> Trie:
        return Trie(self.format.plan(plan.cue) for plan in self.lexicon.plans(source))

    def _sample(
        self, prompts: Sequence[Ids], processors: LogitsProcessorList, temperature: float, generator: torch.Generator
    ) -> list[Episode]:
        def steer(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            # LogitsProcessorList inspects each signature on each call, which costs more than the processors do.
            for processor in processors:
                scores = processor(ids, scores)
            return scores

        most, positions = self.decoding.max_new_tokens, self.model.config.max_position_embeddings
        limits = [min(most, len(prompt) + 2 * SPARE_TOKENS, positions - len(prompt)) for prompt in prompts]
        return sample(
            self.model, prompts, steer, limits=limits, top_k=self.decoding.top_k, temperature=temperature,
            eos=self.format.eos, pad=self.format.pad, generator=generator,
        )  # fmt: skip
