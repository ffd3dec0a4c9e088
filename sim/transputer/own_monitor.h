/* The region of a monitor that runs on the transputer itself. */
#ifndef SIM_TRANSPUTER_OWN_MONITOR_H
#define SIM_TRANSPUTER_OWN_MONITOR_H

#include "sim/transputer/cpu.h"

/* Its `size` is 0 if the chip has no such region. */
struct vpmt_config own_monitor_config(const struct cpu *cpu);

/* Gives the board a copy of the region, which must exist. The copy is told of a halt or an exit, as
 * the host learns of them from Error or the link. False if memory runs out. */
bool own_monitor_copy(const struct cpu *cpu, bool has_exited, struct arena *memory);

#endif
