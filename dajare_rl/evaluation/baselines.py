"""Ways to answer a list of normalised sentences. Each gives a rewrite or None for every one."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import torch
from transformers import LogitsProcessorList, TopPLogitsWarper

from dajare_rl.generation.free_policy import SPARE_TOKENS, FreePolicy
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.processors import TopKTruncation
from dajare_rl.generation.sampler import Processor, sample
from dajare_rl.models.language_model import LanguageModel, positions_of
from dajare_rl.rewriter import Rewriter

Answers = Iterator[str | None]
BATCH_SIZE = 50
TOP_K, TOP_P = 50, 0.95
"""The PPO paper's sampling for its baselines."""
FEW_SHOT = (
    "次の文を駄洒落に言い換えてください。\n"
    "夕方から降るので傘を持った。→夕方から降るのでかさばる傘を持った。\n"
    "猫が縁側で横になった。→猫が縁側で寝転んだ。\n"
    "電話に誰も出ない。→電話に誰も出んわ。\n"
)


def insertion(lexicon: Lexicon, sources: Sequence[str], seed: int) -> Answers:
    """No model: a legal edit of the widest fit. Ties are drawn by lot."""
    for source in sources:
        puns = lexicon.puns(source, "auto")
        widest = max((pun.entry.fit for pun in puns), default=0)
        best = [pun.edit.rewrite for pun in puns if pun.entry.fit == widest]
        yield random.Random(f"{seed}/{source}").choice(best) if best else None


def few_shot(model: LanguageModel, sources: Sequence[str], seed: int, device: torch.device) -> Answers:
    """The rest of the line after an instruction, three examples and `source→`."""
    network, format = model.frozen(device), model.format
    generator = torch.Generator(device).manual_seed(seed)
    steer = cast(Processor, LogitsProcessorList([TopKTruncation(TOP_K, format.control_ids), TopPLogitsWarper(TOP_P)]))
    prompts = {source: format.start + format.encode(f"{FEW_SHOT}{source}→") for source in sources}
    limits = {source: len(format.encode(source)) + SPARE_TOKENS for source in sources}

    def write(batch: list[str]) -> list[str | None]:
        episodes = sample(
            network, [prompts[source] for source in batch], steer, limits=[limits[source] for source in batch],
            top_k=TOP_K, temperature=1.0, eos=format.eos, pad=format.pad, generator=generator,
        )  # fmt: skip
        # SentencePiece turns a line break into a space.
        return [re.split(r"[\n→]|(?<=[。!?]) ", format.decode(episode.actions).strip())[0] for episode in episodes]

    return _in_batches(sources, lambda source: len(prompts[source]) + limits[source] <= positions_of(network), write)


def one_sample(policy: Policy | FreePolicy, sources: Sequence[str], seed: int) -> Answers:
    """One episode as PPO plays it, which the judge does not rank."""
    return _in_batches(sources, policy.accepts, lambda batch: policy.write(batch, seed))


def first_ranked(rewriter: Rewriter, sources: Sequence[str], seed: int) -> Answers:
    for source in sources:
        yield next((candidate.text for candidate in rewriter.generate(source, 1, seed).candidates), None)


def _in_batches(
    sources: Sequence[str], accepts: Callable[[str], bool], write: Callable[[list[str]], list[str | None]]
) -> Answers:
    for start in range(0, len(sources), BATCH_SIZE):
        batch = sources[start : start + BATCH_SIZE]
        accepted = list(filter(accepts, batch))
        written = dict(zip(accepted, write(accepted) if accepted else [], strict=True))
        yield from map(written.get, batch)
