import pytest

from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.japanese.belittling import belittles


@pytest.mark.parametrize(
    ("addition", "sentence", "expected"),
    [
        ("頭が機能しなかった", "昨日祖母に会った。", True),
        ("のろのろ", "田中さんが後ろを歩く。", True),
        ("優柔不断な", "友人と店を選ぶ。", True),
        ("わがままな", "お客様が来た。", True),
        ("だらしない", "子どもが寝ている。", True),
        ("頭が機能しなかった", "昨日は寝不足だった。", False),
        ("のろのろ走る", "帽子をかぶってバスに乗る。", False),
        ("素朴な", "祖母に会った。", False),
        ("見てください", "母の写真です。", False),
    ],
)
def test_a_put_down_belittles_only_beside_a_person(addition, sentence, expected):
    assert belittles(addition, sentence) is expected


def test_the_dictionary_offers_no_slight():
    row = {"anchor": "昨日", "echo": "機能", "sentence": "昨日は徹夜だった。［頭が機能しない。］"}
    lexicon = Lexicon(bundled=[row])
    assert lexicon.puns("昨日は寝なかった。") and not lexicon.puns("昨日は祖母が寝なかった。")
