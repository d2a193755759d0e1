"""Where the bundled weights and data lie."""

from pathlib import Path

ASSETS = Path(__file__).parent
PAIRS = ASSETS / "data" / "pairs"
PROMPTS = ASSETS / "data" / "prompts.txt"
LABELS = ASSETS / "data" / "labels"
JUDGE = ASSETS / "judge"
DETECTORS = {name: ASSETS / "paper_detectors" / name for name in ("cpdn", "simple-cpdn")}
MODELS = {"base": ASSETS / "base", "sft": ASSETS / "policies" / "sft", "ppo": ASSETS / "policies" / "ppo"}
