# The first of two runs behind the bundled PPO policy.
ppo:
  episodes: 16384
  compare_samples: false
validation:
  every: 2048
  sentences: 512
