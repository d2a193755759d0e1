PYTHON ?= python3
BIN := .venv/bin

.PHONY: install train test

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# Pass settings as in: make train ARGS="--seed 1 --output runs/first"
train: install
	$(BIN)/accelerate launch --quiet --config_file configs/accelerate.yaml scripts/ppo_train.py $(ARGS)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest
