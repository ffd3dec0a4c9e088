/* The nodes behind a line, as they answer: who they are, their wires and buses, and a route to
 * each. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_REMOTE_NET_H
#define HOST_COLLECT_SOURCES_SERIAL_REMOTE_NET_H

#include "base/id_map.h"
#include "host/collect/sources/serial/roll_call.h"
#include "host/collect/sources/serial/snapshot.h"

struct remote_bus {
    member_list members; /* by id; the node that relayed the roll call is among them */
};

/* What one link leads to. */
struct link_probe {
    struct route route;
    struct peer *far;  /* over a wire; NULL if nothing answered */
    uint32_t far_port; /* NET_NONE for a port that is no link */
    const struct remote_bus *bus;
};

/* The steps of reading a region. Each needs the one before to know what to ask for. */
enum stage {
    STAGE_HEADER,
    STAGE_SECTIONS,
    STAGE_HEADS, /* of the profile and the stacks */
    STAGE_LOGS,
    STAGE_SNAPSHOT,
    STAGE_SITES,
    STAGE_NAMES,
    STAGE_CHECK,
    STAGE_WHOLE
};

struct peer {
    struct remote_net *remote;
    uint32_t id;
    uint32_t version, links, buses, status, frozen, capabilities; /* from its last reply */
    uint32_t reset_count;
    bool is_watched, was_reset; /* by --wait, and meanwhile */
    bool is_found, is_reached;  /* by the last discovery: it answered, and it has a route */
    struct route route;
    struct link_probe probes[NET_LINKS];
    const struct peer *references[NET_LINKS]; /* on a bus: whose clock it last compared */

    struct snapshot snapshot; /* by --wait */
    struct region_copy copy;
    enum stage stage;
    uint32_t awaited;    /* bytes of this stage */
    const char *problem; /* why it cannot be read, or NULL */
};

typedef ARRAY(struct peer *) peer_list;

/* Set `raw`, call exchange_init(), and clear the rest. */
struct remote_net {
    struct exchange exchange;
    struct raw_regions *raw;
    peer_list peers;   /* all that ever answered */
    peer_list reached; /* the root, or the members of the host's bus, and then by depth */
    struct id_map ids; /* to indexes in `peers` */
    ARRAY(struct remote_bus *) buses;
    const struct remote_bus *host_bus; /* NULL unless the cable is on one */
    uint32_t host_port;                /* of the root */
    enum vpmt_message_kind greeting;
};

void remote_net_free(struct remote_net *remote);

/* Forgets the wiring, and finds who is on the cable: the root, or the members of a bus. False if
 * there is nobody. `kind` is VPMT_ASK_STATUS, or VPMT_ASK_FREEZE to freeze each node that is met.
 */
bool remote_net_greet(struct remote_net *remote, enum vpmt_message_kind kind);

/* After the greeting, finds the rest. False if the exchange has stopped. */
bool remote_net_explore(struct remote_net *remote);

/* NULL if no node with the id has ever answered. */
struct peer *remote_net_find(const struct remote_net *remote, uint32_t id);

/* The peer that is that member of the bus; NULL if the member's id stands for another node. */
struct peer *remote_net_member(const struct remote_net *remote, const struct remote_bus *bus,
                               const struct member *member);

/* Adds a request whose reply updates the peer's status. */
void remote_net_ask(struct peer *peer, enum vpmt_message_kind kind);

/* Whether the far end of the link leads back here. If not, two nodes share the far end's id. */
bool remote_net_wire_is_mutual(const struct peer *peer, uint32_t link);

#endif
