"""What a run keeps on disk: its resolved config, `metrics.jsonl`, the best policy and one checkpoint."""

import json
import sys
from collections import defaultdict
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from dajare_rl.errors import DajareError, first_line
from dajare_rl.generation.head import save_head
from dajare_rl.io.folders import claim, locked, staged
from dajare_rl.models.folder import BEST, FORMAT_VERSION
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.training.ppo.config import CONFIG, TrainConfig, run_to_resume
from dajare_rl.training.ppo.resuming import Identity, bundled_fingerprint
from dajare_rl.training.ppo.schedule import Schedule

METRICS, CHECKPOINT = "metrics.jsonl", "checkpoint.safetensors"


@dataclass
class Progress:
    prompts_checksum: int
    schedule: Schedule
    updates: int = 0
    unlogged: dict[str, Any] | None = field(default_factory=dict)
    """The metrics of an update whose validation is still to come. At the start, that of the starting policy."""
    best_reward: float | None = None
    metrics_bytes: int = 0
    """The size of `metrics.jsonl` at the checkpoint. Later lines will be written again."""
    bundled: str = field(default_factory=bundled_fingerprint)
    """Of the data that came with the release which saved the run."""


def read_curve(path: Path) -> list[dict[str, float]]:
    """The episodes and rewards of a log, without any last line that is still being written."""
    try:
        rows = [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
    except ValueError as error:
        raise DajareError(f"{path} is damaged: {first_line(error)}") from error
    return [{name: row[name] for name in row if name == "episodes" or "reward" in name} for row in rows]


def _trainable(agent: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: parameter.data for name, parameter in agent.named_parameters() if parameter.requires_grad}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def hold(self, resume: bool) -> AbstractContextManager[object]:
        """The lock on a new or a saved run, which the main process keeps while it trains."""
        if resume:
            return locked(run_to_resume(self.path))
        if (self.path / CONFIG).exists():
            raise DajareError(f"{self.path} already holds a run; continue it with --resume, or choose another --output")
        return claim(self.path)

    def resume(
        self, config: TrainConfig, fresh: Progress, agent: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> Progress:
        """Check that this is the saved run, and load its checkpoint. Every rank does so, and nothing is written."""
        saved = Identity.load(self.path)
        saved.require_same(Identity.of(config, self.path))
        if not (self.path / CHECKPOINT).exists():
            # Starting again would put the untrained policy in the place of the best one.
            if (self.path / METRICS).exists() and len(read_curve(self.path / METRICS)) > 1:
                raise DajareError(f"{self.path} has lost its {CHECKPOINT}; start a new run with --model {self.path}")
            return fresh
        planned = replace(config.ppo, episodes=saved.settings["ppo"]["episodes"]).updates
        progress = self._load_checkpoint(agent, optimizer, replace(fresh, schedule=Schedule(planned)))
        if progress.prompts_checksum != fresh.prompts_checksum:
            raise DajareError(f"cannot resume {self.path}: its prompts have changed")
        if config.ppo.updates < progress.updates:
            done = progress.updates * config.ppo.batch_size
            raise DajareError(f"{self.path} has played {done} episodes, so ppo.episodes cannot be fewer")
        progress.schedule = progress.schedule.resized(config.ppo.updates, progress.updates)
        return progress

    def adapter_rank(self) -> int | None:
        """The rank of the adapter in the checkpoint, if there is one."""
        try:
            with safe_open(self.path / CHECKPOINT, "pt") as file:
                names = file.keys()
                return next((int(file.get_slice(name).get_shape()[0]) for name in names if "lora_A" in name), None)
        except (OSError, SafetensorError):
            return None  # A new run has no checkpoint, and `resume` names the fault of a damaged one.

    def start(self, config: TrainConfig, progress: Progress) -> None:
        """Record what the run is, and drop the metrics that came after the checkpoint."""
        Identity.of(config, self.path).save(self.path)
        with (self.path / METRICS).open("ab+") as file:
            file.seek(0)
            file.truncate(file.read(progress.metrics_bytes).rfind(b"\n") + 1)
        schedule = progress.schedule
        if 0 < schedule.changed_at == progress.updates < schedule.updates:
            arrival = min(schedule.changed_at + schedule.transition, schedule.updates) - 1
            print(
                f"The run has a new length. Its learning rate goes from {schedule.share_then:.0%} of the peak to"
                f" {schedule.share(arrival):.0%} by episode {(arrival + 1) * config.ppo.batch_size}, then falls to 0.",
                file=sys.stderr,
            )

    def log(self, row: dict[str, Any]) -> None:
        with (self.path / METRICS).open("a", encoding="utf-8") as file:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")

    def summary(self) -> dict[str, tuple[float, float]]:
        """The validation reward and each of its parts, for the starting policy and for the best."""
        rows = [row for row in read_curve(self.path / METRICS) if "validation_reward" in row]
        best = max(rows, key=lambda row: row["validation_reward"], default={})
        names = [name for name in best if name.startswith("validation_reward")]
        return {name.removeprefix("validation_"): (rows[0][name], best[name]) for name in names}

    def save_best(self, model: LanguageModel, head: torch.Tensor) -> None:
        with staged(self.path / BEST) as stage:
            model.save(stage)
            if head.requires_grad:
                save_head(stage, head.detach().cpu().numpy())

    def save_checkpoint(self, agent: torch.nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
        """One file, replaced in one step. Random numbers come from the seed and the update, so none are stored."""
        progress.metrics_bytes = (self.path / METRICS).stat().st_size
        tensors = {f"weights/{name}": weights for name, weights in _trainable(agent).items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        metadata = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(progress))}
        with staged(self.path) as stage:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, stage / CHECKPOINT, metadata)

    def _load_checkpoint(self, agent: torch.nn.Module, optimizer: torch.optim.Optimizer, fresh: Progress) -> Progress:
        """`fresh` gives what a checkpoint of format 1 lacks, such as the schedule."""
        path = self.path / CHECKPOINT
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                metadata, names = file.metadata(), file.keys()
                # Copied, because the optimiser would keep the file mapped, and Windows cannot replace such a file.
                tensors = {name: file.get_tensor(name).clone() for name in names}
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise DajareError(f"{path} was saved by a newer dajare-rl; upgrade to open it")
            saved, trainable = json.loads(metadata["progress"]), _trainable(agent)
            if saved.pop("bundled", None) != fresh.bundled and "head" in trainable:
                # Another release chose the prompts by its own dictionary, and its judge paid on another scale.
                saved |= {"prompts_checksum": fresh.prompts_checksum, "best_reward": None}
            if metadata["format_version"] == "1":
                trainable.pop("head", None)
            for name, weights in trainable.items():
                weights.copy_(tensors.pop(f"weights/{name}"))
            for key, value in tensors.items():
                _, index, name = key.split("/")
                state[int(index)][name] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            return Progress(**saved | {"schedule": Schedule(**saved.get("schedule", asdict(fresh.schedule)))})
        except DajareError:
            raise
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise DajareError(f"{path} is damaged or belongs to another model: {first_line(error)}") from error
