# vpmt-net generate finds the firmware's sources beside its own folder, as it does once installed.
FIRMWARE_SOURCES := $(addprefix $(BUILD)/share/vpmt/,$(foreach kind,*.[ch] *.ld *.occ,$(call find,target,$(kind))))
all: $(FIRMWARE_SOURCES)

# It compiles whole folders, so the copy of a source that has gone must go too.
OLD_SOURCES := $(filter-out $(FIRMWARE_SOURCES),$(call find,$(BUILD)/share/vpmt/target,*.c))
.PHONY: old-sources
all: $(if $(OLD_SOURCES),old-sources)
old-sources:
	@rm -f $(OLD_SOURCES)

$(BUILD)/share/vpmt/target/%: target/%
	@mkdir -p $(@D)
	@cp $< $@

.PHONY: demo-firmware demo-bus strict-firmware
demo-firmware: ## install what is missing, then collect a deadlock from a mesh of QEMU machines
	@scripts/need build arm
	@$(MAKE) $(PARALLEL) all
	@scripts/demo-firmware "$(BUILD)"

demo-bus: ## the same for a controller and six drives on one shared line
	@scripts/need build arm
	@$(MAKE) $(PARALLEL) all
	@scripts/demo-firmware "$(BUILD)" bus

PORT_FLAGS = $(TARGET_FLAGS) -DVPMT_PORT_INLINE -Itarget/ports/$(1)
$(BUILD)/tidy/target/ports/common/% $(BUILD)/tidy/target/ports/cortex-m/%: \
	LANGUAGE = $(call PORT_FLAGS,cortex-m) --target=thumbv7m-none-eabi
$(BUILD)/tidy/target/ports/riscv/%: LANGUAGE = $(call PORT_FLAGS,riscv) --target=riscv32-none-elf

check_port = $(2) $(call PORT_FLAGS,$(1)) $(WARNINGS) -O2 -Werror -nostdlib -r -o $(BUILD)/strict/$(1).o \
	$(wildcard $(patsubst %,target/%/*.c,monitor runtime ports/common ports/$(1)))

strict: strict-firmware
strict-firmware:
	@scripts/need arm riscv
	@mkdir -p $(BUILD)/strict
	@$(call check_port,cortex-m,arm-none-eabi-gcc -mthumb -mcpu=cortex-m0)
	@$(call check_port,cortex-m,arm-none-eabi-gcc -mthumb -mcpu=cortex-m3)
	@$(call check_port,cortex-m,arm-none-eabi-gcc -mthumb -mcpu=cortex-m3 $(ALL_LINKS) \
		-DVPMT_NODE_BUSES=2 -DVPMT_BUS_MEMBERS=8 -DVPMT_PROFILE=1)
	@$(call check_port,riscv,riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -misa-spec=2.2)
