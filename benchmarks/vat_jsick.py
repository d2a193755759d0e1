"""The same VAT on a Hugging Face sequence classifier: Japanese entailment (JSICK), over three seeds.

    python benchmarks/vat_jsick.py TRAIN TEST

The files have the columns sentence1, sentence2 and label. The defaults are cut down to suit one CPU core.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import torch
from detect_sets import SEEDS, Row, print_header, print_row
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from dajare_rl.adversarial.noise import mistype, respell
from dajare_rl.adversarial.vat import Form, VATConfig, sequence_classifier_vat_loss
from dajare_rl.io.records import read_table

LABELS = ("entailment", "neutral", "contradiction")
SENTENCES = ("sentence1", "sentence2")
BATCH_SIZE = 16
LEARNING_RATE = 1e-4


def batches(rows: Sequence[Row], tokenizer) -> list[dict[str, torch.Tensor]]:
    """Rows of like length go together, which saves padding."""
    ordered = sorted(rows, key=lambda row: sum(len(row[name]) for name in SENTENCES))
    result = []
    for start in range(0, len(ordered), BATCH_SIZE):
        group = ordered[start : start + BATCH_SIZE]
        inputs = tokenizer(*([row[name] for row in group] for name in SENTENCES), padding=True, return_tensors="pt")
        # This tokenizer marks no segments, and a shallow encoder hardly learns entailment without them.
        segments = torch.tensor([[side == 1 for side in inputs.sequence_ids(n)] for n in range(len(group))]).long()
        labels = torch.tensor([LABELS.index(row["label"]) for row in group])
        result.append({**inputs, "token_type_ids": segments, "labels": labels})
    return result


def train(arguments: argparse.Namespace, data: list[dict[str, torch.Tensor]], vat: VATConfig, seed: int):
    torch.manual_seed(seed)
    model = AutoModelForSequenceClassification.from_pretrained(
        arguments.model, num_labels=len(LABELS), num_hidden_layers=arguments.layers
    ).train()
    # A multilingual vocabulary is nine tenths of the weights, and Adam on it would take most of the time.
    model.get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], LEARNING_RATE)
    steps = arguments.epochs * len(data)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    rng = random.Random(seed)
    for batch in (batch for _ in range(arguments.epochs) for batch in rng.sample(data, len(data))):
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**batch).loss + sequence_classifier_vat_loss(model, batch, vat)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return model.eval()


@torch.inference_mode()
def accuracy(model, data: list[dict[str, torch.Tensor]]) -> float:
    with torch.autocast("cpu", torch.bfloat16):
        return float(torch.cat([model(**batch).logits.argmax(-1) == batch["labels"] for batch in data]).float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--model", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--layers", type=int, default=6, help="keep the encoder's first layers only")
    parser.add_argument("--examples", type=int, default=3000, help="of each file")
    parser.add_argument("--epochs", type=int, default=1)
    arguments = parser.parse_args()
    rng, tokenizer = random.Random(0), AutoTokenizer.from_pretrained(arguments.model)
    known, clean = (
        rng.sample(rows, min(arguments.examples, len(rows)))
        for rows in (read_table(path, [*SENTENCES, "label"]) for path in (arguments.train, arguments.test))
    )
    perturbed = [row | {name: mistype(respell(row[name], rng, 0.1), rng, 0.03) for name in SENTENCES} for row in clean]
    data, *tests = (batches(rows, tokenizer) for rows in (known, clean, perturbed))
    print_header("VAT", "accuracy, clean", "accuracy, perturbed")
    print_row(
        "commonest label", [[max(sum(row["label"] == label for row in clean) for label in LABELS) / len(clean)] * 2]
    )
    for form in get_args(Form):
        models = (train(arguments, data, VATConfig(form=form), seed) for seed in SEEDS)
        print_row(form, [[accuracy(model, test) for test in tests] for model in models])


if __name__ == "__main__":
    main()
