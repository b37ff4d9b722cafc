PYTHON ?= python3
BIN := .venv/bin
PAGE := src/evoarena/viewer/static/main.js

.PHONY: run play test test-bounds test-install check pictures setup

run: setup
	$(BIN)/evoarena kart train --for 60s

play: setup
	$(BIN)/evoarena play

test: setup
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

test-bounds: setup
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -m "not slow" tests/kernels tests/brains tests/worlds tests/test_readers.py

test-install: setup
	$(BIN)/python tools/check_install.py

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm --prefix web run --silent check

pictures: setup
	$(BIN)/python docs/screenshots.py

setup: .venv/installed $(if $(shell command -v npm),$(PAGE))

$(PAGE): $(shell find web/src -type f) | .venv/installed
	npm --prefix web run --silent build

.venv/installed: pyproject.toml web/package.json
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
