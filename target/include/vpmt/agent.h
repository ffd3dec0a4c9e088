/* The collection agent: it answers the host, and forwards for the nodes behind it.
 *
 * It owns no peripheral and never waits. Feed it the bytes that arrive on each port, and send the
 * bytes that polling gives. It sends nothing unasked. Calls on one agent must not interrupt each
 * other; the call that completes a frame takes up to about 10,000 instructions.
 * For a port on a shared line such as RS-485, see <vpmt/bus.h>. */
#ifndef VPMT_AGENT_H
#define VPMT_AGENT_H

#include <vpmt/monitor.h>
#include <vpmt/wire.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A frame that finds no room is dropped, and the host asks again, so no queue ever blocks. */
#define VPMT_QUEUE_BYTES (3 * VPMT_FRAME_BYTES)

struct vpmt_agent_port {
    uint16_t first, queued;
    uint32_t sync_rounds; /* still to do */
    /* Set by <vpmt/bus.h>: sees each of the agent's messages, and says whether it may be sent. */
    int (*admits)(struct vpmt_agent_port *port, const uint8_t *message, size_t size);
    struct vpmt_frame incoming;
    uint8_t queue[VPMT_QUEUE_BYTES];
};

/* Clear the agent and its ports, then set the first fields. */
struct vpmt_agent {
    vpmt_monitor *monitor; /* if NULL, the agent only carries the firmware's messages */
    struct vpmt_agent_port *ports[VPMT_PORTS]; /* NULL where there is none */

    /* Optional: takes each message of kind VPMT_FIRST_USER_KIND or above. */
    void (*deliver)(struct vpmt_agent *agent, uint32_t port, const uint8_t *message, size_t size);

    /* Set when the host has re-armed the monitor, for firmware that wants to start again too. */
    uint32_t was_rearmed;

    uint32_t upstream; /* where the last forwarded request came from */
    uint32_t freeze_tag, rearm_tag;

    /* Optional: serves VPMT_ASK_STACK in place of <vpmt/stacks.h>. It gives all `count` bytes, at
     * most VPMT_MOST_DATA, or returns 0. */
    int (*read_stack)(struct vpmt_agent *agent, uint32_t stack, uint32_t offset, uint8_t *bytes,
                      uint32_t count);
};

void vpmt_agent_feed(struct vpmt_agent *agent, uint32_t port, const void *bytes, size_t size);

/* Takes up to `room` bytes that are to be sent on the port, and returns how many. */
size_t vpmt_agent_poll(struct vpmt_agent *agent, uint32_t port, void *bytes, size_t room);

/* Queues bytes as they are: a frame from vpmt_frame_seal(), or console text. All of them or, if
 * there is no room, none, in which case it returns 0. */
int vpmt_agent_queue(struct vpmt_agent *agent, uint32_t port, const void *bytes, size_t size);

/* Starts a few clock exchanges with the neighbour on a wire. Call it with VPMT_SYNC_BEFORE before
 * the program starts, so that drift can be measured; again if `sync_rounds` does not reach 0. */
void vpmt_agent_sync(struct vpmt_agent *agent, uint32_t link, enum vpmt_sync_phase phase);

#ifdef __cplusplus
}
#endif

#endif
