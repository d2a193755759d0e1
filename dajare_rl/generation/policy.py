"""The policy that writes an edit: it names one of a sentence's legal edits, and the source is never copied."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dajare_rl.generation.choices import Choices, numpy_log_softmax
from dajare_rl.generation.config import DecodingConfig, Scorer
from dajare_rl.generation.controls import Controls
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.trie import Trie
from dajare_rl.models.bundled import Floats
from dajare_rl.models.network import Network
from dajare_rl.models.prompt import Ids, PromptFormat

if TYPE_CHECKING:
    from transformers import LogitsProcessorList, PreTrainedModel

PLAN_TOKENS = 48
"""Room in the model's context for a plan."""
LIKELIEST_IN_TRIE = 8
NO_CONTROLS = Controls()


@dataclass(frozen=True)
class Policy:
    network: Network
    head: Floats
    decoding: DecodingConfig
    lexicon: Lexicon
    first_impressions: Callable[[Sequence[Pun]], Floats]
    """The judge's quick logits, which take no pass through a network."""
    pun_scorer: Scorer | None = None
    """Needed when `decoding.bonus` is above 0."""

    @property
    def model(self) -> "PreTrainedModel":
        return self.network.model

    @property
    def format(self) -> PromptFormat:
        return self.network.format

    def prompt(self, source: str) -> Ids:
        return self.format.prompt(source, plan=True)

    def fits(self, source: str) -> bool:
        return len(self.prompt(source)) + PLAN_TOKENS <= self.network.positions

    def accepts(self, source: str) -> bool:
        """Whether an episode can start from this normalised sentence."""
        return self.fits(source) and self.lexicon.has_pun(source)

    def choices(self, puns: Sequence[Pun], keep: Sequence[Pun] = ()) -> Choices:
        """The choice among one sentence's puns, truncated to the `top_k` of the best first impression.

        The user's own entries stay, and so do the puns in `keep`.
        """
        impressions = self.first_impressions(puns)
        order = np.argsort(-impressions, kind="stable")
        top_k = self.decoding.top_k
        kept = [i for rank, i in enumerate(order) if rank < top_k or puns[i].entry.is_own or puns[i] in keep]
        puns, bonus = [puns[i] for i in kept], np.zeros(len(kept), np.float32)
        if self.decoding.bonus and self.pun_scorer:
            bonus += self.decoding.bonus * np.array(self.pun_scorer([pun.edit.rewrite for pun in puns]), np.float32)
        plans = [self.format.plan(pun.plan)[:PLAN_TOKENS] for pun in puns]
        return Choices.of(puns, self.prompt(puns[0].edit.source), plans, impressions[kept], bonus)

    def ranked(self, puns: Sequence[Pun]) -> list[tuple[Pun, float]]:
        """One sentence's puns with their log-probabilities, likeliest first."""
        if not puns:
            return []
        choices = self.choices(puns)
        logits = self.network.logits(self.network.states(choices.tree)[choices.nodes], choices.tokens)
        scores = choices.log_probabilities(logits, self.head, numpy_log_softmax, np.asarray)
        return sorted(zip(choices.puns, scores.tolist(), strict=True), key=lambda scored: -scored[1])

    def write(self, sources: Sequence[str], seed: int) -> list[str | None]:
        """One sampled rewrite of each accepted sentence."""
        rewrites: list[str | None] = []
        for source in sources:
            puns, scores = zip(*self.ranked(self.lexicon.puns(source, "auto")), strict=True)
            rewrites.append(
                random.Random(f"{seed}/{source}").choices(puns, list(map(math.exp, scores)))[0].edit.rewrite
            )
        return rewrites

    def processors(self, sources: Sequence[str], controls: Controls = NO_CONTROLS) -> "LogitsProcessorList":
        """For `model.generate` on the left-padded prompts of `sources`: it writes a plan, and then that rewrite."""
        from transformers import LogitsProcessorList

        from dajare_rl.generation.processors import EchoTrie

        tries = {}
        for source in set(sources):
            puns = [pun for pun in self.lexicon.puns(source, controls.register) if controls.allows(pun)]
            likeliest = [pun for pun, _ in self.ranked(puns)[:LIKELIEST_IN_TRIE]]
            written = [self.format.plan(pun.plan) + self.format.answer(pun.edit.rewrite) for pun in likeliest]
            tries[self.prompt(source)] = Trie(written or [(self.format.eos,)])
        return LogitsProcessorList([EchoTrie(tries, max(map(len, tries)), self.format.pad, self.format.control_ids)])
