/* A collection that resumes. The input is the records of the pieces that an earlier one kept. */
#include "tests/fuzz/agents.h"
#include "tests/fuzz/steps.h"

#include "base/file.h"

#include <zlib.h>

#define PIECES "run.vpmt.0.pieces"

static struct node_memory pair[2];
static uint8_t signature[16];
static size_t reads_left;

static void deliver(const uint8_t *request, struct vpmt_frame reply, size_t size)
{
    (void)request;
    if (reads_left == 0)
        return;
    reads_left -= *VPMT_MESSAGE(&reply) == VPMT_REPLY_DATA;
    peer_say(reply.bytes, vpmt_frame_seal(&reply, size));
}

static struct trace *collect(size_t most_reads)
{
    reads_left = most_reads;
    agents_begin(pair, false, deliver);
    return collect_peer("tcp:", (struct source_options){.output = "run.vpmt"}, NODE_PAIR);
}

void fuzz_sow(void)
{
    nodes_run(pair, (struct vpmt_config){.options = VPMT_EVENTS}, 40);
    struct mapping file;
    trace_close(collect(12));
    require(file_map(PIECES, &file, &why));
    memcpy(signature, file.data, sizeof signature);
    sow(file.data + sizeof signature, file.size - sizeof signature - 4);
    file_unmap(&file);
}

void fuzz_try(struct bytes input)
{
    uint8_t check[4];
    vpmt_put32(check, (uint32_t)crc32_z(0, input.data, input.size));
    struct buffer file = {0};
    buffer_add(&file, signature, sizeof signature);
    buffer_add(&file, input.data, input.size);
    buffer_add(&file, check, sizeof check);
    save(PIECES, file.data, file.size);
    buffer_free(&file);
    struct trace *trace = collect(SIZE_MAX);
    is_accepted(trace);
    trace_close(trace);
}
