/* The card's findings, matrix and histogram. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/view/draw/paragraph.h"
#include "host/view/pages/findings_text.h"
#include "host/view/pages/matrix_bins.h"
#include "host/view/pages/pages.h"
#include "tests/support/matrix.h"
#include "tests/support/view_rig.h"

#include <stdio.h>

static void draw(struct view_rig *rig)
{
    layout_draw(rig->screen, &rig->canvas);
}

static void press(struct view_rig *rig, const char *key)
{
    assert_true(keys_press(rig->screen, key));
    draw(rig);
}

static void answer(struct view_rig *rig, const char *key, const char *text)
{
    press(rig, key);
    keys_type(rig->screen, text);
    press(rig, "Return");
}

static struct findings_page *findings_of(const struct view_rig *rig)
{
    return card_state(&rig->screen->card, &findings_page);
}

static struct matrix_page *matrix_of(const struct view_rig *rig)
{
    return card_state(&rig->screen->card, &matrix_page);
}

static struct box page_box(const struct view_rig *rig)
{
    return card_page_box(rig_box(rig, &card_panel));
}

/* Node 0 sends node 1 messages of 1, 2, 4 and 8 bytes, at 0, 200, 400 and 600, with tags 0 and 1
 * in turn. Node 2 halts at 700, and node 3 waits for it. */
static void open_crash(struct view_rig *rig, const char *description)
{
    struct trace_builder builder;
    builder_begin(&builder, description, 1000);
    for (uint32_t node = 0; node < builder.run.nodes.count; node++)
        builder.run.nodes.items[node].events_to = 1000;
    builder_load(&builder, 0, 100, 30);
    builder_load(&builder, 1, 500, 250);
    for (int64_t i = 0; i < 4; i++) {
        struct event event = {EVENT_SEND,     .start = 200 * i,      .end = 200 * i + 5,
                              .peer = 1,      .serial = (uint32_t)i, .tag = i % 2,
                              .value = 1 << i};
        builder_event(&builder, 0, event);
        event.kind = EVENT_RECEIVE;
        event.peer = 0;
        builder_event(&builder, 1, event);
    }
    builder.run.nodes.items[2].status = NODE_HALTED;
    builder.run.nodes.items[2].since = 700;
    builder_wait(&builder, 3, (struct run_wait){WAIT_RECEIVE, .link = 0, .peer = 2});
    rig_open(rig, &builder);
}

static const struct entry *entry_of(const struct view_rig *rig, enum entry_kind kind)
{
    const struct entry *entry = findings_of(rig)->entries.items;
    const struct entry *end = entry + findings_of(rig)->entries.count;
    while (entry < end && entry->kind != kind)
        entry++;
    assert_true(entry < end);
    return entry;
}

TEST(a_finding_rings_its_nodes_and_a_click_goes_there)
{
    struct view_rig rig;
    open_crash(&rig, "pipe p 4");
    assert_int_equal(findings_of(&rig)->cause_count, 1);
    draw(&rig);
    assert_false(findings_of(&rig)->query.job.has_begun);
    press(&rig, "2");
    const struct entry *cause = entry_of(&rig, ENTRY_CAUSE);
    assert_ptr_equal(entry_of(&rig, ENTRY_EFFECT), cause + 1);
    const struct box network = rig_box(&rig, &network_panel);
    const size_t plain = pixels_with(&rig.canvas, network, theme_dark.accent);
    const struct point at = {page_box(&rig).x + 30, page_box(&rig).y + cause->top + 10};
    rig_point(&rig, POINTER_MOVE, at);
    draw(&rig);
    assert_true(pixels_with(&rig.canvas, network, theme_dark.accent) > plain + 50);
    rig.view->playback.is_playing = true;
    rig_click(&rig, at);
    assert_false(rig.view->playback.is_playing);
    assert_int_equal(rig.view->playhead, 700);
    assert_int_equal(rig.view->selection.count, 1);
    assert_true(rig.view->selection.has[2] && rig.view->reveals_selection);
    rig_close(&rig);
}

/* The text of the findings, a line for each entry. It lasts until the next call. */
static const char *findings_text(struct view_rig *rig)
{
    static char text[4096];
    press(rig, "2");
    const struct findings_page *page = findings_of(rig);
    size_t size = 0;
    for (size_t i = 0; i < page->entries.count && size < sizeof text; i++)
        size +=
            (size_t)snprintf(text + size, sizeof text - size, "%s\n", page->entries.items[i].text);
    return text;
}

TEST(a_failed_run_opens_with_its_verdict_and_gets_no_advice)
{
    struct view_rig rig;
    open_crash(&rig, "pipe p 4");
    const char *text = findings_text(&rig);
    assert_ptr_equal(strstr(text, "Halted after 1 us (simulated): 1 node halted, 1 blocked, 2 "
                                  "finished.\np[2] halted after 700 ns\n"),
                     text);
    assert_null(strstr(text, "bottleneck"));
    assert_null(strstr(text, "Problems"));
    assert_null(strstr(text, "Where the time went"));
    rig.view->marked = (struct range){0, 500};
    assert_contains(findings_text(&rig), "Where the time went");
    rig_close(&rig);
}

TEST(the_findings_say_what_the_event_log_holds)
{
    static const struct {
        int64_t events_from, events_to;
        bool has_send;
        const char *text;
    } cases[] = {
        {0, 0, false, "need events=on"},
        {0, 1000, false, "receives\nNone: the nodes sent no messages.\n"},
        {500, 1000, false, "The event log is partial"},
        {0, 1000, true, "whole run\np[0]'s send of 4 B to p[1] was never received"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace_builder builder;
        struct view_rig rig;
        builder_begin(&builder, "pipe p 2", 1000);
        for (uint32_t node = 0; node < 2; node++) {
            builder.run.nodes.items[node].events_from = cases[i].events_from;
            builder.run.nodes.items[node].events_to = cases[i].events_to;
        }
        if (cases[i].has_send)
            builder_event(
                &builder, 0,
                (struct event){EVENT_SEND, .start = 10, .end = 20, .peer = 1, .value = 4});
        rig_open(&rig, &builder);
        const char *text = findings_text(&rig);
        assert_contains(text, cases[i].text);
        assert_int_equal(strstr(text, "--events") != NULL, cases[i].events_to == 0);
        rig_close(&rig);
    }
}

TEST(a_bottleneck_is_named_only_if_tuning_it_is_worth_while)
{
    for (int is_even = 0; is_even < 2; is_even++) {
        struct trace_builder builder;
        struct view_rig rig;
        builder_begin_unwired(&builder, 2, 1000);
        builder_load(&builder, 0, 1000, 1000);
        builder_load(&builder, 1, 1000, is_even ? 980 : 100);
        rig_open(&rig, &builder);
        const char *text = findings_text(&rig);
        assert_contains(text, is_even ? "is no single node" : "is n0: its work is 100.0%");
        assert_contains(text, is_even ? "save only 20 ns (2.0%)" : "save 500 ns (50.0%)");
        rig_close(&rig);
    }
}

TEST(findings_say_what_a_sampled_run_cannot_tell)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin_unwired(&builder, 2, 1000);
    builder_load(&builder, 0, 1000, 1000);
    builder_load(&builder, 1, 1000, 100);
    builder.run.capabilities.can_log_events = false;
    builder.run.nodes.items[1].clock_error = RUN_UNKNOWN;
    rig_open(&rig, &builder);
    assert_contains(findings_text(&rig), "clocks are not aligned");
    assert_contains(findings_text(&rig), "has no log of messages");
    rig_close(&rig);
}

TEST(findings_blame_no_node_that_is_not_aligned)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin(&builder, "pipe p 2", 1000);
    builder_load(&builder, 0, 1000, 900);
    builder_span(&builder, 0, TRACK_LINKS, 0, 1000, 0);
    builder_load(&builder, 1, 1000, 0);
    builder_span(&builder, 1, TRACK_LINKS, 0, 950, 1U << LANE_INPUT(3));
    builder_span(&builder, 1, TRACK_LINKS, 950, 1000, 0);
    builder.run.nodes.items[0].clock_error = RUN_UNKNOWN;
    rig_open(&rig, &builder);
    const char *text = findings_text(&rig);
    assert_contains(text, "is not known: the critical path would have to pass through nodes");
    assert_contains(text, "100.0% of the waiting is for or by nodes whose clocks are not aligned");
    assert_null(strstr(text, "p[0] caused"));
    rig_close(&rig);
}

TEST(the_graph_invites_a_click_and_explains_only_the_shading_that_it_has)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin_unwired(&builder, 2, 1000);
    builder_load(&builder, 0, 1000, 1000);
    builder_add(&builder, 1, TRACK_PROCESSOR,
                (struct span){0, 1000, SPAN_OVERVIEW, .totals = {500}});
    rig_open(&rig, &builder);
    for (uint32_t node = 0; node < 2; node++) {
        selection_set(&rig.view->selection, node);
        draw(&rig);
        const struct graph_parts parts = graph_parts_of(rig.screen->graph, page_box(&rig));
        assert_true(pixels_with(&rig.canvas, parts.title, theme_dark.accent) +
                        pixels_with(&rig.canvas, parts.key, theme_dark.accent) >
                    100);
        assert_int_equal(pixels_with(&rig.canvas, parts.key, theme_dark.overview) > 0, node);
        assert_int_equal(pixels_with(&rig.canvas, parts.key, theme_dark.muted) > 0, node);
    }
    rig_close(&rig);
}

TEST(a_long_list_scrolls_to_its_end_and_no_further)
{
    struct trace_builder builder;
    struct view_rig rig;
    builder_begin_unwired(&builder, 50, 1000);
    for (size_t i = 0; i < 50; i++)
        builder.run.nodes.items[i].status = NODE_HALTED;
    rig_open(&rig, &builder);
    press(&rig, "2");
    const struct findings_page *page = findings_of(&rig);
    const struct box box = page_box(&rig);
    assert_true(page->height > box.height);
    layout_point(rig.screen, canvas_box(&rig.canvas),
                 (struct pointer_event){POINTER_WHEEL, box_centre(box), .wheel.y = -1000});
    assert_near(page->scroll, page->height - box.height, 1e-6);
    rig_click(&rig, (struct point){box.x + box.width - 3, box.y + 1});
    assert_near(page->scroll, 0, 0);
    rig_close(&rig);
}

TEST(a_window_counts_again_only_when_the_range_is_steady)
{
    struct view_rig rig;
    open_crash(&rig, "pipe p 4");
    press(&rig, "2");
    struct query *query = &findings_of(&rig)->query;
    rig.view->is_gradual = rig.view->is_dragging = true;
    rig.view->marked = (struct range){100, 300};
    draw(&rig);
    query->wanted_since -= NS_PER_S;
    draw(&rig);
    assert_int_equal(query->counted.filter.to, 1000);
    rig.view->is_dragging = false;
    draw(&rig);
    assert_int_equal(query->counted.filter.to, 300);
    rig.view->range = (struct range){0, 500};
    press(&rig, "Escape");
    assert_true(rig.view->is_unfinished);
    assert_int_equal(query->counted.filter.to, 300);
    assert_int_equal(query->wanted.filter.to, 1000);
    rig_close(&rig);
}

static int64_t bytes_counted(const struct view_rig *rig)
{
    const struct matrix_cell *cell = matrix_find(&matrix_of(rig)->matrix, 0, 1);
    return cell ? cell->sent.bytes : 0;
}

TEST(the_matrix_follows_the_range_and_the_filters)
{
    struct view_rig rig;
    open_crash(&rig, "pipe p 4");
    press(&rig, "3");
    assert_int_equal(bytes_counted(&rig), 15);
    answer(&rig, "#", "1");
    assert_int_equal(bytes_counted(&rig), 2 + 8);
    answer(&rig, "B", "4..1K");
    assert_int_equal(bytes_counted(&rig), 8);
    answer(&rig, "#", "");
    assert_int_equal(bytes_counted(&rig), 4 + 8);
    answer(&rig, "B", "1K..4");
    assert_contains(rig.view->prompt.error.text, "smaller size first");
    press(&rig, "Escape");
    assert_int_equal(bytes_counted(&rig), 4 + 8);
    answer(&rig, "B", "2");
    assert_int_equal(bytes_counted(&rig), 2);
    selection_set(&rig.view->selection, 3);
    press(&rig, "n");
    assert_int_equal(bytes_counted(&rig), 0);
    rig.view->range = (struct range){100, 500};
    press(&rig, "x");
    assert_int_equal(bytes_counted(&rig), 2 + 4);
    rig.view->marked = (struct range){500, 900};
    draw(&rig);
    assert_int_equal(bytes_counted(&rig), 8);
    rig_close(&rig);
}

TEST(a_cell_tells_its_values_and_selects_its_pair_even_in_a_bin)
{
    static const char *const networks[] = {"pipe p 4", "pipe p 2000"};
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        struct view_rig rig;
        open_crash(&rig, networks[i]);
        press(&rig, "3");
        const struct matrix_page *page = matrix_of(&rig);
        assert_int_equal(page->nodes_per_bin > 1, i);
        const struct point at = {page->plot.x + (i ? 1 : page->plot.width * 0.3), page->plot.y + 1};
        rig_click(&rig, at);
        draw(&rig);
        assert_string_equal(rig.view->tooltip.values[1].text, "4");
        assert_string_equal(rig.view->tooltip.values[2].text, "15");
        assert_int_equal(rig.view->selection.count, 2);
        assert_true(rig.view->selection.has[0] && rig.view->selection.has[1]);
        press(&rig, "n");
        assert_int_equal(page->side, 2);
        rig_close(&rig);
    }
}

TEST(the_histogram_keeps_to_the_selection_and_tells_its_values)
{
    struct view_rig rig;
    open_crash(&rig, "pipe p 4");
    selection_set(&rig.view->selection, 0);
    press(&rig, "4");
    press(&rig, "n");
    rig_point(&rig, POINTER_MOVE, box_centre(page_box(&rig)));
    draw(&rig);
    assert_string_equal(rig.view->tooltip.names[0].text, "From 20 ns to 50 ns");
    assert_string_equal(rig.view->tooltip.values[1].text, "10 times, 300 ns in all");
    assert_string_equal(rig.view->tooltip.values[2].text, "never");
    press(&rig, "b");
    assert_true(rig.view->options.counts_time && !rig.view->options.counts_messages);
    rig_close(&rig);
}

TEST(text_wraps_at_spaces_or_else_within_a_word)
{
    struct glyphs glyphs = {.draw = draw_block_glyph};
    const struct canvas canvas = {.glyphs = &glyphs, .scale = 1};
    const struct style style = STYLE(10, 0);
    const double line = style.size + PARAGRAPH_LEADING;
    assert_near(paragraph_height(&canvas, 25, style, "ab cd efg hij"), 3 * line, 0);
    assert_near(paragraph_height(&canvas, 25, style, "abcdefghijk"), 3 * line, 0);
    assert_near(paragraph_height(&canvas, 0, style, "ab"), 2 * line, 0);
    glyphs_free(&glyphs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_rings_its_nodes_and_a_click_goes_there),
        cmocka_unit_test(a_failed_run_opens_with_its_verdict_and_gets_no_advice),
        cmocka_unit_test(the_findings_say_what_the_event_log_holds),
        cmocka_unit_test(findings_say_what_a_sampled_run_cannot_tell),
        cmocka_unit_test(findings_blame_no_node_that_is_not_aligned),
        cmocka_unit_test(a_bottleneck_is_named_only_if_tuning_it_is_worth_while),
        cmocka_unit_test(the_graph_invites_a_click_and_explains_only_the_shading_that_it_has),
        cmocka_unit_test(a_long_list_scrolls_to_its_end_and_no_further),
        cmocka_unit_test(a_window_counts_again_only_when_the_range_is_steady),
        cmocka_unit_test(the_matrix_follows_the_range_and_the_filters),
        cmocka_unit_test(a_cell_tells_its_values_and_selects_its_pair_even_in_a_bin),
        cmocka_unit_test(the_histogram_keeps_to_the_selection_and_tells_its_values),
        cmocka_unit_test(text_wraps_at_spaces_or_else_within_a_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
