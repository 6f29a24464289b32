# A thin front for CMake. Each target first installs what it needs.

BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
export BUILD

.PHONY: all configure demo test lint format clean

all: configure
	@cmake --build $(BUILD) --target bergy

configure:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null

# `make demo FILE=mine.csv` takes the tour on your own data.
demo: all
	@$(BUILD)/bergy demo $${FILE:+"$$FILE"}

test: configure
	@cmake --build $(BUILD)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	@env=$$(scripts/python-env tests/requirements.txt) && \
	    BERGY=$(abspath $(BUILD))/bergy "$$env/bin/pytest" --quiet --numprocesses $(JOBS)

lint: configure
	@scripts/lint

format:
	@scripts/install-packages lint
	@git ls-files -z '*.[ch]' | xargs -0 clang-format-14 -i
	@env=$$(scripts/python-env scripts/requirements-lint.txt) && "$$env/bin/ruff" format --quiet

clean:
	rm -rf $(BUILD)
