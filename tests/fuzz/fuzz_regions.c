/* A memory dump, through to a trace. One of an odd size comes with a description. */
#include "base/file.h"
#include "base/text.h"
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/steps.h"

static void sow_pair(bool has_net, struct vpmt_config config, int messages)
{
    static struct node_memory memory[3];
    nodes_run(memory, config, messages);
    sow(memory, 2 * sizeof *memory + has_net);
}

static void sow_released(const char *name)
{
    struct mapping file;
    require(file_map(source_path(phrase("tests/released/%s", name).text), &file, &why));
    sow(file.data, file.size);
    file_unmap(&file);
}

void fuzz_sow(void)
{
    const uint32_t usual = VPMT_PAIRED_TRANSFERS | VPMT_COUNTS_TRAFFIC;
    sow_pair(true, (struct vpmt_config){.options = usual | VPMT_EVENTS, .skew = 2}, 4);
    sow_pair(false, (struct vpmt_config){.options = usual}, 300);
    sow_pair(false, (struct vpmt_config){.options = VPMT_MODE_STOP | VPMT_EVENTS}, 200);
    sow_pair(true, (struct vpmt_config){.options = VPMT_CONTINUE_ON_RESET}, 10);
    sow_pair(true, (struct vpmt_config){.sample_period = 16}, 40);
    sow_pair(false, (struct vpmt_config){.options = usual, .buses = 1U << 1 | 1U << 3}, 30);
    sow_pair(false, (struct vpmt_config){.links = 1U << 31}, 30);
    sow_released("regions-v1.bin");
    sow_released("wrapped-v1.bin");
}

void fuzz_try(struct bytes input)
{
    try_trace(collect_dump(input, input.size % 2 ? NODE_PAIR : NULL));
}
