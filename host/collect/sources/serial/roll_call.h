/* Finds the members of a bus.
 *
 * Replies that collide may come as noise, as silence or as one clean reply, so nothing is concluded
 * from any one try. Members reply by chance, each that is heard is dismissed, and the call ends
 * after so many silent tries that a member would hardly have been missed. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_ROLL_CALL_H
#define HOST_COLLECT_SOURCES_SERIAL_ROLL_CALL_H

#include "host/collect/sources/serial/exchange.h"

struct member {
    struct agent_status status; /* of the relay, only the id and the port */
    bool is_relay;              /* it put the call on the bus */
    bool is_addressable;        /* a request for its id reaches it, and no other node */
};

typedef ARRAY(struct member) member_list;

/* The request that begins a new call. */
struct request roll_call_first(const struct exchange *exchange, struct route *route,
                               enum vpmt_message_kind kind,
                               void (*take)(const struct request *request, const uint8_t *reply),
                               void *context);

/* Fills the empty list, in order of id. `relay` is the end that leads onto the bus; its node is
 * NET_NONE for the cable's own. Members that `net` describes are also asked for by id. */
void roll_call(struct exchange *exchange, struct route *onto_bus, enum vpmt_message_kind kind,
               const struct net *net, struct net_end relay, member_list *members);

bool roll_call_has(const member_list *members, uint32_t id);

/* The described bus that most of the members are on, or NULL. */
const struct net_bus *roll_call_match(const struct net *net, const member_list *members);

#endif
