/* Pairs sends with receives as MPI does: in order, for each sender, receiver, channel and tag. */
#ifndef HOST_FORMATS_IMPORT_MATCHER_H
#define HOST_FORMATS_IMPORT_MATCHER_H

#include "host/formats/import/builder.h"

/* One side of a message. */
struct message_side {
    struct event event; /* its peer is the other side's process; NET_NONE leaves it out */
    uint32_t node;
    uint32_t process; /* the node that stands for all the threads of this one's rank */
};

/* In the order in which each node posted them. */
typedef ARRAY(struct message_side) side_list;

/* Pairs the sides and adds them to the builder. Gives the number that found no partner. */
size_t matcher_pair(side_list *sides, struct trace_builder *builder);

#endif
