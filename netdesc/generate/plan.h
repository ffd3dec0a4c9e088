/* The plan of a firmware image: its nodes, programs, UARTs and memory. */
#ifndef NETDESC_GENERATE_PLAN_H
#define NETDESC_GENERATE_PLAN_H

#include "base/buffer.h"
#include "netdesc/generate/targets.h"

#define PLAN_INTERRUPT_STACK 3072
#define PLAN_MOST_MEMBERS 256 /* of a bus; its frames name a member in one byte */

struct plan {
    const struct net *net;
    const struct generate_request *request;
    uint32_t first, end; /* the image's nodes */
    char *here;          /* the current folder, with a slash */
    char *sources;       /* target/, as installed */
    char *folder;        /* of the output */
    char *board_code, *board_map;
    struct names programs; /* the compiler's arguments for each */
    uint32_t *program_of;  /* by index of settings; from 1 */
    uint32_t link_count;   /* the image's VPMT_LINKS, and so the number of the host's own port */
    uint32_t wired_uarts, bus_count; /* the most that any node has */
    size_t member_count;             /* and that any of their buses has */
    int64_t memory, below_reserves;  /* the most, and the least, that any node has */
    int64_t stack;
};

/* Free it even after a failure. */
bool plan_make(struct plan *plan, const struct net *net, const struct generate_request *request,
               struct error *error);
void plan_free(struct plan *plan);

/* The port on which a node prints. */
uint32_t plan_console(const struct plan *plan, uint32_t node);

/* NET_NONE if the port has none. */
uint32_t plan_uart(const struct plan *plan, uint32_t node, uint32_t port);

/* Whether the firmware opens that UART. */
bool plan_opens(const struct plan *plan, uint32_t node, uint32_t port);

/* Appends a line of a compiler's @file, which holds any text as it is. */
void plan_add_argument(struct buffer *arguments, const char *start, const char *rest);

void plan_write_nodes(const struct plan *plan, struct buffer *text);
void plan_write_wiring(const struct plan *plan, struct buffer *text);

#endif
