/* What arrives at an agent: steps of a port, and a message to seal or bytes to send as they are. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/nodes.h"

#include <vpmt/bus.h>

enum { PORT_MASK = 7, IS_RAW = 8, IS_POLLED = 16 };
enum { BUS = 2, HOST = 4 }; /* two of the ports */

static struct node_memory pair[2];

void fuzz_sow(void)
{
    nodes_run(pair, (struct vpmt_config){.options = VPMT_EVENTS}, 4);
    for (int kind = VPMT_ASK_STATUS; kind <= VPMT_ASK_REARM; kind++)
        sow((uint8_t[]){IS_POLLED | 4, VPMT_AT_ROUTE, kind, 1, 0, 0, 0, 0, 4, 0, 0, 200}, 12);
    sow((uint8_t[]){4, 11, VPMT_ASK_READ, [12] = 1, 1, 2, VPMT_REPLY_DATA, 0}, 17);
    sow((uint8_t[64]){4, 10, VPMT_ASK_SYNC, [12] = 1, 26, VPMT_SYNC_ANSWER}, 64);
    for (int kind = VPMT_ASK_STATUS; kind <= VPMT_ASK_COMPARE; kind++) {
        sow((uint8_t[12]){IS_POLLED | BUS, VPMT_AT_ROUTE, kind, 1}, 12);
        sow((uint8_t[16]){IS_POLLED | BUS, 14, kind, 1, [12] = 1}, 16);
    }
    sow((uint8_t[33]){HOST, 15, VPMT_ASK_COMPARE, 1, [16] = BUS, BUS, 14, VPMT_TELL_TIME, 1}, 33);
    sow((uint8_t[]){IS_RAW, 5, 0, 3, 'a', 'b', 0}, 7);
}

void fuzz_try(struct bytes input)
{
    struct node_memory memory = pair[1];
    struct vpmt_agent_port first = {0}, second = {0}, host = {0};
    struct vpmt_agent agent = {.monitor = node_monitor(&memory),
                               .ports = {&first, &second, [VPMT_HOST_PORT] = &host}};
    struct vpmt_bus_port bus = {0};
    vpmt_bus_join(&bus, &agent, BUS);
    while (input.size > 0) {
        const uint8_t step = take_byte(&input);
        const uint32_t port = (step & PORT_MASK) == HOST ? VPMT_HOST_PORT : step & PORT_MASK;
        struct bytes sent = take_slice(&input);
        struct vpmt_frame frame;
        if (!(step & IS_RAW)) {
            const size_t size = MIN(sent.size, VPMT_MESSAGE_BYTES);
            memcpy(VPMT_MESSAGE(&frame), sent.data, size);
            sent = (struct bytes){frame.bytes, vpmt_frame_seal(&frame, size)};
        }
        const size_t room = step & IS_POLLED ? sizeof frame.bytes : 0;
        if (port == BUS) {
            vpmt_bus_feed(&bus, sent.data, sent.size);
            vpmt_bus_poll(&bus, frame.bytes, room);
            vpmt_bus_sent(&bus);
        } else {
            vpmt_agent_feed(&agent, port, sent.data, sent.size);
            vpmt_agent_poll(&agent, port, frame.bytes, room);
        }
    }
    const struct vpmt_region *region = (const struct vpmt_region *)&memory;
    require(region->magic == VPMT_MAGIC && region->check == vpmt_config_check(&region->config));
}
