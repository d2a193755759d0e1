"""The grader, the baseline and the writer, through their commands."""

import json

import pytest

from dajare_rl.assets import GRADED_EXAMPLES
from dajare_rl.cli import main
from dajare_rl.data.labels import load_labels
from dajare_rl.data.pairs import load_pairs
from dajare_rl.evaluation.folder import load_report
from dajare_rl.io.records import read_table
from dajare_rl.llm.grader import Agreement

EXAMPLES = {row["rewrite"]: int(row["grade"]) for row in read_table(GRADED_EXAMPLES, ["rewrite", "grade"])}
UMBRELLA, PUN = "駅で傘を買った。", "駅でかさばる傘を買った。"


def careful(item):
    return {"grade": EXAMPLES.get(item["rewrite"], 2 if "かさば" in item["rewrite"] else 0)}


def run(stand_in, *words):
    return main([*map(str, words), *stand_in.flags])


def test_agreement():
    # Three of four verdicts agree. By chance, half would: .5 * .25 + .5 * .75.
    found = Agreement.of("m", [0, 1, 2, 3], [1, 1, 2, None], 0.6)
    assert (found.same_grade, found.same_verdict, found.kappa, found.passed) == (0.5, 0.75, 0.5, False)


@pytest.mark.parametrize("grades", [(0, 0, 0, 0), (2, 2, 2, 2), (0, 2, 2, 3), (2, 1, 2, 3), (0, 1, 1, 3)])
def test_a_grader_that_misses_a_whole_grade_fails_the_check(grades):
    ours = list(EXAMPLES.values())
    assert not Agreement.of("m", ours, [grades[own] for own in ours], 0.6).passed


def test_a_proposed_sheet_comes_back_ready_for_the_judge(stand_in, tmp_path, capsys):
    sheet, graded, stand_in.answer = tmp_path / "proposed.tsv", tmp_path / "graded.csv", careful
    (prompts := tmp_path / "prompts.txt").write_text(UMBRELLA, encoding="utf-8")
    assert main(["propose", "--prompts", str(prompts), "--output", str(sheet)]) == 0
    assert run(stand_in, "grade", "--input", sheet, "--output", graded) == 0
    assert "stand-in passed the grader's check" in capsys.readouterr().err
    labels = load_labels([graded])
    assert len(labels) == len(read_table(sheet, ["grade"])) > 1
    assert all(label.grade.usable == ("かさば" in label.pair.pun) for label in labels)
    assert {tuple(item) for batch in stand_in.batches for item in batch} == {("id", "source", "rewrite")}


def test_only_empty_grades_are_filled_and_other_cells_are_kept(stand_in, tmp_path):
    sheet, graded, stand_in.answer = tmp_path / "sheet.csv", tmp_path / "graded.csv", careful
    sheet.write_text(f"source;rewrite;Grade;note\n'={UMBRELLA};{PUN};;-\n雨;飴;1;mine\n雪;;;\n", encoding="cp932")
    assert run(stand_in, "grade", "--input", sheet, "--output", graded) == 0
    assert graded.read_text(encoding="utf-8-sig").splitlines() == [
        "source,rewrite,grade,note,grader", f"'={UMBRELLA},{PUN},2,'-,stand-in", "雨,飴,1,mine,", "雪,,,,"
    ]  # fmt: skip
    assert stand_in.batches[-1] == [{"id": 1, "source": f"={UMBRELLA}", "rewrite": PUN}]
    assert run(stand_in, "grade", "--input", sheet, "--output", graded) == 2


def test_a_report_ranks_by_a_grader_only_if_it_passes(stand_in, tmp_path, capsys):
    (sentences := tmp_path / "in.txt").write_text(f"{UMBRELLA}\n祖父が入院した。\n", encoding="utf-8")
    stand_in.answer, out = lambda item: {"rewrite": PUN if item["source"] == UMBRELLA else ""}, tmp_path / "out"
    flags = ["--systems", "[copy]", "--encoder", "null", "--token_encoder", "null"]
    assert run(stand_in, "evaluate", "--input", sentences, "--output", out, *flags) == 0
    assert [sample.output for sample in load_report(out).by_system()["llm"]] == [PUN, None]

    stand_in.answer = lambda item: {"grade": 3}
    assert run(stand_in, "grade", "--input", out, "--llm.options", "{temperature: 2}") == 2
    assert load_report(out).headline is None
    assert "stand-in failed the grader" in (out / "report.html").read_text(encoding="utf-8")
    assert not any(item.get("rewrite") == PUN for batch in stand_in.batches for item in batch)

    stand_in.answer = careful
    capsys.readouterr()
    assert run(stand_in, "grade", "--input", out) == 0
    said = capsys.readouterr().out
    assert said.startswith("llm is usable for 50.0%") and "failed" not in said
    assert (
        "Graded answers: 3 by stand-in." in said and "kappa 1.00" in said and "llm was graded by its own model" in said
    )
    assert not any(stand_in.url in file.read_text(encoding="utf-8") for file in out.iterdir())


def entry(anchor, echo, sentence):
    return {"anchor": anchor, "echo": echo, "sentence": sentence, "fit": 3, "slot": "modifier"}


def test_written_entries_are_checked_and_become_pairs(stand_in, tmp_path, capsys):
    good = entry("ステーキ", "素敵", "［素敵な］ステーキを焼いた。")
    entries = [
        good,
        good,
        entry("ステーキ", "分厚", "［分厚い］ステーキを焼いた。"),
        entry("ステーキ", "分厚", "布団が吹っ飛んだ日に［分厚い］ステーキを焼いた。"),
        entry("傘", "かさば", "［かさばる］傘を買った。"),
        entry("ステーキ", "素敵", "素敵なステーキを焼いた。"),
        entry("ステーキ", "素敵", "=［素敵な］ステーキを焼いた。"),
        "ステーキ|素敵",
    ]
    stand_in.answer = lambda item: {"entries": entries if item["word"] == "ステーキ" else []}
    (words := tmp_path / "words.txt").write_text("ｽﾃｰｷ\nhello\n箸置き\n", encoding="utf-8")
    (sentences := tmp_path / "own.txt").write_text("\n".join(f"ステーキを{n}枚焼く。" for n in range(9)), "utf-8")
    flags = ["--words", words, "--sentences", sentences, "--entries", 8, "--output", tmp_path / "pairs.tsv"]
    assert run(stand_in, "write-pairs", *flags) == 0
    dropped = {"duplicate": 1, "no_echo": 2, "other_anchor": 1, "malformed": 3}
    assert json.loads(capsys.readouterr().out) == {"items": 2, "unanswered": 0, "kept": 1, "dropped": dropped}
    assert [(own.pun, own.fit) for own in load_pairs([tmp_path / "pairs.tsv"])] == [("素敵なステーキを焼いた。", 3)]
    assert [(item["word"], len(item["sentences"])) for item in stand_in.batches[0]] == [("ステーキ", 6), ("箸置き", 0)]

    stand_in.answer = lambda item: {"entries": entries[2:5]}
    assert run(stand_in, "write-pairs", "--sentences", sentences, "--output", tmp_path / "none.tsv") == 2
    assert "passed the checks" in capsys.readouterr().err and not (tmp_path / "none.tsv").exists()
