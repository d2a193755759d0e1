# configs/paper.yaml on the bundled model, cut down for a CPU: an adapter, fewer episodes and epochs, and the
# default detector behind the bonus, since CPDN is too slow there to score 40 candidates a step.
model: base
ppo:
  episodes: 1200
  batch_size: 8
  samples_per_prompt: 1
  epochs: 4
  minibatches: 1
  optimizer: radam
  learning_rate: 1e-3
  value_learning_rate: 1e-3
  value_width: 1024
  gae_lambda: 0.95
  entropy_weight: 0.01
  kl_weight: 0
decoding:
  plan: false
  top_k: 40
  bonus: 2.0
  repeat: penalty
reward: # The PPO paper's 25 / 20 / 5, scaled to a sum of 1.
  pun: 0.5
  similarity: 0.4
  length: 0.1
  quality: 0
  detector: cpdn
validation:
  every: 400
  sentences: 64
