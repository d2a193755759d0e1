import csv
import datetime
import io
import lzma
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from dajare_rl.errors import DajareError
from dajare_rl.io.records import Source, read_records, read_sentences, read_table
from dajare_rl.io.text import read_text

LINES = ["布団が吹っ飛んだ。", "ﾊﾟﾝﾀﾞのパンだ", "髙橋さんは①番"]


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n　\n"])
def test_text_as_people_save_it(write, encoding, newline):
    assert read_sentences(write("私の 文.txt", newline.join(LINES) + newline, encoding)) == LINES


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-8"])
@pytest.mark.parametrize("text", ["猫が寝転んだ", "雨だ", "上が", "傘を持って出かけた。", "アルミ缶の上にあるミカン"])
def test_one_short_line_is_not_misread(write, text, encoding):
    assert read_sentences(write("a.txt", text, encoding)) == [text]


@given(
    st.text(st.characters(min_codepoint=0x3041, max_codepoint=0x1F64F, categories=["L", "So"]), min_size=1)
    | st.lists(st.sampled_from(["猫", "a", "~{", "+AGE-", "\\u732b", '"', "é", "\x1b[31m猫"]), min_size=1).map("".join)
)
def test_utf8_is_always_read_as_utf8(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    assert read_text(path) == text + "\n"


@pytest.fixture
def stdin(monkeypatch):
    def stdin(content, encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode(encoding))))
        return Path("-")

    return stdin


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.txt", "番号\t本文\r\n1\t猫だ\r\n2\t犬だ\r\n", None),
        ("a.jsonl", '{"q": "猫だ"}\n{"q": "犬だ"}\n', "q"),
        ("a.jsonl", '"\\u732b\\u3060"\n"犬だ"\n', None),
        ("a.csv", "id,text\n1,猫だ\n2,犬だ\n", None),
        ("a.csv", "ID,ＴＥＸＴ\n1,猫だ\n2,犬だ\n", None),
        ("a.csv", 'id, text\n1, "猫だ"\n2, "犬だ"\n', None),
        ("a.csv", "source,text\ntwitter,猫だ\nblog,犬だ\n", None),
        ("a.csv", "source,本文\ntwitter,猫だ\nblog,犬だ\n", "本文"),
        ("a.csv", "1;猫だ\n2;犬だ\n", "2"),
        ("a.csv", '"名\n前",本文\n田中,猫だ\n佐藤,犬だ\n', "本文"),
        ("a.jsonl", '\ufeff{"Text": "猫だ"}\n\ufeff{"ｔｅｘｔ": "犬だ"}\n', None),
        ("a.json", '[\n {"text": "猫だ"},\n {"text":\n"犬だ"}\n]\n', None),
        ("a.json", '["猫だ", "犬だ"]', None),
        ("a.json", '{\n  "text": "猫だ"\n}\n{\n  "text": "犬だ"\n}\n', None),
        ("a.csv", "id;文\n1;猫だ\n2;犬だ\n", None),
        ("a.csv", "猫だ\n犬だ\n", None),
        ("a.csv", "1,猫だ\n2,犬だ\n", "2"),
        ("a.tsv", "ネタ\t点\n猫だ\t1\n\t\n犬だ\t2\n", "ネタ"),
        ("a.tsv", "id,text\n1,猫だ\n2,犬だ\n", None),
        ("a.txt", "text\n猫だ\n犬だ\n", None),
        ("a.jsonl", '{"text": "猫だ"}\n\n"犬だ"\n', None),
    ],
)
def test_tables(write, stdin, name, content, column, piped):
    path = stdin(content, "utf-16") if piped else write(name, content)
    assert read_sentences(path, column) == ["猫だ", "犬だ"]


@pytest.mark.parametrize(
    "lines",
    [
        ['"雨だ"', '"傘だ"'],
        ["雨だ, 傘だ", "猫だ, 犬だ"],
        ["雨だ", "source, 傘だ", "猫だ", "犬だ"],
        ["雨だ", "傘だ", "文章", "猫だ"],
        ["{雨}だ", "{傘}だ"],
        ["注意：猫だ", "#傘だ", "本文", "犬だ"],
        ["雨だ", '{"text": "傘だ"}', '{"text": "猫だ"}'],
        ["[SEP]と書く", "</s>と[SEP]"],
    ],
)
def test_piped_sentences_are_not_taken_for_a_table(stdin, lines):
    assert read_sentences(stdin("\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'id\ttext\n1\t"雨だ"と言った\n2\t"傘\n3\t15"\n', ['"雨だ"と言った', '"傘', '15"']),
        ("a.tsv", 'id\ttext\r\n1\t"雨""だ""\r\n傘だ"', ['雨"だ"\n傘だ']),
        ("a.csv", "id,text\n1,雨だ(;_;)(;_;)\n", ["雨だ(;_;)(;_;)"]),
        ("a.tsv", "text\n雨だ, 傘だ\n猫だ, 犬だ\n", ["雨だ, 傘だ", "猫だ, 犬だ"]),
        ("a.txt", 'ID\t本文\r\n1\t"雨\nだ\nよ"\r\n2\t"傘\nだ\nね"\r\n', ["雨\nだ\nよ", "傘\nだ\nね"]),
        ("a.csv", 'id;text\n1;"雨\nだ,\nよ,\nね"\n', ["雨\nだ,\nよ,\nね"]),
        ("a.csv", "雨だ(;_;)\n", ["雨だ(;_;)"]),
        ("a.csv", "雨だ。\n文章\n傘だ。\n", ["雨だ。", "文章", "傘だ。"]),
        ("a.tsv", "雨だ, 傘だ\n猫だ, 犬だ\n", ["雨だ, 傘だ", "猫だ, 犬だ"]),
        ("a.txt", "雨だ\0\n", ["雨だ\0"]),
        ("a.txt", "雨だ。\n文章\n傘だ。\n", ["雨だ。", "文章", "傘だ。"]),
    ],
)
def test_text_that_looks_like_syntax_stays_text(write, name, content, texts):
    assert read_sentences(write(name, content)) == texts


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.jsonl", '{"text": "猫だ"}\n{oops\n{"text": "犬だ"}\n', 2, "not valid JSON"),
        ("a.jsonl", '"猫だ"\n\n{"text": 3}\n"犬だ"\n', 3, "no string"),
        ("a.jsonl", '"猫だ"\n"雨\\ud83d"\n"犬だ"\n', 2, "damaged"),
        ("a.csv", 'id,text\n"1\n",猫だ\n2,"雨だ\n3,犬だ\n', 4, "quotation marks"),
        ("a.csv", 'id,text\n1,猫だ\n2,"雨"だ\n3,"犬だ"\n', 3, "quotation marks"),
        ("a.csv", "id,text\n1,猫だ\n2,雨,傘\n3,犬だ\n", 3, "more cells"),
    ],
)
def test_a_bad_line_keeps_its_place_and_the_rest_go_on(write, name, content, line, cause):
    first, bad, last = read_records(write(name, content))
    assert [(record.text, record.error) for record in (first, last)] == [("猫だ", None), ("犬だ", None)]
    assert bad.line == line and cause in bad.error and bad.text.encode()
    with pytest.raises(DajareError, match=f"line {line}: .*{cause}"):
        read_sentences(write(name, content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", " \n　\n", "is empty"),
        ("a.txt", b"\x89PNG\0\0\xff\xfe\x81", "not text"),
        ("a.txt", "\ufeff雨だ".encode() + b"\xff", "damaged"),
        ("a.txt", "雨が降った。\n".encode() + b"\x81\n", "damaged"),
        ("a.csv", "id,body\n1,雨だ\n2,text\n3,猫だ\n", "--column"),
        ("a.txt", "猫だ\n雨".encode() + b"\xe3\x81\n" + "犬だ".encode(), "damaged"),
        ("a.txt", "猫だ\n雨".encode("cp932") + b"\x82\n" + "犬だ".encode("cp932"), "damaged"),
        ("a.xlsx", b"PK\3\4\x14\0", "as an .xlsx workbook"),
        ("a.json", '[\n {"text": "猫だ"},\n', "never ends"),
        ("a.json", '{\n "text": 猫だ\n}', "not valid JSON.*line 2"),
        ("a.csv", "source,本文\ntwitter,猫だ\n", "'source' or '本文'"),
        ("a.csv", "text,Text\n雨だ,猫だ\n", "'text' or 'Text'"),
        ("a.jsonl", '{"source": "twitter", "本文": "猫だ"}', "'source' or '本文'"),
        ("a.csv", "番号;ネタ\n1;猫だ\n", "--column"),
        ("a.csv", "text\n", "holds no sentences"),
        ("a.csv", "a,b\n猫,犬\n", "--column"),
        ("a.csv", 'text\n"猫だ\n犬だ\n', "quotation marks"),
        ("a.csv", "id,text\n1,猫だ,犬だ\n", "line 2: more cells"),
    ],
)
def test_faults_are_named(write, name, content, message):
    with pytest.raises(DajareError, match=message):
        read_sentences(write(name, content))


def test_a_missing_file_and_a_huge_one(write, tmp_path, monkeypatch):
    with pytest.raises(DajareError, match=r"cannot read .*gone\.txt"):
        read_sentences(tmp_path / "gone.txt")
    monkeypatch.setattr("dajare_rl.io.records.MAX_LINES", 2)
    with pytest.raises(DajareError, match="more than 2 lines"):
        read_sentences(write("a.txt", "猫\n" * 3))
    monkeypatch.setattr("dajare_rl.io.records.MAX_BYTES", 5)
    with pytest.raises(DajareError, match="larger than"):
        read_sentences(write("a.txt", "猫が寝転んだ"))


def test_a_table_needs_its_columns(write):
    path = write("a.tsv", "題\nText\tLabel\tNote\n猫だ\t0\n")
    assert read_table(path, ["text", "label"]) == [{"text": "猫だ", "label": "0", "note": "", "line": "3"}]
    with pytest.raises(DajareError, match="columns text, score"):
        read_table(path, ["text", "score"])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("euc_jis_2004", "①布団が吹っ飛んだ"),
        ("iso2022_jp", "布団が吹っ飛んだ"),
        ("cp932", "糸が縺《もつ》れて転んだ。"),
    ],
)
def test_rarer_encodings_and_characters(write, encoding, text):
    assert read_sentences(write("a.txt", f"{text}\n猫が寝込んだ\n", encoding)) == [text, "猫が寝込んだ"]
    assert read_sentences(write("a.txt.xz", lzma.compress(f"{text}\n".encode(encoding) * 9))) == [text] * 9


def test_the_user_settles_what_cannot_be_told(write):
    path = write("a.txt", "ｽｷｰｶﾞｽｷｰ\r\n", "cp932")
    with pytest.raises(DajareError, match="--encoding"):
        read_sentences(path)
    assert Source(path, encoding="cp932").read()[0].text == "ｽｷｰｶﾞｽｷｰ"
    for name in ("nonsense", "base64", "utf-16"):
        with pytest.raises(DajareError, match="encoding"):
            Source(path, encoding=name).read()
    assert [record.text for record in Source(write("a.csv", "本文\n雨,傘\n"), format="text").read()] == [
        "本文",
        "雨,傘",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp", "utf-16"])
def test_a_later_line_that_does_not_decode_is_a_bad_record(write, monkeypatch, encoding):
    monkeypatch.setattr("dajare_rl.io.text.CHUNK_BYTES", 101)
    half = b"\x00\xd8" if encoding == "utf-16" else "雨".encode(encoding)[:1]
    rest = "\n犬だ".encode("utf-16-le" if encoding == "utf-16" else encoding)
    *good, bad, last = read_records(write("a.txt", ("布団が吹っ飛んだ\n" * 20).encode(encoding) + half + rest))
    assert [record.text for record in good] == ["布団が吹っ飛んだ"] * 20
    assert (bad.line, "damaged" in bad.error, last.text, last.error) == (21, True, "犬だ", None)


@pytest.mark.parametrize(
    "top",
    ['一覧\n# 2 rows\n作成：経理\n\n"id",text', "私の一覧,\n,\nID,Text", "作成日,2024/4/1\n\nid,text", "例文,\n,本文"],
)
def test_titles_stand_above_the_header_of_a_csv(write, stdin, top):
    content = top + "\n1,猫だ\n2,犬だ\n"
    for source in (Source(write("a.csv", content)), Source(stdin(content), format="csv")):
        assert [record.text for record in source.read()] == ["猫だ", "犬だ"]


CELLS = st.text('猫だ",;\t\n a', max_size=6).map(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t"), st.integers(16, 40))
def test_what_the_csv_module_writes_comes_back_however_it_arrives(tmp_path_factory, rows, delimiter, chunk):
    # In a TSV, a quoted cell with both a tab and a line break is taken for two stray quotation marks.
    rows = [[cell.replace("\t", "") if delimiter == "\t" else cell for cell in row] for row in [("猫", ""), *rows]]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("text", "note"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dajare_rl.io.text.CHUNK_BYTES", chunk)
        assert [[r.text, r.others["note"]] for batch in Source(path).batches(3) for r in batch] == rows


def test_a_file_is_read_in_full_batches(write):
    assert list(map(len, Source(write("a.csv", "id,text\n" + "1,猫だ\n" * 250)).batches(100))) == [100, 100, 50]


def test_a_workbook(tmp_path):
    book, path = Workbook(), tmp_path / "応募.xlsx"
    book.active.append(["説明だけのシート"])
    entries = book.create_sheet("応募")
    day = datetime.date(2024, 4, 1)
    for row in [["第3回"], [], ["番号", "本文", "日"], [1, "猫_x000D_\nだ", day], [], [2.5, "犬だ", None, "欄外"]]:
        entries.append(row)
    book.save(path)
    assert [(r.line, r.text, r.error, r.others) for r in next(Source(path).batches(9))] == [
        (4, "猫\nだ", None, {"番号": "1", "日": "2024-04-01"}),
        (5, "", None, {"番号": "", "日": ""}),
        (6, "犬だ", None, {"番号": "2.5", "日": "", "column_4": "欄外"}),
    ]
    assert [row["番号"] for row in read_table(path, ["番号", "本文"])] == ["1", "2.5"]
    book.copy_worksheet(entries).title = "追加"
    book.save(path)
    with pytest.raises(DajareError, match=r"応募, 追加.*--sheet"):
        read_sentences(path)
    assert len(Source(path, sheet="追加").read()) == 2
