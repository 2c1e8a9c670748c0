# Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/base
	mkdir -p build
	$(BIN)/khenche analyze examples/hotel-reviews.csv -o build/results.xlsx \
		--report build/report.html --group-by hotel

test: .venv/test
	$(BIN)/pytest

lint: .venv/test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/test
	$(BIN)/pip install --quiet --group benchmark
	$(BIN)/python -m benchmarks "$(KHENCHE_DATA)"

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test: .venv/base
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[train,baselines,serve,spark]" --group test
	scripts/install-test-programs $(BIN)
	touch $@
