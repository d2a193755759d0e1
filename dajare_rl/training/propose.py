"""A sheet of a policy's own rewrites. Once labelled, it trains the judge."""

import random
from pathlib import Path

from tqdm import tqdm

from dajare_rl.data.labels import BITS
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_sentences
from dajare_rl.io.sheets import FORMULA_STARTS, require_new, write_sheet
from dajare_rl.japanese import normalize
from dajare_rl.rewriter import Rewriter
from dajare_rl.training.config import ProposeConfig


def propose(config: ProposeConfig) -> Path:
    require_new(config.output)
    rng = random.Random(config.seed)
    # Brackets are the sheet's own notation, and a spreadsheet would run a cell that opens like a formula.
    written = [text for text in read_sentences(config.prompts, config.column) if not set(text) & set("［］→")]
    distinct = [text for text in dict.fromkeys(map(normalize, written)) if not text.startswith(FORMULA_STARTS)]
    rewriter = Rewriter.load(config.model, config.pairs, config.judge, config.device)
    if not rewriter.policy.decoding.plan:
        raise DajareError(f"{config.model} writes without a plan, and the judge rates planned rewrites only")
    usable = [text for text in distinct if rewriter.policy.accepts(text)]
    sources = rng.sample(usable, min(len(usable), config.sentences))
    rows = []
    for source in tqdm(sources, desc="propose", unit="sentence"):
        ranked = [pun for pun, _ in rewriter.propose(source, rng)]
        rest = ranked[config.best :]
        chosen = ranked[: config.best] + rng.sample(rest, min(len(rest), config.others))
        rows += [(pun.plan.anchor, pun.plan.echo, pun.edit.marked, "", "", "") for pun in chosen]
    rng.shuffle(rows)
    write_sheet(config.output, [("anchor", "echo", "sentence", *BITS), *rows])
    return config.output
