"""Turn what people type into what the dictionary expects, and remember where each character came from."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from dajare_rl.assets import ASSETS
from dajare_rl.japanese.markup import Markup, find_markup
from dajare_rl.japanese.text import KANJI, Span

STAND_IN = "〓"
"""Takes the place of a URL, a face or the like, so that the words on its two sides are not read as one."""

_PAIRS = (ASSETS / "readings" / "variants.txt").read_text(encoding="utf-8").split()
_VARIANTS = {pair[0]: pair[1] for pair in _PAIRS}
"""From an old or variant kanji to the one in use today."""
_VARIANT = re.compile(f"[{''.join(_VARIANTS)}]")
_NO_GLOSSES: Mapping[int, str] = {}
_PLAIN = re.compile("[ぁ-ゖァ-ー一-鿿々、。「」『』!?0-9%]*")
_VOICING = {"゛": "\u3099", "゜": "\u309a", "ﾞ": "\u3099", "ﾟ": "\u309a", "\u3099": "\u3099", "\u309a": "\u309a"}
_ITERATION = {"ゝ": "", "ヽ": "", "ゞ": "\u3099", "ヾ": "\u3099"}
_LONG_ITERATION = {"〳": "", "〴": "\u3099", "〵": ""}
_SILENT = frozenset({"So", "Sk", "Cf", "Cs", "Co", "Cn", "Mn", "Me"})
_GLOSS = re.compile(f"(?<=[{KANJI}A-Za-z0-9])[(《]([ぁ-ゖァ-ヺー]+)[)》]")

_COLUMNS = {
    "あぁ": "かがさざただなはばぱまやゃらわ", "いぃ": "きぎじちにひびぴみり",
    "うぅ": "くぐすずつぬふぶぷむゆゅる", "えぇ": "けげせぜてでねへべぺめれ",
    "おぉ": "こごそぞとどのほぼぽもよょろ",
}  # fmt: skip
_DRAWN_OUT = "|".join(
    [
        # Two more of a vowel may be words (天気いい, またああいう), but not three, nor a small one before い.
        *(
            f"(?<=[{column}])(?:[{vowel}]{{3,}}|{vowel[1]}{{2,}}|{vowel[1]}(?=い))"
            for vowel, column in _COLUMNS.items()
        ),
        *(f"(?<={vowel[0]})(?<!わい)[{vowel}]{{2,}}" for vowel in _COLUMNS),
        "(?<=わいい)[いぃ]+|(?<=し)ぃ+(?=い)|(?<=しい)ぃ+",
        "(?<=[カサタナハバマヤラワ])アア+|(?<=[ゴソド])オオ+(?=イ)",
        f"(?<=[{_COLUMNS['あぁ']}])ああ(?!い[うっえ]|[しなやだでもあ{KANJI}])",
        "(?<=[ごそど])おお(?=い)|(?<=[ねげぜめ])ええ",
        *(f"(?<={vowel}){vowel}{{2,}}" for vowel in "アイウエオァィゥェォ"),
        "(?<=ー)ー+|(?<=っ)っ+|(?<=ッ)ッ+",
        f"(?<=[{KANJI}])ー+",  # 語ーる
    ]
)
_LAUGHTER = (
    r"(?<![A-Za-z0-9])(?:w+|W{2,})(?![A-Za-z.])|\((?:笑|爆|泣|汗|涙|苦笑|爆笑|怒|照)\)"
    r"|(?<=[ぁ-ゖー。!?])(?<![のはがを])笑++(?![^ 。!?])"
)
_DROPPED = re.compile(f"{_DRAWN_OUT}|{_LAUGHTER}|(?<=[0-9]),(?=[0-9]{{3}}(?![0-9]))")
_MAY_DROP = re.compile(f"[ぁぃぅぇぉ笑]|いいい|([あうえおアイウエオァィゥェォーっッ])\\1|[{KANJI}]ー")


class Spelling(NamedTuple):
    text: str
    starts: Sequence[int]
    """For each character of `text` but its spaces, which the tagger drops, where it starts in the original."""
    ends: Sequence[int]
    glosses: Mapping[int, str]
    """The kana of 市場(いちば), by the index in `ends` of the glossed word's last character."""


def spelling_of(original: str) -> Spelling:
    """NFKC in today's kanji, without markup, emoji, laughter, drawn-out vowels and bracketed readings."""
    plain = original.replace("！", "!").replace("？", "?")
    is_plain = _PLAIN.fullmatch(plain) and not _VARIANT.search(plain)
    if is_plain and not (_MAY_DROP.search(plain) and _DROPPED.search(plain)):
        return Spelling(plain, range(len(plain)), range(1, len(plain) + 1), _NO_GLOSSES)
    characters = _characters(original)
    text = "".join(character for character, _, _ in characters)
    dropped = {i for match in _DROPPED.finditer(text) for i in range(*match.span())}
    glossed = {}
    for match in _GLOSS.finditer(text):
        dropped.update(range(*match.span()))
        glossed[match.start() - 1] = match[1]
    kept = [i for i in range(len(text)) if i not in dropped]
    placed = [i for i in kept if text[i] != " "]
    return Spelling(
        "".join([text[i] for i in kept]),
        [characters[i][1] for i in placed],
        [characters[i][2] for i in placed],
        {position: glossed[i] for position, i in enumerate(placed) if i in glossed},
    )


def _characters(original: str) -> list[tuple[str, int, int]]:
    """Each character that the dictionary will see, with its span in the original."""
    result: list[tuple[str, int, int]] = []
    for character, (start, end) in _without_markup(original):
        previous = result[-1][0] if result else " "
        if character in _VOICING:
            joined = unicodedata.normalize("NFC", previous + _VOICING[character])
            if len(joined) == 1:
                result[-1] = (joined, result[-1][1], end)
        elif character in _ITERATION and "ぁ" <= previous <= "ヺ":  # すゞめ repeats す with voicing
            unvoiced = unicodedata.normalize("NFD", previous)[0]
            result.append((unicodedata.normalize("NFC", unvoiced + _ITERATION[character])[0], start, end))
        elif character in _LONG_ITERATION and len(result) > 1:  # しみ〴〵 repeats two kana, one for each half
            repeated = unicodedata.normalize("NFC", result[-2][0] + _LONG_ITERATION[character])[0]
            result.append((repeated, start, end))
        elif character == "℃":
            result.append(("度", start, end))
        elif character in "〜～~" and "ぁ" <= previous <= "ー":
            result.append(("ー", start, end))
        else:
            result += [(part, start, end) for part in _folded(character)]
    return result


def _without_markup(original: str) -> Iterator[tuple[str, Span]]:
    position = 0
    for (start, end), kind in find_markup(original):
        if kind is not Markup.SPOKEN:
            yield from ((original[i], (i, i + 1)) for i in range(position, start))
            if kind is Markup.OPAQUE:
                yield STAND_IN, (start, end)
            position = end
    yield from ((original[i], (i, i + 1)) for i in range(position, len(original)))


@lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    if character == STAND_IN:
        return character
    if character.isspace() or character < " ":  # MeCab stops at NUL, and its output is split on tabs and lines
        return " "
    # Latin letters lose their accents, so that Tōkyō and café are each one word.
    parts = unicodedata.normalize("NFKD" if character < "\u0250" else "NFKC", character)
    return "".join(_VARIANTS.get(part, part) for part in parts if unicodedata.category(part) not in _SILENT)
