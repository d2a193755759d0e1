"""The device that `--device` names, or the best one that works."""

import os
import re

import torch

from dajare_rl.errors import DajareError


def choose_device(name: str | None = None) -> torch.device:
    """`cpu`, `cuda`, `cuda:N` or `mps`. With no name, a CUDA GPU if torch can run on it, and else the CPU."""
    if name is None:
        return torch.device("cpu" if _cuda_fault(0) else "cuda")
    if not re.fullmatch(r"cpu|mps|cuda(:(0|[1-9][0-9]?))?", name):
        raise DajareError(f"device must be cpu, cuda, cuda:N or mps, not {name!r}")
    device = torch.device(name)
    if device.type == "cuda" and (fault := _cuda_fault(device.index or 0)):
        raise DajareError(f"cannot use the device {name}: {fault}")
    if device.type == "mps" and not torch.backends.mps.is_available():
        raise DajareError("cannot use the device mps: torch finds no Apple GPU")
    return device


def lone_device(name: str | None) -> torch.device:
    """The device of a command that has one process. Under a launcher, every rank would save into the same folder."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise DajareError("this command runs in one process; start it without accelerate launch or torchrun")
    return choose_device(name)


def _cuda_fault(index: int) -> str | None:
    """`cuda.is_available()` also holds for a card that this build of torch has no kernels for."""
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if index >= count:
        return f"torch finds {count} CUDA GPUs"
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))  # none in a build for ROCm
    card = torch.cuda.get_device_capability(index)
    # A binary (sm) runs on later cards of its own major version. PTX (compute) is compiled for any later card.
    runs = (
        card >= (int(major), int(minor)) and (kind == "compute" or card[0] == int(major))
        for kind, major, minor in built
    )
    if built and not any(runs):
        return f"this build of torch has no kernels for compute capability {card[0]}.{card[1]}"
    return None
