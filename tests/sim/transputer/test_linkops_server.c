/* The simulator as a linkops adapter, packet by packet. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "sim/transputer/host/linkops.h"
#include "tests/support/booted.h"

#include <vpmt/linkops.h>

#define EXCHANGE(request, expected)                                                                \
    exchange(request, sizeof(request) - 1, expected, sizeof(expected) - 1)

static struct linkops linkops;
static struct buffer reply;

/* No part of the packet does anything until it is all there. */
static void send_packet(const void *bytes, size_t size)
{
    buffer_clear(&reply);
    for (size_t part = 0; part < size; part++)
        assert_int_equal(linkops_answer(&linkops, bytes, part, &reply) + reply.size, 0);
    assert_int_equal(linkops_answer(&linkops, bytes, size, &reply), size);
}

static void exchange(const char *request, size_t size, const char *expected, size_t expected_size)
{
    send_packet(request, size);
    assert_int_equal(reply.size, expected_size);
    assert_memory_equal(buffer_text(&reply), expected, expected_size);
}

static void connect_to(struct machine *machine)
{
    uint8_t open[106] = "inmos.com(tcplink-linkops-01.00)";
    open[40] = 1;
    linkops = (struct linkops){.machine = machine};
    send_packet(open, sizeof open);
    assert_int_equal(reply.size, 107);
    assert_memory_equal(reply.data, open, 40);
    assert_memory_equal(reply.data + 40, "\x41\0", 2);
}

static struct machine *one_node(int64_t until_ns)
{
    return machine_of("node a type=T800\nlink host a.0\n",
                      (struct machine_options){.until_ns = until_ns});
}

TEST(a_word_is_poked_and_peeked)
{
    connect_to(one_node(0));
    EXCHANGE("\0\7\5\0\0\0\0", "");
    EXCHANGE("\0\x0E\3\0\1"
             "\0\0\1\0\x80wxyz",
             "\0\6\x43\0\0\x09");
    EXCHANGE("\0\x0A\3\0\0"
             "\1\0\1\0\x80",
             "\0\6\x43\0\0\5");
    EXCHANGE("\0\7\4\0\0\0\3", "\0\7\x44\0wxy");
    const int64_t before = machine_now(linkops.machine);
    EXCHANGE("\0\7\4\0\2\0\4", "\0\5\x44\x0Dz");
    assert_near(machine_now(linkops.machine) - before, 200 * NS_PER_MS, 2 * NS_PER_MS);
    EXCHANGE("\0\7\4\0\0\0\4", "\0\4\x44\x0D"); /* for ever, but nothing can happen */
    EXCHANGE("\0\3\2", "\0\4\x42\0");
    assert_int_equal(linkops.state, LINKOPS_CLOSED);
}

TEST(the_error_flag_is_told_and_a_halted_node_takes_nothing)
{
    connect_to(one_node(0));
    boot_program(linkops.machine, "seterr");
    EXCHANGE("\0\x0A\3\0\1"
             "\1\0\1\0\x80",
             "\0\6\x43\x0D\0\0");
    EXCHANGE("\0\7\7\0\0\0\0", "\0\x08\x47\x0C\0\0\0\0");
    EXCHANGE("\0\7\6\0\0\0\0", "");
    EXCHANGE("\0\x0A\3\0\1"
             "\1\0\1\0\x80",
             "\0\6\x43\0\0\5");
}

TEST(the_limit_of_a_run_does_not_bind_its_collection)
{
    struct machine *machine = one_node(5 * NS_PER_MS);
    struct sim_outcome outcome;
    struct error error;
    boot_program(machine, "spin: j spin");
    machine_wait(machine, NS_PER_S);
    assert_ok(machine_conclude(machine, false, &outcome, &error));
    assert_int_equal(outcome.stop, SIM_UNTIL);
    connect_to(machine);
    EXCHANGE("\0\7\6\0\0\0\0", "");
    EXCHANGE("\0\x0A\3\0\0"
             "\1\0\1\0\x80",
             "\0\6\x43\0\0\5");
}

TEST(what_is_no_packet_ends_the_connection)
{
    static const char packets[][8] = {"\0\2", "\x20\1\3", "\0\3\3", "\0\6\4", "\0\3\x09"};
    struct machine *machine = one_node(0);
    linkops = (struct linkops){.machine = machine};
    assert_int_equal(linkops_answer(&linkops, (const uint8_t *)"GET", 3, &reply), 0);
    assert_int_equal(linkops.state, LINKOPS_BAD_PACKET);
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        connect_to(machine);
        assert_int_equal(linkops_answer(&linkops, (const uint8_t *)packets[i], 8, &reply), 0);
        assert_int_equal(linkops.state, LINKOPS_BAD_PACKET);
    }
}

TEST(random_packets_get_well_formed_replies)
{
    uint64_t seed = 1;
    struct machine *machine = one_node(0);
    machine_kill(machine, 0); /* random code might run for ever */
    for (int round = 0; round < 5000; round++) {
        const size_t size = 3 + random_below(&seed, 12);
        uint8_t *bytes = malloc(size);
        assert_non_null(bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = i == 0 ? 0 : i == 1 ? size : random_below(&seed, i == 2 ? 9 : 256);
        connect_to(machine);
        buffer_clear(&reply);
        const size_t used = linkops_answer(&linkops, bytes, size, &reply);
        assert_int_equal(used, linkops.state == LINKOPS_BAD_PACKET ? 0 : size);
        if (reply.size) {
            assert_int_equal(reply.data[1], reply.size);
            assert_int_equal(reply.data[2], bytes[2] + VPMT_LINKOPS_REPLY);
        }
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_is_poked_and_peeked),
        cmocka_unit_test(the_error_flag_is_told_and_a_halted_node_takes_nothing),
        cmocka_unit_test(the_limit_of_a_run_does_not_bind_its_collection),
        cmocka_unit_test(what_is_no_packet_ends_the_connection),
        cmocka_unit_test(random_packets_get_well_formed_replies),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
