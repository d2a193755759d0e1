"""`accelerate launch scripts/ppo_train.py [--config FILE] [--section.key VALUE]`, the same as `dajare train`."""

import sys

from dajare_rl.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
