/* Frames, and the agent as its neighbours see it. */
#include "tests/support/test.h"

#include "base/random.h"
#include "tests/support/fake_node.h"

#include <vpmt/agent.h>
#include <zlib.h>

static struct fake_node *node;
static struct vpmt_agent agent;
static struct vpmt_agent_port ports[VPMT_PORTS];
static struct buffer delivered;

static void deliver(struct vpmt_agent *to, uint32_t port, const uint8_t *message, size_t size)
{
    assert_true(to == &agent && port == 1);
    buffer_add(&delivered, message, size);
}

/* Links 3 to 30 have no port. */
static int start(void **state)
{
    (void)state;
    node = fake_node_start((struct vpmt_config){.size = 4096, .id = 7}, 0);
    memset(ports, 0, sizeof ports);
    agent = (struct vpmt_agent){
        node->monitor,
        {&ports[0], &ports[1], &ports[2], [31] = &ports[3], [VPMT_HOST_PORT] = &ports[4]},
        .deliver = deliver};
    return 0;
}

static int stop(void **state)
{
    (void)state;
    fake_node_free(node);
    buffer_free(&delivered);
    return 0;
}

static void give(uint32_t port, const void *message, size_t size)
{
    struct vpmt_frame frame;
    memcpy(VPMT_MESSAGE(&frame), message, size);
    vpmt_agent_feed(&agent, port, frame.bytes, vpmt_frame_seal(&frame, size));
}

static void ask(enum vpmt_message_kind kind, uint32_t tag, uint32_t offset, uint8_t count)
{
    uint8_t request[VPMT_AT_ROUTE] = {(uint8_t)kind, [VPMT_AT_COUNT] = count};
    vpmt_put32(request + VPMT_AT_TAG, tag);
    vpmt_put32(request + VPMT_AT_OFFSET, offset);
    give(VPMT_HOST_PORT, request, sizeof request);
}

/* The next message that leaves by the port; its size is 0 if there is none. */
static const uint8_t *take(uint32_t port, size_t *size)
{
    static struct vpmt_frame frame;
    uint8_t byte;
    for (*size = 0; *size == 0 && vpmt_agent_poll(&agent, port, &byte, 1);)
        *size = vpmt_frame_feed(&frame, byte);
    return VPMT_MESSAGE(&frame);
}

static void assert_sends(uint32_t port, const void *expected, size_t expected_size)
{
    size_t size;
    const uint8_t *message = take(port, &size);
    assert_int_equal(size, expected_size);
    assert_memory_equal(message, expected, size);
}

TEST(a_frame_is_cobs_round_the_message_and_its_crc)
{
    struct vpmt_frame frame;
    memcpy(VPMT_MESSAGE(&frame), "\x01\x00\x02", 3);
    uint8_t expected[] = {0, 2, 1, 6, 2, 0, 0, 0, 0, 0};
    vpmt_put32(expected + 5, (uint32_t)crc32(0, VPMT_MESSAGE(&frame), 3));
    assert_int_equal(vpmt_frame_seal(&frame, 3), sizeof expected);
    assert_memory_equal(frame.bytes, expected, sizeof expected);
}

TEST(a_damaged_frame_is_dropped_and_the_next_one_is_taken)
{
    uint64_t seed = 1;
    struct vpmt_frame reader = {0};
    for (int round = 0; round < 20000; round++) {
        struct vpmt_frame frame;
        uint8_t message[VPMT_MESSAGE_BYTES];
        const size_t size = 1 + random_below(&seed, VPMT_MESSAGE_BYTES);
        for (size_t i = 0; i < size; i++)
            message[i] = (uint8_t)(round % 3 ? random_below(&seed, 1U << round % 9) : 0xFF);
        memcpy(VPMT_MESSAGE(&frame), message, size);
        const size_t length = vpmt_frame_seal(&frame, size),
                     hit = 1 + random_below(&seed, length - 2);
        for (size_t i = 0; i < length; i++)
            if (i != hit || round % 2)
                assert_int_equal(
                    vpmt_frame_feed(&reader, frame.bytes[i] ^ (i == hit ? 1 << round % 8 : 0)), 0);
        for (uint64_t text = random_below(&seed, 600); text > 0; text--)
            assert_int_equal(vpmt_frame_feed(&reader, 'x'), 0);
        for (size_t i = 0; i < length; i++)
            assert_int_equal(vpmt_frame_feed(&reader, frame.bytes[i]), i + 1 == length ? size : 0);
        assert_memory_equal(VPMT_MESSAGE(&reader), message, size);
    }
}

TEST(it_says_nothing_unasked_and_then_who_it_is)
{
    vpmt_agent_feed(&agent, VPMT_HOST_PORT, "hello\r\n\0\0", 9);
    for (uint32_t port = 0; port <= VPMT_PORTS; port++)
        assert_sends(port, "", 0);
    ask(VPMT_ASK_STATUS, 0x01020304, 0, 0);
    const uint8_t reply[] = {VPMT_REPLY_STATUS, 4, 3, 2, 1, 7,    0,       0, 0, 2, 0xFF, 7,
                             VPMT_STARTED,      0, 7, 0, 0, 0x80, [26] = 0};
    assert_sends(VPMT_HOST_PORT, reply, sizeof reply);
}

TEST(it_reads_its_region_and_nothing_else)
{
    size_t size;
    ask(VPMT_ASK_READ, 1, 4096 - VPMT_MOST_DATA, VPMT_MOST_DATA);
    const uint8_t *reply = take(VPMT_HOST_PORT, &size);
    assert_int_equal(size, VPMT_MESSAGE_BYTES);
    assert_memory_equal(reply + VPMT_AT_DATA, (char *)node->memory + 4096 - VPMT_MOST_DATA,
                        VPMT_MOST_DATA);
    const uint32_t outside[][2] = {{4093, 4}, {UINT32_MAX, 2}, {0, VPMT_MOST_DATA + 1}};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        ask(VPMT_ASK_READ, 1, outside[i][0], (uint8_t)outside[i][1]);
        take(VPMT_HOST_PORT, &size);
        assert_int_equal(size, VPMT_AT_DATA);
    }
}

TEST(it_forwards_requests_by_their_route_and_replies_the_way_back)
{
    const uint8_t request[] = {0x3F, 9, 9, 9, 9, 0, 0, 0, 0, 0, 1, 2}, reply[] = {0x7F, 9, 9, 9, 9};
    give(1, request, sizeof request);
    assert_sends(2, request, sizeof request - 1);
    ask(VPMT_ASK_STATUS, 1, 0, 0); /* a probe from elsewhere must not turn the way back */
    give(2, reply, sizeof reply);
    assert_sends(1, reply, sizeof reply);
    give(1, reply, sizeof reply);
    assert_sends(1, "", 0);
}

TEST(a_hung_neighbour_does_not_stop_it)
{
    const uint8_t request[] = {VPMT_ASK_STATUS, [VPMT_AT_ROUTE] = 0};
    for (int i = 0; i < 1000; i++)
        give(VPMT_HOST_PORT, request, sizeof request);
    size_t size, frames = 0;
    ask(VPMT_ASK_STATUS, 1, 0, 0);
    assert_int_equal(take(VPMT_HOST_PORT, &size)[0], VPMT_REPLY_STATUS);
    for (take(0, &size); size > 0; take(0, &size))
        frames++;
    assert_int_equal(frames, VPMT_QUEUE_BYTES / (VPMT_AT_ROUTE + VPMT_FRAME_OVERHEAD));
}

TEST(a_freeze_spreads_once)
{
    const uint8_t spread[] = {VPMT_SPREAD_FREEZE, 5, 0, 0, 0};
    give(1, spread, sizeof spread);
    give(2, spread, sizeof spread);
    assert_int_equal(node->monitor->frozen, VPMT_FROZEN_BY_HOST);
    assert_sends(0, spread, sizeof spread);
    assert_sends(2, spread, sizeof spread);
    assert_sends(31, spread, sizeof spread);
    for (uint32_t port = 0; port < VPMT_PORTS; port++)
        assert_sends(port, "", 0);
}

TEST(a_repeated_rearm_keeps_the_new_log)
{
    ask(VPMT_ASK_FREEZE, 1, 0, 0);
    ask(VPMT_ASK_COLLECTED, 2, 0, 0);
    assert_true(node->monitor->collected);
    ask(VPMT_ASK_REARM, 3, 0, 0);
    assert_true(agent.was_rearmed && !node->monitor->frozen && !node->monitor->collected);
    fake_node_become(node, 1);
    ask(VPMT_ASK_REARM, 3, 0, 0);
    assert_int_equal(node->monitor->first_bank.log.state, VPMT_OUTPUT(0) << 24);
}

TEST(sync_keeps_the_quickest_of_its_exchanges)
{
    static const int delays[] = {90, 70, 20, 80, 60, 50, 40, 30};
    vpmt_agent_sync(&agent, 0, VPMT_SYNC_BEFORE);
    for (size_t round = 0; round < COUNT_OF(delays); round++) {
        for (uint32_t from = 0; from < 2; from++) { /* link 0 is wired to its own link 1 */
            size_t size;
            const uint8_t *message = take(from, &size);
            fake_node_pass(node, delays[round]);
            give(1 - from, message, size);
        }
    }
    assert_sends(0, "", 0);
    const volatile struct vpmt_sample *sample =
        &node->monitor->first_bank.samples[0][VPMT_SYNC_BEFORE];
    assert_true(sample->id == 7 && sample->link == 1);
    assert_int_equal(sample->round_trip, 2 * 20 + 1);
}

TEST(the_firmware_gets_its_own_messages)
{
    give(1, "\xC0 data", 6);
    assert_string_equal(buffer_text(&delivered), "\xC0 data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_cobs_round_the_message_and_its_crc),
        cmocka_unit_test(a_damaged_frame_is_dropped_and_the_next_one_is_taken),
        cmocka_unit_test_setup_teardown(it_says_nothing_unasked_and_then_who_it_is, start, stop),
        cmocka_unit_test_setup_teardown(it_reads_its_region_and_nothing_else, start, stop),
        cmocka_unit_test_setup_teardown(
            it_forwards_requests_by_their_route_and_replies_the_way_back, start, stop),
        cmocka_unit_test_setup_teardown(a_hung_neighbour_does_not_stop_it, start, stop),
        cmocka_unit_test_setup_teardown(a_freeze_spreads_once, start, stop),
        cmocka_unit_test_setup_teardown(a_repeated_rearm_keeps_the_new_log, start, stop),
        cmocka_unit_test_setup_teardown(sync_keeps_the_quickest_of_its_exchanges, start, stop),
        cmocka_unit_test_setup_teardown(the_firmware_gets_its_own_messages, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
