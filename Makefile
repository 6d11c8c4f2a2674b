# `make` builds into build/ and installs nothing. docs/contributing.md lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
INSTALL ?= install

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

# Debian keeps libdwarf's headers in a folder of their own and has no pkg-config file for it.
ifndef DWARF_CFLAGS
DWARF_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libdwarf 2>/dev/null || \
	echo -I/usr/include/libdwarf -I/usr/include/libdwarf-0))
endif
ifndef DWARF_LIBS
DWARF_LIBS := $(shell $(PKG_CONFIG) --libs libdwarf 2>/dev/null || echo -ldwarf)
endif

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Isrc -Iinclude -I$(BUILD) $(DWARF_CFLAGS) $(CPPFLAGS)
# The program and the library share their objects. Only the library's own API is exported, so the
# compiler may inline the rest.
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(CFLAGS) -fPIC -fno-semantic-interposition
ALL_LIBS = $(DWARF_LIBS) -lelf -ldeflate -lisal -lzstd -liberty -ljson-c -lmspack -lbpf -ldl $(LDLIBS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^)

VERSION := $(shell sed -n 's/.*define LAYOUTDUMP_VERSION "\(.*\)"/\1/p' include/layoutdump.h)
SONAME := liblayoutdump.so.0

objects = $(patsubst %.c,$(BUILD)/%.o,$(sort $(shell find $(1:%=src/%) -name '*.c')))
CLI_OBJECTS := $(call objects,cli)
API_OBJECTS := $(call objects,library)
RUNTIME_OBJECTS := $(call objects,live/runtime)
CORE_OBJECTS := $(filter-out $(CLI_OBJECTS) $(API_OBJECTS) $(RUNTIME_OBJECTS),$(call objects,*))
PROGRAM := $(BUILD)/layoutdump
LIBRARY := $(BUILD)/$(SONAME)
RUNTIME := $(BUILD)/liblayoutdump-runtime.so

.PHONY: all setup demo install uninstall dist deb clean have-packages
.DELETE_ON_ERROR:

all: $(PROGRAM) $(LIBRARY) $(RUNTIME)

$(PROGRAM): $(CLI_OBJECTS) $(CORE_OBJECTS)
	$(LINK) $(ALL_LIBS)

$(LIBRARY): $(API_OBJECTS) $(filter-out $(call objects,live render),$(CORE_OBJECTS)) \
		src/library/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script,src/library/exports.map $(ALL_LIBS)
	ln -sf $(SONAME) $(BUILD)/liblayoutdump.so

# It runs inside other programs, so it must bring no sanitizer or instrumentation along.
$(RUNTIME) $(RUNTIME_OBJECTS): ALL_CFLAGS := $(filter-out -fsanitize% -finstrument% --coverage -pg,$(ALL_CFLAGS)) \
	-fvisibility=hidden -fno-omit-frame-pointer
$(RUNTIME): $(RUNTIME_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(filter-out -fsanitize% --coverage,$(LDFLAGS)) -shared -Wl,-z,now -o $@ $^ -ldl

$(BUILD)/%.o: %.c | have-packages
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/src/render/html.o: $(BUILD)/viewer.inc
$(BUILD)/src/render/report_page.o: $(BUILD)/report.inc

$(BUILD)/%.inc: src/render/%.html
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g" >$@

-include $(shell find $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)

# With `make -j setup demo`, nothing may start until the packages are there.
have-packages: $(filter setup,$(MAKECMDGOALS))
	@CC='$(CC)' FLAGS='$(ALL_CPPFLAGS)' .ci/packages require build

# The test tools are large, so beside other goals `setup` installs only what those need.
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
group_for = $(if $(filter $(2),$(OTHER_GOALS)),$(1))
setup:
	@CC='$(CC)' FLAGS='$(ALL_CPPFLAGS)' .ci/packages install build $(if $(OTHER_GOALS),,test lint) \
		$(call group_for,test,test% fuzz) $(call group_for,lint,lint format) $(call group_for,deb,deb)

demo: $(PROGRAM)
	$(CXX) -g -c fixtures/demo.cpp -o $(BUILD)/demo.o
	$(PROGRAM) -t Packet -t Socket $(BUILD)/demo.o

clean:
	rm -rf $(BUILD)

# Each is MODE:SOURCE:FOLDER_VARIABLE:PATH. Folders are looked up late, since they may hold spaces.
INSTALLED = \
	755:$(PROGRAM):BINDIR:layoutdump \
	644:$(LIBRARY):LIBDIR:$(SONAME) \
	644:$(RUNTIME):BINDIR:../lib/layoutdump/$(notdir $(RUNTIME)) \
	644:include/layoutdump.h:INCLUDEDIR:layoutdump.h \
	644:include/layoutdump_counters.h:INCLUDEDIR:layoutdump_counters.h \
	644:docs/layoutdump.1:MANDIR:man1/layoutdump.1 \
	644:src/cli/completion.bash:DATADIR:bash-completion/completions/layoutdump \
	644:src/cli/completion.zsh:DATADIR:zsh/site-functions/_layoutdump \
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
		'$(DESTDIR)$(BINDIR)'/../lib/layoutdump 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	tar --create --file $(BUILD)/layoutdump-$(VERSION).tar.gz --use-compress-program 'gzip -9n' \
		--sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
		--transform 's,^,layoutdump-$(VERSION)/,S' \
		LICENSE Makefile README.md docs fixtures include src tests .ci .packaging .clang-format \
		.clang-tidy .flake8 .gitignore .layoutdump.ini .shellcheckrc

deb: all
	@.ci/packages require deb
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR='$(abspath $(BUILD))/deb/debian/layoutdump' PREFIX=/usr
	.packaging/finish-deb $(VERSION) $(BUILD)/deb $(BUILD)

include tests/checks.mk
