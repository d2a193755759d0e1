"""What the page must know of a text, and a browser cannot tell: its sentences, and the words to offer for a pun."""

from dajare_rl.classifier import MAX_CHARACTERS
from dajare_rl.generation.borrowing import MAX_WORD
from dajare_rl.io.answers import Answer, too_long
from dajare_rl.io.records import Record
from dajare_rl.japanese import Word, is_japanese, reading_of, sentence_spans, unspoken_spans, words_of
from dajare_rl.japanese.bunsetsu import FUNCTION_WORDS, INFLECTING, LIGHT_VERBS, bunsetsu_of

EMPTY_WORDS = LIGHT_VERBS | {"有る", "居る", "成る", "無い", "仕舞う", "事"}
"""By their lemmas. They serve the grammar, so nobody would pick one to pun on."""


def parse(record: Record) -> Answer:
    text = record.text
    error = (
        record.error or too_long(text, MAX_CHARACTERS) or (None if is_japanese(text) else "the text is not Japanese")
    )
    if error:
        return {"text": text, "sentences": [], "words": [], "is_topic": False, "error": error}
    sentences = [{"span": span, "reading": reading_of(text[slice(*span)])} for span in sentence_spans(text)]
    silent = {place for span in unspoken_spans(text) for place in range(*span)}
    words = [_headword(word) for word in words_of(text) if word.start not in silent and _is_offered(word)]
    return {"text": text, "sentences": sentences, "words": list(dict.fromkeys(words)), "is_topic": _is_topic(text)}


def _is_topic(text: str) -> bool:
    """A word, a name or a greeting with no punctuation: 東京タワー and おはようございます, but not 今日寒い."""
    if len(text) > MAX_WORD or set(text) & set("。、．，.,！？!?\n"):
        return False
    return len(bunsetsu_of(text)) == 1 or not any(word.pos in FUNCTION_WORDS | INFLECTING for word in words_of(text))


def _is_offered(word: Word) -> bool:
    return word.is_content and word.subpos != "数詞" and word.lemma not in EMPTY_WORDS


def _headword(word: Word) -> str:
    """買う for the 買っ of 買った, which is no word to show."""
    return word.base if word.pos in INFLECTING else word.surface
