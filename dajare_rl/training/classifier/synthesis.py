"""Make labelled text from ordinary sentences: echoes that are there by construction, and repeats that look alike."""

import random
from collections import defaultdict
from collections.abc import Sequence

from dajare_rl.data.pairs import Pair
from dajare_rl.japanese import Word, has_kanji, to_hiragana, words_of
from dajare_rl.japanese.mecab import entries
from dajare_rl.phonetics import morae, sound_key
from dajare_rl.phonetics.kana import spell

_LINKS = ("が", "は", "を", "で", "に", "の", "と", "も", "、", "だけに", "なら")
_REPEATS = (
    "{0}が{1}を呼ぶ", "{0}と{1}を比べる", "この{0}は昔の{1}に似る", "{0}を見て{1}の本を読む", "{0}に{1}も並ぶ",
    "{0}よりも良い{1}がある", "その{0}は{1}より古い", "{0}の前に{1}と書く", "{0}って{1}と同じ意味",
)  # fmt: skip
_LISTS = ("{0}は{1}だ", "{0}、{1}", "{0}、そう、{1}です", "{0}といえば{1}", "{0}{1}", "好きなのは{0}、あの{1}")
_SYLLABLES = morae(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワガギグゲゴザズゾダデドバビブベボパピプペポキャニョミュリョ"
)


class Synthesizer:
    """Draws its words and contexts from the sentences that it is given."""

    def __init__(self, sentences: Sequence[str], rng: random.Random) -> None:
        self.rng = rng
        self.sentences = [words for words in map(words_of, sentences) if words]
        nouns = {w.surface: w for words in self.sentences for w in words if _is_noun(w)}
        self.nouns = list(nouns.values())
        short = [noun for noun in self.nouns if len(noun.reading) <= 4]
        self.short_nouns = [noun for noun in short if noun.subpos != "固有名詞"]
        self.short_names = [noun for noun in short if noun.subpos == "固有名詞"]
        self.by_sound: dict[str, list[Word]] = defaultdict(list)
        self.by_kanji: dict[str, list[Word]] = defaultdict(list)
        for noun in self.nouns:
            self.by_sound[sound_key(noun.reading)].append(noun)
            for kanji in filter(has_kanji, noun.surface):
                self.by_kanji[kanji].append(noun)

    def near_echo(self) -> str | None:
        """A noun, then a clause in which its sound of three beats or more is hidden in other words."""
        if not (found := self._hidden_noun((3, 4, 5))):
            return None
        words, noun, first, last = found
        return self.join(
            noun.surface, _text(words[max(first - self.rng.randrange(4), 0) : last + self.rng.randint(1, 4)])
        )

    def overlay(self) -> str | None:
        """A sentence in which a name or a katakana noun is written in place of the sounds of other words."""
        if not (found := self._hidden_noun((2, 3, 4))):
            return None
        words, noun, first, last = found
        hiding = to_hiragana(spell("".join(word.reading for word in words[first : last + 1])))
        sound = to_hiragana(spell(noun.reading))
        stands_out = noun.subpos == "固有名詞" or not has_kanji(noun.surface)
        if not stands_out or sound not in hiding or words[first].pos == "名詞":
            return None
        return _text(words[:first]) + hiding.replace(sound, noun.surface, 1) + _text(words[last + 1 :])

    def bent(self, pair: Pair) -> str | None:
        """A short pun in which the noun's own kana are written in place of its echo: タンスにしまっタンス."""
        noun, echo, phrase = pair.anchor, pair.echo, pair.phrase
        anchor, start = words_of(noun), phrase.find(echo)
        hiding = [word for word in words_of(phrase) if word.start < start + len(echo) and word.end > start]
        # In the place of another noun, the kana would only say this one again.
        if len(anchor) != 1 or not _is_noun(anchor[0]) or start < 0 or any(word.pos == "名詞" for word in hiding):
            return None
        forms = [form for form in _spellings(anchor[0]) if not has_kanji(form)]
        return self.join(noun, phrase.replace(echo, self.rng.choice(forms), 1))

    def join(self, noun: str, phrase: str) -> str:
        """The shape of a classic short pun."""
        return noun + self.rng.choice(_LINKS) + phrase if self.rng.random() < 0.8 else f"{phrase}、{noun}"

    def repeat(self) -> str:
        """One noun twice, often in two spellings."""
        noun = self.rng.choice(self.nouns)
        forms = _spellings(noun)
        listed = [form for form in forms if any(entry.lemma == noun.lemma for entry in entries(form))]
        if len(listed) > 1:
            return self.rng.choice(_REPEATS + _LISTS).format(*self.rng.choices(listed, k=2))
        # Kana that the dictionary lacks would read as a pun without a particle to mark them as a noun.
        return self.rng.choice(_REPEATS).format(*self.rng.sample([noun.surface, *forms[:2]], 2))

    def repeat_in_place(self) -> str | None:
        """A sentence in which one noun, in any spellings, takes the places of two."""
        words = self.rng.choice(self.sentences)
        places = [n for n in range(len(words)) if _stands_alone(words, n)]
        if len(places) < 2:
            return None
        forms, surfaces = _spellings(self.rng.choice(self.short_nouns)), [word.surface for word in words]
        for n in self.rng.sample(places, 2):
            surfaces[n] = self.rng.choice(forms)
        return "".join(surfaces)

    def renamed(self) -> str | None:
        """A sentence with a short name in the place of a noun, and perhaps no particle after it, as in chat."""
        words = self.rng.choice(self.sentences)
        if not self.short_names or not (places := [n for n in range(len(words)) if _stands_alone(words, n)]):
            return None
        n = self.rng.choice(places)
        dropped = [word.pos for word in words[n + 1 : n + 3]] == ["助詞", "動詞"] and self.rng.random() < 0.5
        return _text(words[:n]) + self.rng.choice(self.short_names).surface + _text(words[n + 1 + dropped :])

    def shared_root(self) -> str | None:
        noun = self.rng.choice(self.nouns)
        kin = self.by_kanji.get(self.rng.choice(noun.surface))
        return self.rng.choice(_REPEATS).format(noun.surface, self.rng.choice(kin).surface) if kin else None

    def restated(self) -> str:
        """A sentence that says some of its words again."""
        words = self.rng.choice(self.sentences)
        start = self.rng.randrange(len(words))
        return _text(words + words[start : start + self.rng.randint(1, 4)])

    def gibberish(self) -> str:
        noise = "".join(self.rng.choices(_SYLLABLES, k=self.rng.randint(3, 5)))
        forms = [noise, to_hiragana(noise), to_hiragana(noise + self.rng.choice(_SYLLABLES))]
        return self.rng.choice(_REPEATS + _LISTS).format(*self.rng.choices(forms, k=2))

    def _hidden_noun(self, sizes: tuple[int, ...]) -> tuple[tuple[Word, ...], Word, int, int] | None:
        """A sentence, a noun that is not in it, and the first and last of its words that hide the noun's sound."""
        words = self.rng.choice(self.sentences)
        keys = [sound_key(word.reading) for word in words]
        key, owners = "".join(keys), [n for n, own in enumerate(keys) for _ in own]
        used = {character for word in words for character in word.surface + word.lemma if has_kanji(character)}
        options = [
            (words, noun, owners[i], owners[i + size - 1])
            for size in sizes
            for i in range(len(key) - size + 1)
            for noun in self.by_sound.get(key[i : i + size], ())
            if not used & set(noun.surface + noun.lemma) and all(noun.lemma != word.lemma for word in words)
        ]
        return self.rng.choice(options) if options else None


def _text(words: Sequence[Word]) -> str:
    return "".join(word.surface for word in words)


def _spellings(noun: Word) -> list[str]:
    return [noun.surface, to_hiragana(spell(noun.reading)), spell(noun.reading)]


def _stands_alone(words: Sequence[Word], n: int) -> bool:
    """Whether word n is a noun and no part of a compound."""
    joined = n > 0 and words[n - 1].pos in ("名詞", "接頭辞", "接尾辞", "代名詞")
    closed = all(after.pos in ("助詞", "補助記号") or after.lemma in ("だ", "です") for after in words[n + 1 : n + 2])
    return _is_noun(words[n]) and closed and not joined


def _is_noun(word: Word) -> bool:
    return word.pos == "名詞" and word.subpos != "数詞" and len(word.reading) > 1 and not word.surface.isascii()
