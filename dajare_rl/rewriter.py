"""Texts in, ranked puns out: the dictionary gives the legal edits, the policy chooses, and the judge scores."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dajare_rl.data.edits import PUNCTUATION
from dajare_rl.errors import DajareError
from dajare_rl.generation.borrowing import Vocabulary, fault_of_word
from dajare_rl.generation.choices import numpy_log_softmax
from dajare_rl.generation.controls import Controls, require_count
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.loading import load_policy
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.results import Candidate, Result, Scored, result_of
from dajare_rl.generation.sentences import FULL_WIDTH, Carried, WrittenSentence, japanese_sentences
from dajare_rl.generation.topics import puns_about
from dajare_rl.io.text import DAMAGE
from dajare_rl.japanese import normalize, paragraph_spans, sensitive_topic, words_of
from dajare_rl.japanese.occurrences import occurrences
from dajare_rl.phonetics.search import SoundAlike
from dajare_rl.reward.judge import Judge, sigmoid

if TYPE_CHECKING:
    from dajare_rl.classifier import Detector
    from dajare_rl.generation.free_policy import FreePolicy

MAX_CHARACTERS = 2000
READ_AT_ONCE = 6
"""How many of the policy's likeliest edits of a sentence the judge reads. It reads on only if more are asked for."""
FREE_SAMPLES = 12
MOST_BORROWERS = 4
POLICY_WEIGHT = 0.6
"""Answers are ordered by the judge's logit plus this much of the policy's log-probability."""
SAMPLED_POLICY_WEIGHT = 0.15
"""PPO leaves a policy so sure of its choice that, at the full weight, every seed would draw the same answer."""
SAMPLE_TEMPERATURE = 0.8
DECLINED = "declined, because a joke is unwelcome on a grave matter ({})"
THREADS = 2
"""While one text is in a network, which releases the interpreter's lock, the next one's edits are prepared."""
Liked = list[tuple[Pun, float]]
"""Puns with their log-probabilities."""


class Rewriter:
    """Load once, then call from any thread."""

    def __init__(self, policy: "Policy | FreePolicy", judge: Judge, lexicon: Lexicon) -> None:
        self.policy, self.judge, self.lexicon = policy, judge, lexicon
        self.vocabulary = Vocabulary(lexicon)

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
        require_count(n)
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
        yield result_of(text, found, n, min_score) if found else Result(text, reason=self._why(sentences, wishes))

    def about(self, word: str, n: int = 5, seed: int = 0, min_score: float = 0.0, **controls: Any) -> Result:
        """Up to `n` puns that stand alone, on a topic. There is no sentence for the policy, so the judge chooses."""
        require_count(n)
        wishes, topic = Controls.of(controls), normalize(word).strip(PUNCTUATION)
        if error := fault_of_word(word):
            return Result(word, error=error)
        if not wishes.allow_sensitive and (grave := sensitive_topic(topic)):
            return Result(word, reason=DECLINED.format(grave))
        known = puns_about(topic, self.vocabulary, wishes.register)
        puns = [pun for pun in known if wishes.allows(pun) and not wishes.excludes(pun.edit.rewrite)]
        puns = [pun for pun in puns if wishes.allow_sensitive or not sensitive_topic(pun.edit.rewrite)]
        if not puns:
            return Result(word, reason=_why_none(known, wishes, f"no known phrase sounds like {topic}"))
        liked = zip(puns, numpy_log_softmax(self.judge.first_impressions(puns)).tolist(), strict=True)
        # One phrase in five frames is one pun, so each keeps only its best frame.
        by_phrase = {pun.entry.phrase: (pun, liking) for pun, liking in sorted(liked, key=lambda own: own[1])}
        found = self._read(list(by_phrase.values()), _as_it_stands, n, random.Random(f"{seed}/{topic}"), wishes)
        return result_of(word, found, n, min_score)

    def echoes(self, word: str, n: int = 10) -> list[SoundAlike]:
        """Words and phrases of the dictionary that sound like `word`, nearest first."""
        return self.vocabulary.echoes(word, n)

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
                return Result(text, reason=DECLINED.format(topic))
        return found

    def scored(self, sentence: WrittenSentence, n: int, seed: int, controls: Controls) -> list[Scored]:
        """At least `n` of a sentence's puns, if it has as many: the policy's likeliest, read by the judge."""
        rng = random.Random(f"{seed}/{sentence.normal}")
        return self._read(self._liked(sentence, controls, rng), sentence.carried, n, rng, controls)

    def _read(
        self, liked: Liked, carry: Callable[[Pun], Carried | None], n: int, rng: random.Random, controls: Controls
    ) -> list[Scored]:
        # Ranking by a logit plus Gumbel noise is sampling without replacement.
        noise = {
            pun: -math.log(-math.log(rng.random() or 0.5)) * controls.sample * SAMPLE_TEMPERATURE for pun, _ in liked
        }
        weight = SAMPLED_POLICY_WEIGHT if controls.sample else POLICY_WEIGHT
        preference = {pun: weight * log_probability + noise[pun] for pun, log_probability in liked}
        waiting = sorted(preference, key=lambda pun: (not pun.entry.is_own, -preference[pun]))
        found: list[Scored] = []
        while waiting and len(found) < n:
            size = READ_AT_ONCE + sum(pun.entry.is_own for pun in waiting)
            puns, waiting, turn = waiting[:size], waiting[size:], len(found)
            for pun, logit in zip(puns, self.judge.logits(puns).tolist(), strict=True):
                if carried := carry(pun):
                    text, anchor, echo = carried
                    shown = text[slice(*anchor)], text[slice(*echo)], round(sigmoid(logit), 4), (anchor, echo)
                    found.append(Scored(Candidate(text, *shown, pun.form), pun, (turn, -logit - preference[pun])))
        return found

    def _liked(self, sentence: WrittenSentence, controls: Controls, rng: random.Random) -> Liked:
        """The puns within the hard limits. A free policy's samples are equals."""

        def allowed(pun: Pun) -> bool:
            carried = controls.exclude and sentence.carried(pun)
            return controls.allows(pun) and not (carried and controls.excludes(carried[0]))

        source = sentence.normal
        if isinstance(self.policy, Policy):
            return self.policy.ranked(list(filter(allowed, self._legal(source, controls))))
        from dajare_rl.generation.written import puns_heard

        rewrites = dict.fromkeys(
            map(normalize, filter(None, self.policy.write([source] * FREE_SAMPLES, rng.getrandbits(63))))
        )
        heard = puns_heard(self._detector, [source] * len(rewrites), list(rewrites))
        return [(pun, 0.0) for pun in heard if pun and allowed(pun) and self.judge.fits(pun.edit.rewrite)]

    def _legal(self, source: str, controls: Controls) -> list[Pun]:
        """The dictionary's edits. Where it has none on the word asked for, or none at all, phrases are borrowed."""
        puns = self.lexicon.puns(source, controls.register)
        if any(map(controls.allows, puns)) or (puns and not controls.on):
            return puns
        nouns = [(word.start, word.end) for word in words_of(source) if word.pos == "名詞"]
        anchors = occurrences(controls.on, source) if controls.on else nouns
        return puns + [
            pun for own in anchors[:MOST_BORROWERS] for pun in self.vocabulary.puns(source, own, controls.register)
        ]

    @cached_property
    def _detector(self) -> "Detector":
        from dajare_rl.classifier import Detector

        return Detector.load()

    def _why(self, sentences: Sequence[WrittenSentence], controls: Controls) -> str:
        if not isinstance(self.policy, Policy):
            return "no rewrite passed the checks"
        puns = [pun for sentence in sentences for pun in self._legal(sentence.normal, controls)]
        return _why_none(puns, controls, "no known phrase sounds like a word of the text")


def _as_it_stands(pun: Pun) -> Carried:
    return pun.edit.rewrite.translate(FULL_WIDTH), pun.anchor, pun.echo


def _why_none(legal: Sequence[Pun], controls: Controls, otherwise: str) -> str:
    if (legal or controls.on) and (limit := controls.unmet(legal)):
        return f"no pun {limit}"
    return "every pun was excluded" if legal and controls.exclude else otherwise
