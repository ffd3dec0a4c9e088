/* Turns a node's event log into the events of a trace. */
#ifndef HOST_COLLECT_OUTPUT_EVENTS_H
#define HOST_COLLECT_OUTPUT_EVENTS_H

#include "host/collect/decode/site_texts.h"
#include "host/trace/file/writer.h"

/* The records of a checked region. The oldest is number 0. */
uint32_t events_count(const struct region *region);
const uint8_t *events_record(const struct region *region, uint32_t number);

/* Sets the node's `events_from` and `events_to`. */
void events_find_range(struct run_node *node, const struct member *member, int64_t duration);

/* The reader adds the events' names and places to the run's texts. */
bool events_write(struct trace_writer *writer, const struct run *run, struct site_reader *reader,
                  uint32_t node, struct error *error);

#endif
