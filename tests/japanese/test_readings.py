import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import fugashi
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.assets import ASSETS
from dajare_rl.japanese import is_japanese, mecab, reading_of, tokens, words_of
from dajare_rl.japanese.numerals import read_number
from dajare_rl.japanese.spelling import spelling_of

AWKWARD = st.text(st.sampled_from("猫市場一日はねこカサーっｶﾞ゛\u3099１0,(か) wA😀\u200d\0\n\t\ud800㍿。"), max_size=20)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("私は東京へ行く。", "ワタシワトーキョーエイク"),
        ("ﾊﾟﾝを買う", "パンオカウ"),
        ("ハ\u309aンとカ゛ム", "パントガム"),
        ("https://example.com/?a=1 を見た", "オミタ"),
        ("吹っ🛏飛んだ😂www", "フットンダ"),
        ("薔薇（ばら）が咲く(笑)", "バラガサク"),
        ("すご〜い", "スゴーイ"),
        ("走ーる", "ハシル"),
        ("3本と1本と4本", "サンボントイッポントヨンホン"),
        ("1,000円", "センエン"),
        ("10日に4人", "トーカニヨニン"),
        ("二人で4時に6階", "フタリデヨジニロッカイ"),
        ("9月に3分", "クガツニサンプン"),
        ("３つ", "ミッツ"),
        ("AIとＮＨＫ", "エーアイトエヌエイチケー"),
        ("coffeeを飲む", "コーヒーオノム"),
        ("bananaだ", "バナナダ"),
    ],
)
def test_readings(text, expected):
    assert reading_of(text) == expected


@pytest.mark.parametrize(
    ("digits", "expected"),
    [
        ("0", "ゼロ"),
        ("11", "ジューイチ"),
        ("368", "サンビャクロクジューハチ"),
        ("8600", "ハッセンロッピャク"),
        ("10000", "イチマン"),
        ("200000005", "ニオクゴ"),
        ("007", "ゼロゼロナナ"),
    ],
)
def test_numbers(digits, expected):
    assert read_number(digits) == expected


def test_words_point_into_the_original_text():
    words = words_of("😀 ﾊﾟﾝを 食べた")
    assert [(w.surface, w.start, w.end, w.lemma, w.is_content) for w in words] == [
        ("ﾊﾟﾝ", 2, 5, "パン", True),
        ("を", 5, 6, "を", False),
        ("食べ", 7, 9, "食べる", True),
        ("た", 9, 10, "た", False),
    ]


@pytest.mark.parametrize(
    ("text", "expected"), [("猫", True), ("ﾈｺ", True), ("aあ", True), ("cat", False), ("ー。😀", False)]
)
def test_is_japanese(text, expected):
    assert is_japanese(text) is expected


@given(st.text() | AWKWARD)
def test_any_text_gives_words_in_order(text):
    words = words_of(text)
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)
    assert all("ァ" <= character <= "ー" for word in words for character in word.reading)


def test_long_text_reads_as_its_sentences_do():
    sentence = "雨が降ったので、傘を持って出かけた。"
    assert reading_of(sentence * 100) == reading_of(sentence) * 100


def test_looking_up_a_path_gives_the_entries_that_mecab_chose():
    """Paths are printed without features, so this relies on how MeCab breaks ties between entries."""
    texts = [line.split("\t")[0] for line in (ASSETS / "detector" / "written.tsv").read_text("utf-8").splitlines()]
    texts = [spelling_of(text).text for text in texts]
    tagger = fugashi.Tagger()
    expected = [(word.surface, word.feature.pos1, word.feature.pron or "") for text in texts for word in tagger(text)]
    names = [name for name in mecab.best_paths(texts) if name]
    assert [(entry.surface, entry.pos, entry.reading) for entry, _ in mecab.look_up(names)] == expected


def test_a_full_table_of_words_starts_again(monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_CACHED", 4)
    assert [reading_of(text) for text in ("猫が傘を買う", "傘が飛ぶ")] == ["ネコガカサオカウ", "カサガトブ"]
    assert len(tokens._known) == 4


def test_threads_get_their_own_answers():
    texts = [f"{n}匹の猫が{'とても' * (n % 5)}寝ている" for n in range(400)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reading_of, texts)) == list(map(reading_of, texts))


def test_reading_and_detecting_import_no_torch():
    code = "import sys, dajare_rl.classifier as c; c.Detector.load().detect(['猿が去る'])"
    code += "; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
