/* Sends a boot file down the host link, and joins the link to an iserver. */
#ifndef SIM_TRANSPUTER_HOST_BOOT_H
#define SIM_TRANSPUTER_HOST_BOOT_H

#include "sim/transputer/host/iserver.h"
#include "sim/transputer/machine.h"

struct boot_result {
    size_t taken;    /* of the boot file's bytes */
    size_t stray;    /* bytes at the end that made no whole request */
    size_t untaken;  /* bytes of the last reply, which the host was still sending */
    bool has_exited; /* for machine_conclude() */
};

/* Serves until the run ends, or the guest exits or has no input. `progress` is the machine's. */
bool boot_and_serve(struct machine *machine, const struct buffer *file, struct iserver *server,
                    struct progress *progress, struct boot_result *result, struct error *error);

#endif
