PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test lint test-shared test-slow test-clients bench generated

run: .venv/installed
	@$(BIN)/casemill build
	@echo
	@$(BIN)/casemill status
	@printf '\nTry next:\n  source .venv/bin/activate\n  casemill queue\n  casemill coverage\n  casemill review\n'
	@printf '  casemill sql "SELECT case_id, reason FROM held"\n'

test: lint
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-shared: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m 'shared and not clients'

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n auto -m 'slow and not shared and not clients'

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
