# What the monitor costs on a Cortex-M, and each tests/bench/bench_NAME.c on the host.
HOST_BENCHES := $(patsubst %.c,$(BUILD)/%,$(call find,tests/bench,bench_*.c))
HOOK_BENCHES := $(patsubst %,$(BUILD)/bench/hooks-%.elf,m3-O2 m3-Os m0-O2 m0-Os m3-O2+32)

# The clock is the counter of the MPS2 board's FPGA.
BENCH_FLAGS := $(TARGET_FLAGS) -I. -mthumb -Itarget/ports/cortex-m -DVPMT_PORT_INLINE \
	-DVPMT_CLOCK_REGISTER=0x40028018
BENCH_CC := arm-none-eabi-gcc $(BENCH_FLAGS) $(WARNINGS) -ffunction-sections -fdata-sections \
	-nostdlib -Wl,--gc-sections -T target/ports/cortex-m/mps2-an385.ld \
	-T target/ports/common/sections.ld
BENCH_QEMU := qemu-system-arm -M mps2-an385 -nodefaults -display none -nic none \
	-icount shift=10,sleep=off -chardev stdio,id=out -semihosting-config enable=on,chardev=out
BENCH_MONITOR := $(wildcard target/monitor/*.c)

.PHONY: bench size
bench: ## install what is missing, then measure VPMT beside its peers; ONLY=frames picks by name
	@scripts/need build viewer test arm peers
	@$(MAKE) -s $(PARALLEL) all $(HOOK_BENCHES) $(HOST_BENCHES) >/dev/null
	@set -e; for image in $(call chosen,$(HOOK_BENCHES)); do $(BENCH_QEMU) -kernel $$image </dev/null 2>$$image.log || \
		{ cat $$image.log; exit 1; }; done
	@set -e; export VPMT_SOURCE="$(CURDIR)" VPMT_BUILD="$(abspath $(BUILD))" PATH="$(abspath $(BUILD))/bin:$$PATH"; \
		for program in $(call chosen,$(HOST_BENCHES)); do $$program; done

size: ## install what is missing, then print the monitor's flash and RAM on a Cortex-M3 and M0
	@scripts/need arm
	@tests/bench/size "$(BUILD)/bench" $(BENCH_CC) $(BENCH_MONITOR) tests/bench/firmware/agent_state.c

hook_flags = cortex-$(subst +, -DVPMT_LINKS=,$(subst -O, -O,$(1)))
$(BUILD)/bench/hooks-%.elf: $(addprefix tests/bench/firmware/,hooks.c tasks.c masking.c console.c) \
		target/ports/cortex-m/startup.c $(BENCH_MONITOR) \
		$(call find,target tests/bench,*.h) $(call find,target/ports,*.ld) $(CONFIGURATION)
	@mkdir -p $(@D)
	@$(BENCH_CC) -mcpu=$(call hook_flags,$*) -DBUILD_NAME='"$(call hook_flags,$*)"' \
		$(filter %.c,$^) -lgcc -o $@

$(HOST_BENCHES): LIBS += -lcmocka
$(HOST_BENCHES): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(link)

DRAWING_BENCHES := $(BUILD)/tests/bench/bench_frames $(BUILD)/tests/bench/bench_traces
$(DRAWING_BENCHES): $(call objects,host/view/sdl/fonts.c)
$(DRAWING_BENCHES): LIBS += $(SDL_LIBS)
$(BUILD)/obj/tests/bench/bench_frames.o $(BUILD)/tidy/tests/bench/bench_frames.c.ok: \
	LANGUAGE = $(HOST_FLAGS) $(SDL_CFLAGS)

$(BUILD)/tidy/tests/bench/firmware/%: LANGUAGE = --target=armv7m-none-eabi $(BENCH_FLAGS) \
	-DBUILD_NAME='""'
