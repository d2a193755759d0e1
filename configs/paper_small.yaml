# The paper's recipe on the bundled model, cut down for a CPU: no plan, the CPDN bonus and Repeat Penalty.
# The paper ran 10,000 episodes, 20 epochs an update and 500 validation sentences.
model: base
ppo:
  episodes: 2000
  batch_size: 8
  samples_per_prompt: 1
  epochs: 4
  minibatches: 1
  optimizer: radam
  learning_rate: 1e-4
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
reward: # The paper's 25 / 20 / 5, scaled to a sum of 1.
  pun: 0.5
  similarity: 0.4
  length: 0.1
  quality: 0
validation:
  every: 496
  sentences: 64
