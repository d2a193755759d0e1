"""PPO on Accelerate: `maths` is pure, `update` learns from one batch, and `trainer` runs the loop."""
