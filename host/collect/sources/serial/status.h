/* A node's status reply, in either version of the protocol. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_STATUS_H
#define HOST_COLLECT_SOURCES_SERIAL_STATUS_H

#include "netdesc/link_index.h"

#include <vpmt/wire.h>

struct agent_status {
    uint32_t id, version;
    uint32_t port;         /* the link by which it was asked, or NET_NONE for the host's own port */
    uint32_t links, buses; /* a bit for each link with a port, and for each of those on a bus */
    uint32_t mark;         /* 0 unless it was asked on a bus */
    uint32_t status, frozen;
    uint32_t capabilities; /* enum vpmt_capability */
};

/* Whether the message is as long as its version's status. Only then may it be read. */
bool status_is_whole(const uint8_t *message, size_t size);
struct agent_status status_read(const uint8_t *message);

#endif
