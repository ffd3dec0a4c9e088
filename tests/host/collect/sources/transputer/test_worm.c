/* The collector's agents in simulated transputers, with an adapter straight on the machine. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/units.h"
#include "host/collect/postmortem/maps.h"
#include "host/collect/sources/transputer/check.h"
#include "host/collect/sources/transputer/transputers.h"
#include "netdesc/formats/load.h"
#include "tests/support/collected.h"
#include "tests/support/link_rig.h"

#include <vpmt/region_v1.h>
#include <vpmt/wire.h>

#define MESH RIG_MESH RIG_MONITOR
#define PAIR "node a memory=64K\nnode b memory=64K\nlink host a.0\nlink a.1 b.0\n" RIG_MONITOR
#define HALT "sethalterr; seterr"
#define START_OTHER(label, priority)                                                               \
    "ldc 0x80000800 + " #label "; ldc spare; stnl -1; ldc spare + " #priority "; runp\n"
#define SLEEP "ldtimer; adc 100000000; tin\n"

static struct net truth;
static struct link_rig *rig;
static struct trace *trace;
static const struct run *run;
static struct buffer said;
static volatile sig_atomic_t interrupted;
static struct maps maps;
static struct source_options options;
static struct error error;

static int stop(void **state)
{
    (void)state;
    if (rig)
        rig->adapter.close(&rig->adapter);
    trace_close(trace);
    net_free(&truth);
    buffer_free(&said);
    rig = NULL;
    trace = NULL;
    return 0;
}

static void load(struct net *net, const char *description)
{
    write_text("app.net", description);
    assert_ok(net_load(net, "app.net", &(struct net_options){0}, &error));
}

static void boot_board(const char *description, const char *const *bodies, bool has_subsystem)
{
    stop(NULL);
    load(&truth, description);
    rig = link_rig_run(&truth, bodies, has_subsystem);
    interrupted = 0;
    options =
        (struct source_options){.timeout = NS_PER_S, .interrupted = &interrupted, .maps = &maps};
}

#define boot_pair(a, b) boot_board(PAIR, (const char *[]){a, b}, false)

static void boot_mesh(void)
{
    boot_board(MESH, link_rig_deadlock, false);
}

static bool try_collecting(const char *description)
{
    const struct warnings warnings = {keep_warning, &said};
    struct raw_regions raw;
    raw_regions_init(&raw, &warnings);
    buffer_clear(&said);
    write_text("app.net", description);
    assert_ok(raw_regions_describe(&raw, "app.net", &error));
    if (!transputers_read_regions(&raw, &rig->adapter, &options, &error)) {
        raw_regions_free(&raw);
        return false;
    }
    trace_close(trace);
    trace = collected(&raw, &error);
    run = trace ? trace_run(trace) : NULL;
    return trace;
}

#define collect(description) assert_ok(try_collecting(description))

/* A letter for each node's status. */
static const char *statuses(void)
{
    static char letters[65];
    for (size_t i = 0; i < run->nodes.count; i++)
        letters[i] = node_status_name(run->nodes.items[i].status)[0];
    letters[run->nodes.count] = '\0';
    return letters;
}

/* Such as "in1|in2 timer": a word for each process, with | for any-of. */
static const char *waits(uint32_t node)
{
    static const char *const kinds[] = {"out", "in", "timer", "local", "", "unknown", "forever"};
    static struct buffer text;
    const struct run_node *own = &run->nodes.items[node];
    buffer_clear(&text);
    for (size_t i = 0; i < own->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[own->first_wait + i];
        if (i > 0)
            buffer_add_text(&text, wait->process != wait[-1].process ? " "
                                   : wait->is_any                    ? "|"
                                                                     : "&");
        buffer_add_text(&text, kinds[wait->kind]);
        if (wait->link != NET_NONE)
            buffer_printf(&text, "%u", wait->link);
    }
    return buffer_text(&text);
}

static void assert_deadlock_seen(void)
{
    static const char *const expected[] = {"in1", "in1", "in2", "in0", "out0",
                                           "in2", "in0", "in3", "in3"};
    for (uint32_t node = 0; node < 9; node++) {
        if (run->nodes.items[node].status == NODE_MISSING)
            continue;
        assert_string_equal(waits(node), expected[node]);
        assert_string_equal(run->waits.items[run->nodes.items[node].first_wait].source,
                            "0x8000080b");
        assert_near(trace_usage(trace, node, 0, run->duration).busy, RIG_BUSY_MS(node) * NS_PER_MS,
                    NS_PER_MS / 2);
    }
}

TEST(a_deadlock_is_read_from_the_link_words_as_often_as_wanted)
{
    boot_mesh();
    for (int time = 0; time < 3; time++) {
        collect(MESH);
        assert_string_equal(statuses(), "bbbbbbbbb");
        assert_false(trace_run(trace)->is_partial);
        assert_deadlock_seen();
    }
}

TEST(the_agent_runs_on_every_32_bit_type)
{
    for (const char *const *type = net_types; *type; type++) {
        char text[256];
        snprintf(text, sizeof text, MESH "set g[0][0] type=%s\nset g[0][1] type=%s\n", *type,
                 *type);
        if (net_is_16_bit(*type))
            continue;
        boot_board(text, link_rig_deadlock, false);
        collect(text);
        collect(text);
        assert_string_equal(statuses(), "bbbbbbbbb");
        assert_deadlock_seen();
    }
}

TEST(a_dead_node_is_routed_round)
{
    boot_mesh();
    machine_kill(rig->machine, 1);
    collect(MESH);
    assert_string_equal(statuses(), "bmbbbbbbb");
    assert_true(trace_run(trace)->is_partial);
    assert_contains(said.data, "g[0][1] is missing: it does not answer");
    assert_deadlock_seen();

    machine_kill(rig->machine, 5);
    collect(MESH);
    assert_string_equal(statuses(), "bmmbbmbbb");
    assert_contains(said.data, "g[0][2] is missing: no declared wire leads to it");

    machine_kill(rig->machine, 0);
    assert_false(try_collecting(MESH));
    assert_contains(error.text, "cannot use the root, g[0][0], through the machine: it does not");
}

TEST(a_16_bit_node_is_left_alone)
{
    boot_mesh();
    collect(MESH "set g[1][0] type=T222\n");
    assert_string_equal(statuses(), "bbbmbbbbb");
    assert_contains(said.data, "g[1][0] is missing: it is a 16-bit transputer");
    assert_deadlock_seen();

    /* Analyse does not reach this one, so it goes on answering peeks with 16-bit words. */
    static const char narrow[] = "ldlp 1; ldc in0; ldc 3; in; ldlp 1; ldc out0; ldc 2; out; j body";
    boot_board(PAIR, (const char *[]){RECEIVE(1), narrow}, true);
    options.lacks_subsystem = true;
    collect(PAIR);
    assert_string_equal(statuses(), "bm");
    assert_contains(said.data, "b is missing: it is a 16-bit transputer");
}

TEST(the_root_can_analyse_the_others)
{
    boot_board(MESH, link_rig_deadlock, true);
    options.lacks_subsystem = true;
    collect(MESH);
    assert_string_equal(statuses(), "bmmmmmmmm");
    assert_contains(said.data, "leave out --no-subsystem");

    boot_board(MESH, link_rig_deadlock, true);
    for (int time = 0; time < 2; time++) {
        collect(MESH);
        assert_string_equal(statuses(), "bbbbbbbbb");
        assert_deadlock_seen();
    }
}

static void pass_a_millisecond(struct link_rig *own)
{
    machine_wait(own->machine, NS_PER_MS);
}

TEST(a_subsystem_that_still_runs_can_keep_the_root_from_booting)
{
    static const char pair[] =
        "node a memory=64K\nnode b memory=64K\nlink host a.3\nlink a.1 b.0\n" RIG_MONITOR;
    /* Its first byte comes while the root is being peeked, and announces 200 bytes of code. */
    static const char late[] = "ldtimer; adc 9000; tin; ldc out0; ldc 200; outbyte";
    boot_board(pair, (const char *[]){RECEIVE(2), late}, true);
    rig->before_read = pass_a_millisecond;
    assert_false(try_collecting(pair));
    assert_contains(error.text, "one that still runs may have sent to it");
    collect(pair);
    assert_string_equal(waits(0), "in2");
}

TEST(an_error_is_a_halt_only_if_it_stopped_the_processor)
{
    boot_pair("seterr;" RECEIVE(1), HALT);
    for (int time = 0; time < 2; time++) {
        collect(PAIR);
        assert_string_equal(statuses(), "bh");
        assert_string_equal(run->nodes.items[1].reason, VPMT_T_SET_ERROR);
        /* seterr is the body's third and fourth byte. */
        assert_in_range(strtoul(run->nodes.items[1].source, NULL, 0), RIG_BODY + 2, RIG_BODY + 3);
    }
    collect(PAIR "set b reserve=0\n");
    assert_contains(said.data, "b halted on an error at 0x8000080");
    assert_false(trace_run(trace)->is_partial);

    boot_pair(RECEIVE(1), HALT);
    collect(PAIR "set b type=T222\n");
    assert_contains(said.data, "the Error line was set");
}

TEST(each_kind_of_wait_is_told_apart)
{
    static const char *const cases[][2] = {
        {SLEEP, "timer"},
        {"ldlp 1; ldc 0x80000020; ldc 4; in", "unknown"},
        {START_OTHER(other, 0) RECEIVE(0) "other:" SLEEP, "timer in0"},
        {START_OTHER(other, 1) RECEIVE(0) "other:" SEND(2), "out2 in0"},
        {"alt; ldc in0; ldc 1; enbc; ldc in3; ldc 1; enbc; altwt", "in0|in3"},
        {"talt; ldc in0; ldc 1; enbc; ldtimer; adc 100000000; ldc 1; enbt; taltwt", "in0|timer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        boot_pair(RECEIVE(1), cases[i][0]);
        collect(PAIR);
        assert_string_equal(waits(1), cases[i][1]);
    }
    assert_true(run->waits.items[run->nodes.items[1].first_wait].is_any);
    assert_false(run->waits.items[run->nodes.items[0].first_wait].is_any);
}

TEST(a_node_with_no_wait_has_finished_or_is_running)
{
    boot_pair(RECEIVE(1), "");
    collect(PAIR);
    assert_string_equal(statuses(), "bf");

    boot_pair(RECEIVE(1), "l: j l");
    collect(PAIR);
    assert_string_equal(statuses(), "br");
}

/* The monitor is in the queue behind it, and must stay there while the agent boots. */
TEST(work_at_high_priority_is_not_taken_for_the_monitor)
{
    boot_pair(RECEIVE(1), START_OTHER(other, 0) RECEIVE(0) "other: ldtimer; adc 99; tin; l: j l");
    for (int time = 0; time < 2; time++) {
        collect(PAIR);
        assert_string_equal(statuses(), "br");
    }
}

TEST(processes_that_no_list_leads_to_are_found_each_time)
{
    boot_pair(RECEIVE(1), RIG_INNER_WAITS);
    for (int time = 0; time < 3; time++) {
        collect(PAIR);
        assert_string_equal(waits(1), "local local");
        assert_null(strstr(buffer_text(&said), "overwrote"));
    }
}

#define SMALL_PAIR PAIR "set a reserve=4K\n"

TEST(a_region_with_no_spare_bytes_cannot_keep_the_lowest_memory)
{
    boot_board(SMALL_PAIR, (const char *[]){"mint; stl 2; ldlp 1; ldlp 2; ldc 4; in", ""}, false);
    collect(SMALL_PAIR);
    assert_string_equal(waits(0), "local");
    assert_null(strstr(buffer_text(&said), "overwrote"));
    collect(SMALL_PAIR);
    assert_contains(said.data, "an earlier collection overwrote the lowest memory of a,");
    assert_string_equal(statuses(), "bf");
}

/* It ran for 3 ms in every 10, forty times. */
TEST(the_log_of_a_released_monitor_is_collected_whole)
{
    struct buffer region = {0};
    assert_ok(file_read(source_path("tests/released/sampled-v1.bin"), 4096, &region, &error));
    vpmt_put32((uint8_t *)region.data + offsetof(struct vpmt_v1_region, frozen), VPMT_NOT_FROZEN);
    boot_board(SMALL_PAIR, (const char *[]){RECEIVE(1), RECEIVE(0)}, false);
    const struct machine_node root = machine_inspect(rig->machine, 0);
    memcpy((uint8_t *)root.memory + root.size - region.size, region.data, region.size);
    buffer_free(&region);
    for (int time = 0; time < 2; time++) {
        collect(SMALL_PAIR);
        assert_string_equal(waits(0), "in1");
        assert_int_equal(trace_usage(trace, 0, 0, run->duration).busy, 119700000);
    }
}

TEST(the_region_is_found_without_a_monitor_line)
{
    boot_mesh();
    collect(RIG_MESH);
    assert_string_equal(statuses(), "bbbbbbbbb");
    assert_deadlock_seen();

    boot_board(PAIR "set b reserve=0\n", (const char *[]){RECEIVE(1), ""}, false);
    collect(PAIR);
    assert_contains(said.data, "b is missing: no region was found in its first 64 KB");
}

/* Copies the region to 32 KB below the top, and makes the copy that of a run that finished. */
#define LEAVE_OLD_REGION                                                                           \
    "ldc 0x8000E000; ldc 0x80008000; ldc 8192; move; ldc 2; ldc 0x80008000; stnl 7\n"
#define KEEP_TIME                                                                                  \
    "keep: ldtimer; ldc 0x8000E000; stnl 4; ldc 0x8000E000; ldnl 4; ldc 0x8000E000; ldnl 221; "    \
    "sum; tin; j keep"

TEST(of_two_regions_only_the_one_that_a_monitor_keeps_is_taken)
{
    static const char plain[] =
        "node a memory=64K\nnode b memory=64K\nlink host a.0\nlink a.1 b.0\n";
    boot_pair(RECEIVE(1), LEAVE_OLD_REGION RECEIVE(0));
    collect(plain);
    assert_contains(said.data, "b is missing: its memory holds 2 regions");

    boot_pair(RECEIVE(1), LEAVE_OLD_REGION START_OTHER(keep, 0) RECEIVE(0) KEEP_TIME);
    for (int time = 0; time < 2; time++) {
        collect(plain);
        assert_string_equal(statuses(), "bb");
    }
}

TEST(a_log_whose_monitor_has_gone_is_said_to_be_old)
{
    boot_pair(RECEIVE(1), "mint; ldc 0x80000024; stnl 0\n" RECEIVE(0));
    collect(PAIR);
    assert_contains(buffer_text(&said), "no monitor was running on b");
}

TEST(a_map_names_the_nodes_by_their_wires)
{
    boot_board("node b memory=2M\nnode a memory=64K\nlink host a.0\nlink a.1 b.0\n" RIG_MONITOR,
               (const char *[]){SEND(2), RECEIVE(1)}, false);
    collect("Memory map for 'a' processor 0 T800\nMemory map for 'b' processor 1 T800\n"
            "Connect HOST to processor 0 link 0\n"
            "Connect processor 1 link 0 to processor 0 link 1\n");
    assert_string_equal(waits(0), "in1");
    assert_string_equal(waits(1), "out2");

    collect(PAIR "set b memory=2M\n");
    assert_contains(said.data, "the node that is wired as a has id 1, not 0");
}

TEST(a_region_in_the_way_of_the_agent_is_not_overwritten)
{
    boot_pair(RECEIVE(1), "ldc 0x524D5056; ldc 0x80000400; stnl 0; ldc 1; ldc 0x80000400; stnl 1\n"
                          "ldc 924; ldc 0x80000400; stnl 2");
    for (int time = 0; time < 2; time++) {
        collect(PAIR);
        assert_contains(said.data, "b is missing: its region is so low in memory");
    }
}

static size_t trouble_at;

static void interrupt(struct link_rig *own)
{
    interrupted = own->reads >= trouble_at;
}

static void kill_relay(struct link_rig *own)
{
    if (own->reads == trouble_at)
        machine_kill(own->machine, 1);
}

static void collect_with(void (*trouble)(struct link_rig *))
{
    boot_mesh();
    collect(MESH);
    trouble_at = rig->reads - 60;
    boot_mesh();
    rig->before_read = trouble;
    collect(MESH);
    rig->before_read = NULL;
    interrupted = 0;
    assert_true(trace_run(trace)->is_partial);
    assert_in_range(run_count_status(trace_run(trace), NODE_BLOCKED), 5, 8);
    assert_deadlock_seen();
}

TEST(what_arrived_is_kept_and_the_rest_can_be_had_later)
{
    collect_with(interrupt);
    assert_contains(said.data, "g[2][2] is missing: the collection was interrupted");
    collect(MESH);
    assert_string_equal(statuses(), "bbbbbbbbb");
    assert_deadlock_seen();

    collect_with(kill_relay);
    assert_contains(said.data, "stopped answering; collect again");
    collect(MESH);
    assert_string_equal(statuses(), "bmbbbbbbb");
}

TEST(an_interruption_at_any_moment_spoils_nothing)
{
    boot_pair(RECEIVE(1), RIG_INNER_WAITS);
    collect(PAIR);
    const size_t reads = rig->reads;
    for (trouble_at = reads - 80; trouble_at < reads; trouble_at++) {
        boot_pair(RECEIVE(1), RIG_INNER_WAITS);
        rig->before_read = interrupt;
        try_collecting(PAIR);
        rig->before_read = NULL;
        interrupted = 0;
        collect(PAIR);
        assert_string_equal(waits(1), "local local");
    }
}

static size_t check(const char *description)
{
    struct net net;
    size_t faults;
    load(&net, description);
    buffer_clear(&said);
    assert_ok(check_network(&rig->adapter, &net, &options, &said, &faults, &error));
    net_free(&net);
    return faults;
}

TEST(the_check_tries_every_wire)
{
    boot_mesh();
    assert_int_equal(check(MESH), 0);
    assert_string_equal(said.data,
                        "the adapter works, and so do 9 of 9 nodes and 12 of 12 wires\n");
    assert_int_equal(check(MESH "link g[2][2].1 g[0][2].1\n"), 1);
    assert_contains(said.data, "link g[2][2].1 g[0][2].1: nothing gets through");
    machine_kill(rig->machine, 4);
    assert_int_equal(check(MESH), 1);
    assert_contains(said.data, "g[1][1]: it does not answer");
    assert_contains(said.data, "8 of 9 nodes and 8 of 12 wires");

    boot_board(PAIR "link a.2 b.3\n", (const char *[]){"", ""}, true);
    assert_int_equal(check(PAIR "link a.2 b.3\n"), 0);
    assert_int_equal(check("node a\nnode b\nlink host a.3\nlink a.1 b.3\nlink a.2 b.0\n"), 3);
    assert_contains(said.data, "a: the host is on its link 0, not 3");
    assert_contains(said.data, "link a.1 b.3: the cable ends at another link");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deadlock_is_read_from_the_link_words_as_often_as_wanted),
        cmocka_unit_test(the_agent_runs_on_every_32_bit_type),
        cmocka_unit_test(a_dead_node_is_routed_round),
        cmocka_unit_test(a_16_bit_node_is_left_alone),
        cmocka_unit_test(the_root_can_analyse_the_others),
        cmocka_unit_test(a_subsystem_that_still_runs_can_keep_the_root_from_booting),
        cmocka_unit_test(an_error_is_a_halt_only_if_it_stopped_the_processor),
        cmocka_unit_test(each_kind_of_wait_is_told_apart),
        cmocka_unit_test(a_node_with_no_wait_has_finished_or_is_running),
        cmocka_unit_test(work_at_high_priority_is_not_taken_for_the_monitor),
        cmocka_unit_test(processes_that_no_list_leads_to_are_found_each_time),
        cmocka_unit_test(a_region_with_no_spare_bytes_cannot_keep_the_lowest_memory),
        cmocka_unit_test(the_log_of_a_released_monitor_is_collected_whole),
        cmocka_unit_test(the_region_is_found_without_a_monitor_line),
        cmocka_unit_test(of_two_regions_only_the_one_that_a_monitor_keeps_is_taken),
        cmocka_unit_test(a_log_whose_monitor_has_gone_is_said_to_be_old),
        cmocka_unit_test(a_map_names_the_nodes_by_their_wires),
        cmocka_unit_test(a_region_in_the_way_of_the_agent_is_not_overwritten),
        cmocka_unit_test(what_arrived_is_kept_and_the_rest_can_be_had_later),
        cmocka_unit_test(an_interruption_at_any_moment_spoils_nothing),
        cmocka_unit_test_teardown(the_check_tries_every_wire, stop),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
