/* A halted target's registers, found by the description that its server gives. */
#ifndef HOST_COLLECT_SOURCES_GDB_REGISTERS_H
#define HOST_COLLECT_SOURCES_GDB_REGISTERS_H

#include "host/collect/region/stacks.h"
#include "host/collect/sources/gdb/gdb.h"

/* The low word of the program counter; 0 if the server does not tell. See `is_lost` afterwards. */
uint32_t registers_read_pc(struct gdb *gdb);

/* Whether a Cortex-M is in a handler, and the server does not give the process stack pointer. */
bool registers_hide_task(struct gdb *gdb);

/* Those of a Cortex-M or an RV32, as far as the server tells. Gives the stack pointer, or else 0.
 */
uint32_t registers_read_core(struct gdb *gdb, struct raw_core *core);

#endif
