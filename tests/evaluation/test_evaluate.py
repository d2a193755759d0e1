import csv
import json
import re
import shutil

import pytest

from dajare_rl.assets import HELD_OUT, MODELS, PROMPTS
from dajare_rl.cli import main
from dajare_rl.data.pairs import is_held_out, load_pairs
from dajare_rl.errors import DajareError
from dajare_rl.evaluation.baselines import insertion
from dajare_rl.evaluation.cases import Case, load_cases, read_outputs
from dajare_rl.evaluation.config import BUNDLED_SYSTEMS, EvaluationConfig
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import normalize

CONTRACT = {"ppl", "bleu", "distinct_1", "distinct_2", "rep", "pun", "similarity"}
UMBRELLA, STEAK, MARKUP = "駅で傘を買った。", "ステーキを食べた。", "=猫が<script>alert(1)</script>と鳴いた。"


def file(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_folder):
    """One evaluation of every kind of system. The bundled and the tiny model stand in for the downloaded encoders."""
    root = tmp_path_factory.mktemp("evaluation")
    sentences = file(root / "文.txt", f"{UMBRELLA}\nhello\n{STEAK}\n{MARKUP}\n{UMBRELLA}\n")
    mine = file(root / "<b>mine.csv", f"source,output\n{UMBRELLA},駅でかさばる傘を買った。\n{STEAK},\n", "cp932")
    flags = ["--input", sentences, "--outputs", mine, "--model", tiny_folder, "--output", root / "out"]
    rewards = file(root / "rewards.py", "def long(sources, rewrites):\n    return [len(text) for text in rewrites]\n")
    flags += ["--reward", f"{rewards}:long"]
    assert main(["evaluate", *map(str, [*flags, "--encoder", MODELS["base"], "--token_encoder", tiny_folder])]) == 0
    return root / "out"


@pytest.fixture
def report(folder):
    return json.loads((folder / "report.json").read_bytes())


def test_the_report_has_every_system_and_metric(report, tiny_folder):
    assert list(report["systems"]) == [*BUNDLED_SYSTEMS, tiny_folder.name, "<b>mine"]
    assert (report["sentences"], report["skipped"]) == (3, [{"line": 2, "error": "not Japanese"}])
    for name, row in report["systems"].items():
        assert set(row) >= CONTRACT
        assert row["bleu"] is None
        assert report["intervals"][name]["pun"][0] <= row["pun"] <= report["intervals"][name]["pun"][1]


def test_known_systems_get_their_known_scores(report):
    copy, mine, ours = (report["systems"][name] for name in ("copy", "<b>mine", "ours"))
    assert [copy[name] for name in ("similarity", "bertscore", "content_kept")] == pytest.approx([1, 1, 1], abs=1e-3)
    assert (copy["quality"], copy["rep"]) == (None, report["source_rep"])
    assert mine["coverage"] == pytest.approx(1 / 3)
    assert 0 < mine["quality"] < 1 / 3 and 0 < ours["quality"] < 1
    assert mine["reward_long"] == len("駅でかさばる傘を買った。")
    assert "quality" in report["rewarded"]["ours"]
    assert report["rewarded"]["insertion"] == []


def test_the_page_stands_alone_and_keeps_text_as_text(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<b>mine" not in page
    assert re.search("駅で<mark>かさ.*<mark>傘", page)
    assert {source[:18] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/svg+xml"}
    assert "<td>not rated</td>" in page and "<th>reward long ↑</th>" in page


def test_blind_grades_go_out_and_come_back(folder, tmp_path, capsys):
    out = shutil.copytree(folder, tmp_path / "out")
    header, *rows = csv.reader((out / "sheet.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header == ["id", "source", "rewrite", "grade"]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    flags = ["evaluate", "--output", str(out), "--labels", str(out / "sheet.csv")]
    assert main(flags) == 2
    assert "no grades yet" in capsys.readouterr().err

    def label(part):
        with (out / "sheet.csv").open("w", encoding="utf-16", newline="") as sheet:
            csv.writer(sheet).writerows([header, *([*row[:3], "２" if "かさば" in row[2] else 0] for row in part)])
        assert main(flags) == 0

    label([row for row in rows if "かさば" in row[2]])
    label([row for row in rows if "かさば" not in row[2]])
    systems = json.loads((out / "report.json").read_bytes())["systems"]
    assert (systems["<b>mine"]["usable"], systems["<b>mine"]["good"]) == pytest.approx((1 / 3, 1 / 3))
    assert (systems["copy"]["usable"], systems["copy"]["labelled"]) == (0, 3)
    assert "33.3%" in (out / "report.html").read_text(encoding="utf-8")
    for text, complaint in {
        "r0,2": "another report's",
        "r0,4": "line 2: grade must be",
        "r0,1\nr0,2": "line 3",
    }.items():
        file(out / "sheet.csv", f"id,grade\n{text}\n")
        assert main(flags) == 2
        assert complaint in capsys.readouterr().err


def test_a_broken_reward_shows_before_any_system_runs(tmp_path, capsys):
    rewards = file(tmp_path / "rewards.py", "def broken(sources, rewrites):\n    return []\n")
    assert main(["evaluate", "--output", str(tmp_path / "out"), "--reward", f"{rewards}:broken"]) == 2
    assert capsys.readouterr().err == "dajare: the reward broken gave 0 numbers for 1 rewrites\n"


def test_a_report_is_never_overwritten(folder, capsys):
    assert main(["evaluate", "--output", str(folder)]) == 2
    assert "already exists" in capsys.readouterr().err


def test_the_default_sentences_are_a_mix_that_nothing_trains_on(tmp_path):
    cases = load_cases(EvaluationConfig(output=tmp_path))
    sources = {case.source for case in cases.chosen}
    assert len(sources) == len(HELD_OUT.read_bytes().splitlines()) - 1
    assert len({case.kind for case in cases.chosen}) == 4
    trained_on = [*read_sentences(PROMPTS), *(pair.source for pair in load_pairs())]
    assert sources.isdisjoint(map(normalize, trained_on))
    assert load_cases(EvaluationConfig(output=tmp_path, sentences="pairs")).chosen == cases.for_overlap
    assert len(cases.for_overlap) == 250
    assert all(is_held_out(case.source) and case.reference for case in cases.for_overlap)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pairs.tsv", "題\nsource\tpun\tKind\nｶｻを買った！\tかさばる傘\tchat\n雨だ。\t-\n"),
        ("pairs.jsonl", '{"text": "ｶｻを買った！", "reference": "かさばる傘", "kind": "chat"}\n"雨だ。"\n'),
    ],
)
def test_references_and_kinds(tmp_path, name, text):
    cases = load_cases(EvaluationConfig(output=tmp_path, input=file(tmp_path / name, text)))
    assert cases.chosen == [Case("カサを買った!", "かさばる傘", "chat"), Case("雨だ。")]


def test_files_of_outputs(tmp_path):
    cases = load_cases(EvaluationConfig(output=tmp_path, input=file(tmp_path / "in.txt", "雨だ。\nabc\n猫だ。\n")))
    assert read_outputs(file(tmp_path / "lines.txt", "飴だ。\n-\n寝込んだ。\n"), cases) == {
        "雨だ。": "飴だ。",
        "猫だ。": "寝込んだ。",
    }
    ranked = file(tmp_path / "generate.csv", "line,source,rank,text\n1,猫だ。,1,一番\n1,猫だ。,2,二番\n")
    assert read_outputs(ranked, cases) == {"猫だ。": "一番"}
    with pytest.raises(DajareError, match="1 answers for 3 records"):
        read_outputs(file(tmp_path / "short.txt", "飴だ。\n"), cases)
    with pytest.raises(DajareError, match="column named output"):
        read_outputs(file(tmp_path / "unnamed.csv", "source,answer\n猫だ。,あ\nabc,い\n雨だ。,う\n"), cases)
    for name, text in {"a.csv": "id,text\n1,雨だ。\n2,-\n3,'=猫\n", "a.jsonl": '"雨だ。"\n"-"\n"=猫"'}.items():
        assert read_outputs(file(tmp_path / name, text), cases) == {"雨だ。": "雨だ。", "猫だ。": "=猫"}
    with pytest.raises(DajareError, match="none of the sources"):
        read_outputs(file(tmp_path / "other.csv", "source,output\n犬だ。,犬\n"), cases)


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        (UMBRELLA, "駅でかさばる傘を買った。"),
        ("秋が好きだ", "明らかに、秋が好きだ"),
        ("猫が横になった。", "猫が寝転んだ。"),
        ("犬だ。", None),
    ],
)
def test_insertion(lexicon, source, rewrite):
    assert list(insertion(lexicon, [source], 0)) == [rewrite]


def test_the_papers_experiment_runs_and_goes_on_where_it_stopped(tmp_path, tiny_folder, capsys):
    prompts = file(tmp_path / "prompts.txt", "\n".join(PROMPTS.read_text(encoding="utf-8").splitlines()[:10]))
    labels = (
        "anchor,echo,sentence,pun,natural,faithful\n傘,かさば,［かさばる］傘だ,1,1,1\n傘,かさば,傘［かさばる］だ,1,0,1"
    )
    flags = f"""experiment --config configs/paper.yaml --model {tiny_folder} --output {tmp_path}/out --prompts {prompts}
        --ppo.episodes 2 --ppo.batch_size 2 --ppo.epochs 2 --decoding.max_new_tokens 4 --decoding.top_k 4
        --threads 1 --reward.similarity 0 --weights [[3,0,1]] --finetune.limit 4 --finetune.labels []
        --dpo.labels [{file(tmp_path / "labels.csv", labels)}] --evaluate.limit 2 --evaluate.systems [copy]
        --evaluate.encoder null --evaluate.token_encoder null""".split()
    assert main(flags) == 0
    report = json.loads((tmp_path / "out/report-held-out/report.json").read_bytes())
    runs = ["base-banned", "base-penalty", "fine-tuned-banned", "fine-tuned-penalty", "base-banned-3-0-1"]
    assert list(report["systems"]) == ["copy", "fine-tuned", "dpo", *runs]
    assert list(report["curves"]) == runs
    assert "tok:char" in report["signatures"]["bleu"]
    assert 0 < report["systems"]["copy"]["bleu"] < 100
    sheet = (tmp_path / "out/report-held-out/sheet.csv").read_text(encoding="utf-8")
    for line in (tmp_path / "out/report-held-out/reference_samples.jsonl").read_bytes().splitlines():
        assert json.loads(line)["source"] not in sheet
    assert re.search(r"repeat: ban\n.*pun: 0.75", (tmp_path / "out" / runs[-1] / "config.yaml").read_text(), re.S)

    table, trained = capsys.readouterr().out, (tmp_path / "out/base-banned/metrics.jsonl").read_bytes()
    shutil.rmtree(tmp_path / "out/report-held-out")
    assert main(flags) == 0
    assert (capsys.readouterr().out, (tmp_path / "out/base-banned/metrics.jsonl").read_bytes()) == (table, trained)
    assert main([*flags, "--finetune.epochs", "1"]) == 2
