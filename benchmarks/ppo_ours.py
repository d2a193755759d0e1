"""Our side of benchmarks/ppo.py."""

import json
import sys
import time
from pathlib import Path

from ppo_report import report

from dajare_rl.generation.config import DecodingConfig
from dajare_rl.reward.config import RewardConfig
from dajare_rl.reward.total import Reward
from dajare_rl.training.ppo.config import PPOConfig, TrainConfig
from dajare_rl.training.ppo.trainer import Trainer

job = json.loads(sys.argv[1])
shared = {name: job[name] for name in ("batch_size", "epochs", "minibatches", "lora_rank")}
config = TrainConfig(
    output=Path(job["scratch"]),
    model=job["model"],
    prompts=Path(job["prompts"]),
    ppo=PPOConfig(episodes=job["updates"] * job["batch_size"], samples_per_prompt=1, learning_rate=1e-5, **shared),
    decoding=DecodingConfig(plan=False, max_new_tokens=job["new_tokens"]),
    reward=RewardConfig(pun=0, similarity=0, quality=0),
)
trainer = Trainer(config)
trainer.prompts = Path(job["prompts"]).read_text(encoding="utf-8").splitlines()[: config.ppo.episodes]
encode = trainer.model.format.encode
trainer.reward = Reward({"tokens": (1 / job["new_tokens"], lambda _, texts: [len(encode(text)) for text in texts])})
started = time.perf_counter()
rows = [trainer.update(number) for number in range(job["updates"])]
report(time.perf_counter() - started, sum(row["tokens"] for row in rows) * job["batch_size"])
