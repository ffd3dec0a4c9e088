/* The collector, on a GDB server that holds one node. The input is a byte that says whether the
 * region's address is given, and then what befalls each reply. */
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/peer.h"
#include "tests/fuzz/steps.h"

#define ADDRESS 0x20000000

enum fault { PASSES, IS_REPLACED, IS_CHANGED, FOLLOWS_NOISE, IS_LOST, FAULT_COUNT };

static struct node_memory pair[2];
static struct bytes faults;

void fuzz_sow(void)
{
    nodes_run(pair, (struct vpmt_config){.options = VPMT_EVENTS}, 4);
    sow((uint8_t[32]){0}, 32);
    static const char awkward[] =
        "\1\1\16PacketSize=100\3\13$T05#b9-+$O\1\0060*!}\020a\2\7x\1\3E01";
    sow_faulty(awkward, sizeof awkward);
}

static void add_memory(struct buffer *reply, const char *request)
{
    char *rest;
    const uint64_t offset = strtoull(request, &rest, 16) - ADDRESS;
    const uint64_t size = strtoull(rest + 1, NULL, 16);
    if (offset >= NODE_BYTES)
        buffer_add_text(reply, "E01");
    for (uint64_t at = offset; at < NODE_BYTES && at - offset < size; at++) {
        const uint8_t byte = ((const uint8_t *)pair)[at];
        buffer_add(reply, (char[]){"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]},
                   2);
    }
}

static void answer(struct bytes request)
{
    if (request.data[0] != '$')
        return;
    const enum fault fault = take_byte(&faults) % FAULT_COUNT;
    const bool has_slice = fault == IS_REPLACED || fault == FOLLOWS_NOISE;
    const struct bytes slice = has_slice ? take_slice(&faults) : take(&faults, 0);
    struct buffer reply = {0};
    if (fault == IS_REPLACED)
        buffer_add(&reply, slice.data, slice.size);
    else if (request.data[1] == 'm')
        add_memory(&reply, (const char *)request.data + 2);
    else if (request.data[1] == '?')
        buffer_add_text(&reply, "S02");
    else
        buffer_add_text(&reply, request.data[1] == 'q' ? "PacketSize=800" : "OK");
    if (fault == IS_CHANGED && reply.size > 0) {
        const size_t at = take_byte(&faults) % reply.size;
        reply.data[at] = (char)take_byte(&faults);
    }
    if (fault == FOLLOWS_NOISE)
        peer_say(slice.data, slice.size);
    if (fault != IS_LOST)
        peer_say_packet(&reply);
    buffer_free(&reply);
}

void fuzz_try(struct bytes input)
{
    const struct source_options options = {.address = take_byte(&input) & 1 ? ADDRESS : -1};
    faults = input;
    peer_begin(answer);
    struct trace *trace = collect_peer("gdb:", options, NULL);
    is_accepted(trace);
    trace_close(trace);
}
