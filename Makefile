# Each target sets up what it needs in a virtual environment of its own.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := setup.py pyproject.toml $(shell find pyx -type f)
ASAN := LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)"

.PHONY: run test lint checked wheel bench clean

run: .venv/built
	$(BIN)/python examples/royal_road.py

test: .venv/built .venv/extra-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto $(ARGS)

lint: .venv/built .venv/extra-test .venv/extra-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	PATH="$(abspath $(BIN)):$$PATH" cython-lint pyx
	$(BIN)/mypy
	$(BIN)/stubtest iagacore --allowlist tests/stubtest-allowlist.txt --mypy-config-file pyproject.toml

# The tests of kernels again, under AddressSanitizer and UBSan, without those that measure memory.
checked:
	$(PYTHON) -m venv .venv-checked
	IAGACORE_CHECKED=1 .venv-checked/bin/pip install --quiet ".[test]"
	$(ASAN) ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
		PYTHONMALLOC=malloc .venv-checked/bin/pytest --numprocesses=auto --capture=sys -m "not memory" \
		tests/core tests/methods tests/problems tests/run tests/solving tests/space \
		tests/evaluation/test_journal.py $(ARGS)

wheel: .venv/extra-lint
	rm -rf dist
	$(BIN)/python -m build

# make bench ARGS=--benchmark-save=base, and later ARGS=--benchmark-compare
bench: .venv/built .venv/extra-bench
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest bench $(ARGS)

clean:
	rm -rf .venv .venv-checked build dist *.egg-info
	find iagacore -name '*.so' -delete

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "setuptools>=77" "Cython>=3.1"
	@echo "Compiling the kernels, which takes a minute or two"
	$(BIN)/pip install --quiet --no-build-isolation --editable .
	touch $@ .venv/built

.venv/built: .venv/installed $(SOURCES)
	@[ -z "$$(find $(SOURCES) -newer $@)" ] || $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

# Only the extra's own packages, since installing the project again would compile it again.
.venv/extra-%: .venv/installed
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$*'], sep='\n')" > $@.txt
	$(BIN)/pip install --quiet --requirement $@.txt
	touch $@
