/* Text that does not fit its field in a region. */
#include "tests/support/test.h"

#include "tests/support/fake_node.h"

#include <stdio.h>

#define NORTH "exchange boundary values with the north"
#define SOUTH "exchange boundary values with the south"
#define CUT "exchange boundary values with th…"
#define FITS "just thirty-two bytes of a name."
#define SENDING "境界条件を隣のノードと交換する：送信"
#define RECEIVING "境界条件を隣のノードと交換する：受信"

static struct fake_node *start(uint32_t id)
{
    return fake_node_start((struct vpmt_config){.size = 32768, .id = id, .options = VPMT_EVENTS},
                           0);
}

static struct vpmt_site *sites_of(struct fake_node *node)
{
    return (void *)((char *)node->memory + node->monitor->events.sites);
}

static uint32_t mark(struct fake_node *node, const char *name, const char *file, uint32_t line)
{
    const uint32_t site = vpmt_monitor_site(node->monitor, name, file, line);
    fake_node_pass(node, 10);
    vpmt_monitor_event(node->monitor,
                       &(struct vpmt_event){.what = VPMT_EVENT_WHAT(VPMT_EVENT_MARK, site)});
    return site;
}

/* As the first release's monitor would have left it. */
static void drop_further_parts(struct fake_node *node)
{
    for (uint32_t i = 0; i < node->monitor->events.site_count; i++)
        if (sites_of(node)[i].hash % 2 == 0)
            sites_of(node)[i] = (struct vpmt_site){0};
}

struct listing {
    const struct run *run;
    struct buffer text;
};

static bool list_mark(void *context, const struct event *event)
{
    struct listing *listing = context;
    buffer_printf(&listing->text, "%s@%s|", names_text(&listing->run->texts, event->name),
                  names_text(&listing->run->texts, event->source));
    return true;
}

/* Frees the nodes. */
static void assert_marks(struct fake_node **nodes, uint32_t count, const char *expected)
{
    struct raw_regions raw;
    struct error error;
    raw_regions_init(&raw, NULL);
    for (uint32_t i = 0; i < count; i++) {
        vpmt_monitor_freeze(nodes[i]->monitor, VPMT_FROZEN_BY_HOST, NULL);
        assert_ok(raw_regions_scan(&raw, (const uint8_t *)nodes[i]->memory, sizeof nodes[i]->memory,
                                   "dump", &error));
    }
    struct trace *trace = collected(&raw, &error);
    assert_ok(trace);
    struct listing listing = {trace_run(trace), {0}};
    for (uint32_t i = 0; i < count; i++) {
        trace_visit_events(trace, i, 0, INT64_MAX, list_mark, &listing);
        fake_node_free(nodes[i]);
    }
    assert_string_equal(buffer_text(&listing.text), expected);
    buffer_free(&listing.text);
    trace_close(trace);
}

TEST(long_names_are_kept_whole)
{
    struct fake_node *node = start(0);
    mark(node, NORTH, "a.c", 1);
    mark(node, SOUTH, "a.c", 1);
    mark(node, SENDING SENDING, NULL, 0);
    mark(node, FITS, "a.c", 2);
    assert_marks(&node, 1, NORTH "@a.c:1|" SOUTH "@a.c:1|" SENDING SENDING "@|" FITS "@a.c:2|");
}

TEST(the_limit_is_255_bytes)
{
    char name[300], expected[600];
    snprintf(name, sizeof name, "%0299d", 7);
    struct fake_node *node = start(0);
    mark(node, name, NULL, 0);
    snprintf(expected, sizeof expected, "%.256s…@|%.255s@|", name, name);
    name[255] = '\0';
    mark(node, name, NULL, 0);
    assert_marks(&node, 1, expected);
}

TEST(cut_names_stay_apart_and_each_stays_one)
{
    struct fake_node *nodes[] = {start(0), start(1)};
    mark(nodes[0], NORTH, "a.c", 1);
    mark(nodes[0], SOUTH, "a.c", 2);
    mark(nodes[0], SENDING, "a.c", 3);
    mark(nodes[0], RECEIVING, "a.c", 4);
    mark(nodes[0], FITS, "a.c", 5);
    mark(nodes[1], SOUTH, "other.c", 6);
    const uint32_t site = mark(nodes[1], NORTH, NULL, 7);
    strcpy(sites_of(nodes[1])[site - 1].file, "late.c"); /* as the simulator does */
    drop_further_parts(nodes[0]);
    drop_further_parts(nodes[1]);
    assert_marks(nodes, 2,
                 CUT "@a.c:1|" CUT " (2)@a.c:2|境界条件を隣のノード…@a.c:3|"
                     "境界条件を隣のノード… (2)@a.c:4|" FITS "@a.c:5|" CUT " (2)@other.c:6|" CUT
                     "@late.c:7|");
}

TEST(a_name_that_one_node_kept_serves_all)
{
    struct fake_node *nodes[] = {start(0), start(1)};
    mark(nodes[0], NORTH, "a.c", 1);
    mark(nodes[1], NORTH, "b.c", 2);
    drop_further_parts(nodes[0]);
    assert_marks(nodes, 2, NORTH "@a.c:1|" NORTH "@b.c:2|");
}

TEST(further_parts_cost_no_event_its_name)
{
    struct fake_node *node = start(0);
    char name[64];
    for (uint32_t i = 0; i < node->monitor->events.site_count; i++) {
        snprintf(name, sizeof name, "%u " NORTH, i);
        assert_int_not_equal(mark(node, name, "a.c", 1), 0);
    }
    fake_node_free(node);
}

TEST(a_file_is_cut_at_its_start_between_characters)
{
    struct fake_node *node = start(0);
    mark(node, "a", "境界条件を隣のノード.c", 1);
    mark(node, "b", "twenty-four-bytes-long.c", 2);
    assert_marks(&node, 1, "a@…件を隣のノード.c:1|b@twenty-four-bytes-long.c:2|");
}

TEST(so_are_a_nodes_name_and_its_reason_at_their_end)
{
    struct vpmt_config config = {0};
    memcpy(config.name, SENDING, sizeof config.name);
    struct fake_node *node = fake_node_start(config, 0);
    fake_node_pass(node, 10);
    vpmt_monitor_halt(node->monitor, "x" SENDING SENDING, 4);
    vpmt_monitor_name_place(&node->monitor->halt, SENDING ".c:123");
    struct trace *trace = fake_node_collect(node, NULL);
    const struct run_node *found = trace_run(trace)->nodes.items;
    assert_string_equal(found->name, "境界条件を隣のノード…");
    assert_string_equal(found->reason, "x" SENDING "境界…");
    assert_string_equal(found->source, "…のノードと交換する：送信.c:123");
    trace_close(trace);
    fake_node_free(node);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_names_are_kept_whole),
        cmocka_unit_test(the_limit_is_255_bytes),
        cmocka_unit_test(cut_names_stay_apart_and_each_stays_one),
        cmocka_unit_test(a_name_that_one_node_kept_serves_all),
        cmocka_unit_test(further_parts_cost_no_event_its_name),
        cmocka_unit_test(a_file_is_cut_at_its_start_between_characters),
        cmocka_unit_test(so_are_a_nodes_name_and_its_reason_at_their_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
