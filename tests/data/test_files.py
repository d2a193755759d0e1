import pytest
from hypothesis import given
from hypothesis import strategies as st

from dajare_rl.data import files
from dajare_rl.data.files import read_records, read_sentences, read_table
from dajare_rl.errors import DajareError

LINES = ["布団が吹っ飛んだ。", "ﾊﾟﾝﾀﾞのパンだ", "髙橋さんは①番"]


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n　\n"])
def test_text_as_people_save_it(write, encoding, newline):
    assert read_sentences(write("私の 文.txt", newline.join(LINES) + newline, encoding)) == LINES


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "utf-8"])
@pytest.mark.parametrize("text", ["猫が寝転んだ", "雨だ", "傘を持って出かけた。", "アルミ缶の上にあるミカン"])
def test_one_short_line_is_not_misread(write, text, encoding):
    assert read_sentences(write("a.txt", text, encoding)) == [text]


@given(st.text(st.characters(min_codepoint=0x3041, max_codepoint=0x1F64F, categories=["L", "So"]), min_size=3))
def test_utf8_is_always_read_as_utf8(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(text.encode())
    assert files.read_text(path) == text


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", "id,text\n1,猫だ\n2,犬だ\n", None),
        ("a.csv", "私の一覧,\n,\nID,Text\n1,猫だ\n2,犬だ\n", None),
        ("a.csv", "id;文\n1;猫だ\n2;犬だ\n", None),
        ("a.csv", "猫だ\n犬だ\n", None),
        ("a.csv", "1,猫だ\n2,犬だ\n", "2"),
        ("a.tsv", "ネタ\t点\n猫だ\t1\n\t\n犬だ\t2\n", "ネタ"),
        ("a.txt", "text\n猫だ\n犬だ\n", None),
        ("a.jsonl", '{"text": "猫だ"}\n\n"犬だ"\n', None),
    ],
)
def test_tables(write, name, content, column):
    assert read_sentences(write(name, content), column) == ["猫だ", "犬だ"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'id\ttext\n1\t"雨だ"と言った\n2\t"傘\n3\t15"\n', ['"雨だ"と言った', '"傘', '15"']),
        ("a.tsv", 'id\ttext\r\n1\t"雨""だ""\r\n傘だ"', ['雨"だ"\n傘だ']),
        ("a.csv", "id,text\n1,雨だ(;_;)(;_;)\n", ["雨だ(;_;)(;_;)"]),
        ("a.txt", "雨だ\0\n", ["雨だ\0"]),
        ("a.txt", "雨だ。\n文章\n傘だ。\n", ["雨だ。", "文章", "傘だ。"]),
    ],
)
def test_text_that_looks_like_syntax_stays_text(write, name, content, texts):
    assert read_sentences(write(name, content)) == texts


def test_a_bad_line_keeps_its_place(write):
    records = read_records(write("a.jsonl", '{"text": "猫だ"}\n{oops\n{"text": 3}\n{"text": "犬だ"}\n'))
    assert [(r.line, bool(r.error)) for r in records] == [(1, False), (2, True), (3, True), (4, False)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.txt", " \n　\n", "is empty"),
        ("a.txt", b"\x89PNG\0\0\xff\xfe\x81", "is not text"),
        ("a.txt", "\ufeff雨だ".encode() + b"\xff", "damaged"),
        ("a.txt", "雨が降った。\n".encode() + b"\x81\n", "damaged"),
        ("a.csv", "id,body\n1,雨だ\n2,text\n3,猫だ\n", "--column"),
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
    monkeypatch.setattr(files, "MAX_BYTES", 5)
    with pytest.raises(DajareError, match="larger than"):
        read_sentences(write("a.txt", "猫が寝転んだ"))


def test_a_table_needs_its_columns(write):
    path = write("a.tsv", "題\nText\tLabel\tNote\n猫だ\t0\n")
    assert read_table(path, ["text", "label"]) == [{"text": "猫だ", "label": "0", "note": "", "line": "3"}]
    with pytest.raises(DajareError, match="columns text, score"):
        read_table(path, ["text", "score"])
