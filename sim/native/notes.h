/* Sentences for the report, a line each, on where a run may differ from one on real nodes. Each
 * function adds nothing if there is nothing to say. */
#ifndef SIM_NATIVE_NOTES_H
#define SIM_NATIVE_NOTES_H

#include "sim/native/node.h"

/* `called` are the library functions that went uncosted. */
void notes_on_calls(struct buffer *notes, const struct names *called);

void notes_on_uncounted(struct buffer *notes, const char *source, const struct names *functions);

/* `nodes` are all the net's. */
void notes_on_nodes(struct buffer *notes, const struct net *net, const struct node *nodes);

#endif
