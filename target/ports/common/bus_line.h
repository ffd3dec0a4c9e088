/* A UART on a bus, and the rules for when the node may talk. Call these under the lock. */
#ifndef VPMT_BUS_LINE_H
#define VPMT_BUS_LINE_H

#include <vpmt/bus.h>

/* Times are those of vpmt_uptime(), at a tick. */
struct vpmt_line {
    struct vpmt_bus_port port;
    uint32_t uart;
    uint64_t now, quiet_since;
    uint64_t held_until; /* for the collector */
    uint64_t wary_until; /* someone talks without listening first */
    int was_used;        /* since the last tick */
    int is_in_frame;
    int is_answering; /* what is queued was called for by the frame that has just ended */
};

void vpmt_line_open(struct vpmt_line *line, uint32_t link);
void vpmt_line_feed(struct vpmt_line *line, uint8_t byte);
void vpmt_line_tick(struct vpmt_line *line, uint64_t now);

/* Whether to queue a frame that nobody has asked for. A lower `turn` gets the line sooner. */
int vpmt_line_is_free(const struct vpmt_line *line, uint32_t turn);

/* Moves what is queued to the UART, once the line allows it. */
void vpmt_line_send(struct vpmt_line *line);

#endif
