/* The nodes behind a line, as they answer: who they are, their wires, and a route to each. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_NETWORK_H
#define HOST_COLLECT_SOURCES_SERIAL_NETWORK_H

#include "host/collect/sources/serial/copy.h"
#include "host/collect/sources/serial/exchange.h"

/* What one link leads to. */
struct probe {
    struct route route;
    struct peer *far; /* NULL if nothing answered */
    uint32_t far_port;
};

/* The steps of reading a region. Each needs the one before to know what to ask for. */
enum stage {
    STAGE_HEADER,
    STAGE_CURSORS,
    STAGE_LOGS,
    STAGE_SITES,
    STAGE_NAMES,
    STAGE_CHECK,
    STAGE_WHOLE
};

struct peer {
    struct network *network;
    uint32_t id;
    uint32_t version, ports, status, frozen; /* from its last reply */
    uint32_t reset_count;
    bool is_watched, was_reset; /* by --wait, and meanwhile */
    bool is_found, is_reached;  /* by the last discovery: it answered, and it has a route */
    struct route route;
    struct probe probes[VPMT_LINKS];

    struct copy copy;
    enum stage stage;
    uint32_t awaited;    /* bytes of this stage */
    const char *problem; /* why it cannot be read, or NULL */
};

typedef ARRAY(struct peer *) peer_list;

struct network {
    struct exchange exchange;
    struct harvest *harvest;
    peer_list peers;   /* all that ever answered */
    peer_list reached; /* the root, and then by depth */
    struct names ids;  /* in decimal; number n is peer n - 1 */
    uint32_t host_port;
};

void network_init(struct network *network, struct harvest *harvest, struct byte_line *line,
                  const struct source_options *options);
void network_free(struct network *network);

/* Sends the root a request, which need not be found yet. False if it does not answer. */
bool network_greet(struct network *network, enum vpmt_message_kind kind);

/* Finds the wiring afresh. False if not even the root answers. */
bool network_discover(struct network *network);

/* NULL if no node with the id has ever answered. */
struct peer *network_find(const struct network *network, uint32_t id);

/* Adds a request whose reply updates the peer's status. */
void network_ask(struct peer *peer, enum vpmt_message_kind kind);

/* Whether the far end of the link leads back here. If not, two nodes share the far end's id. */
bool network_wire_is_mutual(const struct peer *peer, uint32_t link);

#endif
