# The targets that check the project. The Makefile includes this file.

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
PRODUCT_SOURCES := $(sort $(shell find src -name '*.c'))
TOOL_SOURCES := $(wildcard tests/*.c tests/*/*.c)
FORMATTED := $(PRODUCT_SOURCES) $(TOOL_SOURCES) $(shell find src include tests -name '*.h')
SCRIPTS := $(wildcard .ci/* .packaging/* src/*/*.bash \
	$(foreach ending,sh bash bats,tests/*.$(ending) tests/*/*.$(ending)))
FUZZERS := $(filter-out harness,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 300
LIBDWARF_2 := $(abspath $(BUILD))/libdwarf-2

.PHONY: test test-sanitized test-threads test-libdwarf-2 test-install test-corpus bench fuzz fuzzers \
	check-layout lint format

test: all
	@.ci/packages require test
	LAYOUTDUMP=$(abspath $(PROGRAM)) TEST_CC='$(CC) $(CFLAGS)' tests/run.sh $(TESTS)

test-sanitized: | have-packages
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' test

test-threads: | have-packages
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' test TESTS='tests/large.bats tests/census.bats'

$(LIBDWARF_2)/include/libdwarf.h:
	micromamba create --quiet --yes --prefix $(LIBDWARF_2) --channel conda-forge 'libdwarf-dev>=2'

test-libdwarf-2: $(LIBDWARF_2)/include/libdwarf.h | have-packages
	EXPECTED_LIBDWARF=2. $(MAKE) BUILD=$(BUILD)/with-libdwarf-2 CFLAGS='-O2 -g -Werror' \
		DWARF_CFLAGS='-isystem $(LIBDWARF_2)/include' \
		DWARF_LIBS='-L$(LIBDWARF_2)/lib -Wl,-rpath,$(LIBDWARF_2)/lib -ldwarf' test

# These tests run make themselves, on copies of the sources.
test-install: all
	@.ci/packages require test deb
	LAYOUTDUMP=$(abspath $(PROGRAM)) MAKEFLAGS= tests/run.sh tests/install

# This and `bench` need about 1.2 GB of downloads.
test-corpus: $(PROGRAM)
	LAYOUTDUMP=$(abspath $(PROGRAM)) tests/run.sh tests/corpus

$(BUILD)/floor: $(BUILD)/tests/bench/floor.o $(CORE_OBJECTS)
	$(LINK) $(ALL_LIBS)

bench: all $(BUILD)/floor
	@.ci/packages install bench
	PYTHONDONTWRITEBYTECODE=1 tests/bench/bench.py $(BUILD) $(PARTS)

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/harness.o \
		$(CORE_OBJECTS) $(filter-out %/main.o,$(CLI_OBJECTS))
	$(LINK) -fsanitize=fuzzer $(ALL_LIBS)

fuzzers: | have-packages
	@.ci/packages require test
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang-19 CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzz-%)

fuzz: fuzzers
	tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

# layoutdump's own types, by the rules in .layoutdump.ini.
check-layout: $(PROGRAM)
	$(PROGRAM) check $(PROGRAM)

lint: $(BUILD)/viewer.inc $(BUILD)/report.inc | have-packages
	@.ci/packages require lint
	clang-format-14 --dry-run --Werror $(FORMATTED)
	$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O2 -Werror'
	$(MAKE) BUILD=$(BUILD)/clang CC=clang-19 CFLAGS='-O2 -Werror'
	printf '%s\n' $(PRODUCT_SOURCES) $(TOOL_SOURCES) | xargs -P "$$(nproc)" -n 8 sh -c \
		'clang-tidy-14 --quiet "$$@" -- -std=c11 $(ALL_CPPFLAGS)' clang-tidy
	shellcheck -x $(SCRIPTS)
	flake8 tests

format: | have-packages
	clang-format-14 -i $(FORMATTED)
