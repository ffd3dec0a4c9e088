/* Buses, high links and latency, as programs meet them in the simulator. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/simulation.h"

/* A byte takes 100 us, beside which the programs' own code takes no time. */
#define BUS(nodes) "node n[" #nodes "] program=p.c cpu=10GHz\nbus b n.7 speed=80K"
#define NOW "(int)(vpmt_time() + 50) / 100"

enum { MOST_NODES = 8 };

struct line_record {
    enum vpmt_bus_use use[MOST_NODES];
    int64_t since[MOST_NODES], totals[MOST_NODES][3];
    struct buffer holders; /* in order, a digit each */
};

static void record_use(void *context, uint32_t node, int64_t ns, uint32_t link,
                       enum vpmt_bus_use use)
{
    struct line_record *record = context;
    assert_int_equal(link, 7);
    record->totals[node][record->use[node]] += ns - record->since[node];
    record->use[node] = use;
    record->since[node] = ns;
    if (use != VPMT_BUS_SENDING)
        return;
    buffer_printf(&record->holders, "%u", node);
    for (uint32_t other = 0; other < MOST_NODES; other++)
        assert_true(other == node || record->use[other] != VPMT_BUS_SENDING);
}

static struct line_record record;

static struct simulation simulate_recorded(const char *description, const char *source,
                                           int64_t until_ns)
{
    buffer_free(&record.holders);
    record = (struct line_record){0};
    write_program("p.c", source);
    return simulate_with(description, (struct sim_options){.until_ns = until_ns,
                                                           .bus_observer = {record_use, &record}});
}

TEST(a_hub_reaches_all_32_links_and_channels_come_after_them)
{
    const struct simulation run = simulate_program(
        "star s 33 program=p.c\nmonitor",
        "void vpmt_main(void) { unsigned id = vpmt_id(); int links[33];\n"
        "  if (id) { vpmt_assert(!vpmt_wired(31)); vpmt_out(0, &id, 4); return; }\n"
        "  for (int i = 0; i < 32; i++) links[i] = i;\n"
        "  links[32] = vpmt_channel();\n"
        "  for (int i = 0; i < 32; i++) { int link = vpmt_alt(links, 33, VPMT_FOREVER);\n"
        "    vpmt_assert(vpmt_receive(link, &id, 4) == id && id == link + 1); }\n"
        "  printf(\"%d %ld\", links[32], vpmt_peer(31)); }");
    assert_string_equal(run.output, "s[0]: 32 32\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

TEST(waiting_for_the_line_is_told_from_waiting_for_the_peer)
{
    const struct simulation run = simulate_recorded(
        BUS(4) " latency=100us",
        "char data[9]; void vpmt_main(void) { unsigned id = vpmt_id();\n"
        "  if (id == 3) vpmt_sleep(300);\n"
        "  if (id % 2) vpmt_assert(vpmt_receive(7, data, 9) == id - 1);\n"
        "  else vpmt_send(7, id + 1, data, 9);\n"
        "  printf(\"%d\", " NOW "); vpmt_assert(vpmt_wired(7) && vpmt_peer(7) == -1); }",
        0);
    assert_string_equal(run.output, "n[0]: 10\nn[1]: 10\nn[2]: 20\nn[3]: 20\n");
    assert_int_equal(run.status, SIM_FINISHED);
    assert_int_equal(record.totals[0][VPMT_BUS_WAITING], 0);
    assert_int_equal(record.totals[0][VPMT_BUS_SENDING], NS_PER_MS);
    assert_near(record.totals[2][VPMT_BUS_WAITING], 700 * NS_PER_US, NS_PER_US);
    assert_int_equal(record.totals[2][VPMT_BUS_SENDING], NS_PER_MS);
}

TEST(greedy_senders_take_turns_at_the_line_and_at_one_receiver)
{
    static const char source[] =
        "char data[2]; void vpmt_main(void) { long to = vpmt_param(\"to\", -1);\n"
        "  for (;;) if (to < 0) vpmt_in(7, data, 2); else vpmt_send(7, to, data, 2); }";
    simulate_recorded(BUS(6) "\nfor i in 0..2 set n[i] to=i+3", source, 1900 * NS_PER_US);
    assert_string_equal(buffer_text(&record.holders), "0120120120");
    simulate_recorded(BUS(5) "\nfor i in 0..3 set n[i] to=4", source, 1900 * NS_PER_US);
    assert_string_equal(buffer_text(&record.holders), "0123012301");
}

TEST(a_receive_stays_with_its_sender_and_a_long_send_goes_on)
{
    const struct simulation run = simulate_program(
        BUS(3), "void take(int n) { char text[9] = {0}; long from = vpmt_receive(7, text, n);\n"
                "  printf(\"%ld%s \", from, text); }\n"
                "void vpmt_main(void) {\n"
                "  if (vpmt_id() == 0) { take(3); take(2); take(0); take(2); take(2); }\n"
                "  if (vpmt_id() == 1) { vpmt_send(7, 0, \"a\", 1); vpmt_sleep(900);\n"
                "    vpmt_send(7, 0, \"bcde\", 4); }\n"
                "  if (vpmt_id() == 2) { vpmt_sleep(50); vpmt_send(7, 0, \"WXYZ\", 4); } }");
    assert_string_equal(run.output, "n[0]: 1abc 1de -1 2WX 2YZ \n");
    assert_int_equal(run.status, SIM_FINISHED);
}

TEST(alt_sees_only_senders_that_wait_for_this_node)
{
    const struct simulation run = simulate_program(
        BUS(3), "void vpmt_main(void) { char c = 0; int link = 7;\n"
                "  if (vpmt_id() == 0) { vpmt_sleep(200); vpmt_send(7, 1, &c, 1); return; }\n"
                "  int choice = vpmt_alt(&link, 1, 900); printf(\"%d %d\\n\", choice, " NOW ");\n"
                "  if (choice == 0) vpmt_in(7, &c, 1); }");
    assert_string_equal(run.output, "n[1]: 0 2\nn[2]: -1 9\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

TEST(a_nodes_processes_send_in_turn_while_another_receives)
{
    const struct simulation run = simulate_program(
        BUS(3), "void send(void *to) { vpmt_send(7, (long)to, &to, 1); }\n"
                "void vpmt_main(void) { char c;\n"
                "  if (vpmt_id()) { vpmt_in(7, &c, 1); vpmt_send(7, 0, &c, 1); return; }\n"
                "  vpmt_spawn(send, (void *)2); vpmt_spawn(send, (void *)1);\n"
                "  for (int i = 0; i < 2; i++) {\n"
                "    vpmt_assert(vpmt_receive(7, &c, 1) == c); putchar('0' + c); } }");
    assert_string_equal(run.output, "n[0]: 21\n");
    assert_int_equal(run.status, SIM_FINISHED);
}

/* 0 sends to 1 and holds the line for 1 ms. Then 2, and after it 4, would send to 3. */
static const char *output_when_one_stops(unsigned node, const char *how)
{
    char *source = string_printf(
        "char data[10]; void stop(void *unused) { vpmt_sleep(500); %s; }\n"
        "void vpmt_main(void) { unsigned id = vpmt_id(); if (id == %u) vpmt_spawn(stop, NULL);\n"
        "  vpmt_sleep(id * 5);\n"
        "  if (id %% 2) { long from = vpmt_receive(7, data, 10);\n"
        "    printf(\"from %%ld at %%d\\n\", from, " NOW "); }\n"
        "  else vpmt_send(7, id ? 3 : 1, data, 10); }",
        how, node);
    const struct simulation run = simulate_recorded(BUS(5) "\nmonitor", source, 0);
    free(source);
    for (uint32_t id = 0; id < MOST_NODES; id++)
        assert_int_equal(record.use[id], VPMT_BUS_UNUSED);
    return run.output;
}

TEST(a_node_that_stops_in_mid_transfer_leaves_the_line_to_the_others)
{
    for (const char *const *how = (const char *[]){"abort()", "exit(0)", NULL}; *how; how++) {
        assert_string_equal(output_when_one_stops(0, *how),
                            "n[1]: from 0 at 10\nn[3]: from 2 at 20\n");
        assert_string_equal(output_when_one_stops(1, *how), "n[3]: from 2 at 20\n");
        assert_string_equal(output_when_one_stops(2, *how),
                            "n[1]: from 0 at 10\nn[3]: from 4 at 20\n");
        assert_string_equal(output_when_one_stops(3, *how), "n[1]: from 0 at 10\n");
    }
}

TEST(misuse_of_a_bus_halts_with_the_remedy)
{
    static const char *const cases[][2] = {
        {"vpmt_out(7, \"x\", 1)", "use vpmt_send"},
        {"vpmt_send(7, 0, \"x\", 1)", "the peer is this node"},
        {"vpmt_send(7, 2, \"x\", 1)", "not on this bus"},
        {"vpmt_send(7, -1, \"x\", 1)", "not on this bus"},
        {"vpmt_send(0, 1, \"x\", 1)", "the wire leads to another node"},
        {"vpmt_send(30, 1, \"x\", 1)", "on no bus or wire"},
        {"vpmt_send(vpmt_channel(), 0, \"x\", 1)", "on no bus or wire"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *source = string_printf("void vpmt_main(void) { if (!vpmt_id()) %s; }", cases[i][0]);
        const struct simulation run = simulate_program(
            "node n[4] program=p.c\nbus b n[3].0 n[0].7 n[1].0\nlink n[0].0 n[2].0", source);
        free(source);
        assert_contains(run.states, "n[0] halted at p.c:1: ");
        assert_contains(run.states, cases[i][1]);
    }
}

TEST(latency_slows_a_rendezvous_but_only_delays_buffered_messages)
{
    static const char source[] =
        "void vpmt_main(void) { char c[2] = {0}; for (int i = 0; i < 3; i++)\n"
        "  if (vpmt_id() == 0) vpmt_send(1, 1, c, 2);\n"
        "  else { vpmt_in(3, c, 2); printf(\"%d \", " NOW "); } }";
    assert_string_equal(
        simulate_program("pipe p 2 program=p.c speed=80K latency=1ms", source).output,
        "p[1]: 12 24 36 \n");
    assert_string_equal(
        simulate_program("pipe p 2 program=p.c speed=80K latency=1ms buffered", source).output,
        "p[1]: 12 14 16 \n");
}

static int leave(void **state)
{
    buffer_free(&record.holders);
    return scratch_leave(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hub_reaches_all_32_links_and_channels_come_after_them),
        cmocka_unit_test(waiting_for_the_line_is_told_from_waiting_for_the_peer),
        cmocka_unit_test(greedy_senders_take_turns_at_the_line_and_at_one_receiver),
        cmocka_unit_test(a_receive_stays_with_its_sender_and_a_long_send_goes_on),
        cmocka_unit_test(alt_sees_only_senders_that_wait_for_this_node),
        cmocka_unit_test(a_nodes_processes_send_in_turn_while_another_receives),
        cmocka_unit_test(a_node_that_stops_in_mid_transfer_leaves_the_line_to_the_others),
        cmocka_unit_test(misuse_of_a_bus_halts_with_the_remedy),
        cmocka_unit_test(latency_slows_a_rendezvous_but_only_delays_buffered_messages),
    };
    return cmocka_run_group_tests(tests, scratch_enter, leave);
}
