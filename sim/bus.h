/* A line that several nodes share. It carries one transfer at a time, first come first served.
 * Like a link, it holds its own copy of the bytes. */
#ifndef SIM_BUS_H
#define SIM_BUS_H

#include "sim/link.h"

#include <vpmt/monitor.h>

struct bus_queue {
    struct bus_end *first, *last;
};

struct bus_end {
    struct bus *bus;
    uint32_t node, number; /* of the link on that node */
    const struct link_user *user;
    void (*use_changed)(void *context, uint32_t number, enum vpmt_bus_use use);

    struct buffer output;
    size_t output_sent, output_left;
    struct bus_end *receiver;
    enum vpmt_bus_use use;
    struct bus_end *next[2]; /* among the receiver's senders, and among those ready for the line */

    struct buffer input;
    size_t input_left;
    struct bus_end *sender;   /* of the input's bytes so far; NULL before the first */
    struct bus_queue senders; /* that wait for this node */
    bool is_matched;          /* with the first of those, which is ready for the line or holds it */
};

struct bus {
    struct timer timer;
    struct engine *engine;
    int64_t bits_per_second, latency_ns;
    struct bus_queue ready; /* the first holds the line */
    size_t crossing;        /* bytes on the line */
};

/* The caller sets the fields from `engine` to `latency_ns` and clears the rest; and in each end,
 * those up to `use_changed`. */
bool bus_open(struct bus *bus);
void bus_free_end(struct bus_end *end);

/* Each end has one transfer at a time in each direction. False if memory runs out. */
bool bus_send(struct bus_end *sender, struct bus_end *receiver, const void *data, size_t size);
void bus_receive(struct bus_end *receiver, size_t size);

/* Gives the bytes of an input that is done. Call it before the next input. False if memory ran
 * out. */
bool bus_take(struct bus_end *receiver, void *data);

bool bus_has_input(const struct bus_end *receiver);

/* That end's node has stopped. Bytes that are on the line still arrive. */
void bus_withdraw(struct bus_end *end);

#endif
