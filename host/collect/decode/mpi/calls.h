/* Turns a rank's calls into messages, collectives and named states. */
#ifndef HOST_COLLECT_DECODE_MPI_CALLS_H
#define HOST_COLLECT_DECODE_MPI_CALLS_H

#include "host/collect/decode/mpi/job.h"
#include "host/trace/file/writer.h"

/* Does nothing for a node that is no rank. */
bool calls_write(struct trace_writer *writer, struct job *job, const struct run *run, uint32_t node,
                 struct error *error);

struct state_finder {
    const struct rank *rank; /* NULL for a node that is no rank */
    uint32_t next;
};

/* The value for the idle span that a return at `ticks` ended. Ask in order of time. */
uint32_t calls_state_until(struct state_finder *finder, uint64_t ticks);

/* The value for the idle span in which the log ends. */
uint32_t calls_last_state(const struct state_finder *finder);

#endif
