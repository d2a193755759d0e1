"""Where the bundled weights and data lie, and the encoder that is downloaded by default."""

from pathlib import Path

ASSETS = Path(__file__).parent
PAIRS = ASSETS / "data" / "pairs"
PROMPTS = ASSETS / "data" / "prompts.txt"
LABELS = ASSETS / "data" / "labels"
HELD_OUT = ASSETS / "data" / "held_out.tsv"
GRADED_EXAMPLES = ASSETS / "data" / "graded_examples.tsv"
JUDGE = ASSETS / "judge"
TACT = ASSETS / "tact"
TOKEN_VECTORS = ASSETS / "token_vectors.safetensors"
TRUNK_GRAPH = ASSETS / "base" / "trunk.onnx"
RATER = ASSETS / "rater"
DETECTORS = {name: ASSETS / "paper_detectors" / name for name in ("cpdn", "simple-cpdn")}
SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MODELS = {"base": ASSETS / "base", "sft": ASSETS / "policies" / "sft", "ppo": ASSETS / "policies" / "ppo"}
