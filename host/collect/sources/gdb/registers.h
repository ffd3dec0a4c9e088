/* A halted target's registers, found by the description that its server gives. */
#ifndef HOST_COLLECT_SOURCES_GDB_REGISTERS_H
#define HOST_COLLECT_SOURCES_GDB_REGISTERS_H

#include "host/collect/sources/gdb/gdb.h"

/* The low word of the program counter; 0 if the server does not tell. See `is_lost` afterwards. */
uint32_t registers_read_pc(struct gdb *gdb);

#endif
