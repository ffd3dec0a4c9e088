/* Dumps of several runs, or a description of another network, do not make one trace. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/output.h"
#include "host/trace/trace.h"
#include "tests/support/fake_node.h"

#include <stdio.h>
#include <unistd.h>

#define PIPE "pipe p 4 program=p.c "

static void save(const char *run, uint32_t node, const volatile struct vpmt_region *region)
{
    char path[32];
    struct error error;
    snprintf(path, sizeof path, "%s%u.bin", run, node);
    assert_ok(output_write_file(path, (const void *)region, region->config.size, &error));
}

/* Leaves a dump of each of the four nodes, such as a0.bin. */
static void simulate_numbered(const char *run, const char *description, const char *until)
{
    write_text("p.c", "#include <vpmt/node.h>\n"
                      "void vpmt_main(void) {"
                      "    char byte = 0;"
                      "    const long alone = vpmt_param(\"alone\", 0);"
                      "    for (long i = 0; i < vpmt_param(\"count\", 10); i++) {"
                      "        if (vpmt_id() > 0 && !alone) vpmt_in(3, &byte, 1);"
                      "        vpmt_work(vpmt_param(\"us\", 100));"
                      "        if (i == vpmt_param(\"halt\", -1)) vpmt_halt(\"no\");"
                      "        if (i == vpmt_param(\"freeze\", -1)) vpmt_freeze(\"now\");"
                      "        if (vpmt_id() < 3 && !alone) vpmt_out(1, &byte, 1);"
                      "    }"
                      "    while (vpmt_param(\"stay\", 0)) vpmt_sleep(1000);"
                      "}");
    write_text("app.net", description);
    run_expecting(0, "vpmt-sim", "app.net", "-o", "memory", until ? "--until" : NULL, until);
    struct mapping memory;
    struct error error;
    assert_ok(file_map("memory/vpmt-memory.bin", &memory, &error));
    for (uint32_t node = 0; node < 4; node++)
        save(run, node, (const void *)(memory.data + (size_t)node * VPMT_DEFAULT_RESERVE));
    file_unmap(&memory);
}

/* The same with no number for the run, as boards have none in common. */
static void simulate(const char *run, const char *description, const char *until)
{
    simulate_numbered(run, description, until);
    struct buffer memory = {0};
    struct error error;
    assert_ok(file_read("memory/vpmt-memory.bin", SIZE_MAX, &memory, &error));
    for (uint32_t node = 0; node < 4; node++) {
        struct vpmt_region *region = (void *)(memory.data + (size_t)node * VPMT_DEFAULT_RESERVE);
        vpmt_guarded_store(&region->facts_check, &region->run, 0);
        save(run, node, region);
    }
    buffer_free(&memory);
}

/* A letter for each node's status. */
static const char *statuses(void)
{
    static char letters[8];
    struct error error;
    struct trace *trace = trace_open("run.vpmt", NULL, &error);
    assert_ok(trace);
    memset(letters, 0, sizeof letters);
    for (size_t i = 0; i < trace_run(trace)->nodes.count; i++)
        letters[i] = node_status_name(trace_run(trace)->nodes.items[i].status)[0];
    trace_close(trace);
    return letters;
}

#define collect(exit_code, ...)                                                                    \
    (unlink("run.vpmt"), run_expecting(exit_code, "vpmt-collect", "-q", __VA_ARGS__))

TEST(a_node_of_another_simulation_is_missing_and_the_rest_stay)
{
    simulate("a", PIPE "\nmonitor\n", NULL);
    simulate("b", PIPE "count=11\nmonitor\n", NULL);
    assert_contains(collect(3, "b0.bin", "a1.bin", "a2.bin", "a3.bin"), "of another run");
    assert_string_equal(statuses(), "mfff");
    collect(3, "a0.bin", "b1.bin", "a2.bin", "a3.bin");
    assert_string_equal(statuses(), "fmff");
    collect(3, "a0.bin", "a1.bin", "b2.bin", "b3.bin");
    assert_string_equal(statuses(), "ffmm");
}

TEST(runs_of_one_length_differ_in_their_transfers)
{
    simulate("a", PIPE "count=1000\nmonitor\n", "5ms");
    simulate("b", PIPE "count=1000 us=200\nmonitor\n", "5ms");
    assert_contains(collect(3, "a0.bin", "a1.bin", "a2.bin", "b3.bin"), "how much passed");
    assert_int_equal(statuses()[3], 'm');
    simulate("a", PIPE "stay=1\nmonitor\n", "5ms");
    simulate("b", PIPE "stay=1 us=200\nmonitor\n", "5ms");
    assert_contains(collect(3, "a0.bin", "a1.bin", "a2.bin", "b3.bin"), "when their transfers");
    assert_string_equal(statuses(), "bbbm");
}

TEST(runs_that_no_neighbour_can_tell_apart_differ_in_their_number)
{
    simulate_numbered("a", "node n[4] program=p.c alone=1 stay=1\nmonitor\n", "5ms");
    simulate_numbered("b", "node n[4] program=p.c alone=1 stay=1 us=200\nmonitor\n", "5ms");
    assert_contains(collect(3, "a0.bin", "b1.bin", "a2.bin", "a3.bin"), "different simulations");
    assert_string_equal(statuses(), "bmbb");
}

TEST(nodes_with_no_wires_differ_in_length)
{
    simulate("a", "node n[4] program=p.c alone=1\nmonitor\n", NULL);
    simulate("b", "node n[4] program=p.c alone=1 count=20\nmonitor\n", NULL);
    assert_contains(collect(3, "b0.bin", "a1.bin", "a2.bin", "a3.bin"), "differ in length");
    assert_string_equal(statuses(), "mfff");
}

TEST(one_simulation_is_never_in_doubt)
{
    static const char *const descriptions[] = {
        PIPE
        "\nset p[1] drift=100000 offset=4000s\nset p[2] drift=-100000 clock=32768Hz\nmonitor\n",
        PIPE "\nset p[1] halt=3\nmonitor\n",
        PIPE "\nset p[2] freeze=3\nmonitor\n",
        PIPE "\nset p[2] freeze=2 halt=8\nmonitor\n",
        PIPE "count=20000\nmonitor\n",
        PIPE "count=20000\nmonitor mode=stop\n",
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        simulate("a", descriptions[i], NULL);
        assert_string_equal(collect(0, "a0.bin", "a1.bin", "a2.bin", "a3.bin"), "");
    }
}

TEST(another_network_is_told_by_its_wires_or_its_names)
{
    simulate("a", PIPE "\nmonitor\n", NULL);
    write_text("other.net", "mesh g 2x2\nmonitor\n");
    assert_contains(collect(1, "memory", "--net", "other.net"), "not wired as in the description");
    write_text("other.net", "pipe q 4\nmonitor\n");
    assert_contains(collect(0, "memory", "--net", "other.net"), "q[0] ran under the name p[0]");
    simulate("b", "mesh g 2x2 program=p.c alone=1\nmonitor\n", NULL);
    assert_contains(collect(3, "b1.bin", "a2.bin", "a3.bin"), "different wiring");
    assert_string_equal(statuses(), "mff");
}

/* Two real boards, wired from the first's link 1 to the second's link 3. */
static struct fake_node *boards[2];

static void pass(int64_t us)
{
    fake_node_pass(boards[0], us);
    fake_node_pass(boards[1], us);
}

static void compare_clocks(enum vpmt_sync_phase phase)
{
    for (int i = 0; i < 2; i++) {
        struct vpmt_sync message;
        vpmt_sync_ask(boards[i]->monitor, &message);
        pass(20);
        vpmt_sync_answer(boards[1 - i]->monitor, i ? 1 : 3, &message);
        pass(20);
        vpmt_sync_take(boards[i]->monitor, i ? 3 : 1, phase, &message);
    }
}

static int power_off(void **state)
{
    (void)state;
    for (int i = 0; i < 2 && boards[i]; i++) {
        fake_node_free(boards[i]);
        boards[i] = NULL;
    }
    return 0;
}

static void power_up(uint32_t first_ahead_us)
{
    power_off(NULL);
    for (uint32_t id = 0; id < 2; id++)
        boards[id] = fake_node_start(
            (struct vpmt_config){.size = 4096, .id = id, .options = VPMT_PAIRED_TRANSFERS},
            id ? 0 : first_ahead_us);
    compare_clocks(VPMT_SYNC_BEFORE);
}

static void transfer(int count)
{
    for (int i = 0; i < 2 * count; i++) {
        pass(50);
        (i % 2 ? vpmt_monitor_link_end : vpmt_monitor_link_begin)(boards[0]->monitor,
                                                                  VPMT_OUTPUT(1));
        (i % 2 ? vpmt_monitor_link_end : vpmt_monitor_link_begin)(boards[1]->monitor,
                                                                  VPMT_INPUT(3));
    }
}

static void dump_boards(const char *run)
{
    for (uint32_t id = 0; id < 2; id++)
        save(run, id, boards[id]->monitor);
}

static void run_boards(const char *run, uint32_t first_ahead_us, int transfers)
{
    power_up(first_ahead_us);
    transfer(transfers);
    vpmt_monitor_finish(boards[0]->monitor);
    vpmt_monitor_finish(boards[1]->monitor);
    dump_boards(run);
}

TEST(real_boards_of_two_runs_differ_in_their_clocks_or_their_counts)
{
    run_boards("a", 1000, 10);
    run_boards("b", 3000000, 10);
    run_boards("c", 1000, 20);
    assert_contains(collect(3, "a0.bin", "b1.bin"), "clock samples contradict");
    assert_string_equal(statuses(), "fm");
    assert_contains(collect(3, "a0.bin", "c1.bin"), "how much passed");
    assert_contains(collect(3, "c0.bin", "a1.bin"), "how much passed");
    simulate("s", PIPE "\nmonitor\n", NULL);
    assert_contains(collect(3, "a0.bin", "s1.bin", "s2.bin", "s3.bin"),
                    "one of them was simulated");
    assert_string_equal(statuses(), "mfff");
}

TEST(boards_may_be_dumped_at_any_moments_held_by_a_debugger_or_reset)
{
    power_up(1000);
    transfer(5);
    dump_boards("a");
    fake_node_pass(boards[0], 5000000); /* the other's clock stands still */
    transfer(2000);
    compare_clocks(VPMT_SYNC_AFTER);
    dump_boards("b");
    boards[1]->clock_offset -= (uint32_t)boards[1]->time;
    vpmt_monitor_open(boards[1]->memory, &boards[1]->config);
    pass(2000000);
    compare_clocks(VPMT_SYNC_AFTER);
    dump_boards("c");
    for (int i = 0; i < 9; i++) {
        char first[] = "a0.bin", second[] = "a1.bin";
        first[0] = "abc"[i / 3];
        second[0] = "abc"[i % 3];
        assert_string_equal(collect(0, first, second), "");
    }
}

TEST(a_rearmed_log_belongs_only_with_other_rearmed_ones)
{
    power_up(1000);
    transfer(5);
    for (int i = 0; i < 2; i++)
        vpmt_monitor_freeze(boards[i]->monitor, VPMT_FROZEN_BY_HOST, NULL);
    compare_clocks(VPMT_SYNC_AFTER);
    dump_boards("a");
    for (int i = 0; i < 2; i++) {
        pass(1000);
        vpmt_monitor_rearm(boards[i]->monitor);
        vpmt_monitor_start(boards[i]->monitor);
    }
    transfer(5);
    dump_boards("b");
    assert_string_equal(collect(0, "b0.bin", "b1.bin"), "");
    assert_contains(collect(3, "b0.bin", "a1.bin"), "began after the other was frozen");
}

TEST(what_was_appended_in_an_earlier_run_is_kept_apart)
{
    simulate("a", PIPE "\nmonitor\n", NULL);
    simulate("b", PIPE "count=11\nmonitor\n", NULL);
    collect(3, "--append", "a0.bin", "a1.bin", "a2.bin");
    collect(3, "--append", "b3.bin");
    assert_int_equal(statuses()[3], 'f');
    assert_int_equal(strspn(statuses(), "m"), 3);
    assert_contains(collect(3, "--append", "b0.bin"), "are now in run.vpmt.1.memory");
    assert_string_equal(statuses(), "fmmm");
    run_expecting(0, "cmp", "a0.bin", "run.vpmt.1.memory/node-0.bin");
    assert_string_equal(collect(0, "--append", "b0.bin", "b1.bin", "b2.bin", "b3.bin"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_of_another_simulation_is_missing_and_the_rest_stay),
        cmocka_unit_test(runs_of_one_length_differ_in_their_transfers),
        cmocka_unit_test(runs_that_no_neighbour_can_tell_apart_differ_in_their_number),
        cmocka_unit_test(nodes_with_no_wires_differ_in_length),
        cmocka_unit_test(one_simulation_is_never_in_doubt),
        cmocka_unit_test(another_network_is_told_by_its_wires_or_its_names),
        cmocka_unit_test_teardown(real_boards_of_two_runs_differ_in_their_clocks_or_their_counts,
                                  power_off),
        cmocka_unit_test_teardown(boards_may_be_dumped_at_any_moments_held_by_a_debugger_or_reset,
                                  power_off),
        cmocka_unit_test_teardown(a_rearmed_log_belongs_only_with_other_rearmed_ones, power_off),
        cmocka_unit_test(what_was_appended_in_an_earlier_run_is_kept_apart),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
