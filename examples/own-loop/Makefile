# make run, and in another terminal: vpmt-collect tcp:127.0.0.1:4000 --elf sampler.elf
# With DEFINES=-DCRASH_AT=50 it ends in a HardFault, and with -DHANG_AT=50 it hangs in a job. With
# -DBUS_ID=5 it answers as node 5 of a bus, and with -DPROFILE it samples where it runs.
VPMT ?= ../../target
ELF ?= sampler.elf

.PHONY: image run
image:
	arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -std=c99 -Os -g -Wall -Wextra -ffreestanding \
		-ffunction-sections -Wl,--gc-sections -nostdlib -T sampler.ld $(DEFINES) \
		-I"$(VPMT)/include" -I"$(VPMT)/ports/cortex-m" *.c "$(VPMT)"/monitor/*.c -lgcc -o "$(ELF)"

run: image
	qemu-system-arm -M mps2-an385 -nodefaults -display none -nic none -icount shift=6 \
		-kernel "$(ELF)" -serial stdio -serial tcp:127.0.0.1:4000,server=on,wait=off \
		-gdb tcp:127.0.0.1:3333
