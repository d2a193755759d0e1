"""Where our readings differ from Sudachi's over a corpus, commonest first. Neither is always right.

pip install sudachipy sudachidict_core
python benchmarks/readings.py sentences.txt
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sudachipy import Dictionary

from dajare_rl.io.text import read_text
from dajare_rl.japanese import clean, has_kanji, words_of
from dajare_rl.phonetics.kana import sounds


def differences(sentence: str, sudachi) -> Iterator[tuple[str, str, str]]:
    """The spelling and both readings of each stretch with kanji between two boundaries that the analysers share."""
    ours = {word.end: word for word in words_of(sentence)}
    start, theirs = 0, ""
    for morpheme in sudachi.tokenize(sentence):
        theirs += morpheme.reading_form()
        if (end := morpheme.end()) in ours:
            words = [ours[n] for n in range(start + 1, end + 1) if n in ours]
            written = sentence[start:end]
            # Sudachi reads digits one at a time.
            is_comparable = has_kanji(written) and not any(map(str.isascii, written))
            if is_comparable and sounds("".join(word.reading for word in words)) != sounds(theirs):
                yield "|".join(word.surface for word in words), "|".join(word.reading for word in words), theirs
            start, theirs = end, ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    sentences = list(map(clean, read_text(parser.parse_args().corpus).splitlines()))
    sudachi = Dictionary().tokenizer()
    found = [list(differences(sentence, sudachi)) for sentence in sentences]
    for difference, count in Counter(d for own in found for d in own).most_common():
        print(count, *difference)
    print(f"{sum(map(bool, found))} of {len(sentences)} sentences differ")


if __name__ == "__main__":
    main()
