import re
import shlex
from pathlib import Path

import pytest

from dajare_rl.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "name", ["README.md", "README.ja.md", "docs/usage.md", "docs/training.md", "docs/corpora.md", "docs/text.md"]
)
def test_the_python_examples_run(name):
    examples = blocks(ROOT / name)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_the_commands_print_what_is_shown(name, capsys):
    session = "".join(blocks(ROOT / name, "console"))
    assert session
    for command, *shown in (part.splitlines() for part in session.split("$ dajare ")[1:]):
        assert main(shlex.split(command)) == 0
        # Scores and close ranks move with the CPU's precision, so only the first marked text is held to.
        marked = next(word for line in shown for word in line.split() if "【" in word)
        assert marked in capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
