"""The peer's side of benchmarks/ppo.py. It runs in the venv with TRL 1.12, unpatched."""

import gc
from types import SimpleNamespace

import torch
from datasets import Dataset
from peft import LoraConfig
from ppo_job import Meter, job
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer
from trl.experimental.ppo import PPOConfig, PPOTrainer

tokenizer = AutoTokenizer.from_pretrained(job["model"], padding_side="left")


class RewardFunction(torch.nn.Module):
    """The job's reward as a model, since TRL's PPO takes no function. It calls `trunk`, then `score`."""

    base_model_prefix = "trunk"

    def trunk(self, input_ids, **_):
        written = [row[row.index(tokenizer.sep_token_id) :] for row in input_ids.tolist()]
        rewards = torch.tensor(meter.reward(tokenizer.batch_decode(written, skip_special_tokens=True)))
        return SimpleNamespace(hidden_states=[rewards[:, None, None].expand(-1, input_ids.shape[1], 1)])

    def score(self, rewards):
        return rewards


episodes = job["updates"] * job["batch_size"]
rows = [[tokenizer.bos_token_id, *tokenizer.encode(text), tokenizer.sep_token_id] for text in job["prompts"]]
prompts = Dataset.from_list([{"input_ids": row} for row in rows for _ in range(job["samples"])])
loading = {"dtype": getattr(torch, job["precision"]), "attn_implementation": job["attention"]}
# Only the critic's head learns, as ours does, which spares TRL a backward pass through a second model.
critic = AutoModelForSequenceClassification.from_pretrained(job["model"], num_labels=1, **loading)
critic.base_model.requires_grad_(False)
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
    learning_rate=job["learning_rate"],
    kl_coef=job["kl_weight"],
    temperature=1.0,
    stop_token="eos",
    bf16=job["precision"] == "bfloat16",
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
    model=AutoModelForCausalLM.from_pretrained(job["model"], **loading),
    ref_model=None,
    reward_model=RewardFunction(),
    value_model=critic,
    peft_config=LoraConfig(r=job["lora_rank"], lora_alpha=2 * job["lora_rank"], target_modules="all-linear"),
    train_dataset=prompts,
    eval_dataset=prompts,
)
# TRL collects garbage twice an update. Freezing what is loaded makes that nearly free, in the peer's favour.
gc.freeze()
meter = Meter()
trainer.train()
meter.report()
