/* One QEMU machine, whose clock counts instructions. Each takes 32 ns, as at 48 MHz and 1.5 cycles.
 */
#ifndef TESTS_SUPPORT_ONE_BOARD_H
#define TESTS_SUPPORT_ONE_BOARD_H

#include <stdbool.h>

#define BOARD_IMAGE "fw/vpmt-firmware.elf"
#define BOARD_SAID "said.txt"

/* Builds BOARD_IMAGE from a description, whose program is that file of tests/e2e/programs. */
void board_build(const char *target, const char *program, const char *description);

/* What the UART of that number sends goes to BOARD_SAID. `options` are more of QEMU's. Gives the
 * source at which a collector finds its GDB server. */
const char *board_boot(bool is_riscv, const char *image, int uart, const char *options);

/* The same for BOARD_IMAGE and its console. */
const char *board_boot_built(const char *target, const char *options);

/* It suits a test's tear-down. */
int board_power_off(void **state);

#endif
