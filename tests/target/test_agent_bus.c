/* The agent on a shared line, as its UART and its transceiver see it. */
#include "tests/support/test.h"

#include "tests/support/fake_node.h"

#include <vpmt/bus.h>

enum { ID = 7, OTHER = 9, BUS = 5, WIRE = 0 };

static struct fake_node *node;
static struct vpmt_agent agent;
static struct vpmt_agent_port wire;
static struct vpmt_bus_port bus;
static int is_driving;

static void drive(struct vpmt_bus_port *own, int is_on)
{
    assert_true(own == &bus && is_on != is_driving);
    is_driving = is_on;
}

static int start(__attribute__((unused)) void **state)
{
    node = fake_node_start((struct vpmt_config){.size = 8192, .id = ID}, 0);
    wire = (struct vpmt_agent_port){0};
    bus = (struct vpmt_bus_port){.drive = drive};
    agent = (struct vpmt_agent){.monitor = node->monitor, .ports[WIRE] = &wire};
    vpmt_bus_join(&bus, &agent, BUS);
    return is_driving = 0;
}

static int stop(__attribute__((unused)) void **state)
{
    fake_node_free(node);
    return 0;
}

static void give(uint32_t port, const uint8_t *message, size_t size)
{
    struct vpmt_frame frame;
    memcpy(VPMT_MESSAGE(&frame), message, size);
    size = vpmt_frame_seal(&frame, size);
    if (port == BUS)
        vpmt_bus_feed(&bus, frame.bytes, size);
    else
        vpmt_agent_feed(&agent, port, frame.bytes, size);
}

#define GIVE(port, ...) give(port, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
#define REQUEST(kind, tag, count) kind, tag, 0, 0, 0, 1, 0, 0, 0, count
#define ADDRESS(id) id, 0, 0, 0

/* The kind of the next message that leaves, or 0. The bus echoes. */
static uint8_t sent(uint32_t port)
{
    struct vpmt_frame frame = {0};
    uint8_t byte;
    while (port == BUS ? vpmt_bus_poll(&bus, &byte, 1) : vpmt_agent_poll(&agent, port, &byte, 1)) {
        if (port == BUS)
            vpmt_bus_feed(&bus, &byte, 1);
        if (vpmt_frame_feed(&frame, byte))
            return *VPMT_MESSAGE(&frame);
    }
    return 0;
}

TEST(the_driver_is_on_from_before_the_first_byte_until_the_last_has_left)
{
    uint8_t bytes[VPMT_QUEUE_BYTES];
    assert_int_equal(vpmt_bus_poll(&bus, bytes, sizeof bytes), 0);
    GIVE(BUS, REQUEST(VPMT_ASK_STATUS, 1, 0), ADDRESS(ID));
    assert_int_equal(vpmt_bus_poll(&bus, bytes, 0), 0);
    assert_false(is_driving);
    assert_int_equal(vpmt_bus_poll(&bus, bytes, 2), 2);
    assert_true(is_driving && bytes[0] == 0 && bytes[1] == 0);
    vpmt_bus_sent(&bus); /* the UART has run dry in mid-frame */
    assert_int_equal(vpmt_bus_poll(&bus, bytes, sizeof bytes), 33);
    assert_int_equal(vpmt_bus_poll(&bus, bytes, sizeof bytes), 0);
    assert_true(is_driving);
    vpmt_bus_sent(&bus);
    vpmt_bus_sent(&bus);
    assert_false(is_driving);
}

TEST(nothing_spreads_to_the_bus_and_nothing_overheard_leaves_it)
{
    GIVE(WIRE, VPMT_SPREAD_FREEZE, 1, 0, 0, 0);
    GIVE(WIRE, REQUEST(VPMT_ASK_SYNC, 2, 0));
    assert_int_equal(sent(WIRE), VPMT_SYNC_ASK);
    assert_int_equal(sent(WIRE), VPMT_REPLY_STATUS);
    GIVE(BUS, REQUEST(VPMT_ASK_STATUS, 3, 0), ADDRESS(OTHER));
    GIVE(BUS, VPMT_REPLY_DATA, 3, 0, 0, 0);
    GIVE(BUS, REQUEST(VPMT_ASK_REARM, 4, 0));
    GIVE(BUS, VPMT_SYNC_ASK, [25] = 0);
    GIVE(BUS, REQUEST(VPMT_ASK_STATUS, 5, VPMT_NO_REPLY));
    assert_true(sent(BUS) == 0 && sent(WIRE) == 0 && !agent.was_rearmed);
}

TEST(a_reply_from_behind_goes_on_the_bus_once_and_only_in_its_turn)
{
    GIVE(BUS, REQUEST(VPMT_ASK_READ, 1, 4), WIRE, ADDRESS(ID));
    assert_int_equal(sent(WIRE), VPMT_ASK_READ);
    GIVE(WIRE, VPMT_REPLY_DATA, 1, 0, 0, 0);
    GIVE(WIRE, VPMT_REPLY_DATA, 1, 0, 0, 0);
    assert_int_equal(sent(BUS), VPMT_REPLY_DATA);
    GIVE(BUS, REQUEST(VPMT_ASK_READ, 2, 4), WIRE, ADDRESS(ID));
    GIVE(BUS, REQUEST(VPMT_ASK_READ, 3, 4), ADDRESS(OTHER));
    GIVE(WIRE, VPMT_REPLY_DATA, 2, 0, 0, 0);
    assert_int_equal(sent(BUS), 0);
}

TEST(a_relay_does_not_answer_its_own_echo)
{
    GIVE(WIRE, REQUEST(VPMT_ASK_STATUS, 1, 0), BUS);
    assert_int_equal(sent(BUS), VPMT_ASK_STATUS);
    assert_int_equal(sent(BUS), 0);
    GIVE(BUS, 0x7F, 1, 0, 0, 0);
    assert_int_equal(sent(WIRE), 0x7F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            the_driver_is_on_from_before_the_first_byte_until_the_last_has_left, start, stop),
        cmocka_unit_test_setup_teardown(nothing_spreads_to_the_bus_and_nothing_overheard_leaves_it,
                                        start, stop),
        cmocka_unit_test_setup_teardown(
            a_reply_from_behind_goes_on_the_bus_once_and_only_in_its_turn, start, stop),
        cmocka_unit_test_setup_teardown(a_relay_does_not_answer_its_own_echo, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
