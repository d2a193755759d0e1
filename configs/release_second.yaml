# The second run behind the bundled PPO policy. It starts from the first, explores more and listens to the judge most.
seed: 43
ppo:
  episodes: 16384
  kl_weight: 0.005
  entropy_weight: 0.02
reward:
  pun: 0.05
  similarity: 0.1
  length: 0.05
validation:
  every: 4096
  sentences: 512
