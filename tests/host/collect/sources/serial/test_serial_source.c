/* The serial source. serial_rig_collect() itself compares each region with the node's memory. */
#include "tests/support/test.h"

#include "base/units.h"
#include "tests/support/serial_rig.h"

#include <unistd.h>

#define PIECES "run.vpmt.0.pieces"
#define SMALL_MESH "mesh g 3x3\nmonitor reserve=8K\n"
#define SMALL_PIPE "pipe p 3\nmonitor reserve=8K\n"

static struct serial_rig rig;

static void begin(const char *description, int changes)
{
    serial_rig_open(&rig, description);
    serial_rig_fill(&rig, 0, changes);
}

static int end(void **state)
{
    (void)state;
    serial_rig_close(&rig);
    unlink(PIECES);
    return 0;
}

static void assert_collects(size_t region_count)
{
    if (!serial_rig_collect(&rig) || rig.region_count != region_count)
        fail_msg("%zu regions, not %zu:\n%s", rig.region_count, region_count,
                 buffer_text(&rig.said));
}

static void assert_collects_all(void)
{
    assert_collects(rig.network.net->nodes.count);
    assert_string_equal(buffer_text(&rig.said), "");
    assert_false(rig.is_partial);
    assert_int_not_equal(access(PIECES, F_OK), 0);
}

#define assert_said(part) assert_contains(buffer_text(&rig.said), part)

static void plan(void (*act)(struct serial_rig *), uint64_t byte)
{
    rig.act = act;
    rig.act_at_byte = byte;
}

/* The part of a line at that rate which the bytes that came took up. */
static double busy_share(int64_t baud)
{
    return (double)rig.received * 10 / (double)baud / ((double)rig.took / 1e9);
}

TEST(log_bytes_take_nine_tenths_of_the_line)
{
    static const uint32_t depths[] = {0, 1, 7, 30};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        assert_in_range(1000 * line_share_steady(depths[i], true), 900, 960);
        assert_in_range(1000 * line_share_steady(depths[i], false), 900, 960);
    }
    assert_in_range(1000 * line_share_whole(0, true), 900, 960);
    assert_in_range(1000 * line_share_whole(7, true), 900, 960);
    assert_in_range(1000 * line_share_whole(30, false), 800, 960);
}

TEST(every_kind_of_log_comes_whole)
{
    static const char *const monitors[] = {"", "mode=stop", "events=on", "mode=stop events=on"};
    static const int changes[] = {0, 1, 40, 1000, 9000};
    for (size_t i = 0; i < COUNT_OF(monitors) * COUNT_OF(changes); i++) {
        char text[80];
        snprintf(text, sizeof text, "ring r 3\nmonitor reserve=8K %s\n",
                 monitors[i / COUNT_OF(changes)]);
        begin(text, changes[i % COUNT_OF(changes)]);
        assert_collects_all();
        serial_rig_close(&rig);
    }
}

TEST(only_what_is_in_use_is_read)
{
    begin("node a\nmonitor reserve=256K events=on\n", 10);
    assert_collects_all();
    assert_in_range(rig.received, sizeof(struct vpmt_region), 2500);
}

TEST(the_host_may_be_on_a_link)
{
    begin("node a\nnode b\nlink host b.2\nlink a.0 b.0\nmonitor reserve=4K\n", 100);
    rig.description = "app.net";
    assert_collects_all();
}

TEST(collecting_freezes_and_compares_clocks)
{
    begin(SMALL_PIPE, 100);
    assert_collects_all();
    for (uint32_t node = 0; node < 3; node++) {
        vpmt_monitor *monitor = serial_rig_monitor(&rig, node);
        assert_int_equal(monitor->frozen, VPMT_FROZEN_BY_HOST);
        assert_true(monitor->collected);
        assert_true(monitor->first_bank.samples[node < 2 ? 1 : 3][VPMT_SYNC_AFTER].round_trip);
    }
}

TEST(bad_lines_give_the_same_logs)
{
    static const struct line_options troubles[] = {
        {.loss = 0.001},
        {.noise = 0.001},
        {.console = 0.001},
        {.loss = 0.001, .noise = 0.001, .console = 0.001}};
    static const char *const networks[] = {SMALL_MESH, "pipe p 16\nmonitor reserve=2K\n"};
    for (size_t i = 0; i < 4 * COUNT_OF(troubles); i++) {
        begin(networks[i % 2], 1000);
        rig.wires = troubles[i / 4];
        rig.wires.baud = LINES_DEFAULT_BAUD;
        rig.line.baud = i / 2 % 2 ? LINES_DEFAULT_BAUD : 0;
        rig.description = "app.net";
        assert_collects_all();
        serial_rig_close(&rig);
    }
}

TEST(noise_shortens_the_pieces)
{
    begin("pipe p 8\nmonitor reserve=16K\n", 2000);
    rig.wires.noise = 0.001;
    assert_collects_all();
    /* Full pieces would come through 8 lines one time in nine. */
    assert_in_range(rig.took, 0, 5 * 8 * 16384 * 10 * NS_PER_S / LINES_DEFAULT_BAUD);
}

static void revive_the_line(struct serial_rig *own)
{
    own->wires.loss = 0;
}

TEST(a_lost_first_request_does_not_slow_the_rest)
{
    begin("pipe p 8\nmonitor reserve=2K\n", 300);
    assert_collects_all();
    const int64_t clean = rig.took;
    rig.wires.loss = 1;
    rig.act = revive_the_line;
    rig.act_at_time = lines_now(rig.lines) + 100 * NS_PER_MS;
    assert_collects_all();
    assert_in_range(rig.took, clean, 2 * clean);
}

TEST(the_pace_follows_the_slowest_line)
{
    static const struct {
        int64_t told, host, links;
    } rates[] = {{115200, 9600, 9600}, {115200, 115200, 19200}, {0, 1200, 1200},
                 {0, 921600, 57600},   {0, 4000000, 4000000},   {9600, 9600, 115200}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        serial_rig_open(&rig, "pipe p 6\nmonitor\n");
        serial_rig_fill(&rig, 4, 13000);
        rig.line.baud = rates[i].told;
        rig.wires.baud = rates[i].host;
        rig.wires.link_baud = rates[i].links;
        assert_collects_all();
        assert_in_range(100 * busy_share(MIN(rates[i].host, rates[i].links)), 85, 101);
        assert_in_range(rig.received, 0, 220000);
        serial_rig_close(&rig);
    }
}

static void cut(struct serial_rig *own)
{
    own->is_cut = true;
}

TEST(a_cut_at_any_byte_gives_no_wrong_data_and_resumes)
{
    begin("pipe p 2\nmonitor reserve=2K\n", 150);
    assert_collects_all();
    const uint64_t total = rig.received;
    size_t with_regions[3] = {0};
    for (uint64_t byte = 0; byte < total; byte++) {
        plan(cut, byte);
        serial_rig_collect(&rig);
        with_regions[rig.region_count]++;
        rig.act = NULL;
        assert_collects_all();
    }
    assert_true(with_regions[0] && with_regions[1] && with_regions[2]);
}

static void interrupt(struct serial_rig *own)
{
    own->interrupted = 1;
}

static void interrupt_half_way(void)
{
    begin("pipe p 3\nmonitor\n", 13000);
    plan(interrupt, 160000);
    assert_collects(1);
    assert_true(rig.is_partial);
    assert_said("interrupted");
    assert_said("kept in " PIECES);
    assert_false(serial_rig_monitor(&rig, 0)->collected);
}

TEST(resuming_reads_only_the_rest)
{
    interrupt_half_way();
    plan(interrupt, 1500); /* before most headers have come: their pieces must stay */
    assert_collects(0);
    assert_collects_all();
    assert_in_range(rig.received, 120000, 150000);
}

TEST(pieces_of_another_run_are_not_used)
{
    interrupt_half_way();
    for (uint32_t node = 0; node < 3; node++) {
        vpmt_monitor_rearm(serial_rig_monitor(&rig, node));
        vpmt_monitor_start(serial_rig_monitor(&rig, node));
    }
    serial_rig_fill(&rig, 0, 13000);
    assert_collects_all();
}

TEST(damaged_pieces_are_not_used)
{
    interrupt_half_way();
    FILE *file = fopen(PIECES, "r+b");
    assert_non_null(file);
    fseek(file, 50000, SEEK_SET);
    fputs("damage", file);
    fclose(file);
    assert_collects(3);
    assert_said("cannot resume from " PIECES);
}

TEST(nodes_keep_their_logs_if_the_trace_is_not_written)
{
    begin(SMALL_PIPE, 100);
    rig.fails_to_write = rig.options.rearms = true;
    assert_collects(3);
    for (uint32_t node = 0; node < 3; node++)
        assert_true(serial_rig_monitor(&rig, node)->frozen &&
                    !serial_rig_monitor(&rig, node)->collected);
}

TEST(rearming_goes_deepest_first)
{
    begin(SMALL_PIPE, 100);
    rig.options.rearms = true;
    assert_collects_all();
    uint64_t later = UINT64_MAX;
    for (uint32_t node = 0; node < 3; node++) {
        vpmt_monitor *monitor = serial_rig_monitor(&rig, node);
        assert_false(monitor->frozen);
        assert_in_range(vpmt_wide_get(&monitor->opened), 1, later - 1);
        later = vpmt_wide_get(&monitor->opened);
    }
}

static void kill_node_1(struct serial_rig *own)
{
    lines_kill(own->lines, 1);
}

TEST(routes_go_round_a_dead_node)
{
    begin(SMALL_MESH, 1000);
    kill_node_1(&rig);
    assert_collects(8);
    assert_said("lost 1: it does not answer on node#0.1");
    rig.description = "app.net";
    assert_collects(8);
    assert_said("lost 1: it does not answer on g[0][0].1");
}

TEST(routes_go_round_a_node_that_dies_at_any_time)
{
    for (uint64_t byte = 0; byte < 30000; byte += 100 + byte / 3) {
        begin(SMALL_MESH, 1000);
        plan(kill_node_1, byte);
        assert_true(serial_rig_collect(&rig));
        assert_in_range(rig.region_count, 8, 9);
        assert_null(strstr(buffer_text(&rig.said), "two nodes"));
        end(NULL);
    }
}

TEST(nodes_behind_a_dead_one_are_explained)
{
    begin(SMALL_PIPE, 100);
    kill_node_1(&rig);
    rig.description = "app.net";
    assert_collects(1);
    assert_said("lost 2: every way to it leads through a missing node");
}

static void rearm_node_1(struct serial_rig *own)
{
    vpmt_monitor_rearm(serial_rig_monitor(own, 1));
}

TEST(a_log_that_changes_meanwhile_is_refused)
{
    begin(SMALL_PIPE, 1000);
    plan(rearm_node_1, 14000);
    assert_collects(2);
    assert_said("lost 1: its log changed");
}

TEST(a_damaged_header_costs_only_its_node)
{
    begin(SMALL_PIPE, 100);
    serial_rig_monitor(&rig, 1)->processor.log.layout.slots = 1000000;
    assert_collects(2);
    assert_said("lost 1: its region's header is damaged");
}

TEST(wiring_that_differs_is_reported)
{
    begin("node a\nnode b\nnode c\nlink a.0 b.1\nlink b.2 c.3\nmonitor reserve=4K\n", 10);
    write_text("other.net", "node a\nnode b\nnode c\nnode d\nlink host b\nlink a.0 b.1\n"
                            "link b.2 c.0\nlink a.1 c.1\nlink a.2 d.0\nmonitor\n");
    rig.description = "other.net";
    assert_collects(3);
    assert_said("b.2 leads to c.3, but in the description to c.0");
    assert_said("c.3 leads to b.2, but in the description to nothing");
    assert_said("nothing answers on a.1, which in the description leads to c.1");
    assert_said("the rig leads to a, but the description has the host on b");
    assert_said("lost 3: the agent has no port on a.2");
    assert_null(strstr(rig.said.data, "a.0"));
}

TEST(a_repeated_id_is_reported)
{
    begin(SMALL_PIPE, 10);
    serial_rig_monitor(&rig, 2)->config.id = 0;
    assert_collects(2);
    assert_said("two nodes have id 0, so the one on node#1.1 was left out");
    assert_true(rig.is_partial);
}

static void halt_one(struct serial_rig *own)
{
    vpmt_monitor_halt(serial_rig_monitor(own, 2), "fault", 0);
}

static void freeze_one(struct serial_rig *own)
{
    vpmt_monitor_freeze(serial_rig_monitor(own, 2), VPMT_FROZEN_BY_PROGRAM, "late");
}

static void count_resets(vpmt_monitor *monitor, uint32_t count)
{
    vpmt_guarded_store(&monitor->facts_check, &monitor->reset_count, monitor->reset_count + count);
}

static void reset_one_that_continues(struct serial_rig *own)
{
    count_resets(serial_rig_monitor(own, 2), 1);
}

static void finish_the_rest(struct serial_rig *own)
{
    vpmt_monitor_finish(serial_rig_monitor(own, 0));
    vpmt_monitor_finish(serial_rig_monitor(own, 2));
}

TEST(waiting_freezes_nothing_until_the_run_ends)
{
    void (*const endings[])(struct serial_rig *) = {halt_one, freeze_one, reset_one_that_continues,
                                                    finish_the_rest, kill_node_1};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        begin("ring r 3\nmonitor reserve=4K on_reset=continue\n", 100);
        vpmt_monitor_finish(serial_rig_monitor(&rig, 1));
        rig.options.waits = true;
        rig.act = endings[i];
        rig.act_at_time = 600 * NS_PER_S;
        assert_collects(endings[i] == kill_node_1 ? 2 : 3);
        assert_in_range(vpmt_wide_get(&serial_rig_monitor(&rig, 0)->frozen_at) -
                            vpmt_wide_get(&serial_rig_monitor(&rig, 0)->started),
                        600000000, 605000000);
        serial_rig_close(&rig);
    }
}

static void halt_late_node(struct serial_rig *own)
{
    vpmt_monitor_halt(serial_rig_monitor(own, 2), "fault", 0);
}

/* Until now it had the root's id, and so was not reached. */
static void start_late_node(struct serial_rig *own)
{
    serial_rig_monitor(own, 2)->config.id = 2;
    own->act = halt_late_node;
    own->act_at_time = 200 * NS_PER_S;
}

static void start_late_node_as_the_rest_finish(struct serial_rig *own)
{
    vpmt_monitor_finish(serial_rig_monitor(own, 0));
    vpmt_monitor_finish(serial_rig_monitor(own, 1));
    start_late_node(own);
}

TEST(waiting_watches_a_node_that_starts_late)
{
    for (int i = 0; i < 2; i++) {
        begin(SMALL_PIPE, 10);
        serial_rig_monitor(&rig, 2)->config.id = 0;
        rig.options.waits = true;
        rig.act = i ? start_late_node : start_late_node_as_the_rest_finish;
        rig.act_at_time = 100 * NS_PER_S;
        assert_collects(3);
        assert_int_equal(serial_rig_monitor(&rig, 2)->status, VPMT_HALTED);
        assert_in_range(rig.took, 200 * NS_PER_S, 210 * NS_PER_S);
        serial_rig_close(&rig);
    }
}

TEST(a_reset_is_not_blamed_on_the_program_if_dtr_was_raised)
{
    for (int i = 0; i < 4; i++) {
        begin("pipe p 3\nmonitor reserve=8K on_reset=continue\n", 10);
        rig.line.has_raised_dtr = i & 1;
        count_resets(serial_rig_monitor(&rig, 0), i >> 1);
        assert_collects(3);
        assert_int_equal(strstr(buffer_text(&rig.said), "raised DTR") != NULL, i == 3);
        serial_rig_close(&rig);
    }
}

TEST(an_interrupted_wait_leaves_the_run_alone)
{
    begin(SMALL_PIPE, 100);
    rig.options.waits = true;
    plan(interrupt, 5000);
    assert_false(serial_rig_collect(&rig));
    assert_said("interrupted; nothing was collected");
    assert_false(serial_rig_monitor(&rig, 0)->frozen);
}

TEST(a_root_that_gives_no_frame_is_diagnosed)
{
    begin(SMALL_PIPE, 10);
    rig.wires.console = 1;
    assert_false(serial_rig_collect(&rig));
    assert_said("sends console text but no frames");
    assert_said("gdb:HOST:PORT");
    lines_kill(rig.lines, 0);
    serial_rig_fill(&rig, 0, 100);
    assert_false(serial_rig_collect(&rig));
    assert_said("the root does not answer on the rig");
    assert_said("the serial server");
    assert_in_range(rig.took, 3 * NS_PER_S, 4 * NS_PER_S);
}

#define with_rig(test) cmocka_unit_test_teardown(test, end)

TEST(a_node_beyond_the_longest_route_is_missing_and_the_limit_is_named)
{
    begin("pipe p 241\nmonitor reserve=2K\n", 0);
    rig.description = "app.net";
    assert_collects(240);
    assert_said("more than 239 hops");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(log_bytes_take_nine_tenths_of_the_line),
        cmocka_unit_test(every_kind_of_log_comes_whole),
        with_rig(only_what_is_in_use_is_read),
        with_rig(a_node_beyond_the_longest_route_is_missing_and_the_limit_is_named),
        with_rig(the_host_may_be_on_a_link),
        with_rig(collecting_freezes_and_compares_clocks),
        cmocka_unit_test(bad_lines_give_the_same_logs),
        with_rig(noise_shortens_the_pieces),
        with_rig(a_lost_first_request_does_not_slow_the_rest),
        cmocka_unit_test(the_pace_follows_the_slowest_line),
        with_rig(a_cut_at_any_byte_gives_no_wrong_data_and_resumes),
        with_rig(resuming_reads_only_the_rest),
        with_rig(pieces_of_another_run_are_not_used),
        with_rig(damaged_pieces_are_not_used),
        with_rig(nodes_keep_their_logs_if_the_trace_is_not_written),
        with_rig(rearming_goes_deepest_first),
        with_rig(routes_go_round_a_dead_node),
        cmocka_unit_test(routes_go_round_a_node_that_dies_at_any_time),
        with_rig(nodes_behind_a_dead_one_are_explained),
        with_rig(a_log_that_changes_meanwhile_is_refused),
        with_rig(a_damaged_header_costs_only_its_node),
        with_rig(wiring_that_differs_is_reported),
        with_rig(a_repeated_id_is_reported),
        cmocka_unit_test(waiting_freezes_nothing_until_the_run_ends),
        cmocka_unit_test(waiting_watches_a_node_that_starts_late),
        cmocka_unit_test(a_reset_is_not_blamed_on_the_program_if_dtr_was_raised),
        with_rig(an_interrupted_wait_leaves_the_run_alone),
        with_rig(a_root_that_gives_no_frame_is_diagnosed),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
