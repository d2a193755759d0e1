"""A sheet of a policy's own rewrites. Once graded, it trains the judge."""

import random
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from dajare_rl.data.pairs import COLUMNS
from dajare_rl.errors import DajareError
from dajare_rl.generation.controls import Controls
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.sentences import WrittenSentence
from dajare_rl.io.records import read_sentences
from dajare_rl.io.sheets import FORMULA_STARTS, require_new, write_sheet
from dajare_rl.japanese import normalize, sensitive_topic
from dajare_rl.rewriter import Rewriter
from dajare_rl.training.config import ProposeConfig


def propose(config: ProposeConfig) -> Path:
    require_new(config.output)
    rng = random.Random(config.seed)
    # Brackets are the sheet's own notation, and a spreadsheet would run a cell that opens like a formula.
    written = [text for text in read_sentences(config.prompts, config.column) if not set(text) & set("［］→")]
    distinct = [text for text in dict.fromkeys(map(normalize, written)) if not text.startswith(FORMULA_STARTS)]
    rewriter = Rewriter.load(config.model, config.pairs, config.judge, config.device)
    policy = rewriter.policy
    if not isinstance(policy, Policy):
        raise DajareError(f"{config.model} writes without a plan, and the judge learns from planned rewrites only")
    shuffled = rng.sample(distinct, len(distinct))
    open_to_puns = (
        own for own in shuffled if policy.accepts(own) and rewriter.judge.fits(own) and not sensitive_topic(own)
    )
    rows = []
    for source in tqdm(list(islice(open_to_puns, config.sentences)), desc="propose", unit="sentence"):
        scored = rewriter.scored(WrittenSentence(source, (0, len(source)), []), config.best, config.seed, Controls())
        best = [own.pun for own in sorted(scored, key=lambda own: own.rank)[: config.best]]
        rest = [pun for pun in policy.choices(rewriter.lexicon.puns(source, "auto")).puns if pun not in best]
        chosen = best + rng.sample(rest, min(len(rest), config.others))
        rows += [(pun.entry.anchor, pun.entry.echo, pun.edit.marked, "") for pun in chosen]
    rng.shuffle(rows)
    write_sheet(config.output, [(*COLUMNS, "grade"), *rows])
    return config.output
