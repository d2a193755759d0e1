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

# Each step learns from what the steps before it have bundled, so each result is copied into the package at once.
# Pass files of ordinary sentences as in: make weights CORPUS="tatoeba.txt,chat.txt"
WEIGHTS := runs/weights
ASSETS := dajare_rl/assets

# An adapter names its base by an absolute path, which is made relative so that no machine's path is bundled.
bundle = cp $(WEIGHTS)/$(1)/*.* $(ASSETS)/$(2) && \
	sed 's|$(CURDIR)/||' $(WEIGHTS)/$(1)/adapter_config.json > $(ASSETS)/$(2)/adapter_config.json

weights: install
	$(BIN)/dajare distil --corpus "[$(CORPUS)]" --output $(WEIGHTS)/token_vectors.safetensors
	cp $(WEIGHTS)/token_vectors.safetensors $(ASSETS)
	$(BIN)/dajare train-judge --output $(WEIGHTS)/judge
	$(call bundle,judge,judge)
	$(BIN)/dajare finetune --lora_rank 8 --output $(WEIGHTS)/sft
	$(call bundle,sft,policies/sft)
	$(BIN)/dajare train --config configs/release.yaml --output $(WEIGHTS)/ppo
	$(call bundle,ppo/best,policies/ppo)
	cp $(WEIGHTS)/ppo/metrics.jsonl $(ASSETS)/policies/ppo
