/* The program that the collector boots into each transputer, and what the two say to each other.
 *
 * The loader is booted first. It sends a greeting, takes the agent's code, and starts it. The agent
 * sends a word, and then serves requests from the link that it was booted through. A request is a
 * header and a payload. Each agent passes it to its onward link until no hops are left; the last
 * one does the action, and replies with a stretch of its own memory. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_AGENT_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_AGENT_H

#include "base/buffer.h"

#include <stdint.h>
#include <vpmt/transputer.h>

enum agent_action {
    AGENT_READ,   /* nothing but the reply */
    AGENT_STORE,  /* copy the payload to address `a` */
    AGENT_POKE,   /* store the word `b` at `a`, then wait `ticks` */
    AGENT_SEARCH, /* move `a` on to the word `c`, or to `b` if there is none before that */
    /* The same, to a word that may be a saved instruction pointer or a waiting process, in a memory
     * that ends at `c`. */
    AGENT_SIFT,
    /* Send the payload through the output channel `a`, and take `b` bytes back. Do so `c` times,
     * adding 4 each time to the word after the payload's first byte. Reply after `ticks` at the
     * latest; the talk goes on until the next one begins. */
    AGENT_TALK
};

/* Every field of these two travels as a little-endian word. */
struct agent_request {
    uint32_t hops, action, payload_size, reply_from, reply_size;
    uint32_t a, b, c, ticks;
};

/* The processor as the loader found it. */
struct agent_greeting {
    struct vpmt_t_state state;
    uint32_t boot_channel, was_analysed;
};

#define AGENT_TICK_NS 64000
#define AGENT_BASE VPMT_T_MOST_NEGATIVE

/* Bytes from that base. All of it is on the chip, even on a T414. */
enum {
    AGENT_CHUNK = 128,   /* the most in a payload, or received in a talk */
    AGENT_NOTES = 0x140, /* the host's struct saved_notes; the loader clears the first word */
    AGENT_NOTES_END = 0x1B0,
    AGENT_WORKSPACE = 0x1E0,
    AGENT_A = AGENT_WORKSPACE + offsetof(struct agent_request, a),
    AGENT_ONWARD = AGENT_WORKSPACE + sizeof(struct agent_request), /* an output channel */
    AGENT_DONE = AGENT_ONWARD + 24, /* whether the talk has ended; its input follows */
    AGENT_PAYLOAD = AGENT_DONE + 4 + AGENT_CHUNK + 3,
    AGENT_CODE = AGENT_PAYLOAD + AGENT_CHUNK + 1,
    AGENT_END = 0x500
};

struct agent_code {
    struct buffer loader, agent;
};

/* Call agent_free() whatever the result. */
bool agent_assemble(struct agent_code *code, struct error *error);
void agent_free(struct agent_code *code);

#endif
