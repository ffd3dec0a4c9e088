# `make help` lists the targets. Everything that is made goes below $(BUILD).
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory
PARALLEL = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

find = $(sort $(shell find $(wildcard $(1)) /dev/null -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
package = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)

# Each vpmt-NAME.c in host/cmd/ is a program's main. All else that needs no SDL is one library.
SOURCES := $(call find,base netdesc sim host target/monitor target/runtime,*.c)
MAINS := $(call find,host/cmd,vpmt-*.c)
SDL_SOURCES := $(filter host/view/sdl/% %/vpmt-view.c,$(SOURCES))
LIBRARY := $(BUILD)/libvpmt.a
OTF2_CFLAGS := $(patsubst -I%,-isystem %,$(call package,--cflags 'otf2 >= 3'))
OTF2_LIBS := $(call package,--libs 'otf2 >= 3')
OTF2_UNUSED := $(patsubst %,host/formats/import/otf2/%.c,$(if $(OTF2_LIBS),no_libotf2,archive definitions events))
LIBRARY_SOURCES := $(filter-out $(MAINS) $(SDL_SOURCES) $(OTF2_UNUSED),$(SOURCES))

SDL_PACKAGES := sdl2 SDL2_ttf fontconfig libpng
SDL_CFLAGS := $(patsubst -I%,-isystem %,$(call package,--cflags $(SDL_PACKAGES)))
SDL_LIBS := $(call package,--libs $(SDL_PACKAGES))
BUILT_MAINS := $(if $(SDL_LIBS),$(MAINS),$(filter-out $(SDL_SOURCES),$(MAINS)))
PROGRAMS := $(addprefix $(BUILD)/bin/,$(basename $(notdir $(BUILT_MAINS))))

# The programs find these beside their own folder, as they do once installed.
HEADERS := $(patsubst target/%,$(BUILD)/%,$(wildcard target/include/vpmt/*.h))
RULES := $(BUILD)/share/vpmt/problems.rules

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ALL_LINKS := -DVPMT_LINKS=32U
HOST_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(ALL_LINKS) -I. -Itarget/include \
	$(OTF2_CFLAGS)
TARGET_FLAGS := -std=c99 -pedantic -ffreestanding -Itarget/include
LANGUAGE = $(HOST_FLAGS)
REQUIRED_LIBS := -ldw -lelf -lutf8proc -lz -lm
LIBS = $(OTF2_LIBS) $(REQUIRED_LIBS) -ldl -pthread -lrt -Wl,-E,--version-script=sim/native/exports.map

# $(call record,FILE,VARIABLE): the file holds the variable's value, and is rewritten only when that
# changes. What depends on the file is then made again. Make 4.3 may keep a long file's last newline.
define record
ifneq ($$(strip $$(file <$(1))),$$(strip $$($(2))))
.PHONY: $(1)
endif
$(1): export VALUE := $$(strip $$($(2)))
$(1):
	@mkdir -p $$(@D)
	@printf '%s\n' "$$$$VALUE" >$$@
endef

# Every object depends on the tools, the flags, the libraries that were found and the makefiles.
SETTINGS := $(shell $(CC) --version 2>/dev/null | head -n 1) $(foreach name,CC AR CPPFLAGS CFLAGS \
	LDFLAGS SIM_LTO OTF2_CFLAGS OTF2_LIBS SDL_CFLAGS SDL_LIBS,$(name)=$($(name)))
CONFIGURATION := $(BUILD)/settings Makefile $(call find,sim target tests,*.mk)
$(eval $(call record,$(BUILD)/settings,SETTINGS))

# Every archive depends on the list of sources, so that a file that is removed leaves it.
ALL_SOURCES := $(SOURCES) $(call find,tests/support tests/fuzz,*.c)
$(eval $(call record,$(BUILD)/sources,ALL_SOURCES))

.PHONY: all demo clean help
all: $(PROGRAMS) $(HEADERS) $(RULES) ## build the programs into build/bin; installs nothing
	$(if $(SDL_LIBS),,@echo "vpmt-view was left out: it needs $(SDL_PACKAGES). 'make demo' installs them.")
	$(if $(OTF2_LIBS),,@echo "Reading OTF2 was left out: it needs libotf2 3 (libopen-trace-format2-dev).")

compile = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/obj/target/%.o: LANGUAGE = $(TARGET_FLAGS) $(ALL_LINKS)
$(call objects,$(SDL_SOURCES)): LANGUAGE = $(HOST_FLAGS) $(SDL_CFLAGS)
$(BUILD)/obj/%.o: %.c $(CONFIGURATION)
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(compile)

archive = rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)
$(LIBRARY): $(call objects,$(LIBRARY_SOURCES)) $(BUILD)/sources
	@$(archive)

$(foreach main,$(MAINS),$(eval $(BUILD)/bin/$(basename $(notdir $(main))): $(call objects,$(main))))
$(BUILD)/bin/vpmt-view: $(call objects,$(SDL_SOURCES))
$(BUILD)/bin/vpmt-view: LIBS += $(SDL_LIBS)

link = $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -o $@
$(PROGRAMS): $(LIBRARY)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(link)

$(BUILD)/include/%: target/include/%
	@mkdir -p $(@D)
	@cp $< $@

$(RULES): assets/problems.rules
	@mkdir -p $(@D)
	@cp $< $@

demo: ## install what is missing, build, then run and replay the stencil example
	@scripts/need build viewer
	@$(MAKE) $(PARALLEL) all
	@scripts/demo "$(BUILD)"

clean: ## remove everything that was made
	rm -rf "$(BUILD)"

help: ## list the targets
	@grep -hE '^[a-z-]+:.*## ' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		sed -E 's/:.*## /\t/' | expand -t 16

include sim/sim.mk
include tests/tests.mk
include target/firmware.mk
include target/ports/mpi/mpi.mk
include tests/bench/bench.mk
include packaging/packaging.mk
include tests/fuzz/fuzz.mk
-include $(call find,$(BUILD)/obj,*.d)
