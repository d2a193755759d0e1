ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: install train test weights

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Pass settings as in: make train ARGS="--seed 1 --output runs/first"
train: install
	$(BIN)/accelerate launch --quiet --config_file configs/accelerate.yaml scripts/ppo_train.py $(ARGS)

# The tests' models are too small to gain from threads, whose spinning takes minutes on a busy machine.
test: export OMP_NUM_THREADS = 1
test: export OMP_WAIT_POLICY = PASSIVE
test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

WEIGHTS := runs/weights

weights: install
	$(BIN)/dajare finetune --output $(WEIGHTS)/sft
	$(BIN)/dajare train-judge --output $(WEIGHTS)/judge
	$(BIN)/dajare train --config configs/release_first.yaml --reward.judge $(WEIGHTS)/judge \
		--model $(WEIGHTS)/sft --output $(WEIGHTS)/first
	$(BIN)/dajare train --config configs/release_second.yaml --reward.judge $(WEIGHTS)/judge \
		--model $(WEIGHTS)/first --output $(WEIGHTS)/ppo
