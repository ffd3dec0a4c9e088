/* Several nodes' regions, whole and damaged, into one trace. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "tests/support/fake_node.h"

enum { NODES = 3, SIZE = 4096, ONE_WAY_US = 20 };

static struct fake_node *nodes[NODES];
static uint32_t dump[NODES][SIZE / 4];
static struct buffer said;

static void pass_all(int64_t us)
{
    for (int i = 0; i < NODES; i++)
        fake_node_pass(nodes[i], us);
}

/* Node i's link 1 leads to the next node's link 3. */
static void sync_pipe(enum vpmt_sync_phase phase)
{
    for (int i = 0; i + 1 < NODES; i++) {
        struct vpmt_sync message;
        vpmt_sync_ask(nodes[i + 1]->monitor, &message);
        pass_all(ONE_WAY_US);
        vpmt_sync_answer(nodes[i]->monitor, 1, &message);
        pass_all(ONE_WAY_US);
        vpmt_sync_take(nodes[i + 1]->monitor, 3, phase, &message);
    }
}

static void log_event(int node, enum vpmt_event_kind kind, const char *name, uint32_t link)
{
    const uint32_t site = vpmt_monitor_site(nodes[node]->monitor, name, "app.c", 7);
    vpmt_monitor_event(nodes[node]->monitor,
                       &(struct vpmt_event){.what = VPMT_EVENT_WHAT(kind, site),
                                            .peer = VPMT_NO_PEER,
                                            .channel = link,
                                            .tag = 9,
                                            .value = {64, 0}});
}

/* Node i runs for (i + 1) ms. Node 0 sends to node 1, and node 2 never gets its message. */
static int make_dump(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < NODES; i++) {
        struct vpmt_config config = {.size = SIZE, .id = i, .options = VPMT_EVENTS, .name = "a"};
        config.name[0] = (char)('a' + i);
        nodes[i] = fake_node_start(config, 0xFFFFFF00 + i * 1000000007);
    }
    sync_pipe(VPMT_SYNC_BEFORE);
    log_event(0, VPMT_EVENT_SEND, "vpmt_out", 1);
    log_event(2, VPMT_EVENT_RECEIVE, "vpmt_in", 3);
    pass_all(1000 - nodes[0]->time);
    log_event(1, VPMT_EVENT_RECEIVE, "vpmt_in", 3);
    log_event(0, VPMT_EVENT_SENT, "vpmt_out", 1);
    log_event(1, VPMT_EVENT_RECEIVED, "vpmt_in", 3);
    for (int i = 0; i < NODES; i++) {
        vpmt_monitor_finish(nodes[i]->monitor);
        pass_all(1000);
    }
    sync_pipe(VPMT_SYNC_AFTER);
    for (int i = 0; i < NODES; i++) {
        vpmt_monitor_freeze(nodes[i]->monitor, VPMT_FROZEN_BY_HOST, NULL);
        memcpy(dump[i], nodes[i]->memory, SIZE);
        fake_node_free(nodes[i]);
    }
    buffer_clear(&said);
    return 0;
}

static struct vpmt_region *header(int node)
{
    return (struct vpmt_region *)dump[node];
}

static struct trace *collect(size_t size, struct error *error)
{
    static const struct warnings warnings = {keep_warning, &said};
    struct raw_regions raw;
    raw_regions_init(&raw, &warnings);
    assert_true(raw_regions_scan(&raw, (const uint8_t *)dump, size, "dump", error));
    return collected(&raw, error);
}

static void assert_costs_only(uint32_t lost, size_t size, const char *message)
{
    struct error error;
    struct trace *trace = collect(size, &error);
    assert_ok(trace);
    assert_true(trace_run(trace)->is_partial);
    assert_contains(buffer_text(&said), message);
    for (uint32_t i = 0; i < trace_run(trace)->nodes.count; i++) {
        const struct usage usage = trace_usage(trace, i, 0, INT64_MAX);
        assert_int_equal(trace_run(trace)->nodes.items[i].status,
                         i == lost ? NODE_MISSING : NODE_FINISHED);
        assert_near(usage.busy, i == lost ? 0 : (i + 1) * NS_PER_MS, 2);
        assert_true(i != lost || usage.known == 0);
    }
    trace_close(trace);
}

TEST(names_wiring_and_clocks_come_from_the_regions_alone)
{
    struct error error;
    struct trace *trace = collect(sizeof dump, &error);
    assert_ok(trace);
    const struct run *run = trace_run(trace);
    assert_false(trace_run(trace)->is_partial);
    assert_int_equal(run->wires.count, 2);
    assert_string_equal(run->nodes.items[2].name, "c");
    for (int i = 0; i < NODES; i++) {
        const struct run_node *node = &run->nodes.items[i];
        assert_in_range(node->clock_error, 1000 + i * ONE_WAY_US * 1000,
                        1000 + i * 3 * ONE_WAY_US * 1000);
        assert_near(node->since, (i + 1) * NS_PER_MS, 1000);
    }
    trace_close(trace);
}

static bool keep_event(void *kept, const struct event *event)
{
    *(struct event *)kept = *event;
    return true;
}

TEST(the_two_ends_of_a_message_name_each_other)
{
    struct error error;
    struct trace *trace = collect(sizeof dump, &error);
    assert_ok(trace);
    struct event events[NODES] = {0};
    for (uint32_t i = 0; i < NODES; i++)
        trace_visit_events(trace, i, 0, INT64_MAX, keep_event, &events[i]);
    assert_true(events[0].kind == EVENT_SEND && events[0].peer == 1 && events[0].channel == 1);
    assert_true(events[1].kind == EVENT_RECEIVE && events[1].peer == 0 && events[1].channel == 1);
    assert_int_equal(events[0].end - events[0].start, 920 * NS_PER_US);
    assert_true(events[1].value == 64 && events[1].tag == 9 && events[1].flags == 0);
    assert_int_equal(events[2].flags, EVENT_UNFINISHED);
    assert_string_equal(names_text(&trace_run(trace)->texts, events[2].source), "app.c:7");
    trace_close(trace);
}

TEST(a_wiped_region_costs_only_its_node)
{
    memset(dump[1], 0, SIZE);
    assert_costs_only(1, sizeof dump, "node#1 is missing");
}

TEST(a_wild_count_costs_only_its_node)
{
    header(0)->first_bank.log.layout.slots = UINT32_MAX;
    assert_costs_only(0, sizeof dump, "header is damaged");
}

TEST(an_overwritten_word_costs_only_its_node)
{
    dump[2][header(2)->processor.log.layout.start / 4] ^= 0x10000000;
    assert_costs_only(2, sizeof dump, "does not add up");
}

TEST(a_short_dump_costs_only_its_last_node)
{
    assert_costs_only(2, sizeof dump - 4, "cut short");
}

TEST(a_newer_region_says_so)
{
    header(1)->version = VPMT_REGION_VERSION + 1;
    assert_costs_only(1, sizeof dump, "upgrade VPMT");
}

TEST(no_region_at_all_is_an_error)
{
    struct error error;
    memset(dump, 0xA5, sizeof dump);
    assert_null(collect(sizeof dump, &error));
    assert_contains(error.text, "found no monitor's region");
}

TEST(any_wrong_word_leaves_the_other_nodes_readable)
{
    uint64_t seed = 8;
    for (size_t i = 0; i < SIZE / 4; i++) {
        const uint32_t right = dump[1][i];
        const uint32_t wrongs[] = {0, UINT32_MAX, right + 4, right + 64,
                                   (uint32_t)random_next(&seed)};
        for (size_t j = 0; j < COUNT_OF(wrongs); j++) {
            dump[1][i] = wrongs[j];
            struct error error;
            struct trace *trace = collect(sizeof dump, &error);
            assert_ok(trace);
            assert_int_equal(trace_run(trace)->nodes.items[0].status, NODE_FINISHED);
            assert_near(trace_usage(trace, 0, 0, INT64_MAX).busy, NS_PER_MS, 1000);
            trace_close(trace);
            buffer_clear(&said);
        }
        dump[1][i] = right;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(names_wiring_and_clocks_come_from_the_regions_alone, make_dump),
        cmocka_unit_test_setup(the_two_ends_of_a_message_name_each_other, make_dump),
        cmocka_unit_test_setup(a_wiped_region_costs_only_its_node, make_dump),
        cmocka_unit_test_setup(a_wild_count_costs_only_its_node, make_dump),
        cmocka_unit_test_setup(an_overwritten_word_costs_only_its_node, make_dump),
        cmocka_unit_test_setup(a_short_dump_costs_only_its_last_node, make_dump),
        cmocka_unit_test_setup(a_newer_region_says_so, make_dump),
        cmocka_unit_test_setup(no_region_at_all_is_an_error, make_dump),
        cmocka_unit_test_setup(any_wrong_word_leaves_the_other_nodes_readable, make_dump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
