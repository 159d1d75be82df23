PYTHON ?= python3
BIN := .venv/bin
# The pinned versions have wheels on Linux. Elsewhere pip picks versions that do.
PINS := $(if $(filter Linux,$(shell uname)),--constraint envs/constraints.txt)
INSTALL := $(BIN)/pip install --quiet --prefer-binary $(PINS) --editable

# Passed through the environment, so that a path stays one word whatever is in it.
export DATA AV OUT

.PHONY: run test test-slow test-lowest test-slurm lint bench

run: .venv/base
	$(BIN)/vesseltrace reproduce $(if $(DATA),--data "$$DATA") $(if $(AV),--av "$$AV") \
		$(if $(filter command line,$(origin OUT)),--out "$$OUT") -- $(ARGS)

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

test-slow: .venv/train
	$(BIN)/pytest -m slow --numprocesses 2 --dist loadgroup

# Reading, one eye, a study and its server, at the oldest release of each dependency that we allow.
LOWEST_TESTS := analyze corrections decoders images lean measures packing png review_server sheets stored
test-lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python .venv/lowest hypothesis networkx playwright pytest \
		pytest-xdist websockets
	NUMBA_CACHE_DIR="$(CURDIR)/.venv/lowest/numba" .venv/lowest/bin/pytest --numprocesses 2 --dist loadgroup \
		$(LOWEST_TESTS:%=tests/test_%.py)

test-slurm: .venv/dev
	$(BIN)/pip install --quiet --constraint envs/constraints.txt --no-deps --upgrade \
		--target .venv/slurm --requirement tests/slurm/plugins.txt
	PYTHONPATH="$(CURDIR)/.venv/slurm" tests/slurm/with_cluster $(BIN)/pytest -m slurm

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent \
		--exclude '/(pipeline|steps|learning|reporting)/'
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/lint-imports --no-cache

bench: .venv/dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/base: pyproject.toml envs/constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/dev: .venv/base
	$(INSTALL) '.[dev,pydensecrf]'
	touch $@

.venv/train: .venv/dev
	$(INSTALL) '.[train]'
	touch $@
