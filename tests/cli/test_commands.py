import csv
import io
import json
import os
import select
import subprocess
import sys

import pytest

from dajare_rl.cli import COMMANDS, main
from dajare_rl.cli.records import highlight
from dajare_rl.cli.settings import parse_config
from dajare_rl.training.config import FinetuneConfig
from dajare_rl.training.ppo.config import TrainConfig

DAJARE = [sys.executable, "-m", "dajare_rl"]
OFFLINE = os.environ | {"HF_HUB_OFFLINE": "1"}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "typo.yaml").write_text("ppo:\n  epoks: 3\n")
    (tmp_path / "unset.yaml").write_text("ppo:\n  epochs:\n")
    (tmp_path / "broken.yaml").write_text("ppo: [1\n")
    (tmp_path / "english.txt").write_text("one\ntwo\nthree\n")
    (tmp_path / "mixed.jsonl").write_text('"布団が吹っ飛んだ"\n\n{oops\n"hello"\n"電車で会社に行った。"\n', "utf-8")
    return tmp_path


def test_generate_offline_prints_marked_puns_and_nothing_else():
    done = subprocess.run(
        [*DAJARE, "generate", "雨が降りそうなので傘を持って出かけた。", "-n", "3"], capture_output=True, env=OFFLINE
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert [line.count("【") for line in done.stdout.decode().splitlines()] == [0, 2, 2, 2]


def test_generate_json_keeps_every_record_in_place(here, capsys):
    assert main(["generate", "--input", "mixed.jsonl", "-n", "2", "--json"]) == 0
    out, err = capsys.readouterr()
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["source"] for row in rows] == ["布団が吹っ飛んだ", "{oops", "hello", "電車で会社に行った。"]
    assert [row.get("error") for row in rows] == [None, "not valid JSON", "the text is not Japanese", None]
    assert [{"text", "anchor", "echo", "score"} <= set(c) for c in rows[3]["candidates"]] == [True, True]
    assert "line 3: not valid JSON" in err


def test_detect_json_keeps_every_record_in_place(here, capsys):
    assert main(["detect", "--input", "mixed.jsonl", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["is_pun"], "error" in row) for row in rows] == [(True, False), (False, True), *[(False, False)] * 2]
    assert rows[0]["spans"][0] == [0, 2] and rows[0]["reading"].startswith("フトン")


def windows_sheet(monkeypatch, *argv):
    """What the command writes to a stdout that turns each LF into CRLF, as Windows' does."""
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, "cp932", newline="\r\n"))
    assert main([*argv, "--csv"]) == 0
    data = written.getvalue()
    assert data.startswith(b"\xef\xbb\xbfline,") and data.endswith(b"\r\n") and b"\r\r" not in data
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_generate_csv_has_a_row_for_each_candidate_and_each_failure(here, monkeypatch):
    (here / "a.txt").write_text("=電車で会社に行った。\n\n@hello\nぬぽぺ\n", "utf-8")
    rows = windows_sheet(monkeypatch, "generate", "--input", "a.txt", "-n", "2")
    assert [(row["line"], row["rank"]) for row in rows] == [("1", "1"), ("1", "2"), ("2", ""), ("3", ""), ("4", "")]
    assert not any(list(rows.pop(2).values())[1:])
    assert [row["source"] for row in rows] == [*["'=電車で会社に行った。"] * 2, "'@hello", "ぬぽぺ"]
    assert rows[0]["echo"] in rows[0]["text"] and not rows[0]["text"].startswith("=")
    assert "not Japanese" in rows[2]["error"] and "no known phrase" in rows[3]["reason"]


def test_detect_csv_cannot_run_as_a_formula(here, monkeypatch):
    texts = ["=1+1", "+猫", "-猫", "@猫", "＝猫", "\r\n=猫", '猫",=1\r\n=2', "😀" * 30_000, "布団が吹っ飛んだ"]
    (here / "a.jsonl").write_text("\n".join(map(json.dumps, texts)))
    rows = windows_sheet(monkeypatch, "detect", "--input", "a.jsonl")
    assert [row["text"] for row in rows[:7]] == ["'=1+1", "'+猫", "'-猫", "'@猫", "'＝猫", "'=猫", texts[6]]
    assert not any(cell.startswith(tuple("=+-@＝")) for row in rows for cell in row.values())
    assert (rows[7]["text"], rows[7]["is_pun"]) == ("😀" * 16_383, "") and "limit of 20,000" in rows[7]["error"]
    assert (rows[8]["is_pun"], rows[8]["marked"][:4]) == ("True", "【布団】")


def test_csv_keeps_blank_rows_and_appends_the_other_columns(here, monkeypatch):
    (here / "a.csv").write_text("名前,ネタ,score,\n=田中,布団が吹っ飛んだ,-1,\n\n佐藤,,2,遅刻\n", "utf-8")
    rows = windows_sheet(monkeypatch, "detect", "--input", "a.csv", "--column", "ネタ")
    assert list(rows[0])[-4:] == ["sensitive", "名前", "input_score", "column_4"]
    assert [[row[name] for name in ("line", "is_pun", "名前", "input_score", "column_4")] for row in rows] == [
        ["2", "True", "'=田中", "-1", ""],
        ["3", "", "", "", ""],
        ["4", "", "佐藤", "2", "遅刻"],
    ]


@pytest.mark.parametrize(("top", "form"), [("", "{}\n\n"), ("id,text\n", '1,"{}"\n'), ("", '{{"text": "{}"}}\n')])
def test_a_pipe_is_answered_line_by_line(top, form):
    command = [*DAJARE, "detect", "--input", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(top.encode())
        for text in ("布団が吹っ飛んだ", "雨だ"):
            process.stdin.write(form.format(text).encode())
            assert select.select([process.stdout], [], [], 120)[0], "no answer while the pipe is open"
            assert json.loads(process.stdout.readline())["text"] == text


def test_detect_warns_of_a_pun_in_bad_news(capsys):
    assert main(["detect", "父さんが亡くなり、会社も倒産した"]) == 0
    verdict, *_, warning = capsys.readouterr().out.split()
    assert (verdict, warning) == ("pun", "sensitive")


def test_detect_prints_one_line_for_a_record_whatever_it_holds(here, capsys):
    texts = ["布団が\n吹っ飛んだ", "雨\t\x1b[2J\0だ", "猫\ud800", "[SEP]布団が吹っ飛んだ</s>"]
    (here / "a.jsonl").write_text("\n".join(map(json.dumps, texts)))
    assert main(["detect", "--input", "a.jsonl"]) == 0
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert [len(row) for row in rows] == [4] * 4 and rows[1][2] == "雨  [2J だ" and rows[2][0] == "error"
    assert rows[3][2].startswith("[SEP]【布団】") and rows[3][2].endswith("</s>")


@pytest.mark.parametrize("form", [[], ["--csv"]])
def test_a_closed_pipe_ends_quietly(form):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DAJARE, "detect", "--input", "-", *form], **pipes) as process:
        process.stdin.write("布団が吹っ飛んだ\n".encode() * 5000)
        process.stdin.close()
        assert b"pun" in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("generate --input gone.txt", "cannot read gone.txt"),
        ("detect --input empty.txt", "empty.txt is empty"),
        ("generate hello", "not Japanese"),
        ("generate 傘だ --model ./gone", "no model folder at ./gone"),
        ("generate 傘だ --model .", "holds no model"),
        ("generate 傘だ --judge .", "holds no judge"),
        ("generate 傘だ -n 0", "at least 1"),
        ("generate 傘だ --min-score 80", "from 0 to 1"),
        ("detect 傘\udcff", "damaged"),
        ("train --config typo.yaml", "epoks"),
        ("train --config unset.yaml", "ppo.epochs has no value"),
        ("train --config broken.yaml", "not valid YAML"),
        ("train --config gone.yaml", "cannot read gone.yaml"),
        ("train --ppo.epoks 3", "ppo.epoks"),
        ("train --ppo.epochs 0", "epochs must be at least 1"),
        ("train --decoding.repeat ban", "repeat must be"),
        ("train --prompts empty.txt", "empty.txt is empty"),
        ("train --prompts english.txt --threads 1", "0 of 3 sentences"),
        ("train --seed -1", "seed must be"),
        ("train --decoding.plan false --threads 1", "other prompt format"),
        ("generate 傘だ --model gone/", "no model folder"),
        ("train --resume", "no run to resume"),
        ("finetune --output .", "already exists"),
    ],
)
def test_bad_input_gets_one_line_with_the_cause(here, capsys, command, cause):
    assert main(command.split()) != 0
    out, err = capsys.readouterr()
    assert out == "" and len(err.splitlines()) == 1 and cause in err
    assert not (here / "runs").exists()


@pytest.mark.parametrize("command", ["generate 傘だ --model nobody/none", "train --reward.encoder nobody/none"])
def test_an_unreachable_model_gets_one_line(here, command):
    done = subprocess.run([*DAJARE, *command.split()], capture_output=True, text=True, env=OFFLINE)
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1 and "nobody/none" in done.stderr


def test_flags_win_over_the_file_wherever_they_stand(tmp_path):
    (tmp_path / "c.yaml").write_text("# 設定\nseed: 1\nppo:\n  epochs: 3\n  learning_rate: 3e-5\n", encoding="utf-16")
    config = parse_config(TrainConfig, "train", ["--ppo.epochs", "7", "--config", str(tmp_path / "c.yaml")])
    assert (config.seed, config.ppo.epochs, config.ppo.learning_rate) == (1, 7, 3e-5)


@pytest.mark.parametrize("command", ["", *sorted(set(COMMANDS) - {"train-classifier", "train-rater"})])
def test_help_loads_no_torch(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *DAJARE[1:], *command.split(), "--help"], capture_output=True, text=True
    )
    assert done.returncode == 0 and "usage: dajare" in done.stdout
    assert " torch" not in done.stderr


@pytest.mark.parametrize(
    ("spans", "marked"), [([(2, 3), (0, 2)], "【あい】【う】え"), ([(1, 3), (1, 3)], "あ【いう】え"), ([], "あいうえ")]
)
def test_highlight(spans, marked):
    assert highlight("あいうえ", spans) == marked


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        (["--labels", "a, b.csv"], ["a, b.csv"]),
        (["--labels=[a, b]", "--labels", "猫😂"], ["a", "b", "猫😂"]),
        (["--labels", "[]"], []),
    ],
)
def test_a_lists_flag_takes_one_item_or_many(flags, labels):
    assert list(map(str, parse_config(FinetuneConfig, "finetune", ["--output", "out", *flags]).labels)) == labels
