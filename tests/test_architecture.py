import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "dajare_rl"
LAYERS = [
    {"errors"},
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


@pytest.mark.parametrize("part", sorted({path.relative_to(PACKAGE).parts[0] for path in PACKAGE.rglob("*.py")}))
def test_imports_run_one_way(part):
    own = part.removesuffix(".py")
    for path in [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("dajare_rl."):
                other = node.module.split(".")[1]
                assert other == own or LEVEL[other] < LEVEL[own], f"{path} imports {node.module}"
