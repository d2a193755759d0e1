"""What fine-tuning and DPO both ask of a TRL trainer."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from tempfile import TemporaryDirectory
from typing import Any

import huggingface_hub.constants
import torch
from accelerate.state import AcceleratorState

from dajare_rl.errors import DajareError
from dajare_rl.models.devices import choose_device
from dajare_rl.models.language_model import fast_dtype
from dajare_rl.training.config import DPOConfig, FinetuneConfig


def trl_device(config: FinetuneConfig | DPOConfig) -> torch.device:
    """The one device of a TRL run. Under a launcher, every rank would train apart and save into the same folder."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise DajareError("this command runs in one process; start it without accelerate launch or torchrun")
    return choose_device(config.device)


@contextmanager
def trl_arguments(
    kind: type[Any], config: FinetuneConfig | DPOConfig, rates: tuple[float, float], device: torch.device, **own: Any
) -> Iterator[Any]:
    """A trainer's arguments, for a block in which it runs. The default `rates` are an adapter's and a whole model's."""
    # TRL reports each run to the Hub. The environment variable that forbids it is read only once, at import.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True

    gpus = int(device.type != "cpu")

    class OnOneDevice(kind):  # type: ignore[misc]
        """Left alone, transformers starts at the first GPU and spreads the model over all, which TRL then refuses."""

        n_gpu = gpus

        @property
        def device(self) -> torch.device:
            # The parent's property sets Accelerate up, and selects its own GPU while it does so.
            if super().device != device and device.index is not None:
                torch.cuda.set_device(device)
            return device

    # The trainer prints its logs, and stdout is kept for results.
    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr), ExitStack() as afterwards:
        # Accelerate keeps the trainer's precision for the whole process, and would then refuse PPO's.
        afterwards.callback(AcceleratorState._reset_state, reset_partial_state=True)
        yield OnOneDevice(
            output_dir=scratch,
            num_train_epochs=config.epochs,
            learning_rate=config.learning_rate or rates[config.lora_rank == 0],
            warmup_steps=0.03,
            per_device_train_batch_size=config.batch_size,
            per_device_eval_batch_size=config.batch_size,
            use_cpu=device.type == "cpu",
            bf16=fast_dtype(device) == torch.bfloat16,
            activation_checkpointing=False,
            logging_steps=100,
            save_strategy="no",
            report_to="none",
            seed=config.seed,
            **own,
        )
