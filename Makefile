# A thin front for CMake. Each target first installs what it needs.

BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
export BUILD

CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
REQUIREMENTS = tests/requirements.txt
PYTEST = env=$$(scripts/python-env $(REQUIREMENTS)) && \
    BERGY=$(abspath $(BUILD))/bergy "$$env/bin/pytest" --quiet

.PHONY: all configure programs install examples demo test interop browser load corpus bench lint format clean

all: configure
	@cmake --build $(BUILD) --target bergy

configure:
	@scripts/install-packages build testbuild
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null

# `make demo FILE=mine.csv` takes the tour on your own data.
demo: all
	@$(BUILD)/bergy demo $${FILE:+"$$FILE"}

programs: configure
	@cmake --build $(BUILD)

.PHONY: installables
installables: configure
	@cmake --build $(BUILD) --target bergy bergy_shared bergy_sql_shared bergy_reference

# `make install PREFIX=DIR`, with DESTDIR if you stage it.
install: installables
	@cmake --install $(BUILD) --prefix "$(PREFIX)"
	@cmake --install $(BUILD) --prefix "$(PREFIX)" --component reference

# A .deb and a relocatable archive, in $(BUILD)/packages: see docs/install.md.
.PHONY: package check-packages
package: installables
	@rm -rf $(BUILD)/staged
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/staged" >/dev/null
	@packaging/build $(BUILD)

# Installs each package outside the checkout, and runs it. It needs root, for chroot.
check-packages: package
	@scripts/install-packages check-packages
	@$(PYTEST) --numprocesses $(JOBS) tests/packaging

# Builds and runs examples/ against an installed copy.
examples:
	@rm -rf $(BUILD)/installed
	@$(MAKE) --no-print-directory install PREFIX="$(abspath $(BUILD))/installed" DESTDIR= >/dev/null
	@scripts/check-install $(BUILD)/installed

test: programs
	@$(CTEST) --label-exclude corpus
	@$(PYTEST) --numprocesses $(JOBS)

# Tests against Iceberg Java, Spark, Flink and Trino. One process, so that each starts once.
# `make interop TESTS=tests/interop/spark_test.py` runs some.
TESTS = tests/interop
interop: REQUIREMENTS += tests/interop/requirements.txt
interop: programs
	@$(PYTEST) $(TESTS)

# Installs a wheel and a git URL with pip, outside the checkout, and runs the demo and the notebook.
.PHONY: check-python
check-python: REQUIREMENTS += tests/python/requirements.txt scripts/requirements-lint.txt
check-python:
	@scripts/install-packages build duckdb console check-python
	@$(PYTEST) tests/python/install_test.py

# The web console, in headless Chromium. `make browser SCREENSHOTS=DIR` keeps a picture of each page.
browser: REQUIREMENTS += tests/console/requirements.txt
browser: all
	@scripts/install-packages browser
	@$(PYTEST) tests/console

# 50 clients in mixed workload classes, on a server built with ThreadSanitizer.
# `make load SANITIZE=address` looks for leaks instead.
SANITIZE = thread
LOAD_BUILD = $(BUILD)/$(SANITIZE)
load:
	@$(MAKE) --no-print-directory all BUILD=$(LOAD_BUILD) \
	    CMAKE_FLAGS="$(CMAKE_FLAGS) -DBERGY_SANITIZE=$(SANITIZE)"
	@env=$$(scripts/python-env $(REQUIREMENTS)) && \
	    BERGY=$(abspath $(LOAD_BUILD))/bergy "$$env/bin/pytest" --quiet tests/load

# Checks deploy/ as far as that goes without a container engine: see docs/deploy.md.
.PHONY: check-deploy
check-deploy: REQUIREMENTS = tests/deploy/requirements.txt
check-deploy: all
	@scripts/install-packages check-deploy
	@$(PYTEST) tests/deploy

# `make fuzz SECONDS=600 TARGETS="avro sql"`, or `make fuzz SEED=1 RUNS=2000`: see docs/hardening.md.
SECONDS = 60
FUZZED = $(BUILD)/fuzz
.PHONY: fuzz
fuzz:
	@scripts/install-packages fuzz
	@$(MAKE) --no-print-directory configure BUILD=$(FUZZED) CMAKE_FLAGS="-DCMAKE_C_COMPILER=clang-14 \
	    -DCMAKE_BUILD_TYPE=None '-DCMAKE_C_FLAGS=-O1 -gline-tables-only' \
	    -DBERGY_SANITIZE=fuzzer-no-link,address,undefined"
	@cmake --build $(FUZZED) --target bergy_fuzz
	@rm -rf $(FUZZED)/seeded
	@scripts/fuzz $(FUZZED)/tests/fuzz/bergy_fuzz \
	    $(if $(SEED),$(FUZZED)/seeded -seed=$(SEED),$(FUZZED)/runs) \
	    $(if $(RUNS),-runs=$(RUNS),-max_total_time=$(SECONDS)) $(TARGETS)

# A long mixed load with kills: see docs/hardening.md. `make soak MINUTES=0.5 SEED=2` is a short one.
.PHONY: soak
MINUTES = 20
soak: all
	@export SOAK_MINUTES=$(MINUTES) SOAK_SEED=$(or $(SEED),1) && $(PYTEST) --capture=no tests/soak

# These add to what later versions must keep: see docs/compatibility.md.
.PHONY: api-baseline stored-lake
COMPATIBILITY = env=$$(scripts/python-env $(REQUIREMENTS)) && \
    BERGY=$(abspath $(BUILD))/bergy PYTHONPATH=tests "$$env/bin/python" -m compatibility
api-baseline: installables
	@scripts/install-packages abi
	@$(COMPATIBILITY).api

stored-lake: all
	@$(COMPATIBILITY).write $(NAME)

# Reads files that other engines wrote. They are not in this repository: see CONTRIBUTING.md.
corpus: programs
	@test -d "$$BERGY_CORPUS" || { echo "set BERGY_CORPUS to the corpus's folder" >&2; exit 1; }
	@$(CTEST) --label-regex corpus

# `make bench CASES=planning SIZE=10 RUNS=3`: see docs/benchmarks.md.
bench: configure
	@cmake --build $(BUILD) --target bergy bergy_python
	@env=$$(scripts/python-env tests/requirements.txt tests/interop/requirements.txt) && \
	    BERGY=$(abspath $(BUILD))/bergy "$$env/bin/python" -m bench \
	    --bergy $(BUILD)/bergy $(if $(SIZE),--size $(SIZE)) $(if $(RUNS),--runs $(RUNS)) \
	    $(if $(ALONE),--alone) $(CASES)

lint: configure
	@scripts/lint

format:
	@scripts/install-packages lint
	@git ls-files -z '*.[ch]' | xargs -0 clang-format-14 -i
	@env=$$(scripts/python-env scripts/requirements-lint.txt) && "$$env/bin/ruff" format --quiet
	@"$$(scripts/npm-env --dev)/.bin/prettier" --write --log-level=warn console/src console/index.html

clean:
	rm -rf $(BUILD)
