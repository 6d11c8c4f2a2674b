# The targets that check the project. The Makefile includes this file.

include tests/tools.env
CLANG ?= clang-$(LLVM_VERSION)
CLANG_FORMAT ?= clang-format-$(LINTER_VERSION)
CLANG_TIDY ?= clang-tidy-$(LINTER_VERSION)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
STRICT_CFLAGS := -O2 -g -Werror
TOOL_SOURCES := $(wildcard tests/*.c tests/*/*.c)
FORMATTED = $(SOURCES) $(TOOL_SOURCES) $(shell find src include tests -name '*.h')
SCRIPTS := $(wildcard .ci/* .packaging/* $(foreach ending,sh bash bats,tests/*.$(ending) tests/*/*.$(ending)))
FUZZERS := $(filter-out harness,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 300
LIBDWARF_2 := $(abspath $(BUILD))/libdwarf-2
RUN_TESTS = LAYOUTDUMP=$(abspath $(PROGRAM)) TEST_CC='$(CC) $(CFLAGS)' \
	env -u MAKEFLAGS -u CC -u CFLAGS -u BUILD tests/run.py
HAS_CMOCKA = $(shell $(PKG_CONFIG) --exists cmocka 2>/dev/null && echo yes)

.PHONY: test test-sanitized test-threads test-libdwarf-2 test-install test-corpus test-generators bench fuzz fuzzers \
	check-layout lint lint-format lint-compilers lint-scripts lint-tidy format

$(BUILD)/unit-tests: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/*.c)) $(CORE_OBJECTS)
	$(LINK) $(ALL_LIBS) $(call package_libs,cmocka)

# Without cmocka the unit tests are skipped, like any other test that lacks a tool.
test: all
	@$(if $(HAS_CMOCKA),$(MAKE) --no-print-directory $(BUILD)/unit-tests)
	$(RUN_TESTS) $(TESTS)

# Undefined behaviour traps, and ASan then says where. Without UBSan's own runtime and its tables,
# the program starts in half the time.
test-sanitized: | always
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1 $(SANITIZERS) -fsanitize-undefined-trap-on-error' test

test-threads: | always
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' test \
		TESTS='tests/large.bats tests/census.bats tests/unit.bats'

$(LIBDWARF_2)/include/libdwarf.h:
	micromamba create --quiet --yes --prefix $(LIBDWARF_2) --channel conda-forge 'libdwarf-dev>=2'

test-libdwarf-2: $(LIBDWARF_2)/include/libdwarf.h | always
	EXPECTED_LIBDWARF=2. $(MAKE) BUILD=$(BUILD)/with-libdwarf-2 CFLAGS='$(STRICT_CFLAGS)' \
		DWARF_CFLAGS='-isystem $(LIBDWARF_2)/include' \
		DWARF_LIBS='-L$(LIBDWARF_2)/lib -Wl,-rpath,$(LIBDWARF_2)/lib -ldwarf' test

# These tests run make themselves, on copies of the sources.
test-install: all
	$(RUN_TESTS) tests/install

# The newest compilers are whatever conda-forge has when this folder is first made.
NEWEST ?= $(abspath $(BUILD))/newest
$(NEWEST)/c/bin/clang:
	micromamba create --quiet --yes --prefix $(NEWEST)/c --channel conda-forge clang clangxx gcc_linux-64 gxx_linux-64
$(NEWEST)/zig/bin/zig:
	micromamba create --quiet --yes --prefix $(NEWEST)/zig --channel conda-forge zig

test-generators: all $(NEWEST)/c/bin/clang $(NEWEST)/zig/bin/zig
	NEWEST=$(NEWEST) $(RUN_TESTS) tests/generators

# This and `bench` need about 1.2 GB of downloads.
test-corpus: all
	$(RUN_TESTS) tests/corpus

$(BUILD)/floor: $(BUILD)/tests/bench/floor.o $(CORE_OBJECTS)
	$(LINK) $(ALL_LIBS)
$(BUILD)/tests/bench/floor.o: private OWN_CPPFLAGS = $(DWARF_CFLAGS)

bench: all $(BUILD)/floor
	@.ci/packages install bench
	PYTHONDONTWRITEBYTECODE=1 tests/bench/bench.py $(BUILD) $(PARTS)

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/harness.o $(CORE_OBJECTS)
	$(LINK) -fsanitize=fuzzer $(ALL_LIBS)

# Replaying the seeds takes less time than optimizing the targets would.
fuzzers: | always
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(CLANG) \
		CFLAGS='-O$(if $(filter 0,$(FUZZ_SECONDS)),0,1) -g1 $(SANITIZERS) -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzz-%)

fuzz: fuzzers
	tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

# layoutdump's own types, by the rules in .layoutdump.ini.
check-layout: $(PROGRAM)
	$(PROGRAM) check $(PROGRAM)

LINT_FLAGS = -std=c11 $(WARNINGS) $(ALL_CPPFLAGS) -I$(BUILD) $(DWARF_CFLAGS) $(CONFIGURATION)
TIDY_MARKS ?= $(BUILD)/tidy
TIDIED := $(patsubst %.c,$(TIDY_MARKS)/%.ok,$(SOURCES) $(TOOL_SOURCES))

lint: lint-format lint-compilers lint-scripts lint-tidy
lint-tidy: $(TIDIED)

lint-format: | always
	@$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)

# Some of gcc's warnings come from its optimizer, and none of clang's do.
lint-compilers: $(PAGES) | always
	$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='$(STRICT_CFLAGS)' $(BUILD)/gcc/layoutdump $(BUILD)/gcc/generate \
		$(BUILD)/gcc/$(SONAME) $(BUILD)/gcc/$(notdir $(RUNTIME))
	@$(CLANG) -fsyntax-only -Werror $(LINT_FLAGS) $(SOURCES)

lint-scripts: $(BUILD)/completion.bash | always
	shellcheck -x $(SCRIPTS) $<
	flake8 tests

$(TIDY_MARKS)/%.ok: %.c $(shell find src include tests -name '*.h') .clang-tidy | $(PAGES) always
	@mkdir -p $(@D)
	$(call say,TIDY) $(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) -w && touch $@

format: | always
	@$(CLANG_FORMAT) -i $(FORMATTED)
