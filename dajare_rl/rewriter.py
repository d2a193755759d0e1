"""Sentences in, ranked puns out: choose plans, write, verify, rank."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import torch

from dajare_rl.classifier import Detector
from dajare_rl.data.edits import Edit
from dajare_rl.data.pairs import working_pairs
from dajare_rl.errors import DajareError
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.placement import URL
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.verify import Pun, verify
from dajare_rl.io.text import DAMAGE
from dajare_rl.japanese import Span, is_japanese, normalize, written_offsets
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.reward.judge import Judge
from dajare_rl.reward.similarity import content_kept

MAX_CHARACTERS = 2000
TRIES = 12
"""Rewrites tried for each sentence."""
TEMPERATURE = 0.5
MIN_CONTENT_KEPT = 0.5
SENTENCE = re.compile(rf"(?=\S)(?:{URL}|「[^「」\n]*」|[^。!?！？\r\n])*(?<!\s)[。!?！？]*")
"""A quotation or a URL never ends a sentence."""
FULL_WIDTH = str.maketrans("!?", "！？")


@dataclass(frozen=True)
class Candidate:
    text: str
    anchor: str
    echo: str
    score: float
    """The judge's probability that a reader accepts this rewrite."""
    spans: tuple[Span, Span]
    """Where the anchor and the echo are in `text`."""


@dataclass(frozen=True)
class Result:
    source: str
    candidates: list[Candidate] = field(default_factory=list)
    """Best first."""
    reason: str | None = None
    """Why no pun was found."""
    error: str | None = None
    """Why the text could not be tried at all."""


@dataclass(frozen=True)
class Sentence:
    """One sentence of a text, with what stands around it."""

    before: str
    written: str
    after: str

    @cached_property
    def normal(self) -> str:
        return normalize(self.written)

    def candidate(self, edit: Edit, anchor: Span, echo: Span, score: float) -> Candidate | None:
        """An edit of the normalised sentence, carried over to the user's own characters."""
        own = edit.on(self.written)
        if own is None:
            return None
        rewrite = own.before + own.new.translate(FULL_WIDTH) + own.after
        text = self.before + rewrite + self.after
        offsets = written_offsets(own.rewrite)
        if not {*anchor, *echo} <= set(offsets):
            return None
        first, second = ((len(self.before) + offsets[a], len(self.before) + offsets[b]) for a, b in (anchor, echo))
        return Candidate(text, text[slice(*first)], text[slice(*second)], round(score, 4), (first, second))


def load_policy(model: str | Path, lexicon: Lexicon, device: torch.device) -> Policy:
    """A saved policy, to be decoded as it was trained."""
    loaded = LanguageModel.load(model)
    decoding = DecodingConfig(**loaded.settings.get("decoding", {}))
    scorer = Detector.load(decoding.detector).score if decoding.bonus else None
    return Policy(loaded.frozen(device), loaded.format, decoding, lexicon, scorer)


class Rewriter:
    """Load once, then call from any thread."""

    def __init__(self, policy: Policy, judge: Judge) -> None:
        self.policy, self.judge = policy, judge

    @classmethod
    def load(
        cls,
        model: str | Path = "ppo",
        pairs: Sequence[str | Path] = (),
        judge: Path | None = None,
        device: str | None = None,
    ) -> "Rewriter":
        """`model` is `ppo`, `sft`, a policy's folder or a run's. `pairs` are files of your own pun pairs."""
        lexicon, place = Lexicon(working_pairs([Path(path) for path in pairs])), choose_device(device)
        return cls(load_policy(model, lexicon, place), Judge.load(judge, place))

    def generate(self, text: str, n: int = 5, seed: int = 0, min_score: float = 0.0) -> Result:
        """Up to `n` puns for a sentence. In a paragraph, each candidate rewrites one sentence."""
        return next(filter(None, self.steps(text, n, seed, min_score)))

    def steps(self, text: str, n: int = 5, seed: int = 0, min_score: float = 0.0) -> Iterator[Result | None]:
        """`generate`, pausing with None between sentences so that a server can share its time. The result is last."""
        if n < 1:
            raise DajareError(f"n must be at least 1, not {n}")
        sentences = self._sentences(text)
        if isinstance(sentences, Result):
            yield sentences
            return
        rewrite, rng = self._planned if self.policy.decoding.plan else self._free, random.Random(seed)
        found: list[Candidate] = []
        for number, sentence in enumerate(sentences):
            if number:
                yield None
            found += filter(None, rewrite(sentence, rng))
        yield shortlist(text, found, n, min_score)

    def generate_many(self, texts: Iterable[str], n: int = 5, seed: int = 0, min_score: float = 0.0) -> list[Result]:
        """`generate` for each text. A result does not depend on the other texts."""
        if isinstance(texts, str):
            raise DajareError("generate_many takes a list of texts; call generate for one")
        return [self.generate(text, n, seed, min_score) for text in texts]

    def _sentences(self, text: str) -> list[Sentence] | Result:
        """The sentences that can be rewritten, or the result that says why there are none."""
        if len(text) > MAX_CHARACTERS:
            return Result(text, error=f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
        if DAMAGE.search(text):
            return Result(text, error="the text is not valid Unicode")
        found = [Sentence(text[: m.start()], m.group(), text[m.end() :]) for m in SENTENCE.finditer(text) if m.group()]
        if not (found := [sentence for sentence in found if is_japanese(sentence.written)]):
            return Result(text, error="the text is not Japanese")
        if not (found := [sentence for sentence in found if self._fits(sentence.normal)]):
            return Result(text, error="the sentence is too long for the model; split it")
        found = [sentence for sentence in found if self.policy.accepts(sentence.normal)]
        return found or Result(text, reason="no known phrase sounds like a word of the text")

    def _fits(self, source: str) -> bool:
        """A policy may have a longer context than the judge."""
        return self.policy.fits(source) and (not self.policy.decoding.plan or self.judge.fits(source))

    def propose(self, source: str, rng: random.Random) -> list[tuple[Pun, float]]:
        """The distinct verified rewrites of a normalised sentence with the judge's scores, best first."""
        written = self.policy.write(source, TRIES, TEMPERATURE, rng)
        verified = verify((source, text, [plan]) for plan, text in written.items())
        puns = list({pun.edit.rewrite: pun for pun in verified if pun}.values())
        return sorted(zip(puns, self.judge.score(puns), strict=True), key=lambda scored: -scored[1])

    def _planned(self, sentence: Sentence, rng: random.Random) -> Iterator[Candidate | None]:
        for pun, score in self.propose(sentence.normal, rng):
            yield sentence.candidate(pun.edit, pun.anchor, pun.echo, score)

    @cached_property
    def _detector(self) -> Detector:
        return Detector.load()

    def _free(self, sentence: Sentence, rng: random.Random) -> Iterator[Candidate | None]:
        """A policy with no plans has no phrase to verify. The detector finds its echo, and gives the score."""
        source, generator = sentence.normal, torch.Generator(self.policy.model.device).manual_seed(rng.getrandbits(63))
        texts = map(self.policy.rewrite_of, self.policy.roll_out([source] * TRIES, generator))
        rewrites = dict.fromkeys(normalize(text) for text in texts if text and text not in source)
        for found in self._detector.detect(list(rewrites)):
            if found.spans and (kept := content_kept(source, found.text)) >= MIN_CONTENT_KEPT:
                edit = Edit.between(source, found.text)
                yield sentence.candidate(edit, found.spans[0], found.spans[1], found.score * kept)


def shortlist(source: str, candidates: list[Candidate], n: int, min_score: float) -> Result:
    """The best `n`. An echo comes twice only if there are not enough others."""
    if not candidates:
        return Result(source, reason="no rewrite passed the checks")
    confident = sorted((c for c in candidates if c.score >= min_score), key=lambda candidate: -candidate.score)
    if not confident:
        return Result(source, reason=f"no rewrite scored {min_score} or more")
    best_of_echo = {candidate.echo: candidate for candidate in reversed(confident)}
    chosen = sorted(confident, key=lambda candidate: best_of_echo[candidate.echo] is not candidate)[:n]
    return Result(source, sorted(chosen, key=lambda candidate: -candidate.score))
