# The default run, with a reward of one's own added to it.
reward:
  custom:
    - function: configs/rewards.py:short
      weight: 1.0
