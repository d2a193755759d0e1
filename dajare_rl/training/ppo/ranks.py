"""The processes of a run: their device and threads, and what they must do together."""

import math
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, gather_object

from dajare_rl.errors import DajareError
from dajare_rl.models.devices import choose_device
from dajare_rl.training.ppo import maths
from dajare_rl.training.ppo.config import TrainConfig

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
"""A container's limit, as microseconds of CPU time in each period and the period's length."""


def start_rank(config: TrainConfig) -> Accelerator:
    """Join the other processes, on this one's device and with its share of the cores."""
    device = choose_device(config.device)
    if device.index is not None:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise DajareError("each process takes its own GPU; give --device cuda, and set CUDA_VISIBLE_DEVICES")
        torch.cuda.set_device(device)  # a lone process of Accelerate's takes the current GPU
    torch.set_num_threads(threads := config.threads or default_threads())
    # The model picks its own precision, so the one in a user's Accelerate config must not add a loss scaler.
    tracker = "tensorboard" if config.tensorboard else None
    accelerator = Accelerator(cpu=device.type == "cpu", mixed_precision="no", log_with=tracker, project_dir=".")
    torch.set_num_threads(threads)  # Accelerate sets a count of its own for CPU ranks
    return accelerator


def default_threads() -> int:
    """This process's share of the cores, within any limit that the user gave torch, as by OMP_NUM_THREADS."""
    share = max(1, _cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    return share if _launcher_chose_the_limit() else min(share, torch.get_num_threads())


def _cores() -> int:
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # no container, or a quota of "max"
        quota, period = map(int, CPU_QUOTA.read_text(encoding="ascii").split())
        limits.append(math.ceil(quota / period))
    return min(limits)


def _launcher_chose_the_limit() -> bool:
    """`accelerate launch` and `torchrun` set OMP_NUM_THREADS to 1 unless the user gave them a number."""
    launched = "ACCELERATE_MIXED_PRECISION" in os.environ or "TORCHELASTIC_RUN_ID" in os.environ
    if not launched or os.environ.get("OMP_NUM_THREADS") != "1" or "MKL_NUM_THREADS" in os.environ:
        return False
    with suppress(psutil.Error):
        launcher = psutil.Process(os.getppid())
        flagged = any(word.replace("-", "_").startswith("__num_cpu_threads") for word in launcher.cmdline())
        return "OMP_NUM_THREADS" not in launcher.environ() and not flagged
    return False


def on_main(accelerator: Accelerator, action: Callable[[], object]) -> None:
    """Let the main process act while the others wait. If it refuses, all stop with its message."""
    refusal = None
    if accelerator.is_main_process:
        try:
            action()
        except DajareError as error:
            refusal = error
    if refusal := broadcast_object_list([refusal])[0]:
        raise refusal


def against_all_siblings(scores: Sequence[float], groups: Sequence[Hashable], accelerator: Accelerator) -> list[float]:
    """`maths.against_siblings` over the whole batch, since the samples of one sentence may be on several ranks."""
    batch = gather_object([(accelerator.process_index, *pair) for pair in zip(scores, groups, strict=True)])
    ranks, all_scores, all_groups = zip(*batch, strict=True)
    compared = zip(ranks, maths.against_siblings(all_scores, all_groups), strict=True)
    return [score for rank, score in compared if rank == accelerator.process_index]


@contextmanager
def deferred_interrupt() -> Iterator[Callable[[], bool]]:
    """Turn Ctrl-C and SIGTERM into a question that all ranks ask together, at points from which a run can resume."""
    flag = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: flag.set()) for number in signals}
    try:
        yield lambda: any(gather_object([flag.is_set()]))
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
