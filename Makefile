# Builds ./ftr and its libraries. The targets that check them are in tests/targets.mk.

srcdir := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

all: ftr libmcount.so libftr-return.a build/manual/ftr.1

ifneq ($(filter-out clean distclean dist,$(or $(MAKECMDGOALS),all)),)
include config.mk
endif

config.mk: $(srcdir)/configure
	$(srcdir)/configure $(CONFIGURE_ARGUMENTS)

# $(call find,FOLDERS,PATTERNS): the matching files at any depth, relative to the source root.
walk = $(foreach entry,$(wildcard $(1:=/*)),$(entry) $(call walk,$(entry)))
find = $(sort $(patsubst $(srcdir)/%,%,$(filter $2,$(call walk,$(addprefix $(srcdir)/,$1)))))
objects = $(patsubst %,build/%.o,$(basename $1))
# A folder changes when a file leaves it, and what was linked from it is then out of date.
folders = $(addprefix $(srcdir)/,$(sort $(dir $1)))
HASH := \#
# Prints a short line in place of the command, unless V=1.
show = $(if $(V),,@printf '  %-4s %s\n' $1 $@;) mkdir -p $(@D) &&

RUNTIME_SOURCES := $(call find,libmcount arch/$(ARCH)/runtime,%.c %.S)
# What cannot be built without libipt.
WITHOUT_PT := $(if $(filter pt,$(FEATURES)),,utils/pt/% cmds/pt/% tests/unit/test_pt% \
	tests/unit/pt_% tests/fuzz/fuzz_perf%)
# QEMU's plugin for --pt=emu, and what it shares with ftr.
PLUGIN := $(if $(filter pt,$(FEATURES)),libftr-qemu.so)
PLUGIN_SOURCES := $(call find,utils/pt/source/emu/plugin,%.c)
PLUGIN_OBJECTS := $(patsubst %,build/plugin/%.o,$(basename $(PLUGIN_SOURCES)) \
	$(addprefix utils/base/,error map memory output process_maps text thread vector write_behind) \
	$(addprefix utils/pt/,instruction perf/writer) \
	$(addprefix utils/pt/source/,code_watch emu/arena emu/command encoder))
WITHOUT_KERNEL := $(if $(filter kernel,$(FEATURES)),,utils/kernel/tracefs/%)
UTILS_SOURCES := $(filter-out $(RUNTIME_SOURCES) $(PLUGIN_SOURCES) $(WITHOUT_PT) $(WITHOUT_KERNEL), \
	$(call find,utils arch/$(ARCH),%.c))
CMDS_SOURCES := $(filter-out cmds/main.c $(WITHOUT_PT) $(if $(filter tui,$(FEATURES)),,cmds/tui/%), \
	$(call find,cmds,%.c))
ASSETS := $(call find,utils/export,%.js %.css %.html)

WARNINGS = -Wall -Wextra $(WERROR)
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -I$(srcdir) $(FEATURE_MACROS) $(LIBRARY_CFLAGS) $(CPPFLAGS)
# Pairs of fields that are loaded as a vector stall behind the stores to each.
FTR_CFLAGS = $(LANGUAGE) $(WARNINGS) -pthread -fno-tree-slp-vectorize $(CFLAGS) $(SANITIZE)
VERSION_CFLAGS = -DFTR_FEATURES='"$(strip $(ARCH) $(FEATURES))"'
FTR_LIBS = build/libcmds.a build/libutils.a $(LIBS) -lm
LINK = $(call show,LINK) $(CC) -pthread $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@

# The runtime runs between a function and its caller: it may touch no vector register, call
# nothing behind our back, and must not be instrumented itself. So it takes none of CFLAGS.
RUNTIME_CFLAGS = $(LANGUAGE) $(WARNINGS) -O2 -g -fPIC -fvisibility=hidden -mgeneral-regs-only \
	-fno-stack-protector -fno-builtin -U_FORTIFY_SOURCE -fcf-protection=none \
	-ftls-model=initial-exec -fasynchronous-unwind-tables $(RUNTIME_COMPILER_CFLAGS)
SHARED_LDFLAGS = -shared -Wl,-z,now,-z,noexecstack,-Bsymbolic-functions \
	$(filter-out -fsanitize% -fprofile% --coverage -pg -static%,$(LDFLAGS))
RUNTIME_LDFLAGS = $(SHARED_LDFLAGS) -Wl,-z,initfirst,--version-script=$(srcdir)/libmcount/exports.map

OBJECT_CFLAGS = $(FTR_CFLAGS)
$(call objects,$(RUNTIME_SOURCES)): OBJECT_CFLAGS = $(RUNTIME_CFLAGS)
build/utils/base/version.o: OBJECT_CFLAGS += $(VERSION_CFLAGS)
# The compiler's dependency files do not list what .incbin reads.
$(call objects,$(filter utils/export/%,$(UTILS_SOURCES))): $(addprefix $(srcdir)/,$(ASSETS))

build/%.o: $(srcdir)/%.c config.mk $(srcdir)/Makefile
	$(call show,CC) $(CC) $(OBJECT_CFLAGS) -MMD -MP -c -o $@ $<

build/%.o: $(srcdir)/%.S config.mk $(srcdir)/Makefile
	$(call show,AS) $(CC) $(OBJECT_CFLAGS) -MMD -MP -c -o $@ $<

build/syscall_names.o: config.mk $(srcdir)/Makefile
	$(call show,GEN) $(CC) $(CPPFLAGS) -include asm/unistd.h -dM -E -x c /dev/null | \
	awk 'BEGIN { print "const char *const syscall_names[] = {" } \
		sub(/^__NR_/, "", $$2) { print "[" $$3 "] = \"" $$2 "\"," } \
		END { print "}; const unsigned long syscall_name_count =", \
			"sizeof(syscall_names) / sizeof(char *);" }' | \
	$(CC) $(CFLAGS) -x c -c -o $@ -

build/libutils.a: build/syscall_names.o
build/libutils.a: $(call objects,$(UTILS_SOURCES)) $(call folders,$(UTILS_SOURCES))
build/libcmds.a: $(call objects,$(CMDS_SOURCES)) $(call folders,$(CMDS_SOURCES))

# Appended, not replaced: files in different folders may share a name.
build/%.a:
	$(call show,AR) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

build/late_stubs.S: config.mk $(LATE_LIBRARIES)
	$(call show,GEN) echo '$(HASH)include "arch/$(ARCH)/late_binding.h"' >$@ && \
	for library in $(LATE_LIBRARIES); do \
		soname=$$(objdump -p $$library | awk '$$1 == "SONAME" { print $$2 }'); \
		nm -D --defined-only $$library | sed -n "s/.* [TWi] \([A-Za-z][^@]*\).*/late $$soname, \1/p"; \
	done | sort -u >>$@

build/late_stubs.o: build/late_stubs.S $(srcdir)/arch/$(ARCH)/late_binding.h
	$(call show,AS) $(CC) -I$(srcdir) -c -o $@ $<

ftr: build/cmds/main.o build/cmds/late_binding.o build/late_stubs.o build/libcmds.a build/libutils.a
	$(LINK) $(filter %.o,$^) -Wl,--as-needed $(FTR_LIBS)

# The same without the stubs, so that it names every library that ftr uses.
build/ftr-bound: build/cmds/main.o build/libcmds.a build/libutils.a
	$(LINK) $< $(FTR_LIBS)

libmcount.so: $(call objects,$(RUNTIME_SOURCES)) $(srcdir)/libmcount/exports.map
	$(call show,LINK) $(CC) $(RUNTIME_LDFLAGS) -o $@ $(filter %.o,$^)

# Programs that are built with -minstrument-return=call link with this.
libftr-return.a: build/arch/$(ARCH)/link/return.o
	$(call show,AR) rm -f $@ && $(AR) qcs $@ $<

build/arch/$(ARCH)/link/return.o: OBJECT_CFLAGS =

# It runs inside QEMU, where no sanitizer or profiler can go, so it takes none of CFLAGS either.
build/plugin/%.o: $(srcdir)/%.c config.mk $(srcdir)/Makefile
	$(call show,CC) $(CC) $(LANGUAGE) $(WARNINGS) -O2 -g -fPIC -fvisibility=hidden \
		-ftls-model=initial-exec -MMD -MP -c -o $@ $<

all: $(PLUGIN)

libftr-qemu.so: $(PLUGIN_OBJECTS)
	$(call show,LINK) $(CC) -pthread $(SHARED_LDFLAGS) -o $@ $^ -lipt

# ftr writes its own man pages and completion scripts, from its command and option tables.
build/manual/ftr.1: ftr
	$(call show,GEN) rm -f $(@D)/* && ./ftr help --format=bash >$(@D)/ftr && \
	./ftr help --format=zsh >$(@D)/_ftr && names=$$(./ftr help --format=names) && \
	for name in $$names; do ./ftr help --format=man $$name >$(@D)/ftr-$$name.1 || exit; done && \
	./ftr help --format=man >$@

# Installation. ftr finds libmcount.so by a relative path, so an installed tree can be moved.

# FILE:FOLDER for each file to install, with the folder relative to the prefix.
INSTALLED = ftr:bin libmcount.so:lib/ftr $(PLUGIN:=:lib/ftr) libftr-return.a:lib \
	build/manual/ftr:share/bash-completion/completions build/manual/_ftr:share/zsh/site-functions \
	$(addsuffix :share/man/man1,build/manual/ftr.1 $(shell ls build/manual/ftr-*.1 2>/dev/null)) \
	$(addsuffix :share/doc/ftr,$(wildcard $(srcdir)/README.md $(srcdir)/CHANGELOG.md)) \
	$(addsuffix :share/doc/ftr/doc,$(wildcard $(addprefix $(srcdir)/doc/*.,md png svg))) \
	$(addsuffix :share/doc/ftr/doc/examples,$(wildcard $(srcdir)/doc/examples/*.c))
OWN_FOLDERS = lib/ftr share/doc/ftr/doc/examples share/doc/ftr/doc share/doc/ftr

# $(call for_installed,PREFIX,COMMAND) runs the command with each $$file and its $$target.
for_installed = for entry in $(INSTALLED); do file=$${entry%:*}; \
	target='$1'/$${entry$(HASH)$(HASH)*:}/$$(basename "$$file"); $2 || exit; done
install_into = $(call for_installed,$1,install $(if $(V),-v) -D \
	-m $$([ "$$file" = ftr ] && echo 755 || echo 644) "$$file" "$$target")

install: all
	@$(call install_into,$(DESTDIR)$(prefix))
	@echo 'installed $(DESTDIR)$(prefix)/bin/ftr'

uninstall:
	@$(call for_installed,$(DESTDIR)$(prefix),rm -f "$$target")
	@rm -f '$(DESTDIR)$(prefix)'/share/man/man1/ftr-*.1
	@for folder in $(OWN_FOLDERS); do rmdir '$(DESTDIR)$(prefix)'/$$folder 2>/dev/null || :; done

# Packages, written to PACKAGE_DIR.

VERSION = $(shell sed -n 's/.*FTR_VERSION "v\(.*\)"/\1/p' $(srcdir)/utils/base/version.h)
PACKAGE_DIR = .
DISTRIBUTED = configure Makefile README.md CHANGELOG.md arch cmds doc libmcount tests utils \
	.ci .clang-* .eslint* .flake8 .gitignore
NOT_DISTRIBUTED = __pycache__ .*_cache ftr.data* a.out gmon.out *~
DEB = $(abspath $(PACKAGE_DIR))/ftr_$(VERSION)_$(shell dpkg --print-architecture).deb
DEB_MAINTAINER = ftr <root@localhost>

dist:
	@tar -czf '$(PACKAGE_DIR)/ftr-$(VERSION).tar.gz' -C $(srcdir) --sort=name \
		--owner=0 --group=0 --numeric-owner --transform 's,^,ftr-$(VERSION)/,S' \
		$(patsubst %,--exclude='%',$(NOT_DISTRIBUTED)) \
		$(notdir $(wildcard $(addprefix $(srcdir)/,$(DISTRIBUTED))))
	@echo 'wrote $(PACKAGE_DIR)/ftr-$(VERSION).tar.gz'

# dpkg-shlibdeps works only in a source package, hence the empty debian/control.
deb: all build/ftr-bound
	@command -v dpkg-shlibdeps >/dev/null || { echo 'make deb needs dpkg-dev' >&2; exit 1; }
	@rm -rf build/deb && umask 022 && mkdir -p build/deb/debian/ftr/DEBIAN
	@$(call install_into,build/deb/debian/ftr/usr)
	@cd build/deb && touch debian/control && strip --strip-debug debian/ftr/usr/bin/ftr && \
	depends=$$(dpkg-shlibdeps -O ../ftr-bound debian/ftr/usr/lib/ftr/*.so) && \
	printf '%s\n' 'Package: ftr' 'Version: $(VERSION)' 'Section: devel' 'Priority: optional' \
		"Architecture: $$(dpkg --print-architecture)" 'Maintainer: $(DEB_MAINTAINER)' \
		"Installed-Size: $$(du -sk debian/ftr/usr | cut -f 1)" "Depends: $${depends#*=}" \
		'Description: function call tracer for C, C++ and Rust programs' \
		>debian/ftr/DEBIAN/control && \
	dpkg-deb --root-owner-group -Zgzip --build debian/ftr '$(DEB)' >/dev/null
	@echo 'wrote $(DEB)'

clean:
	rm -rf build ftr libmcount.so libftr-return.a libftr-qemu.so

distclean: clean
	rm -f config.mk

include $(srcdir)/tests/targets.mk
-include $(filter %.d,$(call walk,$(addprefix build/,arch cmds libmcount plugin tests utils)))

.PHONY: all install uninstall dist deb clean distclean
.DELETE_ON_ERROR:
.SUFFIXES:
