/* A port of the agent on a bus: a half-duplex line that many nodes share, such as RS-485.
 *
 * There the agent speaks only when asked, and ignores its own echo and what is meant for others.
 * Use these calls for such a port, in place of vpmt_agent_feed() and vpmt_agent_poll(). They must
 * not interrupt each other, nor the agent's. Firmware that never calls them does not link them. */
#ifndef VPMT_BUS_H
#define VPMT_BUS_H

#include <vpmt/agent.h>

#ifdef __cplusplus
extern "C" {
#endif

struct vpmt_bus_port {
    /* Optional: switches the transceiver's driver. It starts off. */
    void (*drive)(struct vpmt_bus_port *bus, int is_on);

    struct vpmt_agent *agent;
    uint32_t link;
    uint32_t is_driving;

    uint32_t asked; /* the tag of the request that the node may still reply to, or 0 */

    /* The last request that the node put on the bus. */
    uint32_t relayed, relayed_size;
    uint32_t is_comparing;
    enum vpmt_sync_phase phase;
    struct vpmt_sync sync;

    /* The last roll call. */
    uint32_t call, is_dismissed;
    uint32_t mark, throws;

    struct vpmt_agent_port port;
};

/* Makes it the agent's port on that link. Clear it first, and set `drive`. */
void vpmt_bus_join(struct vpmt_bus_port *bus, struct vpmt_agent *agent, uint32_t link);

/* Feed it all that the UART receives. The firmware's own frames go to the agent's `deliver`,
 * whoever sent them, and so does their echo. It returns the kind of the last sound frame that the
 * bytes completed, or 0, for firmware that wants to leave the line to the collector. */
uint32_t vpmt_bus_feed(struct vpmt_bus_port *bus, const void *bytes, size_t size);

/* Takes up to `room` bytes to send, and returns how many. It switches the driver on before it gives
 * the first. The firmware's own bytes can go the same way, through vpmt_agent_queue(). */
size_t vpmt_bus_poll(struct vpmt_bus_port *bus, void *bytes, size_t room);

/* Call when all that was polled has left the UART's shift register: on "transmission complete",
 * which comes a byte later than "room to send". Unless more is queued, it switches the driver off.
 * It does no harm to call it whenever the UART is idle. */
void vpmt_bus_sent(struct vpmt_bus_port *bus);

#ifdef __cplusplus
}
#endif

#endif
