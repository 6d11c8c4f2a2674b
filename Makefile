# `make` builds into build/ and installs nothing. docs/installing.md lists the variables, and
# docs/contributing.md the targets that check the project.

BUILD ?= build
CFLAGS ?= -O2 -g
LIVE ?= 1
PKG_CONFIG ?= pkg-config
INSTALL ?= install

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

# $(call say,STEP) starts a recipe: it prints a short line, or with V=1 lets make print the command.
ifeq ($(V),1)
say =
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = @
else
say = @printf '  %-5s %s\n' $(1) $@;
endif

# Each asks pkg-config about a package, and gives the second argument if it has no file for it.
# These run late, so that `make setup all` sees what `setup` has installed.
package_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null || echo $(2)))
package_libs = $(shell $(PKG_CONFIG) --libs $(1) 2>/dev/null || echo $(2))
once = $(eval $(1) := $(2))$($(1))

# Debian keeps libdwarf's headers in a folder of their own. libiberty never has a pkg-config file.
DWARF_CFLAGS ?= $(call once,DWARF_CFLAGS,$(call package_cflags,libdwarf,-I/usr/include/libdwarf -I/usr/include/libdwarf-0))
DWARF_LIBS ?= $(call package_libs,libdwarf,-ldwarf)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(call package_cflags,libelf libisal libzstd libxxhash json-c libmspack libbpf))
PACKAGE_LIBS = $(call package_libs,libelf libisal json-c,-lelf -lisal -ljson-c) -liberty
NEEDED_HEADERS := libdwarf.h gelf.h isa-l/igzip_lib.h zstd.h xxhash.h json-c/json.h libiberty/demangle.h \
	mspack.h curl/curl.h bpf/btf.h

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -Iinclude $(PACKAGE_CFLAGS) $(CPPFLAGS)
# The program and the library share their objects. Only the library's own API is exported, so the
# compiler may inline the rest.
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(CFLAGS) -fPIC -fno-semantic-interposition
ALL_LIBS = $(DWARF_LIBS) $(PACKAGE_LIBS) -ldl $(LDLIBS)
LINK = $(call say,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^)

VERSION := $(shell sed -n 's/.*define LAYOUTDUMP_VERSION "\(.*\)"/\1/p' include/layoutdump.h)
SONAME := liblayoutdump.so.0
PROGRAM := $(BUILD)/layoutdump
LIBRARY := $(BUILD)/$(SONAME)
RUNTIME := $(BUILD)/liblayoutdump-runtime.so
GENERATED := $(BUILD)/layoutdump.1 $(BUILD)/completion.bash $(BUILD)/completion.zsh

# census, trace and replay, which need Linux.
LIVE_SOURCES := src/live/% src/render/live/% $(patsubst %,src/cli/%.c,census trace replay) \
	$(patsubst %,src/render/%.c,census census_html calls objects values report_page)
SOURCES := $(filter-out $(if $(filter 0,$(LIVE)),$(LIVE_SOURCES)),$(sort $(shell find src -name '*.c')))
objects = $(patsubst %.c,$(BUILD)/%.o,$(foreach folder,$(1),$(filter src/$(folder)/%,$(SOURCES))))
RUNTIME_OBJECTS := $(call objects,live/runtime)
GENERATOR_OBJECTS := $(call objects,cli/generate)
API_OBJECTS := $(call objects,library)
MAIN_OBJECT := $(BUILD)/src/cli/main.o
# All of the program but its main function.
CORE_OBJECTS := $(filter-out $(RUNTIME_OBJECTS) $(GENERATOR_OBJECTS) $(API_OBJECTS) $(MAIN_OBJECT), \
	$(SOURCES:%.c=$(BUILD)/%.o))

.PHONY: all setup demo install uninstall dist deb clean always
.DELETE_ON_ERROR:

all: $(PROGRAM) $(LIBRARY) $(GENERATED) $(if $(RUNTIME_OBJECTS),$(RUNTIME))

$(PROGRAM): $(MAIN_OBJECT) $(CORE_OBJECTS) $(BUILD)/link.flags
	$(LINK) $(ALL_LIBS)

$(LIBRARY): $(API_OBJECTS) $(filter-out $(call objects,gate live render cli),$(CORE_OBJECTS)) \
		src/library/exports.map $(BUILD)/link.flags
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,src/library/exports.map $(ALL_LIBS)
	@ln -sf $(SONAME) $(BUILD)/liblayoutdump.so

# It runs inside other programs, so it must bring no sanitizer or instrumentation along.
$(RUNTIME) $(RUNTIME_OBJECTS): private ALL_CFLAGS := \
	$(filter-out -fsanitize% -finstrument% --coverage -pg,$(ALL_CFLAGS)) -fvisibility=hidden -fno-omit-frame-pointer
$(RUNTIME): $(RUNTIME_OBJECTS) $(BUILD)/link.flags
	$(call say,LINK) $(CC) $(ALL_CFLAGS) $(filter-out -fsanitize% --coverage,$(LDFLAGS)) -shared -Wl,-z,now \
		-o $@ $(RUNTIME_OBJECTS) -ldl

$(BUILD)/%.o: %.c $(BUILD)/compile.flags
	@mkdir -p $(@D)
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(OWN_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)

# The program finds the runtime by a path from its own folder, so an installed tree can be moved.
RUNTIME_FOLDER = $(shell realpath -ms --relative-to='$(BINDIR)' '$(LIBDIR)/layoutdump')
CONFIGURATION = -DWITH_LIVE=$(LIVE) -DRUNTIME_FOLDER='"$(RUNTIME_FOLDER)"'
CONFIGURED_OBJECTS := $(patsubst %,$(BUILD)/src/%.o,cli/command cli/hints live/trace/launch)
$(CONFIGURED_OBJECTS): private OWN_CPPFLAGS = $(CONFIGURATION)
$(CONFIGURED_OBJECTS): $(BUILD)/configuration.flags
$(call objects,frontend/dwarf): private OWN_CPPFLAGS = $(DWARF_CFLAGS)

# A .flags file is rewritten only when its text changes, and what depends on it is then built again.
# With `make -j setup all`, these also hold everything back until the packages are there.
quoted = '$(subst ','\'',$(1))'
remember = @mkdir -p $(@D); printf '%s\n' $(call quoted,$(1)) | cmp -s - $@ || \
	{ $(2) printf '%s\n' $(call quoted,$(1)) >$@; }
require_headers = for header in $(NEEDED_HEADERS); do \
	$(CC) $(ALL_CPPFLAGS) $(DWARF_CFLAGS) -include $$header -E -x c /dev/null >/dev/null 2>&1 || { \
	echo "$(CC) cannot find <$$header>. Run 'make setup', or see docs/installing.md." >&2; exit 1; }; done;

always: $(filter setup,$(MAKECMDGOALS))
$(BUILD)/compile.flags: always
	$(call remember,$(CC) $(ALL_CPPFLAGS) $(DWARF_CFLAGS) $(ALL_CFLAGS),$(require_headers))
$(BUILD)/link.flags: always
	$(call remember,$(LDFLAGS) $(ALL_LIBS) $(SOURCES))
$(BUILD)/configuration.flags: always
	$(call remember,$(CONFIGURATION))

# A page must be one file, so each "@include" line is replaced by the file that it names. The result
# is built into the program as a list of its bytes.
PAGES := $(patsubst src/render/%.html,$(BUILD)/%.inc,$(wildcard src/render/*.html))
$(call objects,render): | $(PAGES)
$(call objects,render): private OWN_CPPFLAGS = -I$(BUILD)
$(BUILD)/viewer.inc: $(wildcard src/render/viewer/*)
$(BUILD)/%.inc: src/render/%.html
	@mkdir -p $(@D)
	@awk '$$1 != "@include" { print; next } system("cat $(<D)/" $$2) { exit 1 }' $< >$(@:.inc=.html)
	$(call say,GEN) od -An -v -tx1 $(@:.inc=.html) | sed "s/ \(..\)/'\\\\x\1',/g" >$@

# The man page and the completions come from the option tables, by a tool that must run here.
$(BUILD)/generate: $(GENERATOR_OBJECTS) $(CORE_OBJECTS) $(BUILD)/link.flags
	$(LINK) $(ALL_LIBS)
$(BUILD)/layoutdump.1: docs/layoutdump.1.in $(BUILD)/generate
	$(call say,GEN) $(EMULATOR) $(BUILD)/generate man <$< >$@
$(BUILD)/completion.%: src/cli/generate/completion.% $(BUILD)/generate
	$(call say,GEN) $(EMULATOR) $(BUILD)/generate $* <$< >$@

# The test tools are large, so beside other goals `setup` installs only what those need.
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
group_for = $(if $(filter $(2),$(OTHER_GOALS)),$(1))
setup:
	@CC='$(CC)' FLAGS='$(call package_cflags,libdwarf,-I/usr/include/libdwarf -I/usr/include/libdwarf-0) $(CPPFLAGS)' \
		.ci/packages install build $(if $(OTHER_GOALS),,test lint) \
		$(call group_for,test,test% fuzz) $(call group_for,lint,lint% format) $(call group_for,deb,deb)

demo: all
	$(CXX) -g -c fixtures/demo.cpp -o $(BUILD)/demo.o
	$(PROGRAM) -t Packet -t Socket $(BUILD)/demo.o

clean:
	rm -rf $(BUILD)

# Each is MODE:SOURCE:FOLDER_VARIABLE:PATH. Folders are looked up late, since they may hold spaces.
INSTALLED = \
	755:$(PROGRAM):BINDIR:layoutdump \
	644:$(LIBRARY):LIBDIR:$(SONAME) \
	$(if $(RUNTIME_OBJECTS),644:$(RUNTIME):LIBDIR:layoutdump/$(notdir $(RUNTIME))) \
	644:include/layoutdump.h:INCLUDEDIR:layoutdump.h \
	644:include/layoutdump_counters.h:INCLUDEDIR:layoutdump_counters.h \
	644:$(BUILD)/layoutdump.1:MANDIR:man1/layoutdump.1 \
	644:$(BUILD)/completion.bash:DATADIR:bash-completion/completions/layoutdump \
	644:$(BUILD)/completion.zsh:DATADIR:zsh/site-functions/_layoutdump \
	$(foreach page,README.md LICENSE $(wildcard docs/*.md docs/*.png),644:$(page):DATADIR:doc/layoutdump/$(page))
field = $(word $(1),$(subst :, ,$(2)))
destination = '$(DESTDIR)$($(call field,3,$(1)))/$(call field,4,$(1))'
define install_one
$(INSTALL) -D -m $(call field,1,$(1)) $(call field,2,$(1)) $(call destination,$(1))

endef

install: all
	$(foreach file,$(INSTALLED),$(call install_one,$(file)))
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/liblayoutdump.so'
	$(INSTALL) -D -m 644 /dev/null '$(DESTDIR)$(LIBDIR)/pkgconfig/layoutdump.pc'
	.packaging/pkg-config-file '$(VERSION)' '$(PREFIX)' '$(LIBDIR)' '$(INCLUDEDIR)' \
		>'$(DESTDIR)$(LIBDIR)/pkgconfig/layoutdump.pc'

uninstall:
	rm -f $(foreach file,$(INSTALLED),$(call destination,$(file))) \
		'$(DESTDIR)$(LIBDIR)/liblayoutdump.so' '$(DESTDIR)$(LIBDIR)/pkgconfig/layoutdump.pc'
	rmdir '$(DESTDIR)$(DATADIR)'/doc/layoutdump/docs '$(DESTDIR)$(DATADIR)'/doc/layoutdump \
		'$(DESTDIR)$(LIBDIR)'/layoutdump 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	tar --create --file $(BUILD)/layoutdump-$(VERSION).tar.gz --use-compress-program 'gzip -9n' \
		--sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
		--transform 's,^,layoutdump-$(VERSION)/,S' \
		LICENSE Makefile README.md docs fixtures include src tests .ci .packaging .clang-format \
		.clang-tidy .flake8 .gitignore .layoutdump.ini .shellcheckrc

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR='$(abspath $(BUILD))/deb/debian/layoutdump' PREFIX=/usr
	.packaging/finish-deb $(VERSION) $(BUILD)/deb $(BUILD)

-include tests/checks.mk
