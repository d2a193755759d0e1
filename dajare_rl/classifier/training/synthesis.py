"""Make labelled text from ordinary sentences: echoes that are there by construction, and repeats that look alike."""

import random
from collections import defaultdict
from collections.abc import Sequence

from dajare_rl.adversarial.noise import respell
from dajare_rl.data.pairs import Pair
from dajare_rl.japanese import Word, has_kanji, to_hiragana, words_of
from dajare_rl.japanese.mecab import entries
from dajare_rl.phonetics import morae, sound_key
from dajare_rl.phonetics.kana import beats, spell

_LINKS = ("が", "は", "を", "で", "に", "の", "と", "も", "、", "だけに", "なら")
_JOINTS = ("。", "。", "、", "が、", "けど", "ので、", "し、")
_REPEATS = (
    "{0}が{1}を呼ぶ", "{0}と{1}を比べる", "この{0}は昔の{1}に似る", "{0}を見て{1}の本を読む", "{0}に{1}も並ぶ",
    "{0}よりも良い{1}がある", "その{0}は{1}より古い", "{0}の前に{1}と書く", "{0}って{1}と同じ意味",
    "古い{0}と新しい{1}を並べる", "立派な{0}が変な{1}に変わる", "{0}なら{1}でもいい", "{0}の話をしたら{1}だった",
)  # fmt: skip
_LISTS = (
    "{0}は{1}だ", "{0}、{1}", "{0}、そう、{1}です", "{0}といえば{1}", "{0}{1}", "{0}と{1}", "{0}({1})",
    "好きなのは{0}、あの{1}", "{0}!{1}", "{0}{1}{0}",
)  # fmt: skip
_PREDICATES = ("にある", "で止まる", "になった", "を待つ", "に来ない", "の話", "だった")
_DATES = ("{0}年", "{0}年{1}月{2}日に", "{1}月{2}日、", "{1}時{2}分の", "{0}円で", "第{2}回")
_BESIDE = ("{0}、{1}です", "{0}、{1}さん", "{1}さん、{0}", "{1}、{0}", "{0}。{1}です", "{1}も{0}", "{0}、{1}", "{1}{0}")
_SYLLABLES = morae(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワガギグゲゴザズゾダデドバビブベボパピプペポキャニョミュリョ"
)


class Synthesizer:
    """Draws its contexts from the sentences that it is given, and its nouns from those and from `vocabulary`."""

    def __init__(self, sentences: Sequence[str], vocabulary: Sequence[str], rng: random.Random) -> None:
        self.rng = rng
        self.sentences = [words for words in map(words_of, sentences) if words]
        nouns = {w.surface: w for words in [*self.sentences, *map(words_of, vocabulary)] for w in words if _is_noun(w)}
        self.nouns = list(nouns.values())
        short = [noun for noun in self.nouns if len(noun.reading) <= 4]
        self.short_nouns = [noun for noun in short if noun.subpos != "固有名詞"]
        self.one_kanji = [noun for noun in self.short_nouns if len(noun.surface) == 1]
        self.short_names = [noun for noun in short if noun.subpos == "固有名詞"]
        self.by_word: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for words in self.sentences:
            text, start = _text(words), 0
            for word in words:
                if word.is_content:
                    self.by_word[word.surface].append((text, start))
                start += len(word.surface)
        self.by_first_sounds: dict[str, list[Word]] = defaultdict(list)
        self.by_initial: dict[str, list[Word]] = defaultdict(list)
        self.by_sound: dict[str, list[Word]] = defaultdict(list)
        self.by_kanji: dict[str, list[Word]] = defaultdict(list)
        for noun in self.nouns:
            self.by_sound[sound_key(noun.reading)].append(noun)
            self.by_initial[sound_key(noun.reading)[:1]].append(noun)
            if _stands_out(noun):
                self.by_first_sounds[sound_key(noun.reading)[:2]].append(noun)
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

    def superposed(self) -> str | None:
        """A sentence in which a name or a katakana noun is written in place of the sounds of other words."""
        if not (found := self._hidden_noun((2, 3, 4))):
            return None
        words, noun, first, last = found
        hiding = to_hiragana(spell("".join(word.reading for word in words[first : last + 1])))
        sound = to_hiragana(spell(noun.reading))
        if not _stands_out(noun) or sound not in hiding or words[first].pos == "名詞":
            return None
        return _text(words[:first]) + hiding.replace(sound, noun.surface, 1) + _text(words[last + 1 :])

    def on_set_phrase(self, phrase: str) -> str | None:
        """A set phrase with a noun over two or more of its beats, and past its end if need be: おつカレーさま."""
        sounds = beats("".join(word.reading for word in words_of(phrase)))
        key, start = sound_key("".join(sounds)), self.rng.randrange(max(len(sounds) - 1, 1))
        fitting = [
            noun
            for noun in self.by_first_sounds.get(key[start : start + 2], ())
            if sum(a != b for a, b in zip(sound_key(noun.reading), key[start:], strict=False)) < len(noun.reading) / 3.5
        ]
        if not fitting or (noun := self.rng.choice(fitting)).lemma in {word.lemma for word in words_of(phrase)}:
            return None
        before, after = ("".join(part) for part in (sounds[:start], sounds[start + len(beats(noun.reading)) :]))
        if len(before + after) < 2:
            return None
        return to_hiragana(spell(before)) + noun.surface + to_hiragana(spell(after))

    def beside_set_phrase(self, phrase: str) -> str:
        """A set phrase and a noun that only stand side by side, as a greeting and a name do."""
        return self.rng.choice(_BESIDE).format(phrase, self.rng.choice(self.short_names or self.nouns).surface)

    def transplanted(self, pair: Pair) -> str | None:
        """A pair's phrase in another sentence with its anchor: right before the anchor, or as a closing remark."""
        first = next(iter(words_of(pair.anchor)), None)
        if not first or not (places := self.by_word.get(first.surface)):
            return None
        text, start = self.rng.choice(places)
        if not text.startswith(pair.anchor, start) or pair.slot == "rewording":
            return None
        if pair.slot == "closing":
            return text.rstrip("。") + "。" * (text[-1] not in "!?") + pair.phrase
        return text[:start] + pair.edit.new + text[start:] if pair.anchor in pair.edit.after else None

    def sentence(self) -> str:
        return _text(self.rng.choice(self.sentences))

    def lengthened(self, text: str) -> str:
        """The text with an ordinary clause or sentence before or after it, so that length says nothing of the class."""
        first, second = self.rng.sample([text, self.sentence()], 2)
        return first.rstrip("。!?") + self.rng.choice(_JOINTS) + second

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

    def homophones(self) -> str | None:
        """Two different nouns of one sound, in the frames of a repeat, so that the frame says nothing of the class."""
        noun = self.rng.choice(self.nouns)
        other = self.rng.choice(self.by_sound[sound_key(noun.reading)])
        both = noun.surface + other.surface
        # A noun in kana may be the other one respelled, unless it sounds a little different.
        are_told_apart = noun.reading != other.reading or (has_kanji(noun.surface) and has_kanji(other.surface))
        if not are_told_apart or noun.lemma == other.lemma or len(set(both)) < len(both) or len(noun.reading) < 3:
            return None
        return self.rng.choice(_REPEATS).format(noun.surface, other.surface)

    def continued(self, pun: str) -> str | None:
        """A pun that ends in a noun, with the rest of some other sentence after that noun."""
        words, last = self.rng.choice(self.sentences), words_of(pun)[-1]
        places = [n for n in range(len(words) - 1) if _stands_alone(words, n)]
        return pun + _text(words[self.rng.choice(places) + 1 :]) if places and _is_noun(last) else None

    def join(self, noun: str, phrase: str) -> str:
        """The shape of a classic short pun."""
        return noun + self.rng.choice(_LINKS) + phrase if self.rng.random() < 0.8 else f"{phrase}、{noun}"

    def repeat(self) -> str:
        """One noun twice, often in two spellings."""
        noun = self._respellable_noun()
        forms = _spellings(noun)
        listed = [form for form in forms if any(entry.lemma == noun.lemma for entry in entries(form))]
        if len(listed) > 1:
            return self.rng.choice(_REPEATS + _LISTS * 2).format(*self.rng.choices(listed, k=2))
        # Kana that the dictionary lacks may well be a pun if no particle marks them as a noun, so they seldom lack one.
        return self.rng.choice(_REPEATS * 3 + _LISTS).format(*self.rng.sample([noun.surface, *forms[:2]], 2))

    def repeat_in_place(self) -> str | None:
        """A sentence in which one noun, in any spellings, takes the places of two."""
        words = self.rng.choice(self.sentences)
        places = [n for n in range(len(words)) if _stands_alone(words, n)]
        if len(places) < 2:
            return None
        forms, surfaces = _spellings(self._respellable_noun()), [word.surface for word in words]
        for n in self.rng.sample(places, 2):
            surfaces[n] = self.rng.choice(forms)
        return "".join(surfaces)

    def repeat_in_compound(self) -> str | None:
        """A noun, and then a compound of it whose next sound happens to answer the particle: テストがテスト環境."""
        noun, link = self.rng.choice(self.nouns), self.rng.choice(_LINKS)
        if not (tails := self.by_initial.get(sound_key(link)[:1])):
            return None
        compound = noun.surface + self.rng.choice(tails).surface
        return noun.surface + link + compound + self.rng.choice(_PREDICATES)

    def renamed(self) -> str | None:
        """A sentence with a short name in the place of a noun, and perhaps no particle after it, as in chat."""
        words = self.rng.choice(self.sentences)
        if not self.short_names or not (places := [n for n in range(len(words)) if _stands_alone(words, n)]):
            return None
        n = self.rng.choice(places)
        dropped = [word.pos for word in words[n + 1 : n + 3]] == ["助詞", "動詞"] and self.rng.random() < 0.5
        return _text(words[:n]) + self.rng.choice(self.short_names).surface + _text(words[n + 1 + dropped :])

    def unfamiliar(self) -> str:
        """A sentence with other nouns in it, most of them rare, as in text on a subject that was never counted."""
        words = self.rng.choice(self.sentences)
        text = _text([self.rng.choice(self.nouns) if _is_noun(w) and self.rng.random() < 0.6 else w for w in words])
        if self.rng.random() < 0.15:
            numbers = [self.rng.randint(1, most) for most in (2030, 12, 31)]
            return self.rng.choice(_DATES).format(*numbers) + text
        return text

    def shared_root(self) -> str | None:
        noun = self.rng.choice(self.nouns)
        kin = self.by_kanji.get(self.rng.choice(noun.surface))
        return self.rng.choice(_REPEATS).format(noun.surface, self.rng.choice(kin).surface) if kin else None

    def restated(self) -> str:
        """A sentence that says some of its words again."""
        words = self.rng.choice(self.sentences)
        start = self.rng.randrange(len(words))
        again = _text(words[start : start + self.rng.randint(1, 4)])
        again = self.rng.choice([again, again, respell(again, self.rng, 1.0), again + "ー" * self.rng.randint(1, 3)])
        return self.rng.choice(["{0}{1}", "{0}、{1}", "{1}、{0}", "{1}!{0}", "{0}。{1}?"]).format(_text(words), again)

    def exclaimed(self) -> str | None:
        """A sentence with one of its adjectives cut short beside it, as in chat: うまっ!これうまい."""
        words = self.rng.choice(self.sentences)
        if not (adjectives := [w for w in words if w.pos == "形容詞" and w.surface[-1] == "い" and len(w.reading) > 2]):
            return None
        adjective = self.rng.choice(adjectives)
        stem = self.rng.choice(_spellings(adjective))[:-1] + self.rng.choice(["っ", "っ", "ー", "", "すぎ"])
        return self.rng.choice(["{1}!{0}", "{1}、{0}", "{1}。{0}", "{0}、{1}"]).format(_text(words), stem)

    def gibberish(self) -> str:
        noise = "".join(self.rng.choices(_SYLLABLES, k=self.rng.randint(3, 5)))
        if self.rng.random() < 0.3:
            return to_hiragana(noise[: self.rng.randint(1, 4)]) * self.rng.randint(2, 6)
        forms = [noise, to_hiragana(noise), to_hiragana(noise + self.rng.choice(_SYLLABLES))]
        return self.rng.choice(_REPEATS + _LISTS).format(*self.rng.choices(forms, k=2))

    def nonsense(self, pun: str) -> str:
        """A pun whose echo is still there, and whose sense is not: ステーキ素敵机冷蔵庫."""
        rng, words = self.rng, words_of(pun)
        content = [word.surface for word in words if word.is_content]
        strays = [noun.surface for noun in rng.choices(self.nouns, k=rng.randint(2, 4))]
        heap = content + strays[: rng.randrange(len(strays)) + (len(content) < 3)]
        shuffled = rng.sample(heap, len(heap))
        return rng.choice(
            [
                "".join(shuffled),
                rng.choice(["", "", " ", "、"]).join(heap),
                "".join(word + rng.choice(_LINKS) for word in shuffled + strays[-1:]),
                "".join(rng.sample([word.surface for word in words] + strays[:1], len(words) + 1)),
                "".join(rng.sample([pun.rstrip("。"), *strays], len(strays) + 1)),
                pun.rstrip("。") + to_hiragana("".join(rng.choices(_SYLLABLES, k=rng.randint(5, 9)))),
            ]
        )

    def _respellable_noun(self) -> Word:
        """Most often one kanji, since the tagger takes short kana for all kinds of word."""
        return self.rng.choice(self.rng.choice([self.nouns, self.short_nouns, *[self.one_kanji] * 2]) or self.nouns)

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


def _stands_out(noun: Word) -> bool:
    return noun.subpos == "固有名詞" or not has_kanji(noun.surface)


def _is_noun(word: Word) -> bool:
    return word.pos == "名詞" and word.subpos != "数詞" and len(word.reading) > 1 and not word.surface.isascii()
