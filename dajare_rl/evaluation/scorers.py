"""The scores that models give to single answers."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import torch
from tqdm import tqdm
from transformers import PreTrainedModel

from dajare_rl.classifier import Detector
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.columns import REWARD_PREFIX, reward_column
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
from dajare_rl.reward.total import Reward, load_function

Rewrite = tuple[str, str]
"""A source and an answer to it."""
Scores = dict[str, float | None]
Scorer = Callable[[Sequence[str], Sequence[str]], Sequence[float | None]]
"""From sources and answers to a score for each, or None where it has none."""
CHUNK = 256
BATCH_SIZE = 32
PROBE = "駅で傘を買った。", "駅でかさばる傘を買った。"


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
    """Everything loads at once, so that a wrong name or a broken reward shows before any system has run."""

    def __init__(self, config: EvaluationConfig, lexicon: Lexicon, judge: Judge, device: torch.device) -> None:
        rewards, detector, quality = (
            _rewards(config.reward),
            Detector.load(config.detector),
            quality_reward(judge, lexicon),
        )
        encoder = TokenEncoder.load(config.token_encoder, device) if config.token_encoder else None
        # The report gives the mean of each of these.
        self.scorers: dict[str, Scorer] = {
            "pun": lambda _, texts: detector.score(texts),
            # The reward is 0 for what the judge cannot rate. Here that would read as a verdict.
            "quality": lambda sources, texts: [score or None for score in quality(sources, texts)],
            "similarity": sentence_cosines(config.encoder, device) if config.encoder else _absent,
            "bertscore": partial(_bertscores, encoder) if encoder else _absent,
            "content_kept": lambda sources, texts: list(map(content_kept, sources, texts)),
            "rep": lambda _, texts: list(map(rep, texts)),
            **rewards,
        }
        self.names = [*self.scorers, "loss", "tokens"]
        model, self.echo_finder = LanguageModel.load(config.language_model), Detector.load()
        self.language_model, self.format = model.frozen(device), model.format

    def __call__(self, rewrites: Iterable[Rewrite]) -> dict[Rewrite, tuple[Scores, Sequence[Span]]]:
        """Each answer's scores, and where its pun is. Sorted, so that the answers to a sentence share its encoding."""
        distinct, scored = sorted(set(rewrites)), dict[Rewrite, tuple[Scores, Sequence[Span]]]()
        with tqdm(total=len(distinct), desc="scoring", unit="answer") as bar:
            for start in range(0, len(distinct), CHUNK):
                chunk = distinct[start : start + CHUNK]
                sources, texts = [source for source, _ in chunk], [text for _, text in chunk]
                columns = [scorer(sources, texts) for scorer in self.scorers.values()]
                columns += zip(*losses(self.language_model, self.format, texts), strict=True)
                for rewrite, found, *row in zip(chunk, self.echo_finder.detect(texts), *columns, strict=True):
                    scored[rewrite] = dict(zip(self.names, row, strict=True)), found.spans
                bar.update(len(chunk))
        return scored


def _absent(sources: Sequence[str], texts: Sequence[str]) -> list[None]:
    return [None] * len(texts)


def _rewards(references: Sequence[str]) -> dict[str, Scorer]:
    """The user's functions, under the names and the checks that they have in training."""
    scorers: dict[str, Scorer] = {}
    for reference in references:
        if (key := reward_column(reference)) in scorers:
            raise DajareError(f"two rewards are named {key.removeprefix(REWARD_PREFIX)}; rename the function")
        scorers[key] = partial(_unweighted, Reward({key.removeprefix(REWARD_PREFIX): (1.0, load_function(reference))}))
        scorers[key](PROBE[:1], PROBE[1:])
    return scorers


def _unweighted(reward: Reward, sources: Sequence[str], texts: Sequence[str]) -> list[float]:
    return reward(sources, texts)["reward"]


def _bertscores(encoder: TokenEncoder, sources: Sequence[str], answers: Sequence[str]) -> list[float]:
    """Three quarters of the way up, which for XLM-R base is layer 9, the one that BERTScore's authors chose."""
    texts = list(dict.fromkeys([*sources, *answers]))
    layer = max(1, 3 * encoder.model.config.num_hidden_layers // 4)
    encoded = {texts[index]: tokens for index, tokens in encoder.encode(texts, layer)}
    return [greedy_f1(encoded[source], encoded[text]) for source, text in zip(sources, answers, strict=True)]
