# The run behind the bundled PPO policy: the default one, made longer.
ppo:
  episodes: 49152
validation:
  every: 8192
  sentences: 512
