/* What in two regions shows that they are not of one run. Nothing here relies on the moment of a
 * dump, or on a real clock having run while a debugger held its node. */
#ifndef HOST_COLLECT_DECODE_CONFLICT_H
#define HOST_COLLECT_DECODE_CONFLICT_H

#include "host/collect/decode/node.h"

/* Each of these gives a clause about the two, or NULL if they may well belong together. */

const char *conflict_of_kind(const struct decoded_node *a, const struct decoded_node *b);

/* For two that conflict_saw_simulation_end(). */
const char *conflict_of_length(const struct decoded_node *a, const struct decoded_node *b);

/* `b` is the neighbour that `a` recorded on that link. */
const char *conflict_on_link(const struct decoded_node *a, uint32_t link,
                             const struct decoded_node *b);

/* Whether the simulator froze the log as the run ended. */
bool conflict_saw_simulation_end(const struct decoded_node *node);

/* Whether the region has all the marks of an image from vpmt-net generate that met a neighbour. */
bool conflict_is_generated(const struct decoded_node *node);

#endif
