from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dajare_rl import DajareError, Rewriter
from dajare_rl.rewriter import MAX_CHARACTERS, SENTENCE, Candidate, shortlist

RAIN = "雨が降りそうなので傘を持って出かけた。"


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(character in rest for character in part)


def test_ranked_puns_with_anchor_and_echo(rewriter):
    candidates = rewriter.generate(RAIN, n=5).candidates
    scores = [candidate.score for candidate in candidates]
    assert len({candidate.echo for candidate in candidates}) == 5
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] < 1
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
        ("ぬぽぺ", "no known phrase"),
    ],
)
def test_no_pun_comes_with_its_cause(rewriter, text, why):
    result = rewriter.generate(text)
    assert result.candidates == [] and why in (result.error or result.reason)


@pytest.mark.parametrize(
    "sentences",
    [
        ["雨だ。", "とても寒い！？", "傘はどこ"],
        ["「傘だ。持て。」と言った。", "https://a.example/傘?q=1 で電車を見た。"],
    ],
)
def test_a_paragraph_is_split_into_sentences(sentences):
    assert [text for text in SENTENCE.findall(" ".join(sentences) + " \n") if text] == sentences


def test_min_score_keeps_confident_puns_only(rewriter):
    scores = [candidate.score for candidate in rewriter.generate(RAIN, n=20).candidates]
    assert [c.score for c in rewriter.generate(RAIN, n=20, min_score=scores[1]).candidates] == scores[:2]
    assert "scored 1" in rewriter.generate(RAIN, min_score=1).reason


def test_an_echo_comes_twice_only_when_others_run_out():
    rows = [("かさ", 0.9), ("かさ", 0.8), ("重", 0.1)]
    candidates = [Candidate("", "傘", echo, score, ((0, 1), (1, 2))) for echo, score in rows]
    assert [c.score for c in shortlist("", candidates, 2, 0).candidates] == [0.9, 0.1]
    assert [c.score for c in shortlist("", candidates, 3, 0).candidates] == [0.9, 0.8, 0.1]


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


def test_a_users_pair_works_without_training(tmp_path, rewriter):
    path = tmp_path / "mine.csv"
    path.write_text("anchor,echo,sentence\n蒟蒻,今夜食,蒟蒻を買った。［今夜食うぞ。］\n", encoding="cp932")
    text = "鍋に蒟蒻を入れた。"
    assert "今夜食" not in [candidate.echo for candidate in rewriter.generate(text, n=20).candidates]
    assert "今夜食" in [candidate.echo for candidate in Rewriter.load(pairs=[path]).generate(text, n=20).candidates]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["傘", "電車で", "。", "！", "…", "ｶﾞ", "\n", " ", "「"]) | st.characters(), max_size=8))
def test_any_text_gets_puns_or_a_cause(rewriter, pieces):
    result = rewriter.generate("".join(pieces), n=2)
    assert bool(result.candidates) != bool(result.reason or result.error)
    assert result.source not in [candidate.text for candidate in result.candidates]
