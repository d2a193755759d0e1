"""What fine-tuning and DPO both ask of a TRL trainer."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate.state import AcceleratorState

from dajare_rl.models.language_model import fast_dtype
from dajare_rl.training.config import DPOConfig, FinetuneConfig


@contextmanager
def trl_arguments(
    config: FinetuneConfig | DPOConfig, default_rates: tuple[float, float], device: torch.device
) -> Iterator[dict[str, Any]]:
    """The trainer's arguments, for a block in which it runs. The rates are for an adapter and for every weight."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # The trainer prints its logs, and stdout is kept for results.
    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr), ExitStack() as afterwards:
        # Accelerate keeps the trainer's precision for the whole process, and would then refuse PPO's.
        afterwards.callback(AcceleratorState._reset_state, reset_partial_state=True)
        yield {
            "output_dir": scratch,
            "num_train_epochs": config.epochs,
            "learning_rate": config.learning_rate or default_rates[config.lora_rank == 0],
            "warmup_steps": 0.03,
            "per_device_train_batch_size": config.batch_size,
            "per_device_eval_batch_size": config.batch_size,
            "use_cpu": device.type == "cpu",
            "bf16": fast_dtype(device) == torch.bfloat16,
            "activation_checkpointing": False,
            "logging_steps": 100,
            "save_strategy": "no",
            "report_to": "none",
            "seed": config.seed,
        }
