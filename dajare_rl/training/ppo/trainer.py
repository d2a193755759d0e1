"""The PPO loop: sample, score, update, validate, save. `dajare train` and scripts/ppo_train.py run it."""

import random
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import broadcast_object_list, gather_object, set_seed
from tqdm import tqdm
from transformers import PreTrainedModel

from dajare_rl.errors import DajareError
from dajare_rl.generation.free_policy import FreePolicy
from dajare_rl.generation.head import HEAD_EPSILON, load_head
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.loading import bonus_scorer
from dajare_rl.generation.policy import Policy
from dajare_rl.io.records import read_sentences
from dajare_rl.japanese import is_japanese, normalize
from dajare_rl.models.folder import locate
from dajare_rl.models.language_model import LanguageModel
from dajare_rl.models.torch_network import TorchNetwork
from dajare_rl.reward.judge import Judge
from dajare_rl.reward.total import build_reward
from dajare_rl.training.ppo.config import TrainConfig, new_run_path
from dajare_rl.training.ppo.games import EditGame, Episode, FreeGame, Game
from dajare_rl.training.ppo.ranks import deferred_interrupt, on_main, start_rank
from dajare_rl.training.ppo.run_folder import Progress, RunFolder
from dajare_rl.training.ppo.schedule import Schedule
from dajare_rl.training.ppo.update import ActorCritic, assess, learn

OPTIMIZERS = {"adam": torch.optim.Adam, "radam": torch.optim.RAdam}
LOGGED_SAMPLES = 4


class Trainer:
    def __init__(self, config: TrainConfig) -> None:
        """Load everything, so that bad input is found before anything is written."""
        self.config, ppo = config, config.ppo
        if config.tensorboard and not find_spec("tensorboard"):
            raise DajareError("logging to TensorBoard needs it installed: pip install tensorboard")
        sentences = read_sentences(config.prompts, config.column)
        self.accelerator = start_rank(config)
        self.device, processes = self.accelerator.device, self.accelerator.num_processes
        if ppo.batch_size % processes or ppo.batch_size < processes * ppo.minibatches:
            raise DajareError(f"batch_size must divide among {processes} processes, with an episode for each minibatch")
        self.folder = RunFolder(broadcast_object_list([config.output or new_run_path()])[0])
        self.accelerator.project_configuration.logging_dir = str(self.folder.path)
        set_seed(config.seed)

        self.model = LanguageModel.load(config.model)
        if self.model.settings.get("decoding", {}).get("plan", config.decoding.plan) != config.decoding.plan:
            setting = str(not config.decoding.plan).lower()
            raise DajareError(f"{config.model} learned the other prompt format; set --decoding.plan {setting}")
        self.model.settings = {"decoding": asdict(config.decoding)}
        self.model.make_trainable(ppo.lora_rank, self.device)
        frozen, head = self.model.frozen(self.device), torch.from_numpy(load_head(Path(locate(config.model))))
        if saved_rank := self.folder.adapter_rank():
            # A saved run keeps its own adapter, though a later release may bundle its starting policy at another rank.
            self.model.match_rank(saved_rank, self.device)
        place = "cpu" if self.device.type == "cpu" else str(self.device)  # Accelerate calls a CPU rank cpu:0.
        lexicon, judge = Lexicon.load(config.pairs), Judge.load(config.reward.judge, place)
        self.game = self._game(frozen, head, lexicon, judge)
        self.prompts, self.held_out = self._split(sentences)
        self.reward = build_reward(config.reward, judge, lexicon, self.device)

        self.agent = ActorCritic(self.game, self.model.causal_lm, head, ppo.value_width)
        self.reference = ActorCritic(self.game, frozen, head, ppo.value_width)
        groups = [
            {"params": [p for p in self.agent.model.parameters() if p.requires_grad], "peak": ppo.learning_rate},
            {"params": list(self.agent.value_head.parameters()), "peak": ppo.value_learning_rate},
            {"params": [self.agent.head], "peak": ppo.head_learning_rate, "eps": HEAD_EPSILON},
        ]
        self.optimizer = OPTIMIZERS[ppo.optimizer](groups, eps=1e-5)
        self.prepared = self.accelerator.prepare(self.agent)
        self.schedule = Schedule(ppo.updates)

    def _game(self, model: PreTrainedModel, head: torch.Tensor, lexicon: Lexicon, judge: Judge) -> Game:
        decoding, format = self.config.decoding, self.model.format
        if not decoding.plan:
            return FreeGame(FreePolicy(model, format, decoding, bonus_scorer(decoding)), self.model)
        network = TorchNetwork(model, format)
        policy = Policy(network, head.numpy(), decoding, lexicon, judge.first_impressions, bonus_scorer(decoding))
        return EditGame(policy, self.model, self.config.ppo.micro_batch_size)

    def _split(self, sentences: Sequence[str]) -> tuple[list[str], list[str]]:
        """Training and validation prompts. The order is by checksum, so every seed validates on the same ones."""
        distinct = sorted(set(map(normalize, sentences)), key=lambda text: (zlib.crc32(text.encode()), text))
        usable = [text for text in distinct if is_japanese(text) and self.game.policy.accepts(text)]
        if len(usable) < 2:
            raise DajareError(
                f"{self.config.prompts} has {len(usable)} of {len(distinct)} sentences that are Japanese, short enough"
                " and have a known echo; training needs at least 2"
            )
        held_out = max(1, min(self.config.validation.sentences, len(usable) // 5))
        return usable[held_out:], usable[:held_out]

    def run(self, resume: bool = False) -> Path:
        """Train to the end, and return the run's folder."""
        with self._opened(resume) as progress:
            self._train(progress)
        self.accelerator.end_training()
        return self.folder.path

    def _train(self, progress: Progress) -> None:
        updates, size = self.config.ppo.updates, self.config.ppo.batch_size
        quiet = not self.accelerator.is_main_process
        bar = tqdm(total=updates * size, initial=progress.updates * size, desc="PPO", unit="episode", disable=quiet)
        with bar, deferred_interrupt() as interrupted:

            def stop_if_asked() -> None:
                # Asked between the phases of an update, since `accelerate launch` kills 5 seconds after a Ctrl-C.
                if interrupted():
                    if self.accelerator.is_main_process:
                        self.folder.save_checkpoint(self.agent, self.optimizer, progress)
                    raise KeyboardInterrupt(f"saved; continue with --resume --output {self.folder.path}")

            self._record(progress)
            while progress.updates < updates:
                stop_if_asked()
                progress.unlogged = row = self.update(progress.updates, stop_if_asked)
                progress.updates += 1
                stop_if_asked()
                self._record(progress)
                bar.set_postfix(reward=f"{row['reward']:.2f}", kl=f"{row['kl']:.2f}", refresh=False)
                bar.update(size)

    @contextmanager
    def _opened(self, resume: bool) -> Iterator[Progress]:
        """The run's progress so far, while the main process holds the lock on its folder."""
        progress = Progress(zlib.crc32("\n".join(self.held_out + self.prompts).encode()), self.schedule)
        with ExitStack() as held:
            on_main(self.accelerator, lambda: held.enter_context(self.folder.hold(resume)))
            if resume:
                progress = self.folder.resume(self.config, progress, self.agent, self.optimizer)
                self.schedule = progress.schedule
                self.accelerator.wait_for_everyone()
            on_main(self.accelerator, lambda: self.folder.start(self.config, progress))
            self.accelerator.init_trackers("tensorboard")
            yield progress

    def update(self, number: int, before_learning: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """Sample a batch and learn from it. All that is random follows from the seed, `number` and the rank."""
        ppo, started = self.config.ppo, time.perf_counter()
        share = ppo.batch_size // self.accelerator.num_processes
        first = number * ppo.batch_size + self.accelerator.process_index * share
        sources = self._sources(range(first, first + share))
        rng = random.Random(f"{self.config.seed}/{number}/{self.accelerator.process_index}")
        episodes, _, scores = self._play(sources, rng.getrandbits(63))
        experiences, state = assess(self.agent, self.reference, episodes, scores["reward"], ppo, self.accelerator)
        before_learning()
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * self.schedule.share(number)
        losses = learn(self.prepared, self.optimizer, experiences, ppo, self.accelerator, rng)
        rows = gather_object([{name: fmean(values) for name, values in scores.items()} | state | losses])
        speed = ppo.batch_size / (time.perf_counter() - started)
        means = {name: fmean(row[name] for row in rows) for name in rows[0]}
        return means | {"learning_rate": self.optimizer.param_groups[0]["lr"], "episodes_per_second": speed}

    def _sources(self, episodes: range) -> list[str]:
        """Each pass over the prompts has an order of its own."""
        places = [divmod(episode // self.config.ppo.samples_per_prompt, len(self.prompts)) for episode in episodes]
        orders = {
            lap: random.Random(f"{self.config.seed}/{lap}").sample(self.prompts, len(self.prompts))
            for lap in {lap for lap, _ in places}
        }
        return [orders[lap][index] for lap, index in places]

    def _play(
        self, sources: Sequence[str], seed: int
    ) -> tuple[list[Episode], list[str | None], dict[str, list[float]]]:
        episodes, rewrites = self.game.play(self.agent.head, sources, seed)
        return episodes, rewrites, self.reward(sources, rewrites)

    def validate(self) -> dict[str, Any]:
        """One sample for each held-out prompt, with the same random numbers each time."""
        size, results = self.config.ppo.batch_size, []
        starts = range(0, len(self.held_out), size)
        for start in starts[self.accelerator.process_index :: self.accelerator.num_processes]:
            _, rewrites, scores = self._play(self.held_out[start : start + size], self.config.seed + start)
            results += [(text, {name: scores[name][i] for name in scores}) for i, text in enumerate(rewrites)]
        results = gather_object(results)
        means = {f"validation_{name}": fmean(scores[name] for _, scores in results) for name in results[0][1]}
        return means | {"samples": [text for text, _ in results[:LOGGED_SAMPLES]]}

    def _record(self, progress: Progress) -> None:
        """Log the last update. When it is time, validate, keep the policy if it is the best, and save a checkpoint."""
        row, progress.unlogged, improved = progress.unlogged, None, False
        if row is None:
            return
        size = self.config.ppo.batch_size
        episodes = progress.updates * size
        validate = episodes % self.config.validation.every < size or progress.updates == self.config.ppo.updates
        if validate:
            row = row | self.validate()
            # Before the first update there is no training batch, so the line shows the starting policy's validation.
            row.setdefault("reward", row["validation_reward"])
            improved = progress.best_reward is None or row["validation_reward"] > progress.best_reward
            progress.best_reward = row["validation_reward"] if improved else progress.best_reward
        if not self.accelerator.is_main_process:
            return
        self.folder.log({"episodes": episodes} | row)
        self.accelerator.log(row | ({"samples": "\n\n".join(map(str, row["samples"]))} if validate else {}), episodes)
        if improved:
            self.folder.save_best(self.model, self.agent.head)
        if validate:
            self.folder.save_checkpoint(self.agent, self.optimizer, progress)
