/* Halts a target while it is read, and leaves it as it was found. */
#ifndef HOST_COLLECT_SOURCES_GDB_HALT_H
#define HOST_COLLECT_SOURCES_GDB_HALT_H

#include "host/collect/sources/gdb/gdb.h"

/* Sets `was_halted` if the server shows that the target did not run when we came. */
bool halt_target(struct gdb *gdb, struct error *error);

/* Lets the target run for that long, and halts it again. */
bool halt_run_for(struct gdb *gdb, int64_t ns, struct error *error);

/* Call it before gdb_close(), after a failure too. False if the target may have been left halted
 * though it ran before. */
bool halt_release(struct gdb *gdb);

#endif
