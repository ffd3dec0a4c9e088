/* Turns the job's calls into messages, collectives and named states: its call_reader. */
#ifndef HOST_COLLECT_DECODE_MPI_CALLS_H
#define HOST_COLLECT_DECODE_MPI_CALLS_H

#include "host/collect/decode/mpi/rank.h"

uint32_t calls_idle_state(const struct call_reader *reader, uint32_t node, struct call_cursor *next,
                          uint64_t from, uint64_t to);

/* A rank's first thread stands for them all. */
bool calls_write(struct call_reader *reader, struct trace_writer *writer, struct run *run,
                 uint32_t node);

#endif
