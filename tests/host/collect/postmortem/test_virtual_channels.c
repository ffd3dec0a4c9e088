/* Waits on the virtual channels of the D7305 and D7314 toolsets, from the routers' tables. */
#include "tests/support/test.h"

#include "host/collect/postmortem/success.h"
#include "tests/support/stopped_net.h"

#define INPUTS 0x80003000U
#define OUTPUTS 0x80003200U
#define BLOCKS 0x80000400U
#define HEADERS 0x80003400U
#define INPUT(index) (BLOCKS + 72U * (index))
#define OUTPUT(index) (INPUT(index) + 40)
#define WORKSPACE(task) (0x80001F00U - 0x80U * (task))
#define REPLIES 0x80003800U
#define REQUESTS 0x80003804U

#define PAIR "node a\nnode b\nlink host a.0\nlink a.2 b.1\nmonitor\n"
#define CHAIN "node a\nnode b\nnode c\nnode d\nlink a.2 b.1\nlink b.2 c.1\nlink c.2 d.1\nmonitor\n"

enum { A, B, C, D, E };
enum { NEAR, ROUTED };

static const char program[] = "@object app.tah app.occ\n"
                              "@proc app 1\n"
                              "@line 2\n"
                              "send: ldl 1; ldc 0; outword; sent: ldl 3; cj receive\n"
                              "@line 3\n"
                              "receive: ldlp 0; ldl 2; ldc 4; in; received: ldl 3; cj send\n"
                              "@line 4\n"
                              "altwt; chosen: j send\n";

static uint32_t link_count;

static void begin_node(void)
{
    chip_build(program);
    link_count = 0;
    node_poke(0x80000088, INPUTS);
    node_poke(0x8000008C, OUTPUTS);
}

static void add_header(uint32_t link, const uint8_t *bytes, uint8_t size)
{
    const uint32_t index = link_count++, header = HEADERS + 8 * index + 1;
    uint8_t *at = node.bytes + (header - VPMT_T_MOST_NEGATIVE);
    at[-1] = (uint8_t)link;
    at[0] = size;
    memcpy(at + 1, bytes, size);
    node_poke(0x80000090, link_count);
    node_poke(INPUTS + 4 * index, INPUT(index));
    node_poke(OUTPUTS + 4 * index, OUTPUT(index));
    node_poke(INPUT(index) + 4, NODE_CODE);
    node_poke(OUTPUT(index) + 4, NODE_CODE);
    node_poke(INPUT(index) + 36, header);
    node_poke(OUTPUT(index) + 20, header);
    node_poke(OUTPUT(index) + 16, 24);
}

static void add_link(uint32_t link, uint8_t route_size, uint8_t far_index)
{
    const uint8_t bytes[] = {1, 4 * far_index};
    add_header(link, bytes + 1 - route_size, route_size + 1);
}

/* It was called at low priority, and waits at high. */
static void park(uint32_t task, const char *label, uint32_t output, uint32_t input)
{
    node_poke(WORKSPACE(task) + 4, output);
    node_poke(WORKSPACE(task) + 8, input);
    node_poke(WORKSPACE(task) + 12, 1);
    chip_park(WORKSPACE(task), label, strcmp(label, "sent") == 0 ? output : input);
}

static void send_on(uint32_t task, uint32_t index)
{
    park(task, "sent", OUTPUT(index), INPUT(index));
    node_poke(OUTPUT(index) + 12, 1);
    node_poke(OUTPUT(index) + 16, 0);
}

static void receive_on(uint32_t task, uint32_t index)
{
    park(task, "received", OUTPUT(index), INPUT(index));
    node_poke(INPUT(index) + 12, 5);
}

static void hold_packet(uint32_t index)
{
    node_poke(INPUT(index) + 16, 0x84);
}

static void hold_request(uint32_t index)
{
    node_poke(OUTPUT(index) + 16, 120);
}

static void end_node(uint32_t id)
{
    stopped_net_add(id, HOST_NOT_TOLD);
}

/* Each of the pair waits on the one virtual link that joins them. */
static const char *pair_findings(void (*on_a)(uint32_t, uint32_t), void (*on_b)(uint32_t, uint32_t),
                                 void (*hold)(uint32_t), bool has_map)
{
    stopped_net_begin(PAIR);
    for (uint32_t id = A; id <= B; id++) {
        begin_node();
        add_link(id == A ? 2 : 1, NEAR, 0);
        (id == A ? on_a : on_b)(0, 0);
        if (hold)
            hold(0);
        node.program = has_map ? node.program : NULL;
        end_node(id);
    }
    return stopped_net_findings();
}

TEST(a_wait_leads_to_the_node_at_the_far_end)
{
    const char *text = pair_findings(send_on, send_on, hold_packet, true);
    assert_contains(text, "deadlock: a and b wait for each other, both sending");
    assert_contains(text, "a waits to send to b at app.occ:2");
    assert_int_equal(run_task_of(stopped_net_run(), A, 0)->priority, 0);
    assert_contains(pair_findings(receive_on, receive_on, hold_request, true), "both receiving");
}

TEST(a_packet_or_a_request_on_its_way_is_no_deadlock)
{
    assert_string_equal(pair_findings(send_on, receive_on, NULL, true), "");
    assert_string_equal(pair_findings(send_on, send_on, NULL, true), "");
    assert_string_equal(pair_findings(receive_on, receive_on, NULL, true), "");
    assert_int_equal(stopped_net_waits(A, 1)->kind, WAIT_ARRIVAL);
}

static void choose_on(uint32_t task, uint32_t index)
{
    park(task, "chosen", OUTPUT(index), INPUT(index));
    node_poke(INPUT(index), WORKSPACE(task) | 1);
    node_poke(WORKSPACE(task) + (uint32_t)VPMT_T_SLOT_STATE, VPMT_T_WAITING);
}

TEST(an_alt_sends_no_request)
{
    assert_contains(pair_findings(choose_on, choose_on, NULL, true), "deadlock: a and b");
    assert_string_equal(pair_findings(choose_on, send_on, NULL, true), "");
}

TEST(with_no_map_no_cycle_is_named)
{
    const char *text = pair_findings(send_on, send_on, hold_packet, false);
    assert_contains(text, "unknown: ");
    assert_null(strstr(text, "deadlock"));
}

/* A send and a receive between the same nodes are not the two halves of one transfer. */
TEST(the_cycle_has_only_the_processes_that_use_the_channels)
{
    stopped_net_begin(PAIR);
    begin_node();
    add_link(2, NEAR, 1);
    add_link(2, NEAR, 0);
    receive_on(0, 0);
    hold_request(0);
    send_on(1, 1);
    hold_packet(1);
    end_node(A);
    begin_node();
    add_link(1, NEAR, 1);
    add_link(1, NEAR, 0);
    send_on(0, 0);
    hold_packet(0);
    receive_on(1, 1);
    hold_request(1);
    end_node(B);
    const char *text = stopped_net_findings();
    assert_contains(text, "deadlock: a/app #1 and b/app #2 wait for each other, both receiving");
    assert_contains(text, "deadlock: a/app #2 and b/app #1 wait for each other, both sending");
}

static void add_receiver(uint32_t id, uint32_t link)
{
    begin_node();
    add_link(link, ROUTED, 0);
    receive_on(0, 0);
    hold_request(0);
    end_node(id);
}

/* By its header a could be paired with c or d, but only a is left for c. */
TEST(an_end_that_another_needs_is_ruled_out)
{
    stopped_net_begin(CHAIN);
    for (uint32_t id = A; id <= D; id++)
        add_receiver(id, id < C ? 2 : 1);
    stopped_net_findings();
    for (uint32_t id = A; id <= D; id++)
        assert_int_equal(stopped_net_waits(id, 1)->peer, id ^ 2);
}

TEST(a_wait_that_may_lead_to_several_nodes_is_for_any_of_them)
{
    stopped_net_begin("node a\nnode b\nnode c\nnode d\nnode e\n"
                      "link a.0 e.0\nlink b.0 e.1\nlink c.0 e.2\nlink d.0 e.3\nmonitor\n");
    for (uint32_t id = A; id <= D; id++)
        add_receiver(id, 0);
    begin_node();
    end_node(E);
    stopped_net_findings();
    const struct run_wait *waits = stopped_net_waits(A, 3);
    for (uint32_t i = 0; i < 3; i++)
        assert_true(waits[i].is_any && waits[i].peer == B + i);
}

TEST(a_route_may_end_on_a_node_that_is_missing)
{
    stopped_net_begin(CHAIN);
    for (uint32_t id = A; id <= C; id++)
        add_receiver(id, id < C ? 2 : 1);
    stopped_net_findings();
    assert_int_equal(stopped_net_waits(A, 1)->kind, WAIT_UNKNOWN);
}

TEST(a_node_with_many_links_has_indexes_of_two_bytes)
{
    stopped_net_begin(PAIR);
    begin_node();
    add_header(2, (const uint8_t[]){4, 1}, 2);
    receive_on(0, 0);
    end_node(A);
    begin_node();
    while (link_count <= 65)
        add_link(1, NEAR, link_count < 65);
    hold_request(65);
    end_node(B);
    stopped_net_findings();
    assert_int_equal(stopped_net_waits(A, 1)->far_object, 66);
}

TEST(tables_that_do_not_hold_together_are_no_routers)
{
    stopped_net_begin(PAIR);
    begin_node();
    add_link(2, NEAR, 0);
    receive_on(0, 0);
    node_poke(OUTPUT(0) + 20, HEADERS);
    end_node(A);
    stopped_net_findings();
    assert_int_equal(stopped_net_waits(A, 1)->kind, WAIT_LOCAL);
}

TEST(a_wait_for_the_relay_is_a_wait_for_the_host)
{
    stopped_net_begin(PAIR);
    begin_node();
    add_link(2, NEAR, 0);
    node_poke(0x80000094, REPLIES);
    node_poke(0x80000098, REQUESTS);
    node_poke(WORKSPACE(1), SUCCESS_STATUS);
    park(0, "received", REQUESTS, REPLIES);
    end_node(A);
    stopped_net_findings();
    assert_int_equal(stopped_net_waits(A, 1)->peer, NET_HOST);
    assert_int_equal(stopped_net_run()->host_state, HOST_NOT_TOLD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_leads_to_the_node_at_the_far_end),
        cmocka_unit_test(a_packet_or_a_request_on_its_way_is_no_deadlock),
        cmocka_unit_test(an_alt_sends_no_request),
        cmocka_unit_test(with_no_map_no_cycle_is_named),
        cmocka_unit_test(the_cycle_has_only_the_processes_that_use_the_channels),
        cmocka_unit_test(an_end_that_another_needs_is_ruled_out),
        cmocka_unit_test(a_wait_that_may_lead_to_several_nodes_is_for_any_of_them),
        cmocka_unit_test(a_route_may_end_on_a_node_that_is_missing),
        cmocka_unit_test(a_node_with_many_links_has_indexes_of_two_bytes),
        cmocka_unit_test(tables_that_do_not_hold_together_are_no_routers),
        cmocka_unit_test(a_wait_for_the_relay_is_a_wait_for_the_host),
    };
    return cmocka_run_group_tests(tests, scratch_enter, stopped_net_tear_down);
}
