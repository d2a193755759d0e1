import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "dajare_rl"
LAYERS = [
    {"errors", "blas"},
    {"assets", "io"},
    {"japanese"},
    {"phonetics"},
    {"data", "models"},
    {"adversarial", "senses"},
    {"meaning"},
    {"classifier"},
    {"generation"},
    {"reward"},
    {"rewriter"},
    {"training", "llm"},
    {"evaluation"},
    {"web"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def parts_imported(source):
    """The parts of the package that this code imports, in any of Python's three ways."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would slip past this test"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, part, *_ in (f"{name}.__init__".split(".") for name in names):
            if package == "dajare_rl":
                yield part if part in LEVEL else "__init__"


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("import dajare_rl.web.app", "web"),
        ("from dajare_rl import web", "web"),
        ("def f():\n    from dajare_rl.web.app import x", "web"),
        ("from dajare_rl import Rewriter", "__init__"),
        ("import dajare_rl", "__init__"),
    ],
)
def test_every_way_of_importing_is_seen(source, part):
    assert list(parts_imported(source)) == [part]


@pytest.mark.parametrize("part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}))
def test_imports_run_one_way(part):
    own = part.removesuffix(".py")
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        for other in parts_imported(path.read_bytes()):
            assert other == own or LEVEL[other] < LEVEL[own], f"{path} imports {other}"
