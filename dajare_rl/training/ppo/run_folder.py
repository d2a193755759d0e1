"""What a run keeps on disk: its resolved config, `metrics.jsonl`, the best policy and one checkpoint."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
import yaml
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from dajare_rl.errors import DajareError, first_line
from dajare_rl.io.folders import claim, staged
from dajare_rl.models.folder import BEST, FORMAT_VERSION
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.training.ppo.config import CONFIG, TrainConfig, saved_config

METRICS, CHECKPOINT = "metrics.jsonl", "checkpoint.safetensors"


@dataclass
class Progress:
    prompts_checksum: int
    updates: int = 0
    unlogged: dict[str, Any] | None = field(default_factory=dict)
    """The metrics of an update whose validation is still to come. At the start, that of the starting policy."""
    best_reward: float | None = None
    metrics_bytes: int = 0
    """The size of `metrics.jsonl` at the checkpoint. Later lines will be written again."""


def read_curve(path: Path) -> list[dict[str, float]]:
    """The episodes and rewards of a log, without any last line that is still being written."""
    rows = map(json.loads, path.read_bytes().split(b"\n")[:-1])
    return [{name: row[name] for name in ("episodes", "reward", "validation_reward") if name in row} for row in rows]


def _plain(config: TrainConfig) -> dict[str, Any]:
    """The settings that define a run. Its folder and its threads are none, so it can move to another machine."""
    plain: dict[str, Any] = json.loads(json.dumps(asdict(config), default=lambda path: str(path.resolve())))
    del plain["output"], plain["threads"]
    if config.prompts == TrainConfig.prompts:
        del plain["prompts"]
    return plain


def _trainable(agent: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: parameter.data for name, parameter in agent.named_parameters() if parameter.requires_grad}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def create(self) -> None:
        if (self.path / CONFIG).exists():
            raise DajareError(f"{self.path} already holds a run; continue it with --resume, or choose another --output")
        claim(self.path).close()

    def check_same(self, config: TrainConfig) -> None:
        """A resumed run may be made longer. Any other change would make it a different run."""
        saved, now = yaml.safe_load(saved_config(self.path).read_bytes()), _plain(config)
        saved["ppo"]["episodes"] = now["ppo"]["episodes"]
        for name in saved:
            if _differs(saved[name], now.get(name)):
                raise DajareError(f"cannot resume {self.path} with other {name} settings than its {CONFIG} has")

    def save_config(self, config: TrainConfig) -> None:
        with staged(self.path) as stage:
            text = yaml.safe_dump(_plain(config), allow_unicode=True, sort_keys=False)
            (stage / CONFIG).write_text(text, encoding="utf-8")

    def log(self, row: dict[str, Any]) -> None:
        with (self.path / METRICS).open("a", encoding="utf-8") as file:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def validation_rewards(self) -> list[float]:
        return [row["validation_reward"] for row in read_curve(self.path / METRICS) if "validation_reward" in row]

    def rewind(self, progress: Progress) -> None:
        with (self.path / METRICS).open("ab") as file:
            file.truncate(min(progress.metrics_bytes, file.tell()))

    def save_best(self, model: LanguageModel) -> None:
        with staged(self.path / BEST) as stage:
            model.save(stage)

    def save_checkpoint(self, agent: torch.nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        """One file, replaced in one step. Random numbers come from the seed and the update, so none are stored."""
        progress.metrics_bytes = (self.path / METRICS).stat().st_size
        tensors = {f"weights/{name}": weights for name, weights in _trainable(agent).items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        metadata = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(progress))}
        with staged(self.path) as stage:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, stage / CHECKPOINT, metadata)

    def load_checkpoint(self, agent: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Progress | None:
        path = self.path / CHECKPOINT
        if not path.exists():
            return None
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise DajareError(f"{path} was saved by a newer dajare-rl; upgrade to open it")
            tensors = load_file(path)
            for name, weights in _trainable(agent).items():
                weights.copy_(tensors.pop(f"weights/{name}"))
        except (SafetensorError, KeyError, TypeError, RuntimeError) as error:
            raise DajareError(f"{path} is damaged or belongs to another model: {first_line(error)}") from error
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            _, index, name = key.split("/")
            state[int(index)][name] = value
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return Progress(**json.loads(metadata["progress"]))


def _differs(saved: Any, now: Any) -> bool:
    """Settings that the saved config lacks are newer than it, and keep their defaults."""
    if isinstance(saved, dict) and isinstance(now, dict):
        return any(_differs(value, now.get(name)) for name, value in saved.items())
    return bool(saved != now)
