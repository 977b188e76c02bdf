# The targets that check ftr. doc/testing.md describes them.

# The distribution's Python, which has its pytest, rather than the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
SEEDS ?= 300

SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
RUN_TESTS = FTR='$(CURDIR)/ftr' $(PYTHON) $(srcdir)/tests/tools/run_tests.py --jobs $(JOBS)
# $(call variant,NAME,OPTIONS) configures another build in build/NAME.
variant = mkdir -p build/$1 && cd build/$1 && \
	{ [ -f config.mk ] || $(abspath $(srcdir))/configure $2; }

# Unit and end-to-end tests

UNIT_SOURCES := $(filter-out $(WITHOUT_PT),$(call find,tests/unit,%.c))
UNIT_TESTS := $(patsubst %.c,build/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
TEST_HELPER_SOURCES := $(filter-out tests/unit/test_%,$(UNIT_SOURCES))

build/libtesting.a: $(call objects,$(TEST_HELPER_SOURCES))

$(UNIT_TESTS): %: %.o build/libtesting.a build/libcmds.a build/libutils.a
	$(LINK) $< build/libtesting.a $(FTR_LIBS) -lcmocka

# `make test_NAME` builds and runs one unit test.
$(notdir $(UNIT_TESTS)): %: build/tests/unit/%
	$<

unit-tests: $(UNIT_TESTS)

test:
	+@$(SUBMAKE) all unit-tests
	@$(RUN_TESTS) --unit $(UNIT_TESTS) -- $(PYTEST_FLAGS)

test-random: all
	@FTR_RANDOM_SEEDS=$(SEEDS) $(RUN_TESTS) -- -k test_random_

# The unit tests and the reading side. The other tests mostly vary what runs in the traced program,
# where no sanitizer goes.
SANITIZED = not matrix and (test_command_line or test_count.py or test_dump or test_faults or \
	test_filters or test_flight or test_pt_commands or test_pt_import or test_released or \
	test_tui or test_values or test_views)

# -Og compiles in under half the time of -O1.
test-sanitize:
	$(call variant,sanitize,--sanitize 'CFLAGS=-Og -g1')
	+@$(SUBMAKE) -C build/sanitize test PYTEST_FLAGS='-k "$(SANITIZED)"'

bench: all
	@$(PYTHON) -B $(srcdir)/tests/bench/main.py --ftr ./ftr --work build/bench $(BENCH)

# Fuzzers

FUZZ_SOURCES := $(filter-out $(WITHOUT_PT),$(call find,tests/fuzz,%.c))
FUZZERS := $(patsubst %.c,build/%,$(filter tests/fuzz/fuzz_%,$(FUZZ_SOURCES)))
FUZZ_RUNS := $(addprefix run-,$(notdir $(FUZZERS)))

$(FUZZERS): %: %.o $(call objects,$(filter-out tests/fuzz/fuzz_%,$(FUZZ_SOURCES))) \
		build/libtesting.a build/libcmds.a build/libutils.a
	$(LINK) -fsanitize=fuzzer $(filter %.o,$^) build/libtesting.a $(FTR_LIBS) -lcmocka

# Seeds, if any, are in tests/fuzz/corpus/NAME/, and a dictionary in tests/fuzz/fuzz_NAME.dict.
$(FUZZ_RUNS): run-fuzz_%: build/tests/fuzz/fuzz_%
	@mkdir -p corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$(CURDIR)/$*- \
		$(addprefix -dict=,$(wildcard $(srcdir)/tests/fuzz/fuzz_$*.dict)) \
		corpus/$* $(wildcard $(srcdir)/tests/fuzz/corpus/$*) >$*.log 2>&1 || \
		{ tail -n 60 $*.log; exit 1; }
	@echo "fuzz_$*: $$(tail -n 1 $*.log)"

fuzz:
	$(call variant,fuzz,--sanitize CC=clang 'CFLAGS=-O1 -g -fsanitize=fuzzer-no-link')
	+@$(SUBMAKE) -k -C build/fuzz $(FUZZ_RUNS)

# Lint

C_FILES := $(call find,arch cmds libmcount tests utils,%.c %.cc %.h)
PYTHON_TOOLS := tests/bench tests/tools
SCRIPTS := configure .ci/run $(call find,tests,%.sh)
JAVASCRIPT := $(filter %.js,$(ASSETS))
TIDY_STAMPS := $(patsubst %,build/tidy/%.ok,$(filter %.c %.cc,$(C_FILES)))
LINTS := lint-format lint-tidy lint-gcc lint-clang lint-shell lint-python lint-javascript

lint:
	+@$(SUBMAKE) -k $(LINTS)

lint-format:
	@cd $(srcdir) && clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_STAMPS)

build/tidy/%.ok: $(srcdir)/% $(srcdir)/.clang-tidy $(addprefix $(srcdir)/,$(filter %.h,$(C_FILES)))
	$(call show,TIDY) clang-tidy --quiet $< -- $(LANGUAGE) $(VERSION_CFLAGS) -Wall -Wextra \
		-isystem /usr/share/duktape \
		$(if $(filter %.cc,$<),-std=gnu++17) 2>$@.log || { cat $@.log; exit 1; }
	@mv $@.log $@

lint-gcc:
	$(call variant,gcc,--werror CC=gcc CFLAGS=-O2)
	+@$(SUBMAKE) -C build/gcc all unit-tests

# This build also shows that every optional library is optional.
lint-clang:
	$(call variant,clang,--werror CC=clang CFLAGS=-O0 $(addprefix --without-,$(FEATURES)))
	+@$(SUBMAKE) -C build/clang all unit-tests

lint-shell:
	cd $(srcdir) && shellcheck $(SCRIPTS)

lint-python:
	cd $(srcdir) && $(PYTHON) -m flake8 tests
	cd $(srcdir) && $(PYTHON) -m mypy --strict --cache-dir '$(CURDIR)/build/mypy' $(PYTHON_TOOLS)

# Debian keeps eslint's own modules where only Debian's Node.js looks unasked.
lint-javascript:
	cd $(srcdir) && NODE_PATH=/usr/share/nodejs eslint -f unix --max-warnings 0 $(JAVASCRIPT)
	cd $(srcdir) && tsc --allowJs --checkJs --noEmit --strict --target es2020 \
		--lib es2020,dom,dom.iterable $(JAVASCRIPT) $(call find,utils/export,%.d.ts)

.PHONY: unit-tests test test-random test-sanitize bench fuzz lint
.PHONY: $(notdir $(UNIT_TESTS)) $(FUZZ_RUNS) $(LINTS)
