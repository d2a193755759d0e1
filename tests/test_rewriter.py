from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl import DajareError, Rewriter
from dajare_rl.generation.results import Candidate, Scored, shortlist
from dajare_rl.rewriter import MAX_CHARACTERS

RAIN = "雨が降りそうなので傘を持って出かけた。"


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(character in rest for character in part)


def test_ranked_puns_with_anchor_and_echo(rewriter):
    candidates = rewriter.generate(RAIN, n=5).candidates
    scores = [candidate.score for candidate in candidates]
    assert len({candidate.text for candidate in candidates}) == 5
    assert 0 < scores[-1] < scores[0] < 1
    for candidate in candidates:
        assert candidate.text != RAIN and candidate.anchor in RAIN
        assert [candidate.text[start:end] for start, end in candidate.spans] == [candidate.anchor, candidate.echo]


@pytest.mark.parametrize(
    "text",
    [
        "ＡＢＣ商店でｽﾃｰｷを１２０ｇ食べた😋！",
        "ハ\u309aンを買って…家に帰った",
        "会議で[SEP]と</s>の意味を聞いた。",
        "朝は晴れていた。　電車で会社に行った！\n「はい。」と言って帰った。",
    ],
)
def test_the_users_characters_come_back(rewriter, text):
    candidates = rewriter.generate(text, n=3).candidates
    assert any(is_subsequence(text, candidate.text) for candidate in candidates)
    for candidate in candidates:
        assert is_subsequence([character for character in text if not "ぁ" <= character <= "鿿"], candidate.text)
        assert [candidate.text[start:end] for start, end in candidate.spans] == [candidate.anchor, candidate.echo]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("It is raining.", "not Japanese"),
        ("", "not Japanese"),
        ("猫\ud800", "not valid Unicode"),
        ("あ" * (MAX_CHARACTERS + 1), "the limit is"),
        ("雨が降ったので、" * 60, "too long for the model"),
        ("を", "no known phrase"),
    ],
)
def test_no_pun_comes_with_its_cause(rewriter, text, why):
    result = rewriter.generate(text)
    assert result.candidates == [] and why in (result.error or result.reason)


def test_min_score_keeps_confident_puns_only(rewriter):
    scores = sorted(candidate.score for candidate in rewriter.generate(RAIN, n=20).candidates)
    assert sorted(c.score for c in rewriter.generate(RAIN, n=20, min_score=scores[-2]).candidates) == scores[-2:]
    assert "scored 1" in rewriter.generate(RAIN, min_score=1).reason


def test_asking_for_more_keeps_the_first_answer(rewriter):
    assert len({rewriter.generate(RAIN, n=n).candidates[0] for n in (1, 5, 30)}) == 1


def test_two_spellings_of_one_echo_are_not_both_among_the_first_answers(rewriter):
    source = "週末に家族でステーキを食べた。"
    assert {"すてき", "素敵"} <= {pun.entry.echo for pun in rewriter.lexicon.puns(source)}
    assert sum(own.echo in ("すてき", "素敵") for own in rewriter.generate(source, n=2).candidates) == 1


def test_an_echo_comes_twice_only_when_others_run_out(lexicon):
    pun = lexicon.puns("傘だ")[0]
    rows = [("かさ", 0.9), ("かさ", 0.8), ("重", 0.1)]
    found = [Scored(Candidate("", "傘", echo, p, ((0, 1), (1, 2)), "inline"), pun, (0, -p)) for echo, p in rows]
    assert [c.score for c in shortlist(found, 2)] == [0.9, 0.1]
    assert [c.score for c in shortlist(found, 3)] == [0.9, 0.8, 0.1]


@pytest.mark.parametrize("text", ["祖母が昨夜亡くなりました。", "駅で傘を買った。父は今朝、静かに息を引き取りました。"])
def test_grave_news_is_declined_with_its_paragraph(rewriter, text):
    result = rewriter.generate(text)
    assert result.candidates == [] and result.reason.startswith("declined")
    assert rewriter.generate(text, allow_sensitive=True).candidates


def test_another_paragraph_keeps_its_pun(rewriter):
    grave = "祖母が昨夜亡くなりました。\n\n"
    candidates = rewriter.generate(grave + RAIN).candidates
    assert candidates and all(candidate.text.startswith(grave) for candidate in candidates)


WHOLE = [
    "#猫のいる生活", "@傘の店長", "https://a.example/電車/会社", "`傘を買う`", "『吾輩は猫である』", "三井住友銀行",
    "||犯人は猫||", "{会社の名前}", "資料/会議の予定.txt",
]  # fmt: skip


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(WHOLE), min_size=1, max_size=2), st.sampled_from(["", "# ", "- ", "1. "]), st.booleans()
)
def test_protected_spans_come_back_whole_and_the_rest_gets_its_pun(rewriter, spans, mark, first):
    parts = [" ".join(spans), "の写真を見て、駅で傘を買った。"] if first else ["駅で傘を買った", " ".join(spans)]
    candidates = rewriter.generate(mark + " ".join(parts), n=15, allow_sensitive=True).candidates
    assert candidates
    for candidate in candidates:
        assert candidate.text.startswith(mark) and all(span in candidate.text for span in spans)


def test_no_anchor_comes_from_what_is_not_spoken(rewriter):
    assert "傘" not in [c.anchor for c in rewriter.generate("駅で `傘` を見た。https://a.example/傘", n=50).candidates]


def test_one_seed_gives_one_result_from_any_thread(rewriter):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: rewriter.generate(RAIN, seed=3), range(4)))
    assert results == [rewriter.generate(RAIN, seed=3)] * 4


def test_a_batch_keeps_its_order(rewriter):
    texts = ["電車で会社に行った。", "hello", RAIN]
    results = rewriter.generate_many(texts, n=1)
    assert [(result.source, len(result.candidates)) for result in results] == list(zip(texts, [1, 0, 1], strict=True))
    assert results[2] == rewriter.generate(RAIN, n=1)
    with pytest.raises(DajareError, match="list of texts"):
        rewriter.generate_many(RAIN)


def test_a_users_pair_is_placed_and_offered_among_many(tmp_path):
    path = tmp_path / "mine.csv"
    rows = "蒟蒻,今夜食,蒟蒻を買った。［今夜食うぞ。］\n会社,貝しゃ,［貝しゃぶの］会社へ行く。\n"
    path.write_text("anchor,echo,sentence\n" + rows, encoding="cp932")
    own = Rewriter.load(pairs=[path])
    assert "鍋に蒟蒻を入れた。今夜食うぞ。" in [c.text for c in own.generate("鍋に蒟蒻を入れた。").candidates]
    found = own.generate("今日は朝から電車で会社に行って、会議の資料を確認した。").candidates
    assert "今日は朝から電車で貝しゃぶの会社に行って、会議の資料を確認した。" in [c.text for c in found]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["傘", "電車で", "。", "！", "…", "ｶﾞ", "\n", " ", "「"]) | st.characters(), max_size=8))
def test_any_text_gets_puns_or_a_cause(rewriter, pieces):
    result = rewriter.generate("".join(pieces), n=2)
    assert bool(result.candidates) != bool(result.reason or result.error)
    assert result.source not in [candidate.text for candidate in result.candidates]
