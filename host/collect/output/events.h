/* Turns a node's event log into the events of a trace. */
#ifndef HOST_COLLECT_OUTPUT_EVENTS_H
#define HOST_COLLECT_OUTPUT_EVENTS_H

#include "host/collect/decode/site_texts.h"
#include "host/trace/file/writer.h"

/* The reader adds the events' names and places to the run's texts. */
bool events_write(struct trace_writer *writer, const struct run *run, struct site_reader *reader,
                  uint32_t node, struct error *error);

#endif
