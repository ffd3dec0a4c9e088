#include "tests/fuzz/nodes.h"

#include "sim/port.h"

#include <string.h>

static uint32_t time;

static void pass(uint32_t ticks)
{
    port_set_clock(time += ticks);
}

static void compare_clocks(vpmt_monitor *const *nodes, enum vpmt_sync_phase phase)
{
    for (uint32_t id = 0; id < 2; id++) {
        struct vpmt_sync message;
        vpmt_sync_ask(nodes[id], &message);
        pass(3);
        vpmt_sync_answer(nodes[!id], id ? 1 : 3, &message);
        pass(3);
        vpmt_sync_take(nodes[id], id ? 3 : 1, phase, &message);
    }
}

static void note(vpmt_monitor *node, enum vpmt_event_kind kind, uint32_t serial)
{
    const uint32_t site = vpmt_monitor_site(node, "step", "app.c", 12);
    const struct vpmt_event event = {.what = VPMT_EVENT_WHAT(kind, site),
                                     .peer = VPMT_NO_PEER,
                                     .channel = node->config.id ? 3 : 1,
                                     .serial = serial,
                                     .value = {8, 0}};
    vpmt_monitor_event(node, &event);
}

static void use_bus(vpmt_monitor *node, enum vpmt_bus_use use)
{
    if (node->config.buses)
        vpmt_monitor_bus(node, node->config.id ? 3 : 1, use);
}

static void transfer(vpmt_monitor *const *nodes, uint32_t serial)
{
    const uint32_t bits[] = {VPMT_OUTPUT(1), VPMT_INPUT(3)};
    for (uint32_t id = 0; id < 2; id++) {
        pass(100 + serial * 37 % 90);
        note(nodes[id], VPMT_EVENT_PHASE + serial % 3, 0);
        note(nodes[id], id ? VPMT_EVENT_RECEIVE : VPMT_EVENT_SEND, serial);
        vpmt_monitor_link_begin(nodes[id], bits[id]);
        use_bus(nodes[id], id ? VPMT_BUS_WAITING : VPMT_BUS_SENDING);
        vpmt_monitor_idle(nodes[id]);
    }
    pass(serial == 2 ? VPMT_TICK_LIMIT / 2 + 1 : 200);
    for (uint32_t id = 0; id < 2; id++) {
        vpmt_monitor_tick(nodes[id]);
        use_bus(nodes[id], VPMT_BUS_UNUSED);
        vpmt_monitor_link_end(nodes[id], bits[id]);
        vpmt_monitor_running(nodes[id]);
        note(nodes[id], id ? VPMT_EVENT_RECEIVED : VPMT_EVENT_SENT, serial);
        vpmt_monitor_count(nodes[id], id ? VPMT_RECEIVED : VPMT_SENT, 8);
    }
}

void nodes_run(struct node_memory pair[2], struct vpmt_config config, int messages)
{
    vpmt_monitor *nodes[2];
    memset(pair, 0, 2 * sizeof *pair);
    port_set_clock(time = 0);
    config.size = NODE_BYTES;
    config.clock_hz = 1000000;
    config.links |= 1U << 1 | 1U << 3;
    for (config.id = 0; config.id < 2; config.id++)
        nodes[config.id] = vpmt_monitor_open(&pair[config.id], &config);
    if (!config.sample_period)
        compare_clocks(nodes, VPMT_SYNC_BEFORE);
    vpmt_monitor_start(nodes[0]);
    vpmt_monitor_start(nodes[1]);
    for (int i = 0; i < messages; i++)
        transfer(nodes, (uint32_t)i);
    if (config.options & VPMT_CONTINUE_ON_RESET) {
        config.id = 1;
        vpmt_monitor_continue(vpmt_monitor_open(&pair[1], &config));
        vpmt_monitor_start(nodes[1]);
    }
    pass(50);
    vpmt_monitor_halt(nodes[0], "worn out", 0x1A2C);
    vpmt_monitor_link_begin(nodes[1], VPMT_INPUT(3));
    vpmt_monitor_idle(nodes[1]);
    vpmt_monitor_wait_on(nodes[1], VPMT_INPUT(3), 0, VPMT_NO_PEER, 0x2000);
    pass(50);
    vpmt_monitor_freeze(nodes[1], VPMT_FROZEN_BY_HOST, NULL);
    if (!config.sample_period)
        compare_clocks(nodes, VPMT_SYNC_AFTER);
}
