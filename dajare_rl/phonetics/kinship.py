"""Tell a sound that comes twice from a word that comes twice: repeated, respelled, inflected or as a shared root."""

from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate

from dajare_rl.phonetics.kana import to_hiragana, to_katakana
from dajare_rl.phonetics.lines import Line
from dajare_rl.phonetics.mecab import entries
from dajare_rl.phonetics.roots import beat_roots
from dajare_rl.phonetics.spelling import has_kanji
from dajare_rl.phonetics.tokens import Token

_CASE_PARTICLES = ("が", "を", "は", "の", "と", "に", "も", "へ", "より", "で", "や", "から")
_SHORTEST_ROOT = 4
_WANTS_A_VERB = ("を", "に", "へ", "が")


class Kinship(Enum):
    DIFFERENT = auto()
    DOUBTFUL = auto()
    """Related by the tagger's account, in a way that puns often are. Only a trained detector accepts these."""
    SAME = auto()


def beat_kinship(line: Line, i: int, j: int) -> Kinship:
    """Whether the beats i < j are the same part of the same word, or are read from the same kanji."""
    m, n = line.owners[i], line.owners[j]
    if m == n:  # きらきら
        return Kinship.SAME
    tokens = line.tokens
    s, t = tokens[m], tokens[n]
    a, b = i - line.starts[m], j - line.starts[n]
    # A name's lemma is only its reading, so 奥州 and 欧洲 share one.
    namesakes = s.pos2 == "固有名詞" and has_kanji(s.surface) and has_kanji(t.surface)
    if s.lemma == t.lemma and not namesakes and (a == b or has_kanji(s.lemma)):
        if s.surface == t.surface or s.pos != "名詞" or t.pos != "名詞":
            return Kinship.SAME
        # The tagger takes the ザル of 猿がザルを for 猿, but a word is voiced like that only inside a compound.
        if s.beats[0] != t.beats[0] and (_stray_voicing(tokens, m) or _stray_voicing(tokens, n)):
            return Kinship.DIFFERENT
        return Kinship.DOUBTFUL if _out_of_place(tokens, m) or _out_of_place(tokens, n) else Kinship.SAME
    if _cognates(s, t):
        return Kinship.SAME
    root = beat_roots(s)[a]
    if not root or root != beat_roots(t)[b]:
        return Kinship.DIFFERENT
    if (m > 0 and tokens[m - 1].pos2 == "数詞") != (tokens[n - 1].pos2 == "数詞"):
        # The 本 of 二本 only counts, and has nothing to do with that of 日本.
        return Kinship.DIFFERENT if "固有名詞" in (s.pos2, t.pos2) else Kinship.SAME
    if (s.pos2 == "固有名詞") == (t.pos2 == "固有名詞"):
        return Kinship.SAME
    # A name's kanji carry little meaning (町田, 町だ), and none that a word in kana would bring to mind.
    return Kinship.DOUBTFUL if root in s.surface and root in t.surface else Kinship.DIFFERENT


def spells_noun(tokens: list[Token], n: int, noun: Token) -> bool:
    """Whether the tokens from n on are kana for the noun with a particle after them, however the tagger split them."""
    size = len(noun.reading)
    surfaces = [token.surface for token in tokens[n : n + size + 2]]
    following = "".join(surfaces)
    kana = following[:size]
    if not following.startswith(_CASE_PARTICLES, size) or size not in accumulate(map(len, surfaces)) or has_kanji(kana):
        return False
    if to_katakana(kana) == to_katakana(noun.surface):
        return True
    # かめ and カメ can be 亀, but ケーキ cannot be 景気.
    return any(entry.lemma == noun.lemma for form in (kana, to_hiragana(kana)) for entry in entries(form))


@lru_cache(maxsize=1 << 14)
def _cognates(s: Token, t: Token) -> bool:
    """Whether words with different lemmas are one word or root all the same."""
    if s.etymon and t.etymon:  # デザイナー and デザイン; アップロード and ダウンロード
        shared = max(_common_start(s.etymon, t.etymon), _common_start(s.etymon[::-1], t.etymon[::-1]))
        if shared >= max(_SHORTEST_ROOT, min(len(s.etymon), len(t.etymon)) * 0.6):
            return True
    if s.key != t.key:
        return False
    for one, other in ((s, t), (t, s)):
        if one.surface.isascii() and one.etymon and other.origin in ("外", "固"):  # Tokyo and 東京
            return True
        # The tagger has to guess which verb かえる is, so beside 帰る it may well be that one.
        inflects = one.pos == other.pos and one.pos in ("動詞", "形容詞") and not has_kanji(one.surface)
        if inflects and any(entry.lemma == other.lemma for entry in entries(one.surface)):
            return True
    return False


def _common_start(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _stray_voicing(tokens: list[Token], n: int) -> bool:
    token = tokens[n]
    voiced = token.beats[0][0] in "ガギグゲゴザジズゼゾダデドバビブベボ"
    return voiced and not has_kanji(token.surface) and (n == 0 or not tokens[n - 1].is_content)


def _out_of_place(tokens: list[Token], n: int) -> bool:
    """Whether a noun in kana stands where no noun can, so that the tagger has misread a pun: バナナをどうぞばなな."""
    if has_kanji(tokens[n].surface) or n == 0:
        return False
    before = tokens[n - 1]
    after = tokens[n + 1] if n + 1 < len(tokens) else None
    if before.lemma == tokens[n].lemma:
        return False
    senses = {entry.pos for entry in entries(tokens[n].surface)}
    if after is not None and after.pos2 in ("格助詞", "係助詞"):
        return after.surface == "と" and "副詞" in senses  # 貯金をちょきんと
    if senses & {"動詞", "形容詞", "副詞"} and before.pos2 in ("格助詞", "係助詞") and before.surface != "の":
        return True  # 予想はよそう
    if before.pos in ("接頭辞", "感動詞", "記号") or before.surface[-1] in "っー":
        return True
    if after is None or after.pos2 in ("終助詞", "句点") or after.lemma == "です":
        return before.surface in _WANTS_A_VERB or before.pos in ("動詞", "副詞", "接尾辞", "代名詞")
    if tokens[n].pos2 == "固有名詞" and after.pos == "名詞":
        return True
    return after.surface[0] in "ーっ" or after.pos in ("動詞", "形容詞", "副詞", "感動詞")
