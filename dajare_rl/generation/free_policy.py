"""The policy that writes a whole rewrite token by token, as in the PPO paper: `source[SEP]rewrite`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from transformers import LogitsProcessor, LogitsProcessorList, PreTrainedModel

from dajare_rl.generation.config import DecodingConfig, Scorer
from dajare_rl.generation.processors import PunBonus, RepeatBanned, RepeatPenalty, TopKTruncation
from dajare_rl.generation.sampler import Episode, sample
from dajare_rl.models.language_model import positions_of
from dajare_rl.models.prompt import Ids, PromptFormat

SPARE_TOKENS = 48
"""Room that a rewrite has beyond the length of its source."""


@dataclass(frozen=True)
class FreePolicy:
    model: PreTrainedModel
    format: PromptFormat
    decoding: DecodingConfig
    pun_scorer: Scorer | None = None
    """Needed when `decoding.bonus` is above 0."""

    def using(self, model: PreTrainedModel) -> "FreePolicy":
        return replace(self, model=model)

    def prompt(self, source: str) -> Ids:
        return self.format.prompt(source, plan=False)

    def fits(self, source: str) -> bool:
        """Whether the model's context holds this sentence and a rewrite."""
        return 2 * len(self.prompt(source)) + SPARE_TOKENS <= positions_of(self.model)

    accepts = fits

    def processors(self, sources: Sequence[str]) -> LogitsProcessorList:
        """The steering for the left-padded prompts of `sources`."""
        config, format = self.decoding, self.format
        steps: list[LogitsProcessor] = [RepeatBanned(format)] if config.repeat == "ban" else []
        steps.append(TopKTruncation(config.top_k, format.control_ids))
        if config.bonus:
            if self.pun_scorer is None:
                raise ValueError("a policy with a bonus needs a pun_scorer")
            steps.append(PunBonus(format, self.pun_scorer, config.bonus, skip_repeats=config.repeat == "penalty"))
        if config.repeat == "penalty":
            steps.append(RepeatPenalty(format, config.repeat_penalty))
        return LogitsProcessorList(steps)

    def roll_out(self, sources: Sequence[str], seed: int) -> list[Episode]:
        """One episode for each accepted sentence."""
        config, prompts, processors = self.decoding, list(map(self.prompt, sources)), self.processors(sources)

        def steer(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            # LogitsProcessorList inspects each signature on each call, which costs more than the processors do.
            for processor in processors:
                scores = processor(ids, scores)
            return scores

        limits = [min(config.max_new_tokens, len(prompt) + SPARE_TOKENS) for prompt in prompts]
        return sample(
            self.model, prompts, steer, limits=limits, top_k=config.top_k, temperature=config.temperature,
            eos=self.format.eos, pad=self.format.pad, generator=torch.Generator(self.model.device).manual_seed(seed),
        )  # fmt: skip

    def rewrite_of(self, episode: Episode) -> str | None:
        """The episode's text, or None if it ran out of tokens."""
        return self.format.rewrite_in(episode.ids) if episode.actions[-1] == self.format.eos else None

    def write(self, sources: Sequence[str], seed: int) -> list[str | None]:
        return [self.rewrite_of(episode) for episode in self.roll_out(sources, seed)]
