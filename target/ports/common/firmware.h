/* The network as an image knows it. vpmt-net generate writes the one `vpmt_firmware`. */
#ifndef VPMT_FIRMWARE_H
#define VPMT_FIRMWARE_H

#include <vpmt/agent.h>
#include <vpmt/runtime.h>

#define VPMT_NO_UART 0xFFU

/* The most buses that a node is on, and the most members that one has. With none, the code for
 * buses is not linked. */
#ifndef VPMT_NODE_BUSES
#define VPMT_NODE_BUSES 0
#define VPMT_BUS_MEMBERS 1
#endif

struct vpmt_firmware_node {
    struct vpmt_node_config config;
    uint32_t memory, reserve;  /* bytes; the reserve is 0 if the node is not monitored */
    uint8_t uarts[VPMT_PORTS]; /* of each link, and of the host's own port */
    uint8_t console;           /* the port that takes printed text */
};

struct vpmt_firmware_process {
    struct vpmt_process process;
    uint32_t *stack; /* its pointer, while another process runs */
};

struct vpmt_firmware {
    const struct vpmt_firmware_node *nodes;
    uint32_t node_count;
    uint32_t options;                        /* enum vpmt_option */
    struct vpmt_agent_port *ports;           /* one for each UART that is on no bus */
    struct vpmt_firmware_process *processes; /* which start-up does not clear */
    uint32_t process_count, stack_words;
};

extern const struct vpmt_firmware vpmt_firmware;

#endif
