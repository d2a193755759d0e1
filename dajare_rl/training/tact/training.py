"""A few thousand examples are too few for a small network, so a teacher labels many more sentences for it."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save
from torch.nn.functional import cross_entropy, smooth_l1_loss

from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences
from dajare_rl.io.sheets import require_new
from dajare_rl.japanese.tact import TOPICS, passages, token_ids
from dajare_rl.models.bundled import bundled_format
from dajare_rl.models.supervised import minimise, shuffled_batches
from dajare_rl.training.tact.config import TactConfig
from dajare_rl.training.tact.student import Student, encode
from dajare_rl.training.tact.teacher import Teacher, fit_regression

NO_TOPIC = -100
"""The label that `cross_entropy` ignores."""
ORDINARY_PER_EXAMPLE = 1.5
DRAWN_PER_LABELLED = 2
EXAMPLE_REPEATS = 3
SUREST = 8.0
"""The teacher's logits are cut off here, since how far a sentence is beyond doubt does not matter."""
BATCH_SIZE, LEARNING_RATE = 128, 4e-3


def train_tact(config: TactConfig) -> Path:
    require_new(config.output)
    torch.manual_seed(config.seed)
    rng = random.Random(config.seed)
    examples = read_examples(config.examples)
    student = _distil(examples, _labelled(examples, config, rng), config.epochs, rng)
    student.output_bias.data[0] += config.caution
    config.output.parent.mkdir(parents=True, exist_ok=True)
    config.output.write_bytes(save({name: weight.half() for name, weight in student.state_dict().items()}))
    return config.output


def read_examples(folder: Path) -> dict[str, int]:
    """From each example to the index of its topic."""
    labels = {**{topic: index for index, topic in enumerate(TOPICS)}, "light": NO_TOPIC, "ordinary": NO_TOPIC}
    examples: dict[str, int] = {}
    for name, label in labels.items():
        path = folder / f"{name.replace(' ', '_')}.txt"
        # Only one sentence of a grave line need be grave, so its sentences are learned together.
        own = {max(found, key=len): label for line in read_sentences(path) if (found := passages(line))}
        if not own:
            raise DajareError(f"{path} holds no Japanese sentence")
        examples |= own
    return examples


def _labelled(examples: dict[str, int], config: TactConfig, rng: random.Random) -> dict[str, float]:
    """Sentences of the corpus and splices of the examples, with the teacher's logit for each."""
    files = [_drawn(path, DRAWN_PER_LABELLED * config.sentences, rng) for path in config.corpus]
    share = round(ORDINARY_PER_EXAMPLE * len(examples) / len(files))
    ordinary = [text for own in files for text in own[:share] if text not in examples]
    is_grave = [label != NO_TOPIC for label in examples.values()]
    # The corpus holds some grave sentences too. A first regression finds them, so that the teacher is not misled.
    first = fit_regression([*examples, *ordinary[::2]], is_grave + [False] * len(ordinary[::2]))
    corpus = list(dict.fromkeys(text for own in files for text in own))
    gravity = dict(zip(corpus, first.decision_function(corpus), strict=True))
    ordinary = [text for text in ordinary if gravity[text] < 1]
    teacher = Teacher([*examples, *ordinary], is_grave + [False] * len(ordinary), rng)

    drawn = [text for own in files for text in own[: config.sentences // len(files)]]
    gravest = sorted(corpus, key=gravity.__getitem__)[-config.sentences :]
    texts = list(dict.fromkeys([*drawn, *gravest, *_splices(list(examples), config.sentences, rng)]))
    return dict(zip(texts, teacher.logits(texts).tolist(), strict=True))


def _drawn(path: Path, count: int, rng: random.Random) -> list[str]:
    lines = read_sentences(path)
    if not (found := [own for line in rng.sample(lines, min(count, len(lines))) for own in passages(line)]):
        raise DajareError(f"{path} holds no Japanese sentence")
    return found


def _splices(examples: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """The start of one example with the end of another, joined at a token that they share: 父が + が壊れた."""
    rows = [token_ids(example)[1:-1] for example in examples]
    places = [(row, at) for row in rows for at in range(1, len(row))]
    ends: dict[int, list[list[int]]] = {}
    for row, at in places:
        ends.setdefault(row[at], []).append(row[at:])
    joined = [row[:at] + rng.choice(ends[row[at]]) for row, at in rng.choices(places, k=count)]
    return [own for ids in joined for own in passages(bundled_format().decode(ids))]


def _lengthened(known: dict[str, float], labelled: dict[str, float], rng: random.Random) -> dict[str, float]:
    """Each example amid everyday clauses. Bad news is as grave at the end of a long sentence as it is alone."""
    clauses = [text for text, logit in labelled.items() if logit < -SUREST / 2] or [""]
    lengthened = {}
    for text, logit in [*known.items()] * EXAMPLE_REPEATS:
        parts = rng.choices(clauses, k=rng.randint(1, 2))
        parts.insert(rng.randint(0, len(parts)), text)
        lengthened["、".join(parts)] = logit
    return lengthened


def _distil(examples: dict[str, int], labelled: dict[str, float], epochs: float, rng: random.Random) -> Student:
    known = {text: SUREST * (-1 if label == NO_TOPIC else 1) for text, label in examples.items()}
    logits = labelled | _lengthened(known, labelled, rng) | known
    rows, wanted = list(map(encode, logits)), torch.tensor(list(logits.values())).clamp(-SUREST, SUREST)
    topics = torch.tensor([examples.get(text, NO_TOPIC) for text in logits])
    order = [i for i, text in enumerate(logits) for _ in range(EXAMPLE_REPEATS if text in examples else 1)]
    student = Student()

    def loss(batch: list[int]) -> torch.Tensor:
        given = student([rows[i] for i in batch])
        gravity, target = given[:, 0], wanted[batch]
        gravity = torch.where((target.abs() == SUREST) & (gravity * target > SUREST**2), target, gravity)
        topic_loss = cross_entropy(given[:, 1:], topics[batch], reduction="none").mean()
        return smooth_l1_loss(gravity, target, beta=2.0) + topic_loss

    batches = shuffled_batches(order, lambda i: len(rows[i][0]), BATCH_SIZE, epochs, rng)
    minimise(loss, batches, [{"params": list(student.parameters()), "lr": LEARNING_RATE}], "student")
    return student.eval()
