PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --quiet --numprocesses auto --dist loadscope
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: run test lint test-slow test-shared test-clients bench generated

run: .venv/installed
	@$(BIN)/casemill build
	@echo
	@$(BIN)/casemill status
	@printf '\nTry next:\n  source .venv/bin/activate\n  casemill queue\n  casemill review\n'
	@printf '  casemill sql "SELECT case_id, reason FROM held"\n'

test: lint
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test-slow: .venv/installed-dev
	$(PYTEST) -m 'slow and not shared and not clients'

test-shared: .venv/installed-dev
	$(PYTEST) -m 'shared and not clients'

# Needs Linux and Node.js 22.22 or later.
test-clients: .venv/installed-dev .clients/installed
	npm install --silent --prefix .clients promptfoo@0.126.0
	CASEMILL_CLIENTS=.clients PATH="$(CURDIR)/.clients/node_modules/.bin:$$PATH" $(BIN)/pytest --quiet -m clients

# MODELS is a folder with the spaCy pipelines en_core_web_lg and zh_core_web_sm, for stock Presidio.
ENGLISH = $(abspath $(MODELS))/en_core_web_lg
CHINESE = $(abspath $(MODELS))/zh_core_web_sm
BENCHMARKS := pipeline detection scrubbing reading grouping querying migration curation harness
pipeline_OPTIONS = --sizes 10 1000 10000 100000 --migrated 1000000 --plain-script .venv-script/bin/python $(ENGLISH)
detection_OPTIONS = --english $(ENGLISH) --chinese $(CHINESE)
scrubbing_OPTIONS = --model $(ENGLISH)
grouping_OPTIONS = --million

# One at a time, and a failure does not stop the rest.
bench:
	@$(MAKE) --no-print-directory --keep-going --jobs 1 $(BENCHMARKS:%=bench-%)

bench-%: .venv/installed-bench .venv-script/installed .clients/installed
	$(if $(MODELS),,$(error Give MODELS=FOLDER; see docs/figures.md))
	CASEMILL_CLIENTS=.clients $(BIN)/python -u -m benchmarks.$* $($*_OPTIONS)

generated: .venv/installed
	$(BIN)/python -m casemill_schemas.export
	$(BIN)/python docs/generate_commands.py
	rm -rf .casemill/cache
	$(BIN)/casemill build --force

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[bench]'
	@touch $@

# Apart, because PyArrow imports pandas wherever it finds it, which would slow every command that is timed.
.venv-script/installed: constraints.txt
	$(PYTHON) -m venv .venv-script
	.venv-script/bin/pip install --quiet --constraint constraints.txt datasketch pandas presidio-analyzer pyarrow
	@touch $@

.clients/installed:
	$(PYTHON) -m venv .clients
	.clients/bin/pip install --quiet inspect-ai==0.3.299 langfuse==5.4.0 datasets==5.2.0
	@touch $@
