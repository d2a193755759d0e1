"""The policy's head: one weight for each trait of an edit, added to the language model's own preference.

A reward such as "keep it short" or "use katakana" is about the whole edit, which the first token of a plan cannot show.
With these traits PPO learns it in a few updates, and for phrases that it never sampled.
"""

import unicodedata
from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from dajare_rl.data.edits import PUNCTUATION
from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.hashing import hashes
from dajare_rl.japanese import words_of
from dajare_rl.japanese.register import register_of
from dajare_rl.models.bundled import Floats

FILE = "head.safetensors"
SIZE = 1 << 15
WRITING, IMPRESSION, FIRST_TRAIT = 0, 1, 2
"""The places of two weights: on the plan's log-probability, and on the judge's first impression."""
HEAD_EPSILON = 1e-2
"""Adam's epsilon for the head. With the usual one, a trait seen once would move as far as one that is always there."""


def new_head() -> Floats:
    head = np.zeros(SIZE, np.float32)
    head[[WRITING, IMPRESSION]] = 0.5, 1.5
    return head


def load_head(folder: Path) -> Floats:
    """A policy that was saved without a head gets a new one."""
    if not (folder / FILE).is_file():
        return new_head()
    try:
        return load((folder / FILE).read_bytes())["head"].astype(np.float32).reshape(SIZE)
    except (SafetensorError, KeyError, ValueError) as error:
        raise DajareError(f"{folder / FILE} is damaged: {first_line(error)}") from error


def save_head(folder: Path, head: Floats) -> None:
    (folder / FILE).write_bytes(save({"head": head.astype(np.float16)}))


def traits(pun: Pun) -> list[int]:
    """The places in the head of this edit's weights."""
    edit, entry = pun.edit, pun.entry
    gap = max(pun.anchor[0] - pun.echo[1], pun.echo[0] - pun.anchor[1])
    names = [
        f"slot={entry.slot}",
        f"form={pun.form}",
        f"opens={not edit.before}",
        f"in the first half={len(edit.before) < len(edit.after)}",
        f"echo first={pun.echo < pun.anchor}",
        f"anchor={entry.anchor}",
        f"anchor script={_script(entry.anchor[0])}",
        *_at_least("anchor", len(entry.anchor), (2, 3, 4)),
        *_at_least("echo", len(entry.echo), (2, 3, 4, 5)),
        *_at_least("gap", gap, (1, 3, 6, 12)),
    ]
    return [*_places(names), *_traits_of_addition(edit.new)]


@lru_cache(maxsize=1 << 15)
def _traits_of_addition(new: str) -> list[int]:
    phrase = new.strip(PUNCTUATION) or new
    return _places(
        [
            f"phrase={phrase}",
            f"first={phrase[0]}",
            f"last={phrase[-1]}",
            f"register={register_of(phrase)}",
            *_at_least("characters", len(new), (4, 5, 6, 7, 8, 9, 11, 13, 16)),
            *(f"has={character}" for character in dict.fromkeys(new)),
            *(f"script={script}" for script in dict.fromkeys(map(_script, new))),
            *dict.fromkeys(f"pos={word.pos}" for word in words_of(phrase)),
        ]
    )


def _places(names: list[str]) -> list[int]:
    return [FIRST_TRAIT + key % (SIZE - FIRST_TRAIT) for key in hashes(names)]


def _at_least(name: str, value: int, steps: tuple[int, ...]) -> list[str]:
    return [f"{name}>={step}" for step in steps if value >= step]


def _script(character: str) -> str:
    """HIRAGANA, KATAKANA, CJK, LATIN and so on."""
    return unicodedata.name(character, "UNNAMED").split()[0]
