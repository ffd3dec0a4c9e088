/* The far end of the collector's line, in memory and in simulated time. */
#ifndef TESTS_FUZZ_PEER_H
#define TESTS_FUZZ_PEER_H

#include "host/collect/sources/line.h"
#include "tests/fuzz/fuzz.h"

/* `answer` gets each of the collector's writes, and calls peer_say(). */
void peer_begin(void (*answer)(struct bytes request));
void peer_say(const void *data, size_t size);
void peer_say_packet(const struct buffer *body); /* as a GDB server does */

/* What any source with a host and a port connects to. */
struct byte_line *peer_line(void);

#endif
