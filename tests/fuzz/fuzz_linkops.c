/* The collector, on a linkops adapter with what passes for one transputer and its agent. The input
 * says what befalls each reply. */
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/peer.h"
#include "tests/fuzz/steps.h"

#include "host/collect/sources/transputer/agent.h"

#include <vpmt/linkops.h>
#include <vpmt/wire.h>

#define NETWORK "pipe n 2 type=T800 memory=32K\nlink host n[0].0\nmonitor reserve=3K"
#define REGION (AGENT_BASE + 32 * 1024 - NODE_BYTES)

enum fault { PASSES, IS_CHANGED, IS_REPLACED, HAS_OTHER_DATA, FAULT_COUNT };
enum { TAG = 2, STATUS, RESULT, DATA = 5, PEEK_BYTES = 5, KNOCK_BYTES = 3 };

static struct node_memory pair[2];
static struct bytes faults;
static size_t written; /* by the last write */
static struct agent_request asked;

void fuzz_sow(void)
{
    nodes_run(pair, (struct vpmt_config){.sample_period = 16}, 8);
    sow((uint8_t[128]){0}, 128);
    sow_faulty((uint8_t[]){PASSES, IS_REPLACED, 7, 0, 3, VPMT_LINKOPS_EVENT, 0, 4, 71, 12}, 10);
}

static size_t answer_read(uint8_t *data, size_t count)
{
    if (written == KNOCK_BYTES) /* only a 16-bit transputer would answer */
        return 0;
    if (asked.action == AGENT_SEARCH || asked.action == AGENT_SIFT)
        vpmt_put32(data, asked.b);
    for (size_t i = 0; i < count; i++, asked.reply_from++)
        if (asked.reply_from - REGION < NODE_BYTES)
            data[i] = ((const uint8_t *)pair)[asked.reply_from - REGION];
    return count;
}

/* Returns its size; 0 if there is none. */
static size_t make_reply(struct bytes request, uint8_t *reply)
{
    if (request.data[0] == *VPMT_LINKOPS_GREETING) {
        reply[VPMT_LINKOPS_GREETING_BYTES] = VPMT_LINKOPS_OPEN + VPMT_LINKOPS_REPLY;
        return VPMT_LINKOPS_OPENED_BYTES;
    }
    const uint8_t tag = request.data[TAG];
    size_t size = RESULT;
    if (tag == VPMT_LINKOPS_RESET || tag == VPMT_LINKOPS_ANALYSE)
        return 0;
    if (tag == VPMT_LINKOPS_WRITE) {
        written = request.size - DATA;
        memcpy(&asked, request.data + DATA, MIN(written, sizeof asked));
        reply[size++] = (uint8_t)(written >> 8);
        reply[size++] = (uint8_t)written;
    } else if (tag == VPMT_LINKOPS_READ) {
        size += answer_read(reply + RESULT, request.data[DATA] * 256U + request.data[DATA + 1]);
    }
    memcpy(reply, (uint8_t[]){size >> 8, size, tag + VPMT_LINKOPS_REPLY}, 3);
    return size;
}

static void answer(struct bytes request)
{
    uint8_t reply[VPMT_LINKOPS_SAFE_BYTES] = {0};
    struct bytes said = {reply, make_reply(request, reply)};
    /* Hundreds of peeks come first, and would use up the input. */
    const enum fault fault = written == PEEK_BYTES ? PASSES : take_byte(&faults) % FAULT_COUNT;
    if (fault == IS_REPLACED) {
        said = take_slice(&faults);
    } else if (fault == IS_CHANGED && said.size > 0) {
        const size_t at = take_byte(&faults) % said.size;
        reply[at] = take_byte(&faults);
    } else if (fault == HAS_OTHER_DATA && said.size > RESULT) {
        const struct bytes data = take(&faults, said.size - RESULT);
        memcpy(reply + RESULT, data.data, data.size);
    }
    peer_say(said.data, said.size);
}

void fuzz_try(struct bytes input)
{
    faults = input;
    written = 0;
    asked = (struct agent_request){0};
    peer_begin(answer);
    struct trace *trace = collect_peer("linkops:", (struct source_options){0}, NETWORK);
    is_accepted(trace);
    trace_close(trace);
}
