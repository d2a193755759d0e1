"""Readings of numbers and their counters, which UniDic leaves out or gets wrong (3本 as ポン)."""

import re

_DIGITS = ("ゼロ", "イチ", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュー")
_PLACES = ("", "ジュー", "ヒャク", "セン")
_MYRIADS = ("", "マン", "オク", "チョー")
_IRREGULAR_PLACES = {300: "サンビャク", 600: "ロッピャク", 800: "ハッピャク", 3000: "サンゼン", 8000: "ハッセン"}
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")

_NATIVE = ("ヒト", "フタ", "ミッ", "ヨッ", "イツ", "ムッ", "ナナ", "ヤッ", "ココノ")
_DAYS = ("フツ", "ミッ", "ヨッ", "イツ", "ムイ", "ナノ", "ヨー", "ココノ", "トー")
_IRREGULAR = {
    **{(str(n), "つ"): (stem, "ツ") for n, stem in enumerate(_NATIVE, 1)},
    **{(str(n), "日"): (stem, "カ") for n, stem in enumerate(_DAYS, 2)},
    ("14", "日"): ("ジューヨッ", "カ"),
    ("20", "日"): ("ハツ", "カ"),
    ("24", "日"): ("ニジューヨッ", "カ"),
    ("1", "人"): ("ヒト", "リ"),
    ("2", "人"): ("フタ", "リ"),
}
_COUNTERS = {"日": "ニチ", "人": "ニン", "月": "ガツ", "分": "フン", "本": "ホン", "杯": "ハイ", "匹": "ヒキ",
             "泊": "ハク", "発": "ハツ", "歩": "ホ", "票": "ヒョー", "品": "ヒン", "階": "カイ"}  # fmt: skip
_CLOCK = {"ヨン": "ヨ", "ナナ": "シチ", "キュー": "ク"}
_ENDINGS = {
    "時": _CLOCK, "時間": _CLOCK, "月": {**_CLOCK, "ヨン": "シ"},
    "人": {"ヨン": "ヨ"}, "年": {"ヨン": "ヨ"}, "円": {"ヨン": "ヨ"},
}  # fmt: skip
_OTHER_READINGS = {
    "0": ("レー", "マル"), "1": ("ワン",), "2": ("ツー",), "3": ("スリー",), "4": ("シ", "ヨ", "フォー"),
    "7": ("シチ",), "9": ("ク", "ナイン"), "10": ("トー", "テン"), "39": ("サンキュー",),
}  # fmt: skip


def as_digits(numeral: str) -> str | None:
    """Digits for a number in digits or for one simple kanji numeral, and None for anything else."""
    digits = {"十": "10", "百": "100", "千": "1000"}.get(numeral) or numeral.translate(_KANJI_DIGITS)
    return digits if digits.isascii() and digits.isdigit() else None


def read_number(digits: str) -> str:
    """Read digits as a quantity, or one by one if they look like a code: a leading zero, or over 16 of them."""
    if digits[0] == "0" or len(digits) > 4 * len(_MYRIADS):
        return "".join(_DIGITS[int(digit)] for digit in digits)
    groups = [(int(digits) // 10_000**power % 10_000, name) for power, name in enumerate(_MYRIADS)]
    return "".join(_read_group(group) + name for group, name in reversed(groups) if group)


def other_number_readings(digits: str) -> tuple[str, ...]:
    return _OTHER_READINGS.get(digits, ())


def read_counted(digits: str, counter: str, counter_reading: str) -> tuple[str, str]:
    """The readings of a number and of the counter after it, with their sound changes: 1本 is イッ and ポン."""
    if (digits, counter) in _IRREGULAR:
        return _IRREGULAR[digits, counter]
    number, unit = read_number(digits), _COUNTERS.get(counter, counter_reading)
    for ending, changed in _ENDINGS.get(counter, {}).items():
        if number.endswith(ending):
            return number.removesuffix(ending) + changed, unit
    if not "一" <= counter[0] <= "鿿" or not unit:
        return number, unit
    h_row = unit[0] in "ハヒフヘホ"
    if h_row or unit[0] in "カキクケコ":
        number = re.sub("(?<=[イハ])チ$|(?<=ジュ)ー$|(?<=[ロャ])ク$", "ッ", number)
    elif unit[0] in "サシスセソタチツテト":
        number = re.sub("(?<=[イハ])チ$|(?<=ジュ)ー$", "ッ", number)
    # In Unicode the voiced kana follows the plain one, and the p-sound follows that.
    if h_row and counter in "本杯匹票" and number.endswith(("サン", "セン", "ゼン", "マン")):
        unit = chr(ord(unit[0]) + 1) + unit[1:]
    elif h_row and (number.endswith("ッ") or (number.endswith("ン") and counter in "分泊発歩品")):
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
