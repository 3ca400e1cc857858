PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data
EXTRAS := hnsw,deep,mwe,cluster

.PHONY: demo test lint release-check starter bench-setup

demo: .venv/.base
	$(BIN)/paremia demo

test: .venv/.dev .venv/.browser
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

release-check: .venv/.dev
	$(BIN)/python -m recipes.release

starter: .venv/.bench
	$(BIN)/python -m recipes.starter $(DATA)

bench-setup: .venv/.bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q "pip>=25.1"
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q paremia
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/python -m pip install -q -e ".[$(EXTRAS)]" --group dev
	touch $@

.venv/.bench: .venv/.dev
	$(BIN)/python -m pip install -q --group bench
	touch $@

# The page is tested in Chromium, which only root can install. Others are told what is missing by the test.
.venv/.browser: | $(BIN)/python
	@if ! command -v chromium >/dev/null && command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; then \
		apt-get update -qq && apt-get install -y -qq chromium >/dev/null; fi
	touch $@
