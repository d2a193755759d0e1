import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl.japanese import paragraph_spans, protected_spans, sentence_spans, unspoken_spans

UNSPOKEN = [
    "https://a.example/猫/写真", "www.example.co.jp/天気?q=傘", "example.com/会議", "日本語.jp/猫",
    "192.168.0.1/写真", "localhost:8080/会議/資料", "taro@example.com", "C:\\Users\\太郎\\猫の写真.png",
    "~/書類/会社", "docs/会議/議事録.md", "写真/猫/", "r/猫好き", "会議の資料_最終版.xlsx", '`print("猫")`',
    "user_会社_name", "get_写真()", "@猫好き", "＠傘の店長", ":猫_おじぎ:", "<:neko:9128374650>",
    "||犯人は猫。傘が凶器||", '<img alt="眠る猫">', "{会社の名前}", "{{ user.名前 }}", "%(名前)s", "${会議名}",
]  # fmt: skip
SPOKEN = [
    "#猫のいる生活", "＃朝ごはん", "『吾輩は猫である』", "[猫の写真](https://a.example)", "**大事な会議**",
    "[[猫の部屋]]", "＜会社名＞", "〇〇様", "三井住友銀行", "ひだまり公園", "国立科学博物館", "山田花子さん",
    "佐藤 健さん", "ユニバーサル・スタジオ・ジャパン", "「千と千尋の神隠し」",
]  # fmt: skip
FRAMES = ["{} の話をして、駅で傘を買った。", "駅で傘を買った {}", "電車で会社に行った。{} を見て、傘を買った。"]
MARKS = ["", "# ", "- ", "1. ", "> ", "・", "- [ ] "]
MESSY = st.text(st.sampled_from("猫はさん。．！「」『』()[]{}<>`|*_#@:/\\.aw1 \n\r"), max_size=30)


def cut(spans, text):
    return [text[start:end] for start, end in spans(text)]


@pytest.mark.parametrize("span", UNSPOKEN + SPOKEN)
def test_a_span_is_found_whole(span):
    text = f"明日は {span} を見てね"
    assert cut(protected_spans, text) == [span]
    assert (cut(unspoken_spans, text) == [span]) is (span in UNSPOKEN)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("詳しくはexample.jp/天気/東京を見て傘を持っていこう", ["example.jp/天気/東京"]),
        ("資料は会議資料.xlsxに入れました", ["会議資料.xlsx"]),
        ("@田中さん傘ありますか？", ["@田中さん"]),
        ("「雨の日の猫」を読んだ", ["「雨の日の猫」"]),
        ("「傘を貸して」と言った", []),
        ("傘は赤/青から選ぶ。1/2は雨だ。", []),
    ],
)
def test_where_a_span_ends_without_a_space(text, expected):
    assert cut(protected_spans, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("雨だ。傘は？ ある！\n行こう", ["雨だ。", "傘は？", "ある！", "行こう"]),
        ("雨が降る．傘を買う．3.5円だ．", ["雨が降る．", "傘を買う．", "3.5円だ．"]),
        ("「雨だ。傘だ。」と言った。まさか!と思った。", ["「雨だ。傘だ。」と言った。", "まさか!と思った。"]),
        ("https://a.example/?q=1 を見た。", ["https://a.example/?q=1 を見た。"]),
        ("# 傘\n- 雨だ。\n1. 靴だ\n> 猫だ", ["傘", "雨だ。", "靴だ", "猫だ"]),
        ("【至急】傘を返して", ["傘を返して"]),
        ("【名前】様、傘です", ["【名前】様、傘です"]),
    ],
)
def test_sentences(text, expected):
    assert cut(sentence_spans, text) == expected


def test_only_a_blank_line_outside_code_ends_a_paragraph():
    text = "雨だ。\n傘だ。\r\n \r\n```\na\n\nb\n```\n\n\n猫だ。\n"
    assert cut(paragraph_spans, text) == ["雨だ。\n傘だ。", "```\na\n\nb\n```", "猫だ。"]


@pytest.mark.parametrize("spans", [protected_spans, unspoken_spans, sentence_spans, paragraph_spans])
@given(text=MESSY | st.text())
def test_spans_are_in_order_and_apart(spans, text):
    edges = [0, *(edge for span in spans(text) for edge in span), len(text)]
    assert edges == sorted(edges) and all(start < end for start, end in spans(text))


@settings(max_examples=60)
@given(st.sampled_from(UNSPOKEN + SPOKEN), st.sampled_from(FRAMES), st.sampled_from(MARKS))
def test_no_candidate_changes_a_span_and_the_rest_gets_its_pun(rewriter, span, frame, mark):
    candidates = rewriter.generate(mark + frame.format(span), n=20, allow_sensitive=True).candidates
    assert candidates
    for candidate in candidates:
        start = candidate.text.index(span)
        assert candidate.text.startswith(mark)
        assert span in SPOKEN or not start <= candidate.spans[0][0] < start + len(span)
