#include "tests/fuzz/agents.h"

static struct network {
    struct node_memory memory[2];
    struct vpmt_agent_port host, near, far;
    struct vpmt_bus_port members[2];
    struct vpmt_agent agents[2];
    agents_deliver *deliver;
} network;

static bool pass_on(struct vpmt_agent *from, uint32_t out, struct vpmt_agent *to, uint32_t in)
{
    uint8_t bytes[VPMT_QUEUE_BYTES];
    const size_t size = vpmt_agent_poll(from, out, bytes, sizeof bytes);
    vpmt_agent_feed(to, in, bytes, size);
    return size > 0;
}

static void answer(struct bytes request)
{
    struct vpmt_agent *root = &network.agents[0], *leaf = &network.agents[1];
    struct vpmt_frame asked = {0}, reply = {0};
    for (size_t i = 0; i < request.size; i++)
        vpmt_frame_feed(&asked, request.data[i]);
    vpmt_agent_feed(root, VPMT_HOST_PORT, request.data, request.size);
    while (pass_on(root, 1, leaf, 3) || pass_on(leaf, 3, root, 1))
        continue;
    for (uint8_t byte; vpmt_agent_poll(root, VPMT_HOST_PORT, &byte, 1);) {
        const size_t size = vpmt_frame_feed(&reply, byte);
        if (size > 0)
            network.deliver(VPMT_MESSAGE(&asked), reply, size);
    }
}

static void say_on_bus(const void *bytes, size_t size)
{
    for (int i = 0; i < 2; i++)
        vpmt_bus_feed(&network.members[i], bytes, size);
}

/* Nothing collides: the members speak in turn. */
static void answer_on_bus(struct bytes request)
{
    struct vpmt_frame asked = {0}, reply = {0};
    for (size_t i = 0; i < request.size; i++)
        vpmt_frame_feed(&asked, request.data[i]);
    say_on_bus(request.data, request.size);
    for (int turn = 0; turn < 4; turn++) {
        for (uint8_t byte; vpmt_bus_poll(&network.members[turn % 2], &byte, 1);) {
            say_on_bus(&byte, 1);
            const size_t size = vpmt_frame_feed(&reply, byte);
            if (size > 0)
                network.deliver(VPMT_MESSAGE(&asked), reply, size);
        }
    }
}

void agents_begin(const struct node_memory pair[2], bool has_bus, agents_deliver *deliver)
{
    network = (struct network){
        .memory = {pair[0], pair[1]},
        .agents = {{node_monitor(&network.memory[0]),
                    .ports = {[1] = &network.near, [VPMT_HOST_PORT] = &network.host}},
                   {node_monitor(&network.memory[1]), .ports = {[3] = &network.far}}},
        .deliver = deliver};
    for (int i = 0; has_bus && i < 2; i++) {
        network.agents[i] = (struct vpmt_agent){.monitor = network.agents[i].monitor};
        vpmt_bus_join(&network.members[i], &network.agents[i], 1);
    }
    peer_begin(has_bus ? answer_on_bus : answer);
}
