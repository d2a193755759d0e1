"""Joins a language model to the lexicon and the logit processors: sentences in, episodes out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from transformers import LogitsProcessor, LogitsProcessorList, PreTrainedModel

from dajare_rl.generation.chooser import Chooser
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
from dajare_rl.generation.sampler import Episode, sample
from dajare_rl.generation.trie import Trie
from dajare_rl.models.language_model import positions_of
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
        return 2 * (len(self.prompt(source)) + SPARE_TOKENS) <= positions_of(self.model)

    def accepts(self, source: str) -> bool:
        """Whether an episode can start from this normalised sentence."""
        return self.fits(source) and (not self.decoding.plan or bool(self.lexicon.plans(source)))

    def processors(self, sources: Sequence[str]) -> LogitsProcessorList:
        """The steering for the left-padded prompts of `sources`."""
        config, format = self.decoding, self.format
        steps: list[LogitsProcessor] = []
        forbidden = format.control_ids
        if config.plan:
            tries = {self.prompt(source): Trie(self._plan_ids(source).values()) for source in set(sources)}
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
        """One whole episode for each accepted sentence, written freely after its plan."""
        config, prompts, processors = self.decoding, list(map(self.prompt, sources)), self.processors(sources)

        def steer(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            # LogitsProcessorList inspects each signature on each call, which costs more than the processors do.
            for processor in processors:
                scores = processor(ids, scores)
            return scores

        limits = [min(config.max_new_tokens, len(prompt) + 2 * SPARE_TOKENS) for prompt in prompts]
        return sample(
            self.model, prompts, steer, limits=limits, top_k=config.top_k, temperature=config.temperature,
            eos=self.format.eos, pad=self.format.pad, generator=generator,
        )  # fmt: skip

    def rewrite_of(self, episode: Episode) -> str | None:
        """The episode's text, or None if it ran out of tokens."""
        return self.format.rewrite_in(episode.ids) if episode.actions[-1] == self.format.eos else None

    def write(self, source: str, tries: int, temperature: float, rng: random.Random) -> dict[Plan, str]:
        """A rewrite by each of the plans that the policy thinks likeliest.

        The policy decides where the phrase goes and how it is joined on. For the rest it is held to the source,
        since a small model cannot copy an emoji or a rare kanji.
        """
        prompt = self.prompt(source)
        chooser, named = Chooser(self.model, prompt), self._plan_ids(source)
        plans = list(named)
        if len(plans) > tries:
            likelihood = dict(zip(plans, chooser.log_probabilities(list(named.values())), strict=True))
            plans = sorted(plans, key=lambda plan: -likelihood[plan])[:tries]
        room = positions_of(self.model) - len(prompt)
        options = {
            plan: texts
            for plan in plans
            if (texts := placements(self.format, source, plan)) and len(named[plan]) + max(map(len, texts)) <= room
        }
        chosen = chooser.sample([(named[plan], Trie(texts)) for plan, texts in options.items()], temperature, rng)
        return {plan: texts[ids] for (plan, texts), ids in zip(options.items(), chosen, strict=True)}

    def _plan_ids(self, source: str) -> dict[Plan, Ids]:
        return {plan: self.format.plan(plan.cue) for plan in self.lexicon.plans(source)}
