/* The Reset, Analyse and Error lines of a row of transputers, and the port that drives them. */
#ifndef SIM_TRANSPUTER_SUBSYSTEM_H
#define SIM_TRANSPUTER_SUBSYSTEM_H

#include "sim/transputer/cpu.h"

struct subsystem {
    struct cpu *cpus;
    size_t count;
    const struct cpu *spared; /* not on these lines; may be NULL */
    bool is_reset, is_analysed;
};

void subsystem_drive(struct subsystem *subsystem, bool is_reset, bool is_analysed);
bool subsystem_has_error(const struct subsystem *subsystem);

/* The `use_port` of the transputer that has the port. */
bool subsystem_use_port(struct subsystem *subsystem, uint32_t address, uint32_t *word,
                        bool is_write);

#endif
