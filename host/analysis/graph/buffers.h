/* Buffered wires. Each has a chain of its own, with a step for each message's arrival. */
#ifndef HOST_ANALYSIS_GRAPH_BUFFERS_H
#define HOST_ANALYSIS_GRAPH_BUFFERS_H

#include "host/analysis/graph/builder.h"

/* For the call that has just begun on the output. */
void buffer_send(struct builder *builder, struct lane *output);

/* The step at which the input's next data arrived, which was just at `time` if `was_awaited`, and
 * else by then. `last` gets the send that it came from. 0 if no send is on record. */
uint32_t buffer_receive(struct builder *builder, struct lane *input, struct node *node,
                        int64_t time, bool was_awaited, struct sent *last);

#endif
