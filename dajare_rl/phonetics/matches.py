"""Alignments that are more than a word said twice, with the measurements that tell a pun from chance."""

from dataclasses import dataclass

from dajare_rl.phonetics.alignment import Pairs, extend
from dajare_rl.phonetics.kana import SAME_SOUND, similarity
from dajare_rl.phonetics.kinship import Kinship, beat_kinship, spells_noun
from dajare_rl.phonetics.lines import Line, Parse
from dajare_rl.phonetics.seeds import seeded_lines
from dajare_rl.phonetics.tokens import Token
from dajare_rl.phonetics.words import Span

_LENGTH_MARKS = "ーッ"
_NEVER_AFTER_ADVERB = ("が", "を", "は", "の")


@dataclass(slots=True)
class Side:
    """One of a match's two stretches."""

    first: int
    last: int
    word: Token
    """The word that the stretch covers best, with content words preferred."""
    word_start: int
    covered: int
    """How many of that word's beats are inside."""
    whole: bool
    """Whether that word lies inside, if need be with a near sound at its edge."""
    starts_word: bool
    ends_word: bool
    words: int
    content_beats: int


@dataclass(slots=True)
class Match:
    line: Line
    fresh: Pairs
    """The pairs that sound the same and come from different words."""
    repeated: Pairs
    """The pairs that sound the same because they are the same word or root."""
    sides: tuple[Side, Side]
    sound: float
    """The similarity of the fresh pairs, summed."""
    long: int
    """Fresh pairs in which both beats are long."""
    near: float
    """The similarity of the pairs that are neither fresh nor repeated, summed."""
    gaps: int
    """Beats that only one side has. A swap counts as one."""
    doubtful: int
    """Fresh pairs that may be one word or root after all. They add nothing to `sound`."""

    def reading(self) -> str:
        return self.line.reading()

    def spans(self) -> tuple[Span, Span]:
        first, second = self.sides
        return self.line.span(first.first, first.last), self.line.span(second.first, second.last)


def find_matches(parse: Parse) -> list[Match]:
    matches = []
    for line, seeds in seeded_lines(parse):
        seen: set[tuple[int, int]] = set()
        for seed in seeds:
            if seed not in seen:
                pairs = extend(line.key, line.sounds, *seed)
                seen.update(pairs)
                if match := measure(line, pairs):
                    matches.append(match)
    return matches


def measure(line: Line, pairs: Pairs) -> Match | None:
    """None if fewer than two morae are left once repeated words and shared roots are taken out."""
    key, sounds = line.key, line.sounds
    fresh, repeated, near_pairs = [], [], []
    sound, near, long, doubtful = 0.0, 0.0, 0, 0
    for pair in pairs:
        i, j = pair
        alike = similarity(sounds[i], sounds[j])
        if alike < SAME_SOUND:
            near_pairs.append(pair)
            near += alike
        elif (kinship := beat_kinship(line, i, j)) is Kinship.SAME:
            repeated.append(pair)
        elif kinship is Kinship.DOUBTFUL:
            fresh.append(pair)
            doubtful += 1
        else:
            fresh.append(pair)
            sound += alike
            long += sounds[i][-1] == sounds[j][-1] and sounds[i][-1] in _LENGTH_MARKS
    if not fresh or len(fresh) + long + len(near_pairs) < 2:
        return None
    echoing = [j for _, j in fresh]
    a, b, y, z = fresh[0][0], min(echoing), fresh[-1][0], max(echoing)
    before, after = (a - 1, b - 1) in near_pairs, (y + 1, z + 1) in near_pairs
    first, second = _side(line, a, y, before, after), _side(line, b, z, before, after)
    # One shared mora will do only for whole words that rhyme: ベップ and ゲップ.
    if len(fresh) + long < 2 and not (first.whole and second.whole and len(first.word.reading) > 2):
        return None
    if _respells(line, first, second) or _respells(line, second, first):
        return None
    # A word in kanji shows that the chant has a sense: 庭には二羽.
    if _chants(key, a, b, z) and not any(side.whole and side.word.has_kanji for side in (first, second)):
        return None
    if doubtful == len(fresh) and first.word.lemma != second.word.lemma:  # a name and its own root: 京都の都
        return None
    gaps = y - a + z - b - 2 * (pairs.index(fresh[-1]) - pairs.index(fresh[0])) + (echoing != sorted(echoing))
    return Match(line, fresh, repeated, (first, second), sound, long, near, gaps, doubtful)


def _side(line: Line, first: int, last: int, near_before: bool, near_after: bool) -> Side:
    starts, tokens = line.starts, line.tokens
    m, n = line.owners[first], line.owners[last]
    best, best_rank, best_covered, content_beats = m, -1.0, 0, 0
    for k in range(m, n + 1):
        if size := starts[k + 1] - starts[k]:
            covered = min(starts[k + 1], last + 1) - max(starts[k], first)
            rank = covered + covered / size
            if tokens[k].is_content:
                content_beats += covered
                rank += 0.9
            if rank > best_rank:
                best, best_rank, best_covered = k, rank, covered
    whole = starts[best] >= first - near_before and starts[best + 1] <= last + 1 + near_after
    starts_word, ends_word = starts[m] == first, starts[n + 1] == last + 1
    return Side(
        first, last, tokens[best], starts[best], best_covered, whole, starts_word, ends_word, n - m + 1, content_beats
    )


def _respells(line: Line, noun: Side, kana: Side) -> bool:
    """Whether kana that the tagger misread stand for the noun on the other side: かめが亀を見た."""
    word, other = noun.word, kana.word
    if word.pos != "名詞" or noun.covered != len(word.key) or other.pos == "助動詞" or other.lemma == word.lemma:
        return False
    if other.has_kanji:
        return False
    if other.known and kana.whole and kana.words == 1:
        # The tagger is reliable on adverbs (薬とくすりと), loanwords (タイと鯛) and names in kanji (那須のナス).
        listed_noun = other.pos2 == "普通名詞" and (other.origin == "外" or word.origin in ("外", "固"))
        following = line.tokens[line.owners[kana.last] + 1 : line.owners[kana.last] + 2]
        adverbial = other.pos in ("副詞", "形状詞") and all(
            token.surface not in _NEVER_AFTER_ADVERB for token in following
        )
        if listed_noun or adverbial:
            return False
    return spells_noun(line, min(kana.first + noun.word_start - noun.first, kana.last), word)


def _chants(key: str, first: int, second: int, last: int) -> bool:
    """Whether one sound goes round three times or more, in or around the match: あいうあいうあいう."""
    period, stretch = second - first, key[first : last + 1]
    around = key[max(first - period, 0) : first + 3 * period]
    return key[first:second] * 3 in around or any(
        stretch[n:] == stretch[:-n] for n in range(1, min(len(stretch) // 3, 4) + 1)
    )
