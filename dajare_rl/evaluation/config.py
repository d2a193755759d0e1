"""The settings of an evaluation, and of the PPO paper's experiment."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dajare_rl.assets import SENTENCE_ENCODER
from dajare_rl.errors import DajareError, require, require_seed
from dajare_rl.llm.config import LLMConfig
from dajare_rl.training.ppo.config import TrainConfig

BUNDLED_SYSTEMS = {
    "copy": "the input, unchanged",
    "few-shot": "a language model that is shown three examples",
    "insertion": "the dictionary's edit of the widest fit, with no model",
    "sft-sample": "one sample from the fine-tuned policy",
    "sft": "dajare generate with the fine-tuned policy",
    "ours-sample": "one sample from the PPO policy",
    "ours": "dajare generate with the PPO policy",
}


@dataclass(frozen=True, kw_only=True)
class EvaluationConfig:
    """Compare systems on the same sentences, and write a report."""

    output: Path
    """The folder for the report."""
    input: Path | None = None
    """The sentences, with any `kind` and `reference` columns. The default is those of `outputs`, or else ours."""
    column: str | None = None
    """The column of `input` that holds the sentences, if it is a table."""
    sentences: Literal["mix", "pairs"] = "mix"
    """Ours are a realistic mix of kinds of text, or the sources of the held-out pun pairs."""
    limit: int | None = None
    """Use only this many sentences, drawn at random. The default is all, or 250 of the held-out pairs."""
    labels: Path | None = None
    """A filled-in sheet.csv. Its grades are added to the report in `output`, and nothing is run."""
    model: list[str] = field(default_factory=list)
    """A policy's or a run's folder, or a language model to prompt. Repeat the flag for more."""
    outputs: list[Path] = field(default_factory=list)
    """Another system's answers: a table of `source` and `output`, or a line for each sentence. Repeat it for more."""
    systems: list[str] = field(default_factory=lambda: list(BUNDLED_SYSTEMS))
    """The bundled systems to compare with."""
    llm: LLMConfig = field(default_factory=LLMConfig)
    reward: list[str] = field(default_factory=list)
    """A reward of your own to show as a column: `file.py:name` or `module:name`. Repeat the flag for more."""
    pairs: list[Path] = field(default_factory=list)
    """Your own pun pairs, searched for echoes beside the bundled ones."""
    few_shot_model: str = "base"
    """The language model behind the few-shot baseline."""
    language_model: str = "base"
    """The language model behind `ppl`."""
    detector: str = "simple-cpdn"
    """The detector behind `pun`: cpdn, simple-cpdn or a folder. The default is the PPO paper's judge."""
    encoder: str | None = SENTENCE_ENCODER
    """The sentence-transformers model behind `similarity`, or null to leave it out."""
    token_encoder: str | None = "FacebookAI/xlm-roberta-base"
    """The encoder behind `bertscore`, or null to leave it out."""
    seed: int = 0
    """Seeds the draw, the sampling and the bootstrap."""
    device: str | None = None
    """cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one that works."""

    def __post_init__(self) -> None:
        require_seed(self.seed)
        require(self, "at least 1", lambda value: value is None or value >= 1, "limit")
        require(self, f"among {', '.join(BUNDLED_SYSTEMS)}", set(BUNDLED_SYSTEMS).issuperset, "systems")
        if not (self.systems or self.model or self.outputs or self.llm.url):
            raise DajareError("there is nothing to evaluate; give --systems, --model or --outputs")


@dataclass(frozen=True, kw_only=True)
class ExperimentConfig(TrainConfig):
    """Train the PPO paper's baselines and its ablations of a recipe, such as configs/paper.yaml, and compare them."""

    weights: list[tuple[float, float, float]] = field(
        default_factory=lambda: [(10, 35, 5), (15, 30, 5), (15, 25, 10), (30, 15, 5), (35, 10, 5)]
    )
    """Other weights of pun, similarity and length to try. Each set is scaled to a sum of 1."""
    inputs: list[Path] = field(default_factory=list)
    """A file of test sentences, which gets a report beside that of the held-out sentences. Repeat the flag for more."""
    finetune: dict[str, Any] = field(default_factory=dict)
    """Settings for `dajare finetune`, as in --finetune.epochs 1."""
    dpo: dict[str, Any] = field(default_factory=dict)
    """Settings for `dajare dpo`."""
    evaluate: dict[str, Any] = field(default_factory=dict)
    """Settings for `dajare evaluate`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self, "0 or more, and not all 0", lambda sets: all(min(s) >= 0 < sum(s) for s in sets), "weights")
        require(self, "without input and outputs; give --inputs", {"input", "outputs"}.isdisjoint, "evaluate")
        require(self.decoding, "false in an experiment; start from configs/paper.yaml", lambda plan: not plan, "plan")
