"""Our side of benchmarks/ppo.py and ppo_race.py."""

from pathlib import Path

import torch
from ppo_job import Meter, job

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.models import language_model
from dajare_rl.reward.config import RewardConfig
from dajare_rl.reward.total import Reward
from dajare_rl.training.ppo.config import PPOConfig, TrainConfig
from dajare_rl.training.ppo.trainer import Trainer

language_model.fast_dtype = lambda _: getattr(torch, job["precision"])
shared = ("batch_size", "epochs", "minibatches", "lora_rank", "learning_rate", "kl_weight")
episodes = job["updates"] * job["batch_size"]
config = TrainConfig(
    output=Path(job["scratch"]),
    model=job["model"],
    seed=job["seed"],
    ppo=PPOConfig(episodes=episodes, samples_per_prompt=job["samples"], **{name: job[name] for name in shared}),
    decoding=DecodingConfig(plan=False, max_new_tokens=job["new_tokens"]),
    reward=RewardConfig(pun=0, similarity=0, quality=0),
)
trainer = Trainer(config)
trainer.prompts = job["prompts"]
meter = Meter()
trainer.reward = Reward({job["reward"]: (1.0, lambda _, texts: meter.reward(texts))})
for number in range(job["updates"]):
    if meter.has_reached(trainer.update(number)["reward"]):
        break
meter.report()
