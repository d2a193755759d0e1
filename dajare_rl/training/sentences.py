"""What pretraining, pair building and evaluation ask of a sentence from a user's corpus."""

import re

from dajare_rl.data.edits import normalize
from dajare_rl.phonetics import is_japanese

DAMAGED = re.compile("[\x00-\x1f\ud800-\udfff\ufffd]")


def clean(text: str) -> str:
    """Normalised, on one line and with single spaces."""
    return " ".join(normalize(text).split())


def fault(sentence: str, most_characters: int) -> str | None:
    """Why a cleaned sentence cannot be used, if it cannot."""
    if len(sentence) > most_characters:
        return f"longer than {most_characters} characters"
    if DAMAGED.search(sentence):
        return "holds control or damaged characters"
    return None if is_japanese(sentence) else "not Japanese"
