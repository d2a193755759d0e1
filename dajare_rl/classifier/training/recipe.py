"""What the bundled detector trains on, and how much each kind of text weighs."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dajare_rl.adversarial.noise import respell, restyle
from dajare_rl.classifier.superposed import SET_PHRASES
from dajare_rl.classifier.training.synthesis import Synthesizer
from dajare_rl.data.labels import Label
from dajare_rl.data.pairs import Pair
from dajare_rl.japanese import has_kanji, reading_of, to_hiragana
from dajare_rl.phonetics.likeness import shared_beats

_CONTEXT_SENTENCES = 40_000
_LEAST_SHARED_BEATS = 1.6
_USABLE_PER_PHRASE = 4


class Example(NamedTuple):
    text: str
    is_pun: bool
    weight: float = 1.0
    is_variant: bool = False
    """It was made from other text, so its echo is not counted as one more written pun."""
    is_plain_echo: bool = False
    """Its pun is an echo of unrelated words. A repeat or a name that is also in the text must not take the credit."""
    is_retold: bool = False
    """It stands for a counted pun in another sentence, so it may find its echo in the counts. No other pun may."""
    is_mined: bool = False
    """It is one of very many ordinary sentences, of which each round trains on the hardest and on a sample."""


def is_audible(pair: Pair) -> bool:
    """Whether a pair is a pun to a reader who is not told where to look. 塩を少々 and 送料は無論無料 are not."""
    if any(map(has_kanji, set(pair.anchor) & set(pair.echo))):
        return False
    return shared_beats(reading_of(pair.anchor), reading_of(pair.echo)) >= _LEAST_SHARED_BEATS


def graded_puns(labels: Sequence[Label]) -> list[str]:
    """A few usable rewrites of each phrase, whose echo a grader heard however faint it is, and one that is filler."""
    usable: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    filler = {}
    for label in labels:
        phrase = label.pair.anchor, label.pair.phrase
        if label.grade.usable:
            usable[phrase].append(label.pair)
        elif label.grade.good:
            filler[phrase] = label.pair
    few = [pair for own in usable.values() for pair in own[-_USABLE_PER_PHRASE:]]
    return [pair.pun for pair in [*few, *filter(is_audible, filler.values())]]


def weighted_examples(
    written: Sequence[Example],
    pairs: Sequence[Pair],
    labels: Sequence[Label],
    ordinary: list[str],
    sampled: list[str],
    corpus: list[str],
    rng: random.Random,
) -> list[Example]:
    """False alarms cost most, so ordinary text outweighs puns, and repeats outweigh both.

    The pairs are many and are all of a few shapes, so they weigh less than the short puns.
    """
    puns, others = ([example.text for example in written if example.is_pun == label] for label in (True, False))
    plain = ordinary + list(dict.fromkeys(pair.source for pair in pairs))
    # A faint echo (スープ, すーっと) is a pun only because a writer chose it, so it may find itself in the counts.
    faint = [pair for pair in pairs if not is_audible(pair)]
    pairs = list(filter(is_audible, pairs))
    contexts = corpus or sampled
    contexts = (
        ordinary + others + rng.sample(plain, 8000) + rng.sample(contexts, min(len(contexts), _CONTEXT_SENTENCES))
    )
    make, phrases = Synthesizer(contexts, puns, rng), SET_PHRASES.read_text(encoding="utf-8").split()

    def made(recipe: Callable[[], str | None], tries: int) -> list[str]:
        return [text for _ in range(tries) if (text := recipe())]

    # Both classes are respelled and restyled alike, so that script, politeness and brackets say nothing of the class.
    def restyled(texts: Iterable[str], kana: float = 0) -> list[str]:
        return [restyle(respell(text, rng, kana) if kana else text, rng) for text in texts]

    def in_hiragana(texts: Iterable[str]) -> list[str]:
        return [to_hiragana(respell(text, rng, 1)) for text in texts]

    retold = [
        (0.5, graded_puns(labels)),
        (0.3, made(lambda: make.transplanted(rng.choice(pairs)), 40_000)),
    ]
    echoes = [
        (0.2, restyled(make.join(pair.anchor, pair.phrase) for pair in rng.choices(pairs, k=6000))),
        (0.1, restyled(made(make.near_echo, 6000))),
        (1, [make.lengthened(text) for text in puns]),
        (1, made(lambda: make.continued(rng.choice(puns)), 12_000)),
        (0.5, restyled(made(make.homophones, 12_000))),
    ]
    variants = [
        (0.5, restyled(puns * 2, kana=0.2)),
        (0.3, in_hiragana(puns)),
        (0.5, restyled(made(lambda: make.bent(rng.choice(pairs)), 8000))),
        (0.1, restyled(made(make.superposed, 15_000))),
        (0.3, restyled(made(lambda: make.on_set_phrase(rng.choice(phrases)), 4000))),
    ]
    negatives = [
        (3, others + restyled(others * 2, kana=0.2)),
        (1, plain),
        (0.5, restyled(rng.sample(plain, 10_000), kana=0.2)),
        (0.5, in_hiragana(rng.sample(plain, 8000) + others)),
        (1, made(lambda: make.lengthened(make.sentence()), 20_000)),
        (1, made(make.unfamiliar, 20_000)),
        (0.5, restyled(made(make.renamed, 10_000))),
        (1, made(lambda: make.beside_set_phrase(rng.choice(phrases)), 4000)),
        (8, restyled(made(make.repeat, 24_000))),
        (6, restyled(made(make.repeat_in_place, 24_000))),
        (2, restyled(made(make.shared_root, 3000))),
        (2, restyled(made(make.restated, 8000))),
        (2, restyled(made(make.repeat_in_compound, 3000))),
        (2, made(make.exclaimed, 10_000)),
        (2, restyled(made(make.gibberish, 2000))),
    ]
    return [
        *(Example(text, True, 4) for text in puns),
        *(Example(pair.pun, True, 0.5, is_plain_echo=True) for pair in pairs),
        *(Example(pair.pun, True, 0.3, is_plain_echo=True, is_retold=True) for pair in faint),
        *(Example(text, True, weight, True, True, is_retold=True) for weight, texts in retold for text in texts),
        *(Example(text, True, weight, True, is_plain_echo=True) for weight, texts in echoes for text in texts),
        *(Example(text, True, weight, True) for weight, texts in variants for text in texts),
        *(Example(text, False, weight) for weight, texts in negatives for text in texts),
        *(Example(text, False, is_mined=True) for text in sampled + corpus),
    ]
