/* Turns a node's two logs into the spans of a trace. */
#ifndef HOST_COLLECT_OUTPUT_TRACKS_H
#define HOST_COLLECT_OUTPUT_TRACKS_H

#include "host/collect/decode/node_table.h"

/* A record that ends within `slack` of the run's end reaches it: clocks can tell no better. */
bool tracks_write(struct trace_writer *writer, const struct node_table *table, uint32_t node,
                  int64_t duration, int64_t slack, struct error *error);

#endif
