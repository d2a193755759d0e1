import json
import subprocess
import sys

import matplotlib
import pytest
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from dajare_rl.cli import main
from dajare_rl.errors import DajareError
from dajare_rl.senses import SenseConfig, cluster_senses, plot
from dajare_rl.senses.vectors import feature_vectors, load_encoder, neighbour_vectors

PHONE = ["母に電話をかけた。", "父に電話をかけた。", "兄に電話をかけた。"]
SAUCE = ["肉にソースをかけて食べる。", "魚にソースをかけて食べる。"]
TEXTS, LABELS = [*PHONE, "猫が寝た。", *SAUCE], ["電話"] * 3 + [None] + ["注ぐ"] * 2


@pytest.fixture(scope="module")
def encoder():
    return load_encoder("base")


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    rows = "".join(f"{text},{label or ''}\n" for text, label in zip(TEXTS, LABELS, strict=True))
    (tmp_path / "labels.csv").write_text("text,label\n" + rows, encoding="utf-8")

    def run(*arguments):
        # The bundled model is a poor encoder. At layer 0 a usage is a bag of nearby tokens, with a known answer.
        settings = ["--encoder", "base", "--layer", "0"]
        return main(["senses", "--input", "in.txt", *settings, *arguments]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("method", ["ward", "kmeans"])
def test_a_json_line_for_each_usage(run, method):
    status, out, err = run("かける", "--clusters", "2", "--json", "--method", method, "--labels", "labels.csv")
    lines = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [(line["text"], line["cluster"]) for line in lines] == list(zip(PHONE + SAUCE, [0, 0, 0, 1, 1], strict=True))
    assert (lines[3]["line"], lines[3]["span"], lines[3]["label"]) == (5, [6, 8], "注ぐ")
    assert ["contextual", method, "0.000", "1.000"] in [line.split() for line in err.splitlines()]
    assert {"random", "features", "neighbours"} <= set(err.split())


def test_typical_examples_and_the_plot(run, tmp_path):
    status, out, _ = run("かける", "--examples", "1", "--plot", "new/plot.png")
    assert status == 0
    assert "clusters 2 (chosen)" in out and out.count("【かけ】") == 2
    assert (tmp_path / "new" / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_bad_record_keeps_its_place(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "鍵をかけた"}\n{oops\n{"text": "塩をかけた"}', encoding="utf-8")
    _, out, err = run("かける", "--input", "in.jsonl", "--json")
    assert [(line["cluster"], "error" in line) for line in map(json.loads, out.splitlines())] == [
        (0, False), (None, True), (0, False),
    ]  # fmt: skip
    assert "line 2" in err


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        (["走る"], "", "走る never occurs"),
        (["かける", "--clusters", "6"], "", "only 5 usages, fewer than the 6 clusters"),
        (["かける", "--clusters", "0"], "", "clusters must be from 1"),
        (["かける", "--layer", "9"], "", "layer must be from -9 to 8"),
        (["かける", "--encoder", "./none"], "", "no model folder"),
        (["かける", "--plot", "a.bmp"], "", "must end in .png"),
        (["かける", "--input", "f.csv", "--clusters", "2"], "鍵をかけた\n鍵をかけた", "too few for 2 clusters"),
        (["かける", "--labels", "f.csv"], "電話\n注ぐ", "needs a header row with the columns text, label"),
        (["かける", "--labels", "f.csv"], "text,label\n甲,a\n甲,b", "line 3: this text is labelled 'a' and also 'b'"),
        (["かける", "--labels", "f.csv"], "text,label\n,a", "line 2: a label with no text"),
        (["かける", "--labels", "f.csv"], "text,label\n鍵をかけた,a", "no text with a usage of かける has a label"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, arguments, content, message):
    (tmp_path / "f.csv").write_text(content, encoding="utf-8")
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_plot_overwrites_nothing(run, tmp_path):
    (tmp_path / "old.svg").write_text("mine")
    assert "already exists" in run("かける", "--plot", "old.svg")[2]
    assert (tmp_path / "old.svg").read_text() == "mine"


def test_too_many_usages_are_refused_unless_sampled(encoder):
    texts = [f"{n}番の橋だ" for n in range(10_001)]
    with pytest.raises(DajareError, match="limit of 10,000"):
        cluster_senses("橋", texts, encoder=encoder)
    chosen = [usage.index for usage in cluster_senses("橋", texts, SenseConfig(sample=9), encoder=encoder).usages]
    assert len(set(chosen)) == 9 and chosen == sorted(chosen) and chosen[-1] > 1000


def test_a_usage_at_the_end_of_a_long_line_clusters_as_it_does_alone(encoder):
    senses = cluster_senses(
        "かける", [*TEXTS, "空が青い。" * 2000 + SAUCE[0]], SenseConfig(clusters=2), encoder=encoder
    )
    assert senses.points[-1] == senses.points[3] != senses.points[4]
    assert len(senses.typical(senses.clusters[-1], 9)) == 2


def test_the_baselines_see_two_words_on_each_side(encoder):
    texts = ["母に電話をかけた", "父に電話をかけた", "母に迷惑をかけた", "かけた"]
    usages = cluster_senses("かける", texts, encoder=encoder).usages
    near = neighbour_vectors(usages, encoder, -1).reshape(4, 4, -1)
    assert (near[0] == near[1]).all()
    assert (near[0] == near[2]).all(1).tolist() == [False, True, True, True]
    assert near[3].any(1).tolist() == [False, False, True, False]
    features = feature_vectors(usages)
    assert (features[0] != features[1]).sum() == 2  # 母 and 父, in the bag


def test_the_plot_has_its_own_japanese_font_and_takes_text_as_text(encoder, tmp_path, monkeypatch):
    fonts = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    figures, draw = [], plot._draw
    monkeypatch.setattr(plot, "_draw", lambda senses: figures.append(draw(senses)) or figures[0])
    before = matplotlib.rcParams["font.family"]
    plot.save_plot(cluster_senses("かける", TEXTS, labels=["$\\x$"] * 6, encoder=encoder), tmp_path / "plot.svg")
    captions = [text for text in figures[0].findobj(Text) if "かけ" in text.get_text()]
    assert len(captions) > 3
    for caption in captions:
        font = FT2Font(font_manager.findfont(caption.get_fontproperties()))
        assert all(font.get_char_index(ord(character)) for character in caption.get_text())
    assert matplotlib.rcParams["font.family"] == before


def test_a_missing_word_is_reported_without_torch(tmp_path):
    (tmp_path / "in.txt").write_text("猫", encoding="utf-8")
    code = "import sys; from dajare_rl.cli import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "senses", "犬", "--input", tmp_path / "in.txt"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "2 False\n"
