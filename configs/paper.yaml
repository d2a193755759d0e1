# The PPO paper's recipe, with its settings and its model. It wants a GPU, and has only been run on tiny stand-ins.
# The PPO paper gives the policy head a rate of 1e-5. Here the head is tied to the embeddings, and shares their rate.
model: rinna/japanese-gpt2-medium
seed: 42
ppo:
  episodes: 10000
  batch_size: 8
  samples_per_prompt: 1
  epochs: 20
  minibatches: 1
  micro_batch_size: 40
  lora_rank: 0
  optimizer: radam
  learning_rate: 3e-6
  value_learning_rate: 1e-3
  value_width: 1024
  gae_lambda: 0.95
  clip: 0.2
  value_weight: 0.5
  entropy_weight: 0.01
  kl_weight: 0
decoding:
  plan: false
  top_k: 40
  bonus: 2.0
  detector: cpdn
  repeat: penalty
  repeat_penalty: 0.5
reward: # 25 / 20 / 5, scaled to a sum of 1.
  pun: 0.5
  similarity: 0.4
  length: 0.1
  quality: 0
  detector: cpdn
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
validation:
  every: 500
  sentences: 500
