"""Tell a sound that comes twice from a word that comes twice: repeated, respelled, inflected or as a shared root."""

from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate

from dajare_rl.phonetics.kana import spell, to_hiragana, to_katakana
from dajare_rl.phonetics.lines import Line
from dajare_rl.phonetics.mecab import entries
from dajare_rl.phonetics.roots import beat_places, beat_roots
from dajare_rl.phonetics.spelling import has_kanji
from dajare_rl.phonetics.tokens import Token

_CASE_PARTICLES = ("が", "を", "は", "の", "と", "に", "も", "へ", "より", "で", "や", "から", "って")
_ADJECTIVE_ENDINGS = frozenset({"イ", "ク", "カ", "シ", "シク", "シカ"})
"""As sound keys, so シ stands for しい and カ for かっ."""
_SHORTEST_ROOT = 4
_SWALLOWED_PARTICLES = "とものはが"
"""The tagger may join these to the kana after them, as it does ウマとうま."""
_BARE_ENDINGS = ("、", "だ、", "です、")
_DEBRIS = ("記号", "補助記号", "感動詞", "接頭辞", "接尾辞")
"""What the tagger breaks a word into when it does not know the spelling."""
_WANTS_A_VERB = ("を", "に", "へ", "が")


class Kinship(Enum):
    DIFFERENT = auto()
    DOUBTFUL = auto()
    """Related by the tagger's account, in a way that puns often are. Only a trained detector accepts these."""
    SAME = auto()


def beat_kinship(line: Line, i: int, j: int) -> Kinship:
    """Whether the beats i < j are the same part of the same word, or are read from the same kanji."""
    m, n = line.owners[i], line.owners[j]
    tokens = line.tokens
    s, t = tokens[m], tokens[n]
    # きらきら is one word; and the tagger may take one 燕 for a bird and the other for a name.
    if m == n or (s.has_kanji and s.surface == t.surface):
        return Kinship.SAME
    a, b = i - line.starts[m], j - line.starts[n]
    # A name's lemma is only its reading, so 奥州 and 欧洲 share one.
    namesakes = s.pos2 == "固有名詞" and s.has_kanji and t.has_kanji
    if s.lemma == t.lemma and not namesakes and (a == b or has_kanji(s.lemma)):
        if s.surface == t.surface or s.pos != "名詞" or t.pos != "名詞":
            return Kinship.SAME
        # The tagger takes the ザル of 猿がザルを for 猿, but a word is voiced like that only inside a compound.
        if s.beats[0] != t.beats[0] and (_stray_voicing(tokens, m) or _stray_voicing(tokens, n)):
            return Kinship.DIFFERENT
        return Kinship.DOUBTFUL if _out_of_place(tokens, m) or _out_of_place(tokens, n) else Kinship.SAME
    same_ending = s.pos == t.pos == "形容詞" and s.key[a:] == t.key[b:] and s.key[a:] in _ADJECTIVE_ENDINGS
    if same_ending or _cognates(s, t):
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


def spells_noun(line: Line, beat: int, noun: Token) -> bool:
    """Whether the text from a beat on is the noun in kana, in a noun's place, however the tagger split it."""
    n = line.owners[beat]
    token, size = line.tokens[n], len(noun.reading)
    inside = beat_places(token.surface, token.beats)[beat - line.starts[n]]
    # Final punctuation is gone, so the end of the text is written here as a comma.
    surfaces = [token.surface[inside:], *(later.surface for later in line.tokens[n + 1 : n + size + 2]), "、"]
    following = "".join(surfaces)
    kana = following[:size]
    if to_katakana(kana) not in (spell(noun.reading), noun.reading, to_katakana(noun.surface)):
        return False
    before = line.tokens[n - 1] if n else None
    if inside and token.surface[inside - 1] not in _SWALLOWED_PARTICLES:
        return False
    if before is not None and token.pos == "接尾辞" and before.is_content:  # 久しぶりに
        return False
    # かめ and カメ are listed as spellings of 亀, but やかん is no spelling of 夜間.
    lemmas = {noun.lemma, *(entry.lemma for entry in entries(noun.surface))}
    listed = to_katakana(kana) == to_katakana(noun.surface) or any(
        entry.lemma in lemmas for form in (kana, to_hiragana(kana)) for entry in entries(form)
    )
    if following.startswith(_CASE_PARTICLES, size) and not following.startswith(("です", "でし"), size):
        broken = len(surfaces[0]) < size and any(t.pos in _DEBRIS for t in line.tokens[n : n + 2])
        return (listed or broken or not token.known) and size in accumulate(map(len, surfaces))
    if not listed:
        return False
    set_apart = before is None or before.pos in ("補助記号", "副詞") or before.surface in ("ば", "なら")
    set_apart = set_apart or (before is not None and before.key == noun.key)  # 傘かさカサ
    ending = following[size:]
    return ending.startswith(_BARE_ENDINGS) if set_apart else ending.startswith("、") and ending != "、"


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
        if one.surface.isascii() and one.etymon and other.origin in ("外", "固"):  # Tokyo and 東京
            return True
        # The tagger has to guess which verb かえる is, so beside 帰る it may well be that one.
        inflects = one.pos == other.pos and one.pos in ("動詞", "形容詞") and not one.has_kanji
        if inflects and any(entry.lemma == other.lemma for entry in entries(one.surface)):
            return True
    return False


def _common_start(a: str, b: str) -> int:
    return next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _stray_voicing(tokens: list[Token], n: int) -> bool:
    token = tokens[n]
    voiced = token.beats[0][0] in "ガギグゲゴザジズゼゾダデドバビブベボ"
    return voiced and not token.has_kanji and (n == 0 or not tokens[n - 1].is_content)


def _out_of_place(tokens: list[Token], n: int) -> bool:
    """Whether a noun in kana stands where no noun can, which suggests that the tagger has misread a pun."""
    if tokens[n].has_kanji or n == 0:
        return False
    before = tokens[n - 1]
    after = tokens[n + 1] if n + 1 < len(tokens) else None
    if before.lemma == tokens[n].lemma:
        return False
    senses = {entry.pos for entry in entries(tokens[n].surface)}
    if after is not None and after.pos2 in ("格助詞", "係助詞"):
        return after.surface == "と" and "副詞" in senses  # 貯金をちょきんと
    if after is not None and after.pos2 == "読点":
        return False
    if senses & {"動詞", "形容詞", "副詞"} and before.pos2 in ("格助詞", "係助詞") and before.surface != "の":
        return True  # 予想はよそう
    if before.pos in ("接頭辞", "感動詞", "記号") or before.surface[-1] in "っー":
        return True
    if after is None or after.pos2 in ("終助詞", "句点") or after.lemma == "です":
        return before.surface in _WANTS_A_VERB or before.pos in ("動詞", "接尾辞", "代名詞")
    if tokens[n].pos2 == "固有名詞" and after.pos == "名詞":
        return True
    return after.surface[0] in "ーっ" or after.pos in ("動詞", "形容詞", "副詞", "感動詞")
