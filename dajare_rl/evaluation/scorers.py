"""The scores that models give to single answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from tqdm import tqdm
from transformers import PreTrainedModel

from dajare_rl.classifier import Detector
from dajare_rl.evaluation.config import EvaluationConfig
from dajare_rl.evaluation.metrics import rep
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.written import content_kept
from dajare_rl.japanese import Span
from dajare_rl.models.encoders import TokenEncoder, Tokens, sentence_cosines
from dajare_rl.models.language_model import LanguageModel, all_logits, by_length, hidden_states, positions_of
from dajare_rl.models.prompt import PromptFormat
from dajare_rl.reward.judge import Judge
from dajare_rl.reward.parts import quality_reward

Rewrite = tuple[str, str]
"""A source and an answer to it."""
CHUNK = 256
BATCH_SIZE = 32


@dataclass(frozen=True)
class Scores:
    """The defaults are those of no answer: no pun and no quality, and nothing else to measure."""

    pun: float = 0.0
    quality: float = 0.0
    similarity: float | None = None
    bertscore: float | None = None
    content_kept: float | None = None
    rep: int | None = None
    loss: float = 0.0
    """The negative log-probability of its `tokens`."""
    tokens: int = 0
    spans: tuple[Span, ...] = ()


@torch.inference_mode()
def losses(model: PreTrainedModel, format: PromptFormat, texts: Sequence[str]) -> list[tuple[float, int]]:
    """The negative log-probability of each text and its end, and the count of tokens. A long text is read in parts."""
    start, room = format.start or (format.eos,), positions_of(model)
    rows = [start + format.answer(text) for text in texts]
    parts = [(n, row[at : at + room + 1]) for n, row in enumerate(rows) for at in range(0, len(row) - 1, room)]
    totals = [0.0] * len(texts)
    for batch in by_length([len(ids) for _, ids in parts], BATCH_SIZE):
        for index, states in zip(batch, hidden_states(model, [parts[index][1][:-1] for index in batch]), strict=True):
            n, (_, *targets) = parts[index]
            logits = all_logits(model, states[: len(targets)])
            totals[n] -= logits.log_softmax(1)[range(len(targets)), targets].sum().item()
    return [(total, len(row) - 1) for total, row in zip(totals, rows, strict=True)]


def greedy_f1(first: Tokens, second: Tokens) -> float:
    """BERTScore: each token of either text is matched with its nearest in the other.

    As in the authors' `bert_score`, a control token can be that nearest one, but is not itself matched.
    """
    if not len(first.vectors) or not len(second.vectors):
        return 0.0
    rows, columns = (torch.nn.functional.normalize(torch.cat([t.vectors, t.controls])) for t in (first, second))
    cosines = rows @ columns.T
    recall = cosines[: len(first.vectors)].amax(1).mean().item()
    precision = cosines[:, : len(second.vectors)].amax(0).mean().item()
    return 2 * precision * recall / (precision + recall) if min(precision, recall) > 0 else 0.0


class Scorers:
    """Everything loads at once, so that a wrong name shows before any system has run."""

    def __init__(self, config: EvaluationConfig, lexicon: Lexicon, judge: Judge, device: torch.device) -> None:
        self.lexicon, self.judge = lexicon, judge
        self.detector, self.echo_finder = Detector.load(config.detector), Detector.load()
        model = LanguageModel.load(config.language_model)
        self.language_model, self.format = model.frozen(device), model.format
        self.cosines = sentence_cosines(config.encoder, device) if config.encoder else None
        self.encoder = TokenEncoder.load(config.token_encoder, device) if config.token_encoder else None

    def __call__(self, rewrites: Iterable[Rewrite]) -> dict[Rewrite, Scores]:
        """Sorted, so that all the answers to a sentence share one encoding of it."""
        distinct, scores = sorted(set(rewrites)), dict[Rewrite, Scores]()
        with tqdm(total=len(distinct), desc="scoring", unit="answer") as bar:
            for start in range(0, len(distinct), CHUNK):
                chunk = distinct[start : start + CHUNK]
                scores.update(zip(chunk, self._score(chunk), strict=True))
                bar.update(len(chunk))
        return scores

    def _score(self, rewrites: Sequence[Rewrite]) -> list[Scores]:
        sources, texts = [source for source, _ in rewrites], [text for _, text in rewrites]
        absent = [None] * len(texts)
        columns = zip(
            rewrites, quality_reward(self.judge, self.lexicon)(sources, texts),
            self.detector.score(texts), self.echo_finder.detect(texts),
            self.cosines(sources, texts) if self.cosines else absent,
            _bertscores(self.encoder, rewrites) if self.encoder else absent,
            losses(self.language_model, self.format, texts), strict=True,
        )  # fmt: skip
        return [
            Scores(
                score, quality, cosine, bertscore, content_kept(source, text), rep(text),
                loss, tokens, found.spans,
            )
            for (source, text), quality, score, found, cosine, bertscore, (loss, tokens) in columns
        ]  # fmt: skip


def _bertscores(encoder: TokenEncoder, rewrites: Sequence[Rewrite]) -> list[float]:
    """Three quarters of the way up, which for XLM-R base is layer 9, the one that BERTScore's authors chose."""
    texts = list({text: None for rewrite in rewrites for text in rewrite})
    layer = max(1, 3 * encoder.model.config.num_hidden_layers // 4)
    encoded = {texts[index]: tokens for index, tokens in encoder.encode(texts, layer)}
    return [greedy_f1(encoded[source], encoded[text]) for source, text in rewrites]
