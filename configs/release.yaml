# The run behind the bundled PPO policy.
ppo:
  episodes: 24576
reward:
  custom: # A remark after the sentence is the easiest pun to make, and a reader tires of it first.
    - function: configs/rewards.py:inline
      weight: 0.1
validation:
  every: 12288
  sentences: 512
