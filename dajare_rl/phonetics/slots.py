"""Whether a noun stands where a noun can, by the words on either side of it."""

import numpy as np

from dajare_rl.phonetics.lines import Bools, Ints, Lines
from dajare_rl.phonetics.traits import ROLE_OF, Is


def has_role(lines: Lines, words: Ints, *names: str) -> Bools:
    """Whether each token has the role of any of these words or parts of speech."""
    roles = sum({1 << ROLE_OF[name] for name in names})
    return np.asarray(roles >> lines.words["role"][words] & 1, bool)


def is_predicate(lines: Lines, nouns: Ints) -> Bools:
    """Whether each noun is the ordinary end of a clause: 実家は秋田だ."""
    led = has_role(lines, nouns - 1, "が", "は", "の") | (lines.words["morae"][nouns - 1] == 0)
    return np.asarray(led & _ends_clause(lines, nouns + 1))


def is_misplaced(lines: Lines, nouns: Ints) -> Bools:
    """Whether each noun is inside another word (減っタイ, ウリません) or ends a clause that wants a verb."""
    ends = _ends_clause(lines, nouns + 1)
    joined = has_role(lines, nouns - 1, "接頭辞", "ー") | (lines.words["last_character"][nouns - 1] == ord("っ"))
    inflected = has_role(lines, nouns + 1, "ー", "て") | (
        lines.has(nouns + 1, Is.AUXILIARY) & ~_is_copula(lines, nouns + 1)
    )
    return np.asarray(joined | inflected | (ends & has_role(lines, nouns - 1, "を", "接続助詞", "代名詞")))


def _is_copula(lines: Lines, words: Ints) -> Bools:
    lemma = lines.words["lemma"][words]
    return np.asarray((lemma == hash("だ")) | (lemma == hash("です")) | (lemma == hash("らしい")))


def _ends_clause(lines: Lines, words: Ints) -> Bools:
    return np.asarray((lines.words["role"][words] == 0) & (~lines.has(words, Is.AUXILIARY) | _is_copula(lines, words)))
