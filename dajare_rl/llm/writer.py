"""The large model as a writer of pun pairs. It often claims an echo that is not there, so the detector checks each."""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dajare_rl.assets import PROMPTS
from dajare_rl.classifier import Detection, Detector
from dajare_rl.data.pairs import COLUMNS, Pair, parse_pair
from dajare_rl.errors import DajareError
from dajare_rl.io.records import read_records
from dajare_rl.io.sheets import FORMULA_STARTS, require_new, write_sheet
from dajare_rl.japanese import clean, fault
from dajare_rl.llm.batches import Item, Task, ask
from dajare_rl.llm.config import WritePairsConfig

HEADER = (*COLUMNS, "fit", "slot")
CONTEXTS = 6
"""Entries suit real sentences best when the model has seen several with their anchor."""
MAX_WORD, MAX_SENTENCE = 30, 300


def write_pairs(config: WritePairsConfig) -> dict[str, Any]:
    """It returns how many items were asked about, how many pairs were kept, and why the others were dropped."""
    require_new(config.output)
    items, detector = _items(config), Detector.load(config.detector)
    answers = ask(config.llm, Task("entries", "entries", lambda value: value if type(value) is list else None), items)
    dropped, pairs = Counter[str](), dict[str, Pair]()
    for item, entries in zip(items, answers, strict=True):
        for pair in map(_parse, (entries or [])[: config.entries]):
            if pair is None:
                dropped["malformed"] += 1
            elif not _is_for(item, pair.anchor):
                dropped["other_anchor"] += 1
            elif pairs.setdefault(pair.edit.marked, pair) is not pair:
                dropped["duplicate"] += 1
    heard = detector.detect([pair.pun for pair in pairs.values()])
    kept = [pair for pair, found in zip(pairs.values(), heard, strict=True) if _is_heard(pair, found)]
    dropped += Counter(no_echo=len(pairs) - len(kept))
    if not kept:
        reasons = ", ".join(f"{count} {reason}" for reason, count in dropped.items()) or "it wrote none"
        raise DajareError(f"no entry of {config.llm.model} passed the checks ({reasons})")
    write_sheet(config.output, [HEADER, *((p.anchor, p.echo, p.edit.marked, p.fit, p.slot) for p in kept)])
    return {"items": len(items), "unanswered": answers.count(None), "kept": len(kept), "dropped": dict(dropped)}


def _items(config: WritePairsConfig) -> list[Item]:
    sentences = _texts(config.sentences or PROMPTS, config.column, MAX_SENTENCE)
    if not config.words:
        return [{"sentences": [sentence], "most": config.entries} for sentence in sentences]
    contexts = _contexts(_texts(config.words, None, MAX_WORD), sentences)
    return [{"word": word, "sentences": own, "most": config.entries} for word, own in contexts.items()]


def _texts(path: Path, column: str | None, longest: int) -> list[str]:
    """The distinct texts of a file. A record that cannot be used is reported and left out."""
    texts = []
    for record in read_records(path, column):
        text = record.text if len(record.text) > longest else clean(record.text)
        if error := record.error or fault(text, longest):
            print(f"dajare: {path}, line {record.line}: {error}", file=sys.stderr)
        else:
            texts.append(text)
    if not texts:
        raise DajareError(f"{path} holds no Japanese text to write for")
    return list(dict.fromkeys(texts))


def _contexts(words: Sequence[str], sentences: Sequence[str]) -> dict[str, list[str]]:
    """A word draws the same sentences whatever the other words are, so that a longer list reuses the cache."""
    found: dict[str, list[str]] = defaultdict(list)
    wanted, lengths = set(words), set(map(len, words))
    for sentence in sentences:
        for word in wanted & {sentence[at : at + length] for length in lengths for at in range(len(sentence))}:
            found[word].append(sentence)
    return {word: random.Random(word).sample(found[word], min(CONTEXTS, len(found[word]))) for word in words}


def _parse(entry: object) -> Pair | None:
    if not isinstance(entry, dict):
        return None
    row = {name: str(entry.get(name) or "").strip() for name in HEADER}
    if fault(row["sentence"], MAX_SENTENCE):
        return None
    try:
        pair = parse_pair(row)
    except DajareError:
        return None
    # A cell that opens like a formula would be saved with an apostrophe, and be read back as another text.
    return None if any(cell.startswith(FORMULA_STARTS) for cell in (pair.anchor, pair.echo, pair.source)) else pair


def _is_for(item: Item, anchor: str) -> bool:
    """An anchor may be the word's stem (食べ of 食べる), or a collocation around it (写真を撮 of 写真)."""
    if "word" in item:
        return item["word"] in anchor or (item["word"].startswith(anchor) and 2 * len(anchor) >= len(item["word"]))
    return anchor in item["sentences"][0]


def _is_heard(pair: Pair, found: Detection) -> bool:
    """Whether the detector's pun is the claimed one, and not another that the sentence happens to hold."""
    start = len(pair.edit.before) + pair.edit.new.index(pair.echo)
    anchors = [at for at in range(len(pair.pun)) if pair.pun.startswith(pair.anchor, at)]
    return any(
        echo[0] < start + len(pair.echo)
        and start < echo[1]
        and any(anchor[0] < at + len(pair.anchor) and at < anchor[1] for at in anchors)
        for anchor, echo in zip(found.spans, reversed(found.spans), strict=True)
    )
