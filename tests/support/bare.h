/* Firmware from tests/e2e/programs/bare/, built in many ways and run under QEMU. */
#ifndef TESTS_SUPPORT_BARE_H
#define TESTS_SUPPORT_BARE_H

#include "tests/support/loopback.h"

#include <stdbool.h>
#include <stddef.h>

enum bare_chip { BARE_M0, BARE_M3, BARE_M4F, BARE_RV32, BARE_CHIP_COUNT };

struct bare_build {
    enum bare_chip chip;
    bool is_clang;
    const char *level; /* such as "-O2" */
};

/* With VPMT_ALL_BUILDS set, each chip with each compiler at -O0, -O2 and -Os; otherwise a third of
 * those, which has each chip with each compiler. False beyond the last. */
bool bare_build_at(size_t index, struct bare_build *build);

/* It lasts until the next call. */
const char *bare_name(struct bare_build build);

/* `more` is flags and files for a shell, in which $0 is the source tree and $B that folder. The
 * first leaves objects, and the second links the program with start.c as bare.elf. */
void bare_compile(struct bare_build build, const char *more);
void bare_link(struct bare_build build, const char *program, const char *more);

/* Starts QEMU, and gives the source for its GDB server. The chardev "port" leads to `serial`,
 * which may be NULL. `options` begin with the program, and end with NULL. */
const char *bare_run(const char *const *options, const struct listener *serial);
const char *bare_start(struct bare_build build, bool is_halted);

/* A tear-down, which a test may also call. */
int bare_stop(void **state);

#endif
