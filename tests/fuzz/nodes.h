/* Regions that the real monitor has written. */
#ifndef TESTS_FUZZ_NODES_H
#define TESTS_FUZZ_NODES_H

#include <vpmt/monitor.h>

enum { NODE_BYTES = 3072 };

struct node_memory {
    uint32_t words[NODE_BYTES / 4];
};

#define NODE_PAIR "ring n 2\nmonitor reserve=3K\n"

/* Two nodes with the options, the sampling period and the buses of `config` pass that many
 * messages, from link 1 to link 3. Then the first halts, and the second waits for it. */
void nodes_run(struct node_memory pair[2], struct vpmt_config config, int messages);

static inline vpmt_monitor *node_monitor(struct node_memory *memory)
{
    return (vpmt_monitor *)memory;
}

#endif
