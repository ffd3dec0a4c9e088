/* One direction of a wire: a stream of bytes that takes time to cross. It holds its own copy of
 * them, and knows nothing of the nodes but how to tell them of progress. */
#ifndef SIM_LINK_H
#define SIM_LINK_H

#include "base/buffer.h"
#include "sim/engine.h"

#include <vpmt/region.h>

/* The sender on a buffered link waits only when it is this far ahead of the receiver. */
#define LINK_BUFFER_BYTES (16U << 20)

struct link_user {
    /* `bytes` more of a transfer are done. Receiving 0 bytes means that input is waiting. */
    void (*moved)(void *context, enum vpmt_direction direction, uint32_t number, size_t bytes);
    void *context;
};

struct link_end {
    const struct link_user *user;
    uint32_t number; /* of the link on that node */
    size_t left;     /* of its transfer */
    int64_t from;    /* if unbuffered, an end may start a transfer as of this later time */
};

struct byte_queue {
    struct buffer bytes;
    size_t taken;
};

struct link {
    struct timer timer;
    struct engine *engine;
    int64_t bits_per_second, latency_ns;
    bool is_buffered;
    struct link_end ends[2]; /* by enum vpmt_direction */
    struct byte_queue data;
    struct byte_queue messages; /* if buffered, those behind the one that is crossing */
    size_t crossing;            /* bytes on the wire */
    size_t arrived;             /* if buffered, bytes at the far end that no input has claimed */
};

/* The caller sets the fields from `engine` to `ends`, and clears the rest. */
bool link_open(struct link *link);
void link_free(struct link *link);

/* How long the bytes take at that speed. */
int64_t line_time(int64_t bits_per_second, size_t bytes);

/* Each end has one transfer at a time. False if memory runs out. */
bool link_send(struct link *link, const void *data, size_t size);
void link_receive(struct link *link, size_t size);

/* Gives the bytes of an input that is done. Call it before the next input. */
void link_take(struct link *link, void *data, size_t size);

bool link_has_input(const struct link *link);

/* That end's node has stopped. Bytes that are on the wire or in its buffer still arrive. */
void link_withdraw(struct link *link, enum vpmt_direction direction);

/* On an unbuffered link, that end takes back what has not yet arrived, and may begin anew. */
void link_abort(struct link *link, enum vpmt_direction direction);

#endif
