/* What the files that run a node on a board share. */
#ifndef VPMT_PORTS_INTERNAL_H
#define VPMT_PORTS_INTERNAL_H

#include "board.h"
#include "chip.h"
#include "firmware.h"
#include "image.h"

#include <vpmt/port.h>

#define VPMT_MILLISECOND UINT64_C(1000)

struct vpmt_this_node {
    const struct vpmt_firmware_node *setup;
    struct vpmt_runtime runtime;
    struct vpmt_agent agent;
    int keeps_log;       /* from before a reset, and so runs no program */
    int has_heard_rearm; /* on a bus, since the last tick */
    uint64_t began;
    volatile uint32_t in_helpers; /* of libgcc, where the link register may not tell for whom */
};

extern struct vpmt_this_node vpmt_this;

static inline int vpmt_is_on_bus(uint32_t port)
{
    return VPMT_NODE_BUSES > 0 && port < VPMT_LINKS &&
           vpmt_this.setup->config.peers[port] == VPMT_ON_BUS;
}

static inline size_t vpmt_least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Microseconds since reset. */
uint64_t vpmt_uptime(void);

void vpmt_open_stacks(vpmt_monitor *monitor);

void vpmt_enter_process(struct vpmt_process *first) __attribute__((noreturn));

/* The process has overflowed its stack, and so may have used all those below. */
void vpmt_widen_stack(struct vpmt_process *process);

void vpmt_start_sampling(void);

/* Sleeps until an interrupt has been served. */
void vpmt_pause(void);

/* Text in a buffer, which `flush`, if there is one, empties when it is full. */
struct vpmt_text {
    char bytes[64];
    uint32_t size;
    void (*flush)(struct vpmt_text *text);
};

void vpmt_format(struct vpmt_text *text, const char *format, va_list arguments);

/* Prints on the console. */
void vpmt_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- Call the rest under the lock. ---- */

void vpmt_open_ports(void);

/* Moves bytes between the UARTs and the agent, and does what the tick has made due. */
void vpmt_serve(void);
void vpmt_send_queued(void);

/* Programs' data on a link that is on a wire. */
void vpmt_link_deliver(uint32_t link, const uint8_t *message, size_t size);
void vpmt_link_output(uint32_t link, const void *data, size_t size);
void vpmt_link_input(uint32_t link, void *data, size_t size);
int vpmt_link_has_input(uint32_t link);

/* Sends again what has had no answer. */
void vpmt_link_retry(uint32_t link, uint64_t now);

enum vpmt_neighbour_state { VPMT_NOT_MET, VPMT_MET_UNMONITORED, VPMT_MET_MONITORED };
enum vpmt_neighbour_state vpmt_link_neighbour(uint32_t link);

/* The same and more, for a link that is on a bus. */
void vpmt_bus_link_open(uint32_t link);
void vpmt_bus_link_feed(uint32_t link, uint8_t byte);
void vpmt_bus_link_send_queued(uint32_t link);
void vpmt_bus_link_tick(uint32_t link, uint64_t now);
void vpmt_bus_link_deliver(uint32_t link, const uint8_t *message, size_t size);
int vpmt_bus_link_has_met(uint32_t link);
void vpmt_bus_link_output(uint32_t link, uint32_t peer, const void *data, size_t size);
void vpmt_bus_link_input(uint32_t link, void *data, size_t size);
int vpmt_bus_link_has_input(uint32_t link);

#endif
