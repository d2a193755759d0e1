"""Texts in, ranked puns out: the dictionary gives the legal edits, the policy chooses, and the judge scores."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dajare_rl.errors import DajareError
from dajare_rl.generation.controls import Controls
from dajare_rl.generation.entries import Form, Pun
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.loading import load_policy
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.sentences import WrittenSentence, japanese_sentences
from dajare_rl.io.text import DAMAGE
from dajare_rl.japanese import Span, normalize, paragraph_spans, sensitive_topic
from dajare_rl.japanese.occurrences import occurrences
from dajare_rl.reward.judge import Judge, sigmoid

if TYPE_CHECKING:
    from dajare_rl.classifier import Detector
    from dajare_rl.generation.free_policy import FreePolicy

MAX_CHARACTERS = 2000
READ_AT_ONCE = 6
"""How many of the policy's likeliest edits of a sentence the judge reads. It reads on only if more are asked for."""
FREE_SAMPLES = 12
POLICY_WEIGHT = 0.2
"""Answers are ordered by the judge's logit plus this much of the policy's log-probability."""
SAMPLE_TEMPERATURE = 0.8
THREADS = 2
"""While one text is in a network, which releases the interpreter's lock, the next one's edits are prepared."""


@dataclass(frozen=True)
class Candidate:
    text: str
    anchor: str
    echo: str
    score: float
    """The judge's probability that the speaker could say this as it stands: grade 2 or more by the rubric."""
    spans: tuple[Span, Span]
    """Where the anchor and the echo are in `text`."""
    form: Form


@dataclass(frozen=True)
class Result:
    source: str
    candidates: list[Candidate] = field(default_factory=list)
    """Best first."""
    reason: str | None = None
    """Why no pun was found, or why the text was declined."""
    error: str | None = None
    """Why the text could not be tried at all."""


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    pun: Pun
    rank: tuple[int, float]
    """Lower is better. An edit that the judge read later comes later, so asking for more keeps the first answers."""


class Rewriter:
    """Load once, then call from any thread."""

    def __init__(self, policy: "Policy | FreePolicy", judge: Judge, lexicon: Lexicon) -> None:
        self.policy, self.judge, self.lexicon = policy, judge, lexicon

    @classmethod
    def load(
        cls,
        model: str | Path = "ppo",
        pairs: Sequence[str | Path] = (),
        judge: str | Path | None = None,
        device: str | None = None,
    ) -> "Rewriter":
        """`model` is `ppo`, `sft`, a policy's folder or a run's. `pairs` are files of your own pun pairs."""
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(Judge.load, judge, device)
            lexicon = Lexicon.load(pairs)
            policy = load_policy(model, lexicon, lambda puns: loading.result().first_impressions(puns), device)
        return cls(policy, loading.result(), lexicon)

    def generate(self, text: str, n: int = 5, seed: int = 0, min_score: float = 0.0, **controls: Any) -> Result:
        """Up to `n` puns for a sentence. In a paragraph, each candidate rewrites one sentence.

        `controls` are the fields of `dajare_rl.generation.controls.Controls`, such as `on="傘"` or `form="inline"`.
        """
        return next(step for step in self.steps(text, n, seed, min_score, **controls) if step)

    def generate_many(
        self, texts: Iterable[str], n: int = 5, seed: int = 0, min_score: float = 0.0, **controls: Any
    ) -> list[Result]:
        """`generate` for each text. A result does not depend on the other texts."""
        if isinstance(texts, str):
            raise DajareError("generate_many takes a list of texts; call generate for one")
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(lambda text: self.generate(text, n, seed, min_score, **controls), texts))

    def steps(
        self, text: str, n: int = 5, seed: int = 0, min_score: float = 0.0, **controls: Any
    ) -> Iterator[Result | None]:
        """`generate`, pausing with None between sentences so that a server can share its time. The result is last."""
        if n < 1:
            raise DajareError(f"n must be at least 1, not {n}")
        wishes = Controls.of(controls)
        sentences = self._sentences(text, wishes)
        if isinstance(sentences, Result):
            yield sentences
            return
        found: list[Scored] = []
        for number, sentence in enumerate(sentences):
            if number:
                yield None
            found += self.scored(sentence, -(-n // len(sentences)), seed, wishes)
        confident = [scored for scored in found if scored.candidate.score >= min_score]
        if confident:
            yield Result(text, shortlist(confident, n))
        else:
            yield Result(
                text, reason=f"no rewrite scored {min_score} or more" if found else self._why(sentences, wishes)
            )

    def _sentences(self, text: str, controls: Controls) -> list[WrittenSentence] | Result:
        """The sentences that may be rewritten, or the result that says why there are none."""
        if len(text) > MAX_CHARACTERS:
            return Result(text, error=f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
        if DAMAGE.search(text):
            return Result(text, error="the text is not valid Unicode")
        if not (found := japanese_sentences(text)):
            return Result(text, error="the text is not Japanese")
        if not (found := [own for own in found if self.policy.fits(own.normal) and self.judge.fits(own.normal)]):
            return Result(text, error="the sentence is too long for the model; split it")
        if controls.on and not (found := [own for own in found if occurrences(controls.on, own.normal)]):
            return Result(text, reason=f"the word {controls.on} is not in the text")
        for start, end in [] if controls.allow_sensitive else paragraph_spans(text):
            topic = sensitive_topic(text[start:end])
            if topic and not (found := [own for own in found if not start <= own.span[0] < end]):
                return Result(text, reason=f"declined, because a joke is unwelcome on a grave matter ({topic})")
        return found

    def scored(self, sentence: WrittenSentence, n: int, seed: int, controls: Controls) -> list[Scored]:
        """At least `n` of a sentence's puns, if it has as many: the policy's likeliest, read by the judge."""
        rng = random.Random(f"{seed}/{sentence.normal}")
        liked = self._liked(sentence, controls, rng)
        # Ranking by a logit plus Gumbel noise is sampling without replacement.
        noise = {
            pun: -math.log(-math.log(rng.random() or 0.5)) * controls.sample * SAMPLE_TEMPERATURE for pun, _ in liked
        }
        preference = {pun: POLICY_WEIGHT * log_probability + noise[pun] for pun, log_probability in liked}
        waiting = sorted(preference, key=lambda pun: (not pun.entry.is_own, -preference[pun]))
        found: list[Scored] = []
        while waiting and len(found) < n:
            size = READ_AT_ONCE + sum(pun.entry.is_own for pun in waiting)
            puns, waiting, turn = waiting[:size], waiting[size:], len(found)
            for pun, logit in zip(puns, self.judge.logits(puns).tolist(), strict=True):
                if carried := sentence.carried(pun):
                    text, anchor, echo = carried
                    shown = text[slice(*anchor)], text[slice(*echo)], round(sigmoid(logit), 4), (anchor, echo)
                    found.append(Scored(Candidate(text, *shown, pun.form), pun, (turn, -logit - preference[pun])))
        return found

    def _liked(self, sentence: WrittenSentence, controls: Controls, rng: random.Random) -> list[tuple[Pun, float]]:
        """The puns within the hard limits, with the policy's log-probabilities. A free policy's samples are equals."""
        seen = {normalize(text).strip() for text in controls.exclude}

        def allowed(pun: Pun) -> bool:
            carried = seen and sentence.carried(pun)
            return controls.allows(pun) and not (carried and normalize(carried[0]).strip() in seen)

        source = sentence.normal
        if isinstance(self.policy, Policy):
            return self.policy.ranked(list(filter(allowed, self.lexicon.puns(source, controls.register))))
        from dajare_rl.generation.written import puns_heard

        rewrites = dict.fromkeys(
            map(normalize, filter(None, self.policy.write([source] * FREE_SAMPLES, rng.getrandbits(63))))
        )
        heard = puns_heard(self._detector, [source] * len(rewrites), list(rewrites))
        return [(pun, 0.0) for pun in heard if pun and allowed(pun) and self.judge.fits(pun.edit.rewrite)]

    @cached_property
    def _detector(self) -> "Detector":
        from dajare_rl.classifier import Detector

        return Detector.load()

    def _why(self, sentences: Sequence[WrittenSentence], controls: Controls) -> str:
        if not isinstance(self.policy, Policy):
            return "no rewrite passed the checks"
        puns = [pun for sentence in sentences for pun in self.lexicon.puns(sentence.normal, controls.register)]
        if limit := controls.unmet(puns):
            return f"no pun {limit}"
        return (
            "every pun was excluded" if puns and controls.exclude else "no known phrase sounds like a word of the text"
        )


def shortlist(found: Sequence[Scored], n: int) -> list[Candidate]:
    """The best `n`. The user's own entries always get a place, and an echo comes twice only if others are too few."""
    ranked = sorted(found, key=lambda scored: scored.rank)
    best_of_echo = {scored.candidate.echo: scored for scored in reversed(ranked)}

    def claim(scored: Scored) -> tuple[bool, int, bool]:
        return not scored.pun.entry.is_own, scored.rank[0], best_of_echo[scored.candidate.echo] is not scored

    return [scored.candidate for scored in sorted(sorted(ranked, key=claim)[:n], key=lambda scored: scored.rank)]
