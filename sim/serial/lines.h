/* After the run, the network's wires as serial lines, with the real agent on every monitored node.
 * The caller is the host. All of it is in simulated time, and repeats exactly. */
#ifndef SIM_SERIAL_LINES_H
#define SIM_SERIAL_LINES_H

#include "sim/network.h"

#define LINES_DEFAULT_BAUD 115200

struct line_options {
    int64_t baud;      /* of the host's line; a byte takes ten bits */
    int64_t link_baud; /* of the lines between nodes, or 0 for the same */
    double loss;       /* the chance that a byte is dropped, on each line */
    double noise;      /* the chance that one of its bits flips */
    double console;    /* the chance that the root prints a line of text before a byte */
    uint64_t seed;
};

struct lines;

/* Time goes on from the network's. The network and the options must outlive the lines; the options
 * may change meanwhile. NULL on failure. */
struct lines *lines_create(const struct network *network, const struct line_options *options,
                           struct error *error);
void lines_free(struct lines *lines);

/* From now on the node neither answers nor forwards. */
void lines_kill(struct lines *lines, uint32_t node);

/* Queues bytes for the root. False if memory runs out. */
bool lines_write(struct lines *lines, const void *bytes, size_t size);

/* Lets time pass until a byte has come from the root, or until `until_ns`; false then. */
bool lines_read(struct lines *lines, uint8_t *byte, int64_t until_ns);

int64_t lines_now(const struct lines *lines);

/* Whether any byte is still on its way. */
bool lines_are_busy(const struct lines *lines);

#endif
