#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/trace_builder.h"

#include <unistd.h>

static void save_healthy_run(void)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, NS_PER_S);
    for (uint32_t node = 0; node < 2; node++) {
        builder_load(&builder, node, 100 * NS_PER_MS, (50 + node) * NS_PER_MS);
        builder.run.nodes.items[node].sent = (struct run_traffic){10, 1024};
        builder.run.nodes.items[node].clock_error = node * 2000;
    }
    builder_save(&builder, "healthy.vpmt");
}

static void save_troubled_run(const char *path, uint32_t node_count)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, node_count, 1000);
    struct run_node *nodes = builder.run.nodes.items;
    nodes[0].status = NODE_HALTED;
    nodes[0].reason = "bad \033[2J\"index\"";
    nodes[0].source = "main.c:9";
    nodes[2] = run_missing_node("gone");
    nodes[3].clock_error = RUN_UNKNOWN;
    builder_wait(&builder, 1,
                 (struct run_wait){WAIT_RECEIVE, 0, false, 3, 0, .source = "work.c:4"});
    builder_add(&builder, 0, TRACK_PROCESSOR,
                (struct span){0, 600, SPAN_OVERVIEW, .totals = {150}});
    for (uint32_t node = 3; node < node_count; node++) {
        builder_load(&builder, node, 1000, node == 500 ? 999 : 100 + node % 700);
        nodes[node].status = node % (NODE_HALTED + 1);
        assert_true(array_push(&builder.run.notes, "a log was torn"));
    }
    builder_save(&builder, path);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(a_healthy_run_shows_one_percent)
{
    save_healthy_run();
    assert_string_equal(
        run_expecting(0, "vpmt-report", "healthy.vpmt"),
        "Finished after 1 s (simulated): 2 nodes finished.\n"
        "  clocks    aligned to within 2 us\n\n"
        "Efficiency 50.5%: load balance 99.0%, communication efficiency 51.0%.\n"
        "20 messages sent, 2 KB in all.\n"
        "  time        50.5% work, 0.0% transfer, 0.0% waiting, 49.5% sleep\n"
        "  bottleneck  no single node: the critical path is 53.6% work, 0.0% transfer and 46.4% "
        "sleep. The\n"
        "              best is n1, which twice as fast would save only 1 ms (0.1%). The logs do "
        "not show\n"
        "              whether a task keeps to a period.\n"
        "  advice      node:n*=2x would save 251 ms (25.1%, perhaps 2.5% to 25.1%); then the limit "
        "is sleep\n"
        "  note        The rules and the checks of messages need events=on (vpmt-run --events).\n\n"
        "node  status      running    unknown  efficiency\n"
        "n0    finished     500 ms          -       50.0%  ##########..........\n"
        "n1    finished     510 ms          -       51.0%  ##########..........\n");
    const char *json =
        run_expecting(0, "vpmt-report", "healthy.vpmt", "--json", "--from", "50ms", "--to", "60ms");
    assert_contains(json, "\"duration_ns\": 10000000,");
    assert_contains(json, "\"efficiency\": 0.05,");
    assert_contains(json, "\"communication_efficiency\": 0.1,");
    assert_contains(json, "\"messages\": null,");
    assert_contains(json, "\"findings\": []");
}

TEST(trouble_comes_first_and_text_stays_text)
{
    save_troubled_run("troubled.vpmt", 4);
    const char *text = unwrapped(run_expecting(0, "vpmt-report", "troubled.vpmt"));
    assert_ptr_equal(strstr(text, "Halted after 1 us"), text);
    assert_contains(text, "n0 halted after 1 us at main.c:9: bad ?[2J\"index\"\n");
    assert_contains(text, "n1 waits behind the halt of n0: n1 waits to receive from n0 (halted) on "
                          "link 3 at work.c:4\n");
    assert_contains(text, "gone is missing\n");
    assert_contains(text, "unaligned  n3");
    assert_contains(text, "Only the overview survives on 1 node between 0 s and 600 ns");
    assert_contains(text, "Time is unknown on 3 nodes");

    const char *json = run_expecting(0, "vpmt-report", "troubled.vpmt", "--json");
    assert_contains(json, "\"busy_ns\": 150, \"unknown_ns\": 400, \"efficiency\": 0.25,");
    assert_contains(json, "\"unknown_ns\": 1000, \"efficiency\": null, \"clock_error_ns\": null");
    assert_contains(json, "\"link\": 3, \"peer\": \"n0\", \"source\": \"work.c:4\"");
    assert_contains(json, "{\"kind\": \"starved\", \"nodes\": [\"n1\"]");
    assert_contains(json, "bad \\u001b[2J\\\"index\\\"");
}

TEST(of_many_blocked_nodes_the_one_that_will_wake_comes_first)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 5", 1000);
    for (uint32_t node = 0; node < 4; node++)
        builder_wait(&builder, node,
                     (struct run_wait){WAIT_SEND, 0, false, 1, node + 1, .source = ""});
    builder_wait(&builder, 4,
                 (struct run_wait){WAIT_TIMER, 0, false, NET_NONE, NET_NONE, .source = ""});
    builder_save(&builder, "asleep.vpmt");
    assert_contains(run_expecting(0, "vpmt-report", "asleep.vpmt"),
                    "5 nodes blocked.\n  blocked   p[4] waits for a timer\n  blocked   p[0] ");
}

TEST(a_large_network_fits_a_screen)
{
    save_troubled_run("large.vpmt", 65536);
    const char *text = run_expecting(0, "vpmt-report", "large.vpmt");
    assert_in_range(count_lines(text), 10, 40);
    assert_in_range(count_lines(text) - count_lines(strstr(text, "\n\n") + 2), 5, 13);
    text = run_expecting(0, "vpmt-report", "large.vpmt", "--nodes");
    assert_in_range(count_lines(text), 10, 40);
    assert_contains(text, "efficiency\nn500 ");
    assert_true(count_lines(run_expecting(0, "vpmt-report", "large.vpmt", "--all")) > 65536);
}

TEST(bad_requests_and_files_are_explained)
{
    save_healthy_run();
    assert_contains(run_expecting(2, "vpmt-report", "healthy.vpmt", "--from", "2s"), "ends at 1 s");
    assert_contains(run_expecting(2, "vpmt-report", "healthy.vpmt", "--to", "0"), "is empty");
    assert_contains(run_expecting(1, "vpmt-report", "absent.vpmt"), "check the path");
    assert_int_equal(truncate("healthy.vpmt", 200), 0);
    assert_contains(run_expecting(0, "vpmt-report", "healthy.vpmt"), "is cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_run_shows_one_percent),
        cmocka_unit_test(trouble_comes_first_and_text_stays_text),
        cmocka_unit_test(of_many_blocked_nodes_the_one_that_will_wake_comes_first),
        cmocka_unit_test(a_large_network_fits_a_screen),
        cmocka_unit_test(bad_requests_and_files_are_explained),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
