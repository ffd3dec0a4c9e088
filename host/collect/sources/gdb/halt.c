/* Servers halt the target as a client connects, and the protocol cannot say whether it ran before.
 * A few servers show it, each in its own way. With any other, it is taken to have run. */
#include "host/collect/sources/gdb/halt.h"

#include "base/array.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_LAST_TIMEOUT (3 * NS_PER_S)

enum { SIGNAL_INTERRUPT = 2 };

#define OPENOCD_FEATURES "qXfer:threads:read+;QStartNoAckMode+;vContSupported+"

/* Its halt on connecting shows as an interrupt, as does a user's. A breakpoint or step does not. */
static bool openocd_found_halted(struct gdb *gdb)
{
    const int signal = gdb_stop_signal(gdb);
    return signal >= 0 && signal != SIGNAL_INTERRUPT;
}

/* Before version 8, QEMU sends a stop packet unasked if our connection stopped the machine. */
static bool qemu_found_halted(struct gdb *gdb)
{
    const long major =
        gdb->was_stop_announced ? 0 : strtol(gdb_monitor(gdb, "info version"), NULL, 10);
    return major > 0 && major < 8;
}

/* pyOCD serves only Cortex-M, and leaves the causes of a halt in DFSR until it resumes the core. */
static bool pyocd_found_halted(struct gdb *gdb)
{
    enum { BREAKPOINT = 2, WATCHPOINT = 4, VECTOR_CATCH = 8 };
    const uint32_t dfsr = 0xE000ED30;
    struct error ignored;
    uint32_t causes;
    return gdb_read(gdb, dfsr, &causes, sizeof causes, &ignored) &&
           causes & (BREAKPOINT | WATCHPOINT | VECTOR_CATCH);
}

static const struct {
    const char *features; /* a server is known by these, in this order */
    bool (*found_halted)(struct gdb *gdb);
} servers[] = {
    {OPENOCD_FEATURES, openocd_found_halted},
    {"vContSupported+;multiprocess+", qemu_found_halted},
    {"QStartNoAckMode+;qXfer:threads:read+;QNonStop+", pyocd_found_halted},
};

/* OpenOCD can be set not to halt the target as we connect. False if it did, or is not OpenOCD. */
static bool halt_through_openocd(struct gdb *gdb)
{
    if (!strstr(gdb->features, OPENOCD_FEATURES))
        return false;
    const char *state = gdb_monitor(gdb, "[target current] curstate");
    const bool runs = strstr(state, "running") || strstr(state, "unknown");
    if (runs)
        gdb_monitor(gdb, "halt");
    return runs;
}

bool halt_target(struct gdb *gdb, struct error *error)
{
    if (halt_through_openocd(gdb) || gdb->is_lost)
        return !gdb->is_lost || gdb_fail_lost(gdb, error);
    if (!gdb_ask(gdb, "?", GDB_STOP, error))
        return false;
    /* With no signal, either it runs or the server does not know why it stopped. */
    if (gdb_stop_signal(gdb) <= 0 &&
        !(gdb_interrupt(gdb, error) && gdb_ask(gdb, "?", GDB_STOP, error)))
        return false;
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        if (strstr(gdb->features, servers[i].features))
            gdb->was_halted = servers[i].found_halted(gdb);
    return !gdb->is_lost || gdb_fail_lost(gdb, error);
}

bool halt_run_for(struct gdb *gdb, int64_t ns, struct error *error)
{
    if (!gdb_send(gdb, "c", GDB_STOP, error))
        return false;
    gdb->was_halted = gdb_await(gdb, ns, error); /* it has met a breakpoint */
    return gdb->was_halted || (gdb_interrupt(gdb, error) && gdb_await(gdb, gdb->timeout, error));
}

/* Detaching need not resume the target. A plain "c" does, but pyOCD then waits for the target to
 * stop and never sees that we have gone, so it gets non-stop mode. */
static bool resume(struct gdb *gdb, struct error *error)
{
    if (strstr(gdb->features, "QNonStop+") && gdb_ask(gdb, "QNonStop:1", GDB_REPLY, error) &&
        strcmp(buffer_text(&gdb->reply), "OK") == 0)
        return gdb_ask(gdb, "vCont;c", GDB_REPLY, error);
    return gdb_ask(gdb, "c", GDB_ACK, error);
}

bool halt_release(struct gdb *gdb)
{
    struct error ignored;
    if (gdb->was_halted)
        return true;
    /* A server that is only slow would drop the request, if we hung up before it had caught up. */
    if (gdb->is_lost && gdb->has_answered) {
        gdb->timeout = MAX(gdb->timeout, LEAST_LAST_TIMEOUT);
        gdb_await(gdb, gdb->timeout, &ignored);
    }
    if (!gdb->is_lost)
        return resume(gdb, &ignored);
    gdb_send(gdb, "c", GDB_ACK, &ignored);
    return !gdb->has_answered;
}
