/* The serial source on buses, and on nodes with many links. serial_rig_collect() itself compares
 * each region with the node's memory. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/collected.h"
#include "tests/support/serial_rig.h"

#include <unistd.h>

#define SEVEN "node c\nnode d[6]\nmonitor reserve=8K\n"
#define ON_THE_BUS SEVEN "bus field c.4 d.0 host\n"
#define RELAYED SEVEN "bus field c.4 d.0\n"

/* The host's bus, a wire behind a member, a bus behind that, and a wire that closes a loop. */
#define NESTED                                                                                     \
    "node n[8]\nmonitor reserve=4K\nbus first n[0].0 n[1].0 n[2].9 host\nlink n[1].1 n[7].2\n"     \
    "bus second n[7].31 n[3].0 n[4].0 n[5].1\nlink n[5].0 n[6].0\nlink n[4].3 n[2].3\n"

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
}

#define assert_said(part) assert_contains(buffer_text(&rig.said), part)

static void restart_as(uint32_t node, uint32_t id)
{
    vpmt_monitor *monitor = serial_rig_monitor(&rig, node);
    struct vpmt_config config = monitor->config;
    config.id = id;
    config.build++;
    vpmt_monitor_start(vpmt_monitor_open((void *)monitor, &config));
}

static void finish_all(struct serial_rig *own)
{
    for (uint32_t node = 0; node < own->network.net->nodes.count; node++)
        vpmt_monitor_finish(serial_rig_monitor(own, node));
}

/* All truly finished at one moment. */
static void assert_aligned(int64_t most_error)
{
    const struct run_node *nodes = rig.run.nodes.items, *first = NULL;
    for (const struct run_node *node = nodes; node < nodes + rig.run.nodes.count; node++) {
        if (node->status == NODE_MISSING)
            continue;
        first = first ? first : node;
        assert_int_equal(node->status, NODE_FINISHED);
        assert_in_range(node->clock_error, 0, most_error);
        assert_near(node->since, first->since, node->clock_error + first->clock_error);
    }
}

TEST(noisy_buses_give_the_same_logs_as_memory)
{
    static const char *const networks[] = {ON_THE_BUS, RELAYED, NESTED};
    for (uint32_t i = 0; i < 36; i++) {
        begin(networks[i % 3], 500);
        rig.wires.collision = (enum collision)(i / 3 % 3);
        rig.wires.lacks_echo = i / 9 % 2;
        rig.wires.loss = rig.wires.noise = i / 18 ? 0.0005 : 0;
        rig.description = i % 2 ? "app.net" : NULL;
        rig.line.baud = i / 2 % 2 ? LINES_DEFAULT_BAUD : 0;
        assert_collects_all();
        end(NULL);
    }
}

static uint64_t collisions_until_reading;

static void count_collisions(struct serial_rig *own)
{
    collisions_until_reading = lines_collisions(own->lines);
}

TEST(no_member_speaks_unasked_and_only_roll_calls_collide)
{
    for (int i = 0; i < 4; i++) {
        begin(i % 2 ? NESTED : ON_THE_BUS, 1000);
        rig.wires.lacks_echo = i / 2;
        rig.options.rearms = true;
        rig.act = count_collisions;
        rig.act_at_byte = 12000;
        assert_collects_all();
        assert_int_equal(rig.unasked, 0);
        assert_true(collisions_until_reading > 0);
        assert_int_equal(lines_collisions(rig.lines), collisions_until_reading);
        assert_false(lines_are_busy(rig.lines));
        for (uint32_t node = 0; node < rig.network.net->nodes.count; node++)
            assert_false(serial_rig_monitor(&rig, node)->frozen);
        end(NULL);
    }
}

TEST(members_with_any_ids_are_found_however_replies_collide)
{
    uint64_t seed = 5;
    for (uint32_t i = 0; i < 6; i++) {
        begin(i % 2 ? "node n[40]\nbus b n.0\nmonitor reserve=3K\n"
                    : "node n[40]\nbus b n.0 host\nmonitor reserve=3K\n",
              0);
        rig.wires.collision = (enum collision)(i / 2);
        for (uint32_t node = 0; node < 40; node++)
            restart_as(node, node % 2 ? (uint32_t)random_next(&seed) : node << 26);
        assert_collects_all();
        end(NULL);
    }
}

TEST(one_member_is_a_bus_too)
{
    begin("node a\nnode b\nbus field a.0 b.0 host\nmonitor reserve=4K\n", 10);
    lines_kill(rig.lines, 0);
    assert_true(serial_rig_collect(&rig));
    assert_int_equal(rig.region_count, 1);
}

TEST(members_freeze_together)
{
    for (int is_relayed = 0; is_relayed < 2; is_relayed++) {
        begin(is_relayed ? RELAYED : ON_THE_BUS, 10);
        assert_collects_all();
        const uint64_t first = vpmt_wide_get(&serial_rig_monitor(&rig, 0)->frozen_at);
        for (uint32_t node = 1; node < 7; node++)
            assert_near(vpmt_wide_get(&serial_rig_monitor(&rig, node)->frozen_at), first,
                        is_relayed ? 7000 : 0);
        end(NULL);
    }
}

#define DRIFTING                                                                                   \
    "set d[0] offset=7s drift=900ppm\nset d[1] offset=1h drift=-700ppm\n"                          \
    "set d[4] clock=48M drift=300ppm\n"

/* A crystal that is 900 ppm off gains 54 ms in the minute, so it must have been measured. */
TEST(waiting_measures_drift_and_the_stated_errors_hold)
{
    for (int i = 0; i < 4; i++) {
        serial_rig_open_unsynced(&rig, i % 2 ? RELAYED DRIFTING : ON_THE_BUS DRIFTING);
        rig.wires.noise = i / 2 ? 0.001 : 0;
        rig.options.waits = true;
        rig.act = finish_all;
        rig.act_at_time = 60 * NS_PER_S;
        assert_collects_all();
        assert_aligned(3 * NS_PER_MS);
        end(NULL);
    }
}

static void kill_first(struct serial_rig *own)
{
    lines_kill(own->lines, 0);
}

/* The simulator compared clocks before the run, and the collector must choose the same node. */
TEST(samples_from_the_start_measure_drift_too)
{
    begin(SEVEN "bus field d.0 c.4 host\n" DRIFTING, 0);
    for (uint8_t none; lines_read(rig.lines, &none, 60 * NS_PER_S);)
        continue;
    finish_all(&rig);
    assert_collects_all();
    assert_aligned(3 * NS_PER_MS);
}

/* The line is quicker than the simulator's first exchange was, but the run is nearly over. */
TEST(a_late_wait_keeps_the_samples_from_the_start)
{
    begin(SEVEN "bus field c.4 d.0 host speed=90000\n" DRIFTING, 0);
    for (uint8_t none; lines_read(rig.lines, &none, 600 * NS_PER_S);)
        continue;
    rig.options.waits = true;
    rig.act = finish_all;
    rig.act_at_time = 610 * NS_PER_S;
    assert_collects_all();
    assert_aligned(3 * NS_PER_MS);
}

TEST(the_rest_are_aligned_whenever_the_reference_dies)
{
    for (uint64_t byte = 0; byte < 24000; byte += 200 + byte / 3) {
        begin(ON_THE_BUS "set d[2] offset=3s\n", 1000);
        finish_all(&rig);
        rig.description = "app.net";
        rig.act = kill_first;
        rig.act_at_byte = byte;
        assert_true(serial_rig_collect(&rig));
        assert_in_range(rig.region_count, 6, 7);
        assert_aligned(15 * NS_PER_MS); /* drift is assumed, over up to a minute */
        end(NULL);
        unlink("run.vpmt.0.pieces");
        unlink("run.vpmt.1.pieces");
    }
}

TEST(dead_and_unheard_members_are_explained)
{
    begin(RELAYED, 100);
    rig.description = "app.net";
    lines_kill(rig.lines, 3);
    lines_stick_driver(rig.lines, 5, 0, false);
    assert_collects(5);
    assert_said("lost 3: it does not answer on bus field");
    assert_said("lost 5: it does not answer on bus field");
    lines_stick_driver(rig.lines, 5, 0, true);
    assert_collects(1);
    assert_said("no node holds its driver on");
}

TEST(members_that_share_an_id_are_left_out)
{
    for (uint32_t i = 0; i < 12; i++) {
        const bool is_relay = i / 6;
        begin(i % 2 || is_relay ? RELAYED "set d[3] offset=1ms\n"
                                : ON_THE_BUS "set d[3] offset=1ms\n",
              10);
        rig.wires.collision = (enum collision)(i / 2 % 3);
        rig.wires.lacks_echo = is_relay && i % 2;
        restart_as(4, is_relay ? 0 : 2);
        assert_collects(is_relay ? 6 : 5);
        assert_said(is_relay ? "two nodes have id 0" : "lost 2: two nodes on one bus have its id");
        assert_true(rig.is_partial);
        end(NULL);
    }
}

TEST(buses_that_differ_from_the_description_are_reported)
{
    begin(RELAYED, 10);
    write_text("other.net", SEVEN "bus field c.4 d[0].0 d[1].0 d[2].1 d[3].0 host\n"
                                  "link d[4].0 d[5].0\n");
    rig.description = "other.net";
    assert_collects(7);
    assert_said("d[2].0 leads to bus field, but in the description to nothing");
    assert_said("the description has d[2].1 on bus field, but its agent is on no bus there");
    assert_said("d[4].0 leads to bus field, but in the description to d[5].0");
    assert_said("the rig leads to c, but the description has the host on bus field");
    assert_null(strstr(rig.said.data, "d[0]"));
}

/* A frame of the firmware's, and then one of another protocol. Together they take 5 ms. */
static void talk(struct serial_rig *own)
{
    struct vpmt_frame frame;
    memset(VPMT_MESSAGE(&frame), VPMT_FIRST_USER_KIND, 40);
    lines_say(own->lines, 2, 0, frame.bytes, vpmt_frame_seal(&frame, 40));
    lines_say(own->lines, 2, 0, "\x11\x03\x00\x6B\x00\x03\x76\x87", 8);
    own->act = talk;
    own->act_at_time = lines_now(own->lines) + 47 * NS_PER_MS;
}

TEST(the_firmware_may_talk_meanwhile)
{
    for (int i = 0; i < 2; i++) {
        begin(i ? RELAYED : ON_THE_BUS, 500);
        rig.act = talk;
        assert_collects_all();
        end(NULL);
    }
}

TEST(slow_buses_need_no_option)
{
    static const struct {
        const char *network;
        int64_t told, host, links;
    } cases[] = {
        {ON_THE_BUS, 1200, 1200, 0}, {ON_THE_BUS, 0, 9600, 0}, {RELAYED, 921600, 921600, 9600}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(cases[i].network, 1000);
        rig.line.baud = cases[i].told;
        rig.wires.baud = cases[i].host;
        rig.wires.link_baud = cases[i].links;
        assert_collects_all();
        const int64_t baud = cases[i].links ? cases[i].links : cases[i].host;
        assert_in_range(rig.took, 0, 2 * 7 * 8192 * 10 * NS_PER_S / baud);
        end(NULL);
    }
}

TEST(log_bytes_take_most_of_a_bus)
{
    assert_in_range(1000 * line_share_of_bus(false), 780, 880);
    assert_in_range(1000 * line_share_of_bus(true), 400, 880);
}

TEST(a_star_has_32_ports)
{
    begin("star s 33\nmonitor reserve=12K\n", 100);
    rig.description = "app.net";
    assert_collects_all();
    for (uint32_t node = 0; node < 33; node++)
        assert_int_equal(serial_rig_monitor(&rig, node)->frozen, VPMT_FROZEN_BY_HOST);
    lines_kill(rig.lines, 5);
    assert_collects(32);
    assert_said("lost 5: it does not answer on s[0].4");
}

TEST(versions_mix_in_any_order)
{
    for (uint32_t old = 1; old < 8; old++) {
        begin("node n[5]\nlink n[0].3 n[1].0\nlink n[1].1 n[3].4\nlink n[3].31 n[2].2\n"
              "link n[2].0 n[4].4\nmonitor reserve=4K\n",
              100);
        rig.version_1 = old;
        rig.description = "app.net";
        assert_collects_all();
        end(NULL);
    }
}

#define with_rig(test) cmocka_unit_test_teardown(test, end)

static struct trace *collect_from_memory(void)
{
    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, NULL);
    for (uint32_t node = 0; node < rig.network.net->nodes.count; node++) {
        const struct board *board = &rig.network.boards[node];
        assert_ok(raw_regions_scan(&raw, board->region, board->region_size, "dump", &error));
    }
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    return trace;
}

TEST(a_member_that_missed_a_rearming_is_of_another_run)
{
    for (uint32_t stale = 0; stale < 4; stale += 3) { /* the reference of the clocks, and another */
        begin(ON_THE_BUS, 10);
        for (uint32_t node = 0; node < rig.network.net->nodes.count; node++) {
            struct vpmt_config config = serial_rig_monitor(&rig, node)->config;
            config.options &= ~(uint32_t)VPMT_SIMULATED; /* or the run's identity would tell */
            vpmt_monitor_start(vpmt_monitor_open((void *)serial_rig_monitor(&rig, node), &config));
        }
        assert_collects_all();
        for (uint32_t node = 0; node < rig.network.net->nodes.count; node++) {
            if (node == stale)
                continue;
            vpmt_monitor_rearm(serial_rig_monitor(&rig, node));
            vpmt_monitor_start(serial_rig_monitor(&rig, node));
        }
        assert_collects(rig.network.net->nodes.count);
        struct trace *trace = collect_from_memory();
        assert_int_equal(run_count_status(trace_run(trace), NODE_MISSING), 1);
        assert_contains(trace_run(trace)->nodes.items[stale].reason, "began after the other");
        trace_close(trace);
        end(NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noisy_buses_give_the_same_logs_as_memory),
        cmocka_unit_test(no_member_speaks_unasked_and_only_roll_calls_collide),
        cmocka_unit_test(members_with_any_ids_are_found_however_replies_collide),
        with_rig(one_member_is_a_bus_too),
        cmocka_unit_test(members_freeze_together),
        cmocka_unit_test(waiting_measures_drift_and_the_stated_errors_hold),
        with_rig(samples_from_the_start_measure_drift_too),
        with_rig(a_late_wait_keeps_the_samples_from_the_start),
        cmocka_unit_test(the_rest_are_aligned_whenever_the_reference_dies),
        with_rig(dead_and_unheard_members_are_explained),
        cmocka_unit_test(members_that_share_an_id_are_left_out),
        with_rig(buses_that_differ_from_the_description_are_reported),
        cmocka_unit_test(the_firmware_may_talk_meanwhile),
        cmocka_unit_test(slow_buses_need_no_option),
        cmocka_unit_test(log_bytes_take_most_of_a_bus),
        with_rig(a_star_has_32_ports),
        cmocka_unit_test(versions_mix_in_any_order),
        cmocka_unit_test(a_member_that_missed_a_rearming_is_of_another_run),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
