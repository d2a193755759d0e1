"""The peer's side of benchmarks/ppo_race.py: TRL's GRPO or RLOO, unpatched."""

from statistics import fmean

import torch
import trl
from datasets import Dataset
from peft import LoraConfig
from ppo_job import Meter, job
from transformers import AutoModelForCausalLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(job["model"], padding_side="left")


def reward(completions, **_):
    rewards = meter.reward(completions)
    trainer.control.should_training_stop = meter.has_reached(fmean(rewards))
    return rewards


settings = getattr(trl, f"{job['method']}Config")(
    output_dir=job["scratch"],
    # One batch is generated, and then learned in as many optimiser steps as ours is.
    per_device_train_batch_size=job["batch_size"] // job["minibatches"],
    steps_per_generation=job["minibatches"],
    max_steps=job["updates"] * job["minibatches"],
    num_generations=job["samples"],
    num_iterations=job["epochs"],
    max_completion_length=job["new_tokens"],
    learning_rate=job["learning_rate"],
    beta=job["kl_weight"],
    top_k=40,
    seed=job["seed"],
    bf16=job["precision"] == "bfloat16",
    use_cpu=not torch.cuda.is_available(),
    disable_dropout=True,
    gradient_checkpointing=False,
    save_strategy="no",
    report_to="none",
    disable_tqdm=True,
)
attention = "eager" if job["precision"] == "bfloat16" else "sdpa"  # The faster one on a CPU, by benchmarks/ppo.py.
trainer = getattr(trl, f"{job['method']}Trainer")(
    model=AutoModelForCausalLM.from_pretrained(job["model"], dtype=job["precision"], attn_implementation=attention),
    args=settings,
    processing_class=tokenizer,
    reward_funcs=reward,
    train_dataset=Dataset.from_list([{"prompt": f"<s>{text}[SEP]"} for text in job["prompts"]]),
    peft_config=LoraConfig(r=job["lora_rank"], lora_alpha=2 * job["lora_rank"], target_modules="all-linear"),
)
meter = Meter()
trainer.train()
meter.report()
