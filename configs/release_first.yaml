# The first of two runs behind the bundled PPO policy: the default run, for longer.
ppo:
  episodes: 16384
validation:
  every: 2048
  sentences: 512
