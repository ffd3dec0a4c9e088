/* A GDB server on loopback, with the quirks and faults of real ones. */
#ifndef TESTS_SUPPORT_GDB_SERVER_H
#define TESTS_SUPPORT_GDB_SERVER_H

#include "tests/support/loopback.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vpmt/region.h>

/* The server that it imitates. A stub does not halt the target as a client connects. */
enum gdb_server_kind {
    LIKE_A_STUB,
    LIKE_OPENOCD,
    LIKE_OPENOCD_THAT_LETS_RUN,
    LIKE_QEMU_7,
    LIKE_QEMU_8,
    LIKE_PYOCD,
    SERVER_KIND_COUNT
};

struct gdb_server {
    uint8_t *memory;
    uint64_t base;
    size_t size;
    size_t packet_size; /* 0: it states none, and takes 256 */
    enum gdb_server_kind kind;

    unsigned wrong_every; /* every nth read has a wrong bit, never the same as the last */
    unsigned most_reads;  /* then it hangs up; 0 for no limit */
    unsigned slow_read;   /* the reply to this one is held until `stall` has returned */
    void (*stall)(void);

    struct vpmt_region *ticking; /* counts a tick whenever the target is resumed; may be NULL */
    void (*run)(void);           /* called then too; may be NULL */
    uint32_t pc;                 /* with 0, it describes no registers */
    bool is_risc_v;              /* or else a Cortex-M */
    bool lacks_p;                /* it gives the registers only all together */
    bool is_at_breakpoint;
    bool is_persistent; /* it takes more than one connection */
    /* Stop packets, console text, run lengths, escapes, short reads and damaged packets. */
    bool is_awkward;

    /* What happened; valid after gdb_server_finish(). A test may set the first beforehand. */
    bool is_halted, has_read_while_running;
    bool is_stuck; /* it would serve no other client */
    unsigned reads, resumes;
    size_t bytes_read;

    struct listener listener;
    pthread_t thread;
};

/* Returns the source to give vpmt-collect. */
const char *gdb_server_start(struct gdb_server *server);
void gdb_server_finish(struct gdb_server *server);

#endif
