/* A monitor that runs on the transputer itself. */
#ifndef SIM_TRANSPUTER_OWN_MONITOR_H
#define SIM_TRANSPUTER_OWN_MONITOR_H

#include "sim/transputer/cpu.h"

struct own_monitor {
    const uint8_t *region; /* in the chip's memory; NULL if it has none */
    uint32_t size, id;
    uint32_t watchdog; /* the workspace of its second process, or NOT_PROCESS */
};

struct own_monitor own_monitor_find(struct cpu *cpu);

/* Call it when a process of high priority has left the processor. The first to sleep once there is
 * a region is the one that opened it, and becomes the `sampler`. */
void own_monitor_notice(struct cpu *cpu);

#endif
