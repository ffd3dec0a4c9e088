/* After the run, the network's wires as serial lines and its buses as half-duplex ones, with the
 * real agent on every monitored node. The caller is the host. All of it is in simulated time, and
 * repeats exactly. */
#ifndef SIM_SERIAL_LINES_H
#define SIM_SERIAL_LINES_H

#include "sim/network.h"

#define LINES_DEFAULT_BAUD 115200

/* What is heard on a bus while two drivers are on. Real lines do all three. */
enum collision { COLLISION_GARBLES, COLLISION_SILENCES, COLLISION_FAVOURS_FIRST };

struct line_options {
    int64_t baud;      /* of the host's line; a byte takes ten bits */
    int64_t link_baud; /* of the lines between nodes, or 0 for the same */
    double loss;       /* the chance that a byte is dropped, for each receiver */
    double noise;      /* the chance that one of its bits flips */
    double console;    /* the chance that the root prints a line of text before a byte */
    uint64_t seed;
    enum collision collision;
    bool lacks_echo; /* on a bus, a receiver is off while its own driver is on */
};

struct lines;

/* Time goes on from the network's. The network and the options must outlive the lines; the options
 * may change meanwhile. NULL on failure. */
struct lines *lines_create(const struct network *network, const struct line_options *options,
                           struct error *error);
void lines_free(struct lines *lines);

/* From now on the node neither answers nor forwards. */
void lines_kill(struct lines *lines, uint32_t node);

/* From now on the driver of that link, which is on a bus, ignores its enable pin. */
void lines_stick_driver(struct lines *lines, uint32_t node, uint32_t link, bool is_on);

/* The node's firmware sends bytes of its own on the link. False if its queue has no room. */
bool lines_say(struct lines *lines, uint32_t node, uint32_t link, const void *bytes, size_t size);

/* Queues bytes for the cable. False if memory runs out. */
bool lines_write(struct lines *lines, const void *bytes, size_t size);

/* Lets time pass until a byte has come over the cable, or until `until_ns`; false then. */
bool lines_read(struct lines *lines, uint8_t *byte, int64_t until_ns);

int64_t lines_now(const struct lines *lines);

/* How many bytes have been sent on a bus while another driver was on. */
uint64_t lines_collisions(const struct lines *lines);

/* Whether any byte is still on its way. */
bool lines_are_busy(const struct lines *lines);

#endif
