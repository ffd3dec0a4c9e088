/* The frames that travel between the host and the nodes. See docs/internals/wire-protocol.md. */
#ifndef VPMT_WIRE_H
#define VPMT_WIRE_H

#include <stddef.h>
#include <stdint.h>
#include <vpmt/links.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VPMT_WIRE_VERSION 2U

/* On the line: a zero, the message and its CRC-32 with their zeros stuffed (COBS), and a zero. */
#define VPMT_FRAME_BYTES 256U
#define VPMT_FRAME_OVERHEAD 7U
#define VPMT_MESSAGE_BYTES (VPMT_FRAME_BYTES - VPMT_FRAME_OVERHEAD)

/* A message is built, and is received, in place at VPMT_MESSAGE(frame). */
struct vpmt_frame {
    uint32_t fill; /* while receiving; 0 to begin with */
    uint8_t bytes[VPMT_FRAME_BYTES];
};

#define VPMT_MESSAGE(frame) ((frame)->bytes + 2)

/* Turns a message of `size` bytes into what goes on the line, and returns its length. */
size_t vpmt_frame_seal(struct vpmt_frame *frame, size_t size);

/* Takes a byte from the line. Returns the size of a sound message that it completes, or 0. */
size_t vpmt_frame_feed(struct vpmt_frame *frame, uint8_t byte);

/* A message's first byte. Nodes forward requests and replies of kinds that they do not know. */
enum vpmt_message_kind {
    /* Requests, from the host. Each is answered with VPMT_REPLY_STATUS unless it says otherwise. */
    VPMT_ASK_STATUS = 0x01,
    VPMT_ASK_READ,      /* answered with VPMT_REPLY_DATA */
    VPMT_ASK_FREEZE,    /* also sends VPMT_SPREAD_FREEZE on every wire */
    VPMT_ASK_SYNC,      /* compare clocks with the neighbour on every wire, as at collection */
    VPMT_ASK_COLLECTED, /* the next reset may start afresh */
    VPMT_ASK_REARM,
    VPMT_ASK_DISMISS, /* the member of a bus with that mark leaves the roll call; no reply */
    VPMT_ASK_COMPARE, /* the last node before the route's end compares clocks with that member */
    VPMT_ASK_STACK = 0x18, /* answered with VPMT_REPLY_STACK by a node with VPMT_SERVES_STACKS */

    /* Replies, to the host. */
    VPMT_REPLY_STATUS = 0x41,
    VPMT_REPLY_DATA,
    VPMT_REPLY_STACK = 0x58, /* laid out as VPMT_REPLY_DATA is */

    /* Between neighbours. */
    VPMT_SPREAD_FREEZE = 0x81, /* a tag; passed on once for each tag */
    VPMT_SYNC_ASK,             /* a phase byte, then a struct vpmt_sync */
    VPMT_SYNC_ANSWER,
    VPMT_TELL_TIME, /* on a bus, in answer to VPMT_ASK_COMPARE */

    /* From here up, kinds are the firmware's. The node runtime's data travels in them. */
    VPMT_FIRST_USER_KIND = 0xC0
};

#define VPMT_KIND_CLASS(kind) ((kind)&0xC0)
#define VPMT_CLASS_REQUEST 0x00
#define VPMT_CLASS_REPLY 0x40

/* Where fields lie in a message. Words are little-endian. A reply repeats its request's tag. */
enum {
    VPMT_AT_TAG = 1,

    VPMT_AT_OFFSET = 5, /* in a request; or a roll call's number, or the mark to dismiss */
    VPMT_AT_COUNT = 9,  /* one byte; or a roll call's odds, or the phase to compare clocks for */
    VPMT_AT_ROUTE = 10, /* a link for each hop still to go, with the next hop last */

    VPMT_AT_DATA = 5, /* in VPMT_REPLY_DATA; no bytes if the range is not in the region */

    VPMT_AT_ID = 5, /* in VPMT_REPLY_STATUS; a byte each from VPMT_AT_VERSION to _FROZEN */
    VPMT_AT_VERSION = 9,
    VPMT_AT_PORT = 10,       /* the link by which the request came in, or VPMT_NO_LINK */
    VPMT_AT_FIRST_BANK = 11, /* a bit for each of links 0-3 that has a port */
    VPMT_AT_STATUS = 12,
    VPMT_AT_FROZEN = 13,
    VPMT_STATUS_BYTES_V1 = 14,
    VPMT_AT_LINKS = 14,        /* a bit for each link that has a port */
    VPMT_AT_BUSES = 18,        /* and for each of those that is on a bus */
    VPMT_AT_MARK = 22,         /* tells members with one id apart; 0 unless asked on a bus */
    VPMT_AT_CAPABILITIES = 26, /* one byte of enum vpmt_capability */
    VPMT_STATUS_BYTES = 27,

    VPMT_AT_TIME = 5, /* in VPMT_TELL_TIME; two words */
    VPMT_AT_LINK = 13,
    VPMT_TIME_BYTES = 14 /* as long as the request, so that both take the same time */
};

enum vpmt_capability { VPMT_SERVES_STACKS = 2 };

/* In VPMT_ASK_STACK, the offset has the stack's number above this many bits. */
#define VPMT_STACK_OFFSET_BITS 24

#define VPMT_MOST_DATA (VPMT_MESSAGE_BYTES - VPMT_AT_DATA)
#define VPMT_MOST_HOPS (VPMT_MESSAGE_BYTES - VPMT_AT_ROUTE)

/* In a route, a hop onto a bus also has the member's id, before the link. */
#define VPMT_ADDRESS_BYTES 4U

/* A status or freeze request that comes over a bus with no address is a roll call. Every member
 * obeys it, and replies one time in 2^odds; with these odds, never. */
#define VPMT_NO_REPLY 32U

/* An agent has a port for each link. The host may be on any of them, or on a port of its own, which
 * on the wire is VPMT_NO_LINK. */
#define VPMT_HOST_PORT VPMT_LINKS
#define VPMT_PORTS (VPMT_LINKS + 1U)
#define VPMT_NO_LINK_V1 4U

static inline uint32_t vpmt_get32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void vpmt_put32(uint8_t *bytes, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

#ifdef __cplusplus
}
#endif

#endif
