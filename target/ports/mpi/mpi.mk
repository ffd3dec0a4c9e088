# The library that vpmt-mpi preloads, and the one that gives MPI programs phases and marks.
MPICC ?= mpicc
HAS_MPI := $(shell echo | $(MPICC) -include mpi.h -E -x c - >/dev/null 2>&1 && echo yes)
MPI_FLAGS := -std=c11 -D_GNU_SOURCE -DVPMT_PORT_INLINE -Itarget/include -Itarget/ports/mpi
MPI_SHOWN := $(shell $(MPICC) -show 2>/dev/null)
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(MPI_SHOWN)))
MPI_SOURCES := $(filter-out %/node.c,$(wildcard target/ports/mpi/*.c)) $(wildcard target/monitor/*.c)
MPI_LIBRARIES := $(BUILD)/lib/vpmt/libvpmt-mpi.so $(BUILD)/lib/libvpmt-node.a

# Both go into programs that were built without sanitizers.
MPI_CFLAGS = $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS)) -fPIC

.PHONY: mpi
all: mpi
mpi: $(if $(HAS_MPI),$(MPI_LIBRARIES))
	$(if $(HAS_MPI),,@echo "vpmt-mpi's library was left out: it needs MPI. Install libopenmpi-dev, or give MPICC=.")

MPI_SETTINGS := $(MPICC) $(MPI_SHOWN) $(MPI_SOURCES)
$(eval $(call record,$(BUILD)/mpi-settings,MPI_SETTINGS))

$(BUILD)/lib/vpmt/libvpmt-mpi.so: $(MPI_SOURCES) $(BUILD)/mpi-settings $(CONFIGURATION) \
		$(wildcard target/ports/mpi/*.h target/ports/mpi/*.map target/monitor/*.h target/include/vpmt/*.h)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(MPICC) $(MPI_FLAGS) $(WARNINGS) $(CPPFLAGS) $(MPI_CFLAGS) -flto=auto -fno-plt -shared $(MPI_SOURCES) \
		-Wl,--version-script=target/ports/mpi/exports.map -pthread -ldl -o $@

$(BUILD)/lib/libvpmt-node.a: target/ports/mpi/node.c target/ports/mpi/notes.h target/include/vpmt/node.h \
		$(CONFIGURATION)
	@mkdir -p $(@D) $(BUILD)/obj/mpi
	@echo "cc $<"
	@$(CC) $(MPI_FLAGS) $(WARNINGS) $(CPPFLAGS) $(MPI_CFLAGS) -c $< -o $(BUILD)/obj/mpi/node.o
	@$(AR) rcs $@ $(BUILD)/obj/mpi/node.o

$(BUILD)/tidy/target/ports/mpi/%: LANGUAGE = $(MPI_FLAGS) $(MPI_INCLUDES)
$(BUILD)/tidy/examples/mpi/%: LANGUAGE = $(MPI_FLAGS) $(MPI_INCLUDES)
$(BUILD)/tidy/tests/e2e/programs/mpi/%: LANGUAGE = $(MPI_FLAGS) $(MPI_INCLUDES)
