"""What stands in a text without being its prose: addresses, code, tags, mentions and faces.

The patterns are written for narrow ASCII, and match text as it is typed or after NFKC. Each repeat is bounded, or
cannot start again inside its own run, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from dajare_rl.japanese.kaomoji import KAOMOJI
from dajare_rl.japanese.text import KANJI, Span, merged, narrow


class Markup(Enum):
    OPAQUE = auto()
    """Not spoken, but it takes a word's place in its sentence, as a URL does."""
    FORMATTING = auto()
    """Not spoken, and the words run on across it: 絶<b>好調</b>."""
    SPOKEN = auto()
    """Read aloud, but an edit inside would break it, as in a hashtag."""


_JAPANESE = f"ぁ-ゖァ-ヺーｦ-ﾟ{KANJI}"
_BREAKS = r"\s、。，｡､「」『』【】<>\"`|"
_DOMAINS = "com|net|org|edu|gov|info|biz|jp|io|co|me|tv|dev|app|ai|ly|gg|us|uk|de|fr|cn|kr|xyz|site|shop|blog|tokyo"
# After its host, an address may hold Japanese, but only where a segment or a value starts: /猫/写真, ?q=天気.
_ASCII_RUN = r"(?:[!#-'*-;=?-Z^_a-z~]|\([\w.-]{1,60}\))"
_ADDRESS_TAIL = rf"{_ASCII_RUN}*+(?:(?<=[/=#_+:-])(?!を)[{_JAPANESE}](?:[^{_BREAKS}()!]|\([\w.-]{{1,60}}\))*+)?"
_SEGMENT = r"[\w.~$%@+・\u3099\u309a-]"
_PATTERNS = {
    "code": r"(?P<fence>```|^~~~)(?s:.*?)(?:(?P=fence)|\Z)|``[^\n]{1,500}?``|(?<![(・ω´])`[^`\n]{1,500}`"
    r"|<(?P<element>code|pre|script|style|kbd|rt|rp)\b[^<>]{0,500}>(?s:.*?)(?:</(?P=element)>|\Z)|<!--(?s:.*?)(?:-->|\Z)"
    r"|\$\$[^$]{1,500}\$\$|\$[A-Za-z\\][^$\n、。ぁ-ゖ]{0,100}\$",
    "spoiler": r"\|\|[^|]{1,2000}\|\||>![^!<>]{1,2000}!<|\[spoiler\][^\[]{0,2000}\[/spoiler\]",
    "chat_id": r"<(?:[@#!]|a?:|t:|https?:|mailto:)[^<>\n]{1,500}>|\[(?:To|rp|返信)[: ][^\[\]\n]{1,100}\]",
    "tag": r"</?[A-Za-z][A-Za-z0-9:-]{0,30}(?:\s(?:\"[^\"<]{0,500}\"|[^<>]){0,500}+)?/?>|\$\[[!-Z^-~]{1,60} "
    r"|\[/?(?:b|i|u|s|url|img|color|size|quote|info|title)(?:=[^\[\]\n]{1,500})?\]",
    "link_target": r"(?<=\])\((?:[^()\n]|\([^()\n]{0,60}\)){1,500}+\)",
    "placeholder": r"[$#%]?\{\{?[^{}\n]{1,200}\}\}?|%(?:\(\w{1,40}\)|\d\$)?[-.0-9]{0,5}[sdf@](?![A-Za-z])"
    r"|(?<!\d)%[^\W\d]\w{0,15}%|\$[A-Za-z_][A-Za-z0-9_]*|&(?:[a-z]{2,8}|#x?[0-9A-Fa-f]{1,6});",
    "email": r"(?<![A-Za-z0-9._+-])[A-Za-z0-9._+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+",
    "url": rf"(?:(?<![A-Za-z0-9+])[A-Za-z][A-Za-z0-9+]{{1,15}}://|(?<![A-Za-z0-9.-])(?:www\.(?=\w)"
    r"|(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?=[:/])"
    rf"|(?:[A-Za-z0-9-]{{1,63}}+\.){{1,8}}(?:(?:{_DOMAINS})(?![A-Za-z0-9])|[a-z]{{2,12}}(?=/))))"
    rf"(?:[{_JAPANESE}]{{1,30}}(?=\.[a-z]))?{_ADDRESS_TAIL}",
    "path": rf"(?:(?<![A-Za-z])[A-Za-z]:[\\¥/]|\\\\|¥¥|(?<![\w.])\.\.?[\\/]|~/"
    rf"|(?<![^\s、。「(])(?=[^\W\d]\w{{0,30}}/[^\W\d]\w{{0,30}}/(?!\S)|[a-z][a-z0-9_-]{{0,30}}/[^\W\da-z])"
    rf"|(?<![^\s、。「(:はをがにのでも])/(?={_SEGMENT}{{1,60}}/|[a-z]))"
    rf"(?:{_SEGMENT}|[\\¥/]| (?=[A-Za-z0-9() ]{{1,30}}\\))++",
    "identifier": r"(?<![A-Za-z0-9_])[A-Za-z][A-Za-z0-9]{0,30}+_\w{1,40}(?:_[A-Za-z0-9]++(?![\w.])|\(\))",
    "emoji_code": rf"(?<![0-9A-Za-z]):(?:[A-Za-z_+-][\w+-]{{0,60}}|100|[{_JAPANESE}][\w-]{{0,14}}):(?![0-9/])",
    "mention": r"(?<![A-Za-z0-9])@(?:[A-Za-z0-9_][A-Za-z0-9_.@-]*+(?:[\w・]{1,20}(?= ))?|[\w・.-]+)",
    "kaomoji": KAOMOJI,
    "hashtag": r"(?<![A-Za-z0-9&#])#[\w・\u3099\u309a]+",
    "emphasis": r"\*{2,3}|~~(?!~)(?<![ぁ-ー~]~~)|(?<!_)__(?!_)",
    "extension": r"(?<=[\w)\]】])\.(?:[a-z][a-z0-9]{0,4}|7z|PDF|JPE?G|PNG|CSV|TXT|XLSX?|DOCX?|ZIP)(?![A-Za-z0-9])"
    rf"(?:(?=/){_ADDRESS_TAIL})?",
}
_MARKUP = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.MULTILINE)
_KINDS = {"tag": Markup.FORMATTING, "emphasis": Markup.FORMATTING, "hashtag": Markup.SPOKEN}
_PROSE = re.compile(f"[{_JAPANESE}、。「」『』!?0-9…・ ]*")
_ENCLOSED = re.compile(
    r"『(?:[^『』\n]|『[^『』\n]{0,100}』){1,200}+』|[|｜][^|｜《\n]{1,30}《[^《》\n]{1,60}》|"
    rf"[{KANJI}]{{0,10}}《[^《》\n]{{1,100}}》|〈[^〈〉\n]{{1,100}}〉|【[^【】\n]{{1,100}}】|<[^<>\n]{{1,40}}>|"
    r"(?:[!$]?\[\[?[^\[\]\n]{1,200}\]\]?)(?:\([^()\n]{1,500}\))?|"
    r"(\*{1,3}|__?|~~)[^\s*_~](?:[^*_~\n]{0,200})\1|[〇○◯●×△□]{2,}+[^\W\dぁ-ゖ]{0,10}"
)
"""Titles, ruby, labels, links, emphasis and blanks to fill in (〇〇様)."""

# Japanese has no spaces, so nothing marks where a name or an address ends and the sentence goes on. These guess it.
_PARTICLE = re.compile(r"(?<=[^ぁ-ゖ/\\¥=_#@-])(?:を|から|まで|より|って|で(?!あ)|[はがにへとも]|の(?=中|下))")
_HONORIFIC = re.compile("さん|さま|様|くん|君|ちゃん")
_SENTENCE_ENDING = re.compile("(?:ください|下さい|ます|です|ません|[ょこよろ]う|[たてねよ])$")
_LAST_SEPARATOR = re.compile(r".*[/\\¥=]")
_FILE_END = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,4}(?![A-Za-z0-9./\\])")
_NAME_BEFORE = re.compile(rf"(?:{_SEGMENT}|[/\\¥]|\([\w ]{{1,20}}\)|【\w{{1,20}}】)*$")
_BEFORE_FILE_NAME = re.compile(
    r".*(?:を|(?<=[^ぁ-ゖ/\\])(?:から|[はがにでともへ]+)|[っしいれ]た|[こそあ]の|ある|いる)(?=[^ぁ-ゖ._/\\])"
)
_LONGEST_FILE_NAME = 100


def unspoken_spans(text: str) -> list[Span]:
    """What nobody would read aloud. It has no reading, so it cannot be the anchor or the echo of a pun."""
    return [span for span, kind in find_markup(text) if kind is not Markup.SPOKEN]


def markup_spans(text: str) -> list[Span]:
    """The unspoken spans, and those that are read aloud but must stay whole. They are in order and do not overlap."""
    found = [span for span, _ in find_markup(text)]
    return merged(found + [match.span() for match in _ENCLOSED.finditer(narrow(text))])


@lru_cache(maxsize=64)
def find_markup(text: str) -> tuple[tuple[Span, Markup], ...]:
    """In order and without overlaps."""
    text = narrow(text)
    return () if _PROSE.fullmatch(text) else tuple(_scan(text))


def _scan(text: str) -> Iterator[tuple[Span, Markup]]:
    position = 0
    while match := _MARKUP.search(text, position):
        name, (start, end) = match.lastgroup or "", match.span()
        if name == "extension":
            start = _file_name_start(text, max(position, start - _LONGEST_FILE_NAME), start)
        elif name in ("url", "path", "mention", "hashtag"):
            end = start + _own_length(name, match[0], text[end : end + 1])
        yield (start, end), _KINDS.get(name, Markup.OPAQUE)
        position = end


def _own_length(name: str, run: str, following: str) -> int:
    """How much of an unbroken run is the address or the name: all of @猫好き, but not all of @田中さん確認して."""
    if name in ("url", "path"):
        run = run.rstrip(".,:;!?") or run
    last_part = found.end() if (found := _LAST_SEPARATOR.match(run)) else 0
    if name == "path" and (extension := _FILE_END.search(run, last_part)):
        return extension.end()
    # A hashtag runs to the next space or mark on every site, whatever its writer meant.
    runs_on = following in tuple("、。!?") or _SENTENCE_ENDING.search(run[-4:])
    if name == "hashtag" or not runs_on or (following == " " and name == "mention"):
        return len(run)
    if name == "mention" and (honorific := _HONORIFIC.search(run)):
        return honorific.end()
    particle = _PARTICLE.search(run, last_part)
    return particle.start() if particle else len(run)


def _file_name_start(text: str, earliest: int, dot: int) -> int:
    """A name goes back to a space, a mark or the end of a phrase: 明日は会議の資料.pdf names 会議の資料."""
    run = _NAME_BEFORE.search(text, earliest, dot)
    start = run.start() if run else dot
    phrase = _BEFORE_FILE_NAME.match(text, start, dot)
    return phrase.end() if phrase else start
