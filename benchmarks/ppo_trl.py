"""The peer's side of benchmarks/ppo.py. It runs in the venv with TRL 1.12, unpatched."""

import gc
import json
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import torch
from datasets import Dataset
from ppo_report import report
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer
from trl.experimental.ppo import PPOConfig, PPOTrainer

job = json.loads(sys.argv[1])
tokenizer = AutoTokenizer.from_pretrained(job["model"], padding_side="left")


class TokenCount(torch.nn.Module):
    """The rewrite's length as a reward model, since TRL takes no function. It calls `counter`, then `score`."""

    base_model_prefix = "counter"
    total = 0

    def counter(self, input_ids, attention_mask, **_):
        written = ((input_ids == tokenizer.sep_token_id).cumsum(1) > 0) & attention_mask.bool()
        counts = written.sum(1) - 1
        self.total += counts.sum().item()
        return SimpleNamespace(hidden_states=[counts[:, None, None].expand(-1, input_ids.shape[1], 1)])

    def score(self, counts):
        return counts / job["new_tokens"]


episodes = job["updates"] * job["batch_size"]
sentences = Path(job["prompts"]).read_text(encoding="utf-8").splitlines()[:episodes]
rows = [{"input_ids": [tokenizer.bos_token_id, *tokenizer.encode(text), tokenizer.sep_token_id]} for text in sentences]
prompts, reward = Dataset.from_list(rows), TokenCount()
settings = PPOConfig(
    output_dir=job["scratch"],
    total_episodes=episodes,
    response_length=job["new_tokens"],
    num_ppo_epochs=job["epochs"],
    num_mini_batches=job["minibatches"],
    # TRL 1.12's update is batch size times accumulation steps, which it then splits into the minibatches.
    per_device_train_batch_size=job["batch_size"] // job["minibatches"],
    gradient_accumulation_steps=job["minibatches"],
    local_rollout_forward_batch_size=job["batch_size"],
    learning_rate=1e-5,
    temperature=1.0,
    stop_token="eos",
    bf16=True,
    use_cpu=not torch.cuda.is_available(),
    gradient_checkpointing=False,
    num_sample_generations=0,
    save_strategy="no",
    report_to="none",
    disable_tqdm=True,
)
trainer = PPOTrainer(
    args=settings,
    processing_class=tokenizer,
    model=AutoModelForCausalLM.from_pretrained(job["model"], dtype=torch.float32),
    ref_model=None,
    reward_model=reward,
    value_model=AutoModelForSequenceClassification.from_pretrained(job["model"], num_labels=1, dtype=torch.float32),
    train_dataset=prompts,
    eval_dataset=prompts,
)
# TRL collects garbage twice an update. Freezing what is loaded makes that nearly free, in the peer's favour.
gc.freeze()
started = time.perf_counter()
trainer.train()
report(time.perf_counter() - started, reward.total)
