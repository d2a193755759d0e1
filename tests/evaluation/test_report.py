"""What a report says, in its files and in Chromium. Set DAJARE_SCREENSHOTS to a folder to keep pictures of the page."""

import base64
import json
import os
import shlex
import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest

from dajare_rl.cli import main
from dajare_rl.evaluation.blind import Mark
from dajare_rl.evaluation.folder import load_report, save_report
from dajare_rl.evaluation.report import Report
from dajare_rl.evaluation.samples import Sample
from dajare_rl.evaluation.summary import Summary, markdown

FORMAT_1 = Path(__file__).parents[1] / "format1" / "report"
HOSTILE = "<img src=x onerror=alert(1)>"
USABLE = {"copy": 0, "weak": 4, "close": 18, "strong": 20, HOSTILE: 2, "reference": 40}
"""How many of its 40 answers each system gets right. The first 20 sentences are chat."""


def report_of(similarity=None, graded=40):
    """The systems `close` and `strong` have the same automatic scores."""
    samples = []
    for name, usable in USABLE.items():
        for n in range(40):
            source = f"今日は駅前の店で{n}本の傘を買ってから、会社に戻りました。"
            output = source if name == "copy" else f"{source}{name}もかさばります。"
            scores = {"pun": min(usable, 18) / 20, "content_kept": 1, "similarity": similarity, "quality": None}
            scores |= {"loss": 1 + usable % 3, "tokens": 1}
            samples.append(Sample(name, source, None, output, [], scores, "chat" if n < 20 else "work"))
    report = Report(
        descriptions=dict.fromkeys(USABLE, "a system with a description of some length"), input="test.txt", seed=0,
        rewarded={name: [] for name in USABLE}, yardsticks=["copy", "reference"], sentences=40, source_rep=0,
        skipped=[], signatures={}, samples=samples, curves={"strong": [{"episodes": 8, "reward": 1}]},
    )  # fmt: skip
    report.measure_scores()
    marks = {own.id: Mark(2 * (n % 40 < USABLE[own.system])) for n, own in enumerate(samples) if n % 40 < graded}
    report.add_marks(marks)
    return report


@pytest.fixture(scope="module")
def report():
    return report_of()


def test_the_summary_names_the_winner_and_what_the_grades_cannot_tell(report):
    winner, close, grades = Summary(report).sentences()
    assert winner == "strong has the highest usable rate, 50.0% (35.2%–64.8%)."
    assert close == "These grades cannot tell strong from close."
    assert grades == "Graded answers: 240 from a sheet."
    assert report.differences["weak"]["strong"]["value"] == pytest.approx(-0.4)
    assert [report.kinds[kind]["close"]["value"] for kind in ("chat", "work")] == [0.9, 0]


def test_a_lead_is_clear_only_over_every_rival(report):
    _, lead, _ = Summary(replace(report, yardsticks=["reference", "close"])).sentences()
    assert lead == "strong is clearly ahead of weak, by 40.0 points (+22.9 to +54.5), and of all the rest."


def test_the_best_value_follows_the_arrow_and_is_never_a_yardsticks(report):
    table = Summary(report).scores()
    best = {
        heading: [name for name, cells in table.rows.items() if cells[n].is_best]
        for n, heading in enumerate(table.headings)
    }
    assert (best["pun ↑"], best["PPL ↓"], best["content kept ↑"]) == (["close", "strong"], ["close"], [])


def test_a_few_grades_give_a_count_and_no_ranking():
    report = report_of(graded=1)
    summary = Summary(report)
    assert summary.sentences()[0] == "There is no ranking yet, because each system needs 10 graded answers."
    assert "%" not in (table := markdown(summary.ranking(), notes=True)) and "1 of 40" in table
    assert report.intervals["strong"]["usable"] == pytest.approx((0.2065, 1), abs=1e-4)


def test_the_highest_score_comes_with_a_warning_if_the_sentence_was_lost_for_it():
    report = report_of(graded=0)
    report.systems["close"]["content_kept"] = 0.1
    wanted = "Highest pun: close, strong (0.900). But the answers of close lose most of their sources' words."
    assert Summary(report).sentences()[1] == wanted


def test_a_report_opens_as_it_was_saved(report, tmp_path):
    save_report(report, tmp_path / "first")
    save_report(load_report(tmp_path / "first"), tmp_path / "second")
    for name in ("report.json", "samples.jsonl", "sheet.csv"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_a_report_of_format_1_keeps_its_labels_and_takes_either_kind_of_sheet(tmp_path, capsys):
    """Release 0.2 wrote these files."""
    folder, old = shutil.copytree(FORMAT_1, tmp_path / "old"), json.loads((FORMAT_1 / "report.json").read_bytes())
    for name, row in load_report(folder).systems.items():
        wanted = old["systems"][name] | {"usable": None} | ({"quality": None} if name == "copy" else {})
        assert row == pytest.approx(wanted)
    flags = ["evaluate", "--output", str(folder), "--labels"]
    assert main([*flags, str(folder / "sheet.csv")]) == 0
    assert "insertion, theirs share the highest good rate, 66.7%" in capsys.readouterr().out
    assert (folder / "sheet.csv").read_bytes() == (FORMAT_1 / "sheet.csv").read_bytes()

    theirs = [sample.id for sample in load_report(folder).by_system()["theirs"] if sample.id]
    (tmp_path / "grades.csv").write_text(f"id,grade\n{theirs[0]},3\n{theirs[1]},1\nr0,2\n")
    assert main([*flags, str(tmp_path / "grades.csv")]) == 0
    assert "no answer has their id: 1" in capsys.readouterr().err
    row = load_report(folder).systems["theirs"]
    assert (row["usable"], row["good"], row["label_pun"]) == pytest.approx((1 / 3, 2 / 3, 2 / 3))


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 3}', '{"format_version": 2}'])
def test_a_damaged_or_newer_report_is_refused_and_kept(tmp_path, capsys, text):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")
    (folder / "report.json").write_text(text)
    assert main(["evaluate", "--output", str(folder), "--labels", str(folder / "sheet.csv")]) == 2
    assert "cannot open a report" in capsys.readouterr().err
    assert (folder / "report.json").read_text() == text


@pytest.fixture
def visit(browser, tmp_path, request):
    """Saves a report and opens its page. Each test also checks that the page ran nothing and asked for nothing."""
    page, events, folder = browser.new_page(), [], tmp_path / "my report's 報告"
    page.on("request", lambda asked: asked.url.startswith("data:") or events.append(asked.url))
    page.on("dialog", events.append)

    def visit(report, width=1280):
        save_report(report, folder)
        page.set_viewport_size({"width": width, "height": 900})
        page.goto((folder / "report.html").as_uri())
        if pictures := os.environ.get("DAJARE_SCREENSHOTS"):
            page.screenshot(path=Path(pictures, f"{request.node.name}.png"), full_page=True)
        return page

    yield visit
    page.close()
    assert len(events) == 1


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_the_page_leads_with_the_winner_and_can_be_read_at_any_width(visit, report, width):
    page = visit(report, width)
    assert page.locator("#summary li").first.bounding_box()["y"] < 300
    assert page.locator("#ranking tbody th").all_inner_texts()[1:5] == ["strong", "close", "weak", HOSTILE]
    assert page.locator("#ranking b").all_inner_texts() == ["50.0%", "100.0%", "50.0%"]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".answers td[lang]").first.bounding_box()["width"] >= min(width - 40, 500)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.parametrize(("similarity", "across"), [(None, "content kept"), (0.9, "similarity")])
def test_the_plots_name_their_axes_and_every_system_apart(visit, browser, similarity, across):
    page = visit(report_of(similarity))
    assert f"Pun score and {across}" in page.locator("h2").all_inner_texts()
    with browser.new_page() as plot:
        svg = base64.b64decode(page.locator("#trade-off img").last.get_attribute("src").partition(",")[2]).decode()
        plot.set_content(svg[svg.index("<svg") :])
        assert f"{across} ↑" in plot.locator("text").all_text_contents()
        boxes = [plot.locator("text", has_text=name[:8]).bounding_box() for name in USABLE]
        frame = plot.locator("svg").bounding_box()
    assert all(abs(a["y"] - b["y"]) >= a["height"] for a, b in combinations(boxes, 2))
    assert all(frame["x"] <= box["x"] and box["x"] + box["width"] <= frame["x"] + frame["width"] for box in boxes)


def test_the_command_on_the_page_works_as_printed(visit, capsys):
    program, *words = shlex.split(visit(report_of(graded=0)).locator("#command").inner_text())
    sheet = Path(words[-1])
    sheet.write_bytes(sheet.read_bytes().replace(b",\r\n", b",2\r\n"))
    assert (program, main(words)) == ("dajare", 0)
    assert "share the highest usable rate, 100.0%" in capsys.readouterr().out
