# `make` builds build/layoutdump and installs nothing. docs/contributing.md lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g

# Debian keeps libdwarf's headers in a folder of their own and has no pkg-config file for it.
DWARF_CFLAGS ?= -isystem /usr/include/libdwarf -isystem /usr/include/libdwarf-0
DWARF_LIBS ?= -ldwarf

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -Iinclude -I$(BUILD) $(DWARF_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(CFLAGS)
ALL_LIBS = $(DWARF_LIBS) -lelf -ldeflate -lisal -lzstd -liberty -ljson-c -ldl $(LDLIBS)

SOURCES := $(wildcard src/*/*.c)
HEADERS := $(wildcard src/*/*.h include/*.h)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
PROGRAM := $(BUILD)/layoutdump

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SCRIPTS := .ci/run .ci/packages $(wildcard tests/*.sh tests/*.bash tests/*.bats)

.PHONY: all setup demo test test-sanitized test-threads test-corpus bench check-layout lint format clean have-packages
.DELETE_ON_ERROR:

all: $(PROGRAM)

$(PROGRAM): $(OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

$(BUILD)/%.o: %.c | have-packages
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/src/render/html.o: $(BUILD)/viewer.inc

$(BUILD)/viewer.inc: src/render/viewer.html
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g" >$@

-include $(OBJECTS:.o=.d)

# With `make -j setup demo`, nothing may start until the packages are there.
have-packages: $(filter setup,$(MAKECMDGOALS))
	@CC='$(CC)' FLAGS='$(ALL_CPPFLAGS)' .ci/packages require build

# The test tools are large, so `make setup demo` leaves them out.
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
setup:
	@CC='$(CC)' FLAGS='$(ALL_CPPFLAGS)' .ci/packages install build \
		$(if $(OTHER_GOALS),$(if $(filter test%,$(OTHER_GOALS)),test),test) \
		$(if $(OTHER_GOALS),$(if $(filter lint format,$(OTHER_GOALS)),lint),lint)

demo: $(PROGRAM)
	$(CXX) -g -c fixtures/demo.cpp -o $(BUILD)/demo.o
	$(PROGRAM) -t Packet -t Socket $(BUILD)/demo.o

test: $(PROGRAM)
	@.ci/packages require test
	LAYOUTDUMP=$(abspath $(PROGRAM)) tests/run.sh $(TESTS)

test-sanitized: | have-packages
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' test

# The tests that start threads, under ThreadSanitizer.
test-threads: | have-packages
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' test TESTS=tests/large.bats

$(BUILD)/floor: $(BUILD)/tests/bench/floor.o $(filter-out $(BUILD)/src/cli/%,$(OBJECTS))
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

# These two need about 1.2 GB of downloads.
bench: $(PROGRAM) $(BUILD)/floor
	@.ci/packages install bench
	PYTHONDONTWRITEBYTECODE=1 tests/bench/bench.py $(BUILD) $(PARTS)

test-corpus: $(PROGRAM)
	LAYOUTDUMP=$(abspath $(PROGRAM)) tests/run.sh tests/corpus

lint: $(BUILD)/viewer.inc | have-packages
	@.ci/packages require lint
	clang-format-14 --dry-run --Werror $(SOURCES) $(HEADERS)
	$(MAKE) BUILD=$(BUILD)/gcc CC=gcc CFLAGS='-O2 -Werror'
	$(MAKE) BUILD=$(BUILD)/clang CC=clang-19 CFLAGS='-O2 -Werror'
	printf '%s\n' $(SOURCES) | xargs -P "$$(nproc)" -n 8 sh -c \
		'clang-tidy-14 --quiet "$$@" -- -std=c11 $(ALL_CPPFLAGS)' clang-tidy
	shellcheck -x $(SCRIPTS) $(wildcard tests/corpus/*.sh tests/corpus/*.bats)
	flake8 tests

# layoutdump's own types, by the rules in .layoutdump.ini.
check-layout: $(PROGRAM)
	$(PROGRAM) check $(PROGRAM)

format: | have-packages
	clang-format-14 -i $(SOURCES) $(HEADERS)

clean:
	rm -rf $(BUILD)
