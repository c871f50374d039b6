PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The tests pin torch so that their results do not move; the package's own range stays open.
TEST_TORCH = torch==2.13.0

.PHONY: demo test core reference picture benchmark

demo: $(VENV)/.installed
	$(BIN)/taxalink annotate examples/notes --format table

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# make core TAXDUMP=taxdump.tar.gz
core: $(VENV)/.installed
	$(BIN)/python scripts/build_core.py $(TAXDUMP)

reference: $(VENV)/.installed
	$(BIN)/python scripts/write_reference.py

picture: $(VENV)/.installed-dev
	$(BIN)/python scripts/take_picture.py

# make benchmark TAXDUMP=taxdump.tar.gz CORPUS=livingner WORK=../work [PARTS=kb] [OPTIONS=--slow]
PARTS = kb labeling weak portable other_labels review linker languages cohorts context printouts negation impact terminology surveillance audit speed scale service levels chart
benchmark: $(VENV)/.installed-dev
	$(BIN)/pip install --quiet --editable ".[benchmark]"
	for part in $(PARTS); do \
		$(BIN)/python -m benchmarks.$$part --taxdump $(TAXDUMP) --corpus $(CORPUS) --work $(WORK) $(OPTIONS) || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml Makefile | $(BIN)/pip
	$(BIN)/pip install --quiet $(TEST_TORCH) --editable ".[train,serve,spark,dev]"
	touch $@ $(VENV)/.installed
