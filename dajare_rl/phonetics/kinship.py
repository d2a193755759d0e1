"""Tell a sound that comes twice from a word that comes twice: repeated, respelled, inflected or as a shared root."""

from functools import lru_cache, partial

import numpy as np

from dajare_rl.japanese import has_kanji
from dajare_rl.japanese.mecab import entries
from dajare_rl.phonetics.lines import Ints, Lines, each
from dajare_rl.phonetics.roots import beat_roots
from dajare_rl.phonetics.tokens import EDGE, Token
from dajare_rl.phonetics.traits import Is

DIFFERENT = 0
DOUBTFUL = 1
"""Related by the tagger's account, in a way that puns often are. Only a trained detector accepts these."""
GUESSED = 2
"""One word or root, if the tagger is right about a word in kana. It often is not, where the text is a pun."""
SAME = 3

_ADJECTIVE_ENDINGS = frozenset({"イ", "ク", "カ", "シ", "シク", "シカ"})
"""As sound keys, so シ stands for しい and カ for かっ."""
_SHORTEST_ROOT = 4
_WANTS_A_VERB = ("を", "に", "へ", "が")


def beat_kinship(lines: Lines, i: Ints, j: Ints) -> Ints:
    """Whether the beats i < j are the same part of the same word, or are read from the same kanji."""
    m, n = lines.owners[i], lines.owners[j]
    a, b = i - lines.starts[m], j - lines.starts[n]
    s, t = lines.words.take(m), lines.words.take(n)
    both, either = s["traits"] & t["traits"], s["traits"] | t["traits"]
    in_kanji = both & Is.KANJI > 0
    same_surface = (s["spelling"] == t["spelling"]) & (s["last_character"] == t["last_character"])
    same_surface &= (either ^ both) & Is.KATAKANA == 0
    # きらきら is one word; and the tagger may take one 燕 for a bird and the other for a name.
    one_word = (m == n) | (in_kanji & same_surface)
    # A name's lemma is only its reading, so 奥州 and 欧洲 share one.
    namesakes = in_kanji & (s["traits"] & Is.NAME > 0)
    one_lemma = (s["lemma"] == t["lemma"]) & ~namesakes & ((a == b) | (both & Is.KANJI_LEMMA > 0))
    kinship = SAME * (one_word | one_lemma)

    respelled = one_lemma & ~same_surface & (both & Is.NOUN > 0)
    kinship[respelled] = each(partial(_one_noun, lines.tokens), respelled, m, n)
    # `_one_root` is slow, and can only find something in words that pass one of these tests.
    sound_alike = (s["rhyme"] == t["rhyme"]) & ((both & Is.VERB | either & Is.LATIN) > 0)
    related = (s["kanji"] & t["kanji"] | both & (Is.ADJECTIVE | Is.ETYMON | Is.NUMERAL) > 0) | sound_alike
    related &= ~(one_word | one_lemma)
    kinship[related] = each(partial(_one_root, lines.tokens), related, m, n, a, b)

    # It is right about verbs and adjectives in any spelling, about loanwords' roots, and about numbers.
    guessed = (kinship == SAME) & ~one_word & ~in_kanji & (both & Is.CONTENT > 0) & (either & Is.NUMERAL == 0)
    guessed &= np.where(one_lemma, both & Is.NOUN > 0, both & (Is.ETYMON | Is.ADJECTIVE | Is.VERB) == 0)
    return np.where(guessed, GUESSED, kinship)


def _one_noun(tokens: list[Token], m: int, n: int) -> int:
    """For two spellings that the tagger takes for one noun."""
    # It takes the ザル of 猿がザルを for 猿, but a word is voiced like that only inside a compound.
    if tokens[m].sounds[0] != tokens[n].sounds[0] and (_stray_voicing(tokens, m) or _stray_voicing(tokens, n)):
        return DIFFERENT
    return DOUBTFUL if _out_of_place(tokens, m) or _out_of_place(tokens, n) else SAME


def _one_root(tokens: list[Token], m: int, n: int, a: int, b: int) -> int:
    """For beat a of token m and beat b of token n, which have different lemmas."""
    s, t = tokens[m], tokens[n]
    same_ending = s.pos == t.pos == "形容詞" and s.key[a:] == t.key[b:] and s.key[a:] in _ADJECTIVE_ENDINGS
    if same_ending or _cognates(s, t):
        return SAME
    if not _share_kanji(s, t) or not (root := beat_roots(s)[a]) or root != beat_roots(t)[b]:
        return DIFFERENT
    if (tokens[m - 1].pos2 == "数詞") != (tokens[n - 1].pos2 == "数詞"):
        # The 本 of 二本 only counts, and has nothing to do with that of 日本.
        return DIFFERENT if "固有名詞" in (s.pos2, t.pos2) else SAME
    if (s.pos2 == "固有名詞") == (t.pos2 == "固有名詞"):
        return SAME
    # A name's kanji carry little meaning (町田, 町だ), and none that a word in kana would bring to mind.
    return DOUBTFUL if root in s.surface and root in t.surface else DIFFERENT


@lru_cache(maxsize=1 << 10)
def _share_kanji(s: Token, t: Token) -> bool:
    return has_kanji("".join(set(s.surface + s.lemma).intersection(t.surface + t.lemma)))


@lru_cache(maxsize=1 << 14)
def _cognates(s: Token, t: Token) -> bool:
    """Whether words with different lemmas are one word or root all the same."""
    if s.etymon and t.etymon:  # デザイナー and デザイン; アップロード and ダウンロード
        shorter = min(len(s.etymon), len(t.etymon))
        start, end = _common_start(s.etymon, t.etymon), _common_start(s.etymon[::-1], t.etymon[::-1])
        # Unrelated words share a beginning (stress, stretch) more often than an end.
        if start >= max(_SHORTEST_ROOT, 0.75 * shorter) or end >= max(_SHORTEST_ROOT, 0.6 * shorter):
            return True
    if s.pos2 == t.pos2 == "数詞":
        return True
    if s.key != t.key:
        return False
    for one, other in ((s, t), (t, s)):
        if one.traits & Is.LATIN and other.origin in ("外", "固"):  # Tokyo and 東京
            return True
        # The tagger has to guess which verb かえる is, so beside 帰る it may well be that one.
        inflects = one.pos == other.pos and one.pos in ("動詞", "形容詞") and not one.traits & Is.KANJI
        if inflects and any(entry.lemma == other.lemma for entry in entries(one.surface)):
            return True
    return False


def _common_start(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _stray_voicing(tokens: list[Token], n: int) -> bool:
    token = tokens[n]
    voiced = token.reading[0] in "ガギグゲゴザジズゼゾダデドバビブベボ"
    return voiced and not token.traits & Is.KANJI and not tokens[n - 1].traits & Is.CONTENT


def _out_of_place(tokens: list[Token], n: int) -> bool:
    """Whether a noun in kana stands where no noun can, which suggests that the tagger has misread a pun."""
    before, after = tokens[n - 1], tokens[n + 1]
    if tokens[n].traits & Is.KANJI or before is EDGE or before.lemma == tokens[n].lemma:
        return False
    senses = {entry.pos for entry in entries(tokens[n].surface)}
    if after.pos2 in ("格助詞", "係助詞"):
        return after.surface == "と" and "副詞" in senses  # 貯金をちょきんと
    if after.pos2 == "読点":
        return False
    if senses & {"動詞", "形容詞", "副詞"} and before.pos2 in ("格助詞", "係助詞") and before.surface != "の":
        return True  # 予想はよそう
    if before.pos in ("接頭辞", "感動詞", "記号") or before.surface[-1] in "っー":
        return True
    if after is EDGE or after.pos2 in ("終助詞", "句点") or after.lemma == "です":
        return before.surface in _WANTS_A_VERB or before.pos in ("動詞", "接尾辞", "代名詞")
    if tokens[n].pos2 == "固有名詞" and after.pos == "名詞":
        return True
    return after.surface[0] in "ーっ" or after.pos in ("動詞", "形容詞", "副詞", "感動詞")
