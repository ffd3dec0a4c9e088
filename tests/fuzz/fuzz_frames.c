/* The collector, on a line to two real agents whose replies are tampered with. The input is a byte
 * of options, a slice of lies about the regions, and then what befalls each reply. */
#include "tests/fuzz/agents.h"
#include "tests/fuzz/steps.h"

enum fault { PASSES, IS_LOST, IS_CHANGED, IS_RESIZED, IS_REPEATED, FOLLOWS_NOISE, FAULT_COUNT };
enum { HAS_NET = 1, REARMS = 2, HAS_BUS = 4 };

static struct node_memory pair[2];
static struct bytes lies, faults;

void fuzz_sow(void)
{
    nodes_run(pair, (struct vpmt_config){.options = VPMT_EVENTS}, 4);
    sow((uint8_t[64]){HAS_NET}, 64);
    sow((uint8_t[64]){REARMS, 0, PASSES, IS_LOST, IS_REPEATED}, 64);
    sow((uint8_t[64]){HAS_BUS | REARMS, 0, IS_LOST, IS_REPEATED}, 64);
    sow_faulty((uint8_t[64]){0, 3, 16, 0, 9, PASSES, IS_CHANGED, VPMT_AT_ID, 1}, 64);
}

/* A lie is a 16-bit offset and the byte that is there, however often it is read. */
static void lie(uint8_t *data, size_t size, uint32_t offset)
{
    for (struct bytes rest = lies; rest.size >= 3;) {
        const uint8_t *one = take(&rest, 3).data;
        const uint32_t at = (one[0] | (uint32_t)one[1] << 8) % NODE_BYTES - offset;
        if (at < size)
            data[at] = one[2];
    }
}

static void deliver(const uint8_t *request, struct vpmt_frame frame, size_t size)
{
    if (*VPMT_MESSAGE(&frame) == VPMT_REPLY_DATA)
        lie(VPMT_MESSAGE(&frame) + VPMT_AT_DATA, size - VPMT_AT_DATA,
            vpmt_get32(request + VPMT_AT_OFFSET));
    const enum fault fault = take_byte(&faults) % FAULT_COUNT;
    if (fault == IS_CHANGED) {
        const size_t at = take_byte(&faults) % size;
        VPMT_MESSAGE(&frame)[at] = take_byte(&faults);
    } else if (fault == IS_RESIZED) {
        size = take_byte(&faults) % (VPMT_MESSAGE_BYTES + 1);
    } else if (fault == FOLLOWS_NOISE) {
        const struct bytes noise = take_slice(&faults);
        peer_say(noise.data, noise.size);
    }
    size = vpmt_frame_seal(&frame, size);
    for (int copies = fault == IS_REPEATED ? 2 : fault != IS_LOST; copies > 0; copies--)
        peer_say(frame.bytes, size);
}

void fuzz_try(struct bytes input)
{
    const uint8_t options = take_byte(&input);
    lies = take_slice(&input);
    faults = input;
    agents_begin(pair, options & HAS_BUS, deliver);
    struct trace *trace = collect_peer("tcp:", (struct source_options){.rearms = options & REARMS},
                                       options & HAS_NET ? NODE_PAIR : NULL);
    is_accepted(trace);
    trace_close(trace);
}
