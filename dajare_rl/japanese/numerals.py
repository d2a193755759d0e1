"""Readings of numbers and their counters, which UniDic leaves out or gets wrong (3本 as ポン)."""

import re

_DIGITS = ("ゼロ", "イチ", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュー")
_PLACES = ("", "ジュー", "ヒャク", "セン")
_MYRIADS = ("", "マン", "オク", "チョー")
_IRREGULAR_PLACES = {300: "サンビャク", 600: "ロッピャク", 800: "ハッピャク", 3000: "サンゼン", 8000: "ハッセン"}
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")
_KANJI_PLACES = {"十": "0", "百": "00", "千": "000"}

_NATIVE = ("ヒト", "フタ", "ミッ", "ヨッ", "イツ", "ムッ", "ナナ", "ヤッ", "ココノ")
_DAYS = ("フツ", "ミッ", "ヨッ", "イツ", "ムイ", "ナノ", "ヨー", "ココノ", "トー")
_NATIVE_COUNTERS = (
    "切れ 口 晩 粒 皿 箱 袋 束 組 桁 部屋 駅 言 声 通り 回り 握り つまみ 玉 房 株 柱 筋 手間 工夫 安心 苦労 休み 眠り "
    "夏 冬 昔 山 味 癖 かけ 振り"
)
_IRREGULAR = {
    **{(str(n), counter): (_NATIVE[n - 1], None) for counter in _NATIVE_COUNTERS.split() for n in (1, 2)},
    **{(str(n), "つ"): (stem, "ツ") for n, stem in enumerate(_NATIVE, 1)},
    **{(str(n), "日"): (stem, "カ") for n, stem in enumerate(_DAYS, 2)},
    **{(str(n), "日間"): (stem, "カカン") for n, stem in enumerate(_DAYS, 2)},
    ("14", "日"): ("ジューヨッ", "カ"),
    ("20", "日"): ("ハツ", "カ"),
    ("24", "日"): ("ニジューヨッ", "カ"),
    ("20", "歳"): ("ハタ", "チ"),
    ("1", "人"): ("ヒト", "リ"),
    ("2", "人"): ("フタ", "リ"),
}
_COUNTERS = {
    "日": "ニチ", "日間": "ニチカン", "人": "ニン", "月": "ガツ", "分": "フン", "分間": "フンカン", "本": "ホン",
    "杯": "ハイ", "匹": "ヒキ", "泊": "ハク", "発": "ハツ", "歩": "ホ", "票": "ヒョー", "品": "ヒン", "階": "カイ",
    "足": "ソク", "話": "ワ", "巻": "カン", "位": "イ", "羽": "ワ", "頭": "トー", "着": "チャク", "通": "ツー",
    "軒": "ケン", "名": "メー", "色": "ショク", "角": "カク", "画": "カク", "棟": "トー", "片": "ヘン", "辺": "ヘン",
    "敗": "ハイ", "拍": "ハク", "遍": "ヘン", "編": "ヘン", "便": "ビン", "首": "シュ", "世": "セー", "種": "シュ",
    "食": "ショク", "戦": "セン", "体": "タイ", "店": "テン", "時": "ジ", "年": "ネン", "度": "ド", "袋": "フクロ",
    "箱": "ハコ", "部屋": "ヘヤ", "組": "クミ", "針": "ハリ", "束": "タバ", "粒": "ツブ", "晩": "バン", "口": "クチ",
    "皿": "サラ", "勝": "ショー", "合": "ゴー", "畳": "ジョー", "行": "ギョー", "回": "カイ", "波": "ハ", "作": "サク",
    "人前": "ニンマエ", "房": "フサ", "回転": "カイテン", "種類": "シュルイ", "試合": "シアイ", "世帯": "セタイ",
    "工程": "コーテー", "車線": "シャセン", "品目": "ヒンモク", "週": "シュー", "セット": "セット", "チーム": "チーム",
    "%": "パーセント", "g": "グラム", "kg": "キログラム", "mg": "ミリグラム", "m": "メートル", "km": "キロメートル",
    "cm": "センチメートル", "mm": "ミリメートル", "L": "リットル", "ml": "ミリリットル", "mL": "ミリリットル",
}  # fmt: skip
_CLOCK = {"ヨン": "ヨ", "ナナ": "シチ", "キュー": "ク"}
_ENDINGS = {
    "時": _CLOCK, "時間": _CLOCK, "時半": _CLOCK, "月": {**_CLOCK, "ヨン": "シ"},
    "日": {"ナナ": "シチ", "キュー": "ク"},
    **{counter: {"ヨン": "ヨ"} for counter in ("人", "人前", "年", "年間", "年生", "年度", "円", "次", "畳")},
}  # fmt: skip
_VOICED_AFTER_N = frozenset("本杯匹票階軒足")
_OTHER_READINGS = {
    "0": ("レー", "マル"), "1": ("ワン",), "2": ("ツー",), "3": ("スリー",), "4": ("シ", "ヨ", "フォー"),
    "7": ("シチ",), "9": ("ク", "ナイン"), "10": ("トー", "テン"), "39": ("サンキュー",),
}  # fmt: skip


def as_digits(numeral: str) -> str | None:
    """Digits for a number in digits or for a round one in kanji (三十, 百), and None for anything else."""
    digits = numeral.translate(_KANJI_DIGITS)
    if len(numeral) <= 2 and numeral[-1:] in _KANJI_PLACES:
        digits = (digits[:-1] or "1") + _KANJI_PLACES[numeral[-1]]
    return digits if digits.isascii() and digits.isdigit() else None


def read_number(digits: str) -> str:
    """Read digits as a quantity, or one by one if they look like a code: a leading zero, or over 16 of them."""
    if digits[0] == "0" or len(digits) > 4 * len(_MYRIADS):
        return read_digits(digits)
    groups = [(int(digits) // 10_000**power % 10_000, name) for power, name in enumerate(_MYRIADS)]
    return "".join(_read_group(group) + name for group, name in reversed(groups) if group)


def read_digits(digits: str) -> str:
    return "".join(_DIGITS[int(digit)] for digit in digits)


def other_number_readings(digits: str) -> tuple[str, ...]:
    return _OTHER_READINGS.get(digits, ())


def is_counter(word: str) -> bool:
    """Whether this counts things after a number, even if the tagger took it for a plain noun, as 足 in 3足."""
    return word in _COUNTERS or ("1", word) in _IRREGULAR


def read_counted(digits: str, number: str, counter: str, counter_reading: str) -> tuple[str, str]:
    """The readings of a number and of the counter after it, with their sound changes: 1本 is イッ and ポン.

    `number` is the reading of the number's last word, and `digits` the whole number, or "" if it has none (何).
    """
    unit = _COUNTERS.get(counter, counter_reading)
    if irregular := _IRREGULAR.get((digits, counter)):
        return irregular[0], irregular[1] or unit
    if counter == "日" and number.endswith("ヨン"):
        return number.removesuffix("ン") + "ッ", "カ"
    for ending, changed in _ENDINGS.get(counter, {}).items():
        if number.endswith(ending):
            return number.removesuffix(ending) + changed, unit
    if not unit:
        return number, unit
    if not ("一" <= counter[-1] <= "鿿" or counter in ("センチ", "トン", "セット", "チーム")):
        # Only ten and a hundred are clipped before other loanwords: ジュッキロ, but イチキロ.
        return re.sub("(?<=ジュ)ー$|(?<=ャ)ク$", "ッ", number) if unit[0] in "カキクケコパピプペポ" else number, unit
    h_row = unit[0] in "ハヒフヘホ"
    if h_row or unit[0] in "カキクケコ":
        number = re.sub("(?<=[イハ])チ$|(?<=ジュ)ー$|(?<=[ロャ])ク$", "ッ", number)
    elif unit[0] in "サシスセソタチツテト":
        number = re.sub("(?<=[イハ])チ$|(?<=ジュ)ー$", "ッ", number)
    # In Unicode the voiced kana follows the plain one, and the p-sound follows that.
    if counter in _VOICED_AFTER_N and number.endswith(("サン", "セン", "ゼン", "マン", "ナン")):
        unit = chr(ord(unit[0]) + 1) + unit[1:]
    elif h_row and (number.endswith("ッ") or (number.endswith("ン") and counter[0] in "分泊発歩品敗拍編波")):
        unit = chr(ord(unit[0]) + 2) + unit[1:]
    return number, unit


def _read_group(group: int) -> str:
    reading = ""
    for power in (3, 2, 1, 0):
        digit = group // 10**power % 10
        if digit * 10**power in _IRREGULAR_PLACES:
            reading += _IRREGULAR_PLACES[digit * 10**power]
        elif digit:
            reading += (_DIGITS[digit] if digit > 1 or not power else "") + _PLACES[power]
    return reading
