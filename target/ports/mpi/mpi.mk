# The library that vpmt-mpi preloads, a recorder for each family of MPI that is installed, and the
# library that gives MPI programs phases and marks.
MPICC ?= mpicc
MPI_PORT := target/ports/mpi
MPI_FLAGS := -std=c11 -D_GNU_SOURCE -DVPMT_PORT_INLINE -I. -Itarget/include -I$(MPI_PORT)
MPI_PRELOAD_SOURCES := $(wildcard $(MPI_PORT)/preload/*.c)
MPI_RECORDER_SOURCES := $(filter-out %/node.c $(MPI_PRELOAD_SOURCES),$(call find,$(MPI_PORT),*.c))
MPI_SOURCES := $(MPI_RECORDER_SOURCES) $(wildcard target/monitor/*.c)
MPI_HEADERS := $(call find,$(MPI_PORT) target/monitor target/include,*.h)
# A wide load of fields that were just stored one by one would stall.
MPI_TUNING := -flto=auto -fno-tree-slp-vectorize
MPI_LIBS := -pthread -ldl

# FAMILY=FOLDER for each compiler that has an mpi.h. The first of each family is used.
mpi_find = $(shell echo | $(1) -include mpi.h -E -dD -x c - 2>/dev/null | awk ' \
	!folder && sub(/\/mpi\.h"$$/, "", $$3) { folder = substr($$3, 2) } \
	$$2 == "OPEN_MPI" { family = "openmpi" } $$2 == "MPICH_NAME" { family = "mpich" } \
	END { if (folder) print (family ? family : "other") "=" folder }')
MPI_FOUND := $(call mpi_find,$(MPICC)) $(call mpi_find,mpicc.openmpi) $(call mpi_find,mpicc.mpich)
MPI_FAMILIES := $(sort $(foreach found,$(MPI_FOUND),$(firstword $(subst =, ,$(found)))))
mpi_includes = $(patsubst $(1)=%,-isystem %,$(firstword $(filter $(1)=%,$(MPI_FOUND))))
MPI_RECORDERS := $(MPI_FAMILIES:%=$(BUILD)/lib/vpmt/libvpmt-mpi-%.so)
MPI_LIBRARIES := $(BUILD)/lib/vpmt/libvpmt-mpi.so $(BUILD)/lib/libvpmt-node.a $(MPI_RECORDERS)

# All go into programs that were built without sanitizers.
MPI_CFLAGS = $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS)) -fPIC
mpi_link = $(CC) $(MPI_FLAGS) $(WARNINGS) $(CPPFLAGS) $(MPI_CFLAGS) -fno-plt -shared -o $@

.PHONY: mpi
all: mpi
mpi: $(if $(MPI_FAMILIES),$(MPI_LIBRARIES))
	$(if $(MPI_FAMILIES),,@echo "vpmt-mpi's library was left out: it needs MPI. Install libopenmpi-dev or libmpich-dev, or give MPICC=.")

MPI_SETTINGS := $(MPI_FOUND) $(MPI_SOURCES) $(MPI_PRELOAD_SOURCES)
$(eval $(call record,$(BUILD)/mpi-settings,MPI_SETTINGS))

# This also writes the family's stubs, beside it.
$(BUILD)/obj/mpi/%/wrappers.c: $(MPI_PORT)/wrappers/generate.awk $(MPI_PORT)/wrappers/functions.txt \
		$(BUILD)/mpi-settings $(CONFIGURATION)
	@mkdir -p $(@D)
	@echo | $(CC) $(call mpi_includes,$*) -include mpi.h -E -P -x c - | tr '\n;' ' \n' | \
		awk -v stubs="$(@D)/stubs" -f $(wordlist 1,2,$^) - >$@

$(BUILD)/obj/mpi/stubs.c: $(MPI_FAMILIES:%=$(BUILD)/obj/mpi/%/wrappers.c)
	@{ echo '#include "preload/stubs.h"'; sort -u -t, -k1,1 $(^:%/wrappers.c=%/stubs); } >$@

$(BUILD)/lib/vpmt/libvpmt-mpi-%.so: $(BUILD)/obj/mpi/%/wrappers.c $(MPI_SOURCES) $(MPI_HEADERS) \
		$(MPI_PORT)/exports.map
	@mkdir -p $(@D)
	@echo "link $@"
	@$(mpi_link) $(call mpi_includes,$*) $(MPI_TUNING) $(filter %.c,$^) \
		-Wl,--version-script=$(MPI_PORT)/exports.map $(MPI_LIBS)

# Only with optimisation is a stub a jump.
$(BUILD)/lib/vpmt/libvpmt-mpi.so: $(BUILD)/obj/mpi/stubs.c $(MPI_PRELOAD_SOURCES) $(MPI_HEADERS) \
		$(MPI_PORT)/preload/exports.map | $(MPI_RECORDERS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(mpi_link) -O2 $(filter %.c,$^) -Wl,--version-script=$(MPI_PORT)/preload/exports.map -pthread -ldl

$(BUILD)/lib/libvpmt-node.a: $(MPI_PORT)/node.c $(MPI_HEADERS) $(CONFIGURATION)
	@mkdir -p $(@D) $(BUILD)/obj/mpi
	@echo "cc $<"
	@$(CC) $(MPI_FLAGS) $(WARNINGS) $(CPPFLAGS) $(MPI_CFLAGS) -c $< -o $(BUILD)/obj/mpi/node.o
	@$(AR) rcs $@ $(BUILD)/obj/mpi/node.o

MPI_LANGUAGE = $(MPI_FLAGS) $(call mpi_includes,$(lastword $(MPI_FAMILIES)))
$(BUILD)/tidy/target/ports/mpi/%: LANGUAGE = $(MPI_LANGUAGE)
$(BUILD)/tidy/examples/mpi/%: LANGUAGE = $(MPI_LANGUAGE)
$(BUILD)/tidy/tests/e2e/programs/mpi/%: LANGUAGE = $(MPI_LANGUAGE)
