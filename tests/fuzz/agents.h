/* Two real agents as the peer, each on a copy of its node. */
#ifndef TESTS_FUZZ_AGENTS_H
#define TESTS_FUZZ_AGENTS_H

#include "tests/fuzz/nodes.h"
#include "tests/fuzz/peer.h"

#include <vpmt/bus.h>

/* Gets each reply unsealed, and passes it to peer_say() or not. */
typedef void agents_deliver(const uint8_t *request, struct vpmt_frame reply, size_t size);

/* They are joined by a wire, or by a bus with the host on it. */
void agents_begin(const struct node_memory pair[2], bool has_bus, agents_deliver *deliver);

#endif
