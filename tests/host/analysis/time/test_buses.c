/* A random schedule of transfers on one bus is drawn as tracks, and must be found again. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/analysis/messages/matrix.h"
#include "host/analysis/time/buses.h"
#include "host/analysis/time/time_use.h"
#include "host/formats/cut.h"
#include "host/trace/bus_cursor.h"
#include "host/trace/traffic.h"
#include "tests/support/trace_builder.h"

enum { NODES = 6, TRANSFERS = 300, END = 1000000 };

static const uint32_t links[NODES] = {0, 3, 4, 13, 31, 30};

struct planned {
    uint32_t sender, receiver;
    int64_t sends, receives, start, end;
};

struct plan {
    struct planned transfers[TRANSFERS];
    int64_t holding[NODES], queueing[NODES], bus_wait[NODES], peer_wait[NODES];
    int64_t counts[NODES][NODES];
};

static struct error error;

/* Each node works between its calls, for at least the pause that goes before such a call. */
static void make_plan(struct plan *plan, uint64_t seed, int64_t send_pause, int64_t receive_pause)
{
    int64_t free_at[NODES] = {0}, line_free = 0;
    *plan = (struct plan){0};
    for (struct planned *next = plan->transfers; next < plan->transfers + TRANSFERS; next++) {
        const uint32_t from = (uint32_t)random_below(&seed, NODES);
        const uint32_t to = (from + 1 + (uint32_t)random_below(&seed, NODES - 1)) % NODES;
        *next = (struct planned){
            from, to, free_at[from] + send_pause * (1 + (int64_t)random_below(&seed, 9)),
            .receives = free_at[to] + receive_pause * (1 + (int64_t)random_below(&seed, 9))};
        const int64_t ready = MAX(next->sends, next->receives);
        next->start = MAX(ready, line_free);
        next->end = next->start + 400 + (int64_t)random_below(&seed, 900);
        free_at[from] = free_at[to] = line_free = next->end;
        plan->holding[from] += next->end - next->start;
        plan->queueing[from] += next->start - ready;
        plan->bus_wait[from] += next->start - ready;
        plan->bus_wait[to] += next->start - ready;
        plan->peer_wait[from] += ready - next->sends;
        plan->peer_wait[to] += ready - next->receives;
        plan->counts[from][to]++;
    }
    assert_true(line_free < END);
}

static void begin(struct trace_builder *builder)
{
    builder_begin(builder, "node n[6]\nbus line n[0].0 n[1].3 n[2].4 n[3].13 n[4].31 n[5].30", END);
}

static void draw(struct trace_builder *builder, uint32_t node, enum track track, int64_t end,
                 uint32_t value)
{
    builder_span(builder, node, track, 0, end, value); /* the writer cuts it to what is left */
}

static uint32_t bit(uint32_t lane)
{
    return 1U << lane % TRACK_LANES;
}

static void draw_call(struct trace_builder *builder, const struct planned *planned, bool is_send,
                      int64_t shift)
{
    const uint32_t node = is_send ? planned->sender : planned->receiver, link = links[node];
    const int64_t start = (is_send ? planned->sends : planned->receives) + shift;
    draw(builder, node, TRACK_PROCESSOR, start, SPAN_RUNNING);
    draw(builder, node, TRACK_PROCESSOR, planned->end + shift, SPAN_IDLE);
    draw(builder, node, link_track(link), start, 0);
    draw(builder, node, link_track(link), planned->end + shift,
         bit(is_send ? LANE_OUTPUT(link) : LANE_INPUT(link)));
    if (!is_send)
        return;
    draw(builder, node, bus_track(link), MAX(planned->sends, planned->receives) + shift, 0);
    draw(builder, node, bus_track(link), planned->start + shift, bit(LANE_AWAITS_LINE(link)));
    draw(builder, node, bus_track(link), planned->end + shift, bit(LANE_HOLDS_LINE(link)));
}

/* Node n's clock is ahead by n % 2 times `skew`, and is stated to be good to that. */
static void draw_plan(struct trace_builder *builder, const struct plan *plan, int64_t skew)
{
    begin(builder);
    for (const struct planned *next = plan->transfers; next < plan->transfers + TRANSFERS; next++) {
        draw_call(builder, next, true, next->sender % 2 * skew);
        draw_call(builder, next, false, next->receiver % 2 * skew);
    }
    for (uint32_t node = 0; node < NODES; node++) {
        draw(builder, node, TRACK_PROCESSOR, END, SPAN_RUNNING);
        draw(builder, node, link_track(links[node]), END, 0);
        draw(builder, node, bus_track(links[node]), END, 0);
        builder->run.nodes.items[node].clock_error = skew;
    }
}

static void log_sends(struct trace_builder *builder, const struct plan *plan)
{
    for (uint32_t i = 0; i < TRANSFERS; i++) {
        const struct planned *next = &plan->transfers[i];
        builder_event(builder, next->sender,
                      (struct event){EVENT_SEND, 0, next->sends, next->end, .peer = next->receiver,
                                     .channel = links[next->sender], .serial = i});
    }
}

/* None may be given the wrong receiver. */
static size_t count_told(struct trace_builder *builder, const struct plan *plan, int64_t skew)
{
    struct trace *trace = builder_open(builder);
    struct bus_cursor cursor;
    size_t told = 0, found_count = 0;
    bus_cursor_open(&cursor, trace, 0, END);
    for (struct bus_transfer found; bus_cursor_next(&cursor, &found);) {
        for (const struct planned *next = plan->transfers; next < plan->transfers + TRANSFERS;
             next++) {
            const int64_t middle = (next->start + next->end) / 2 + next->sender % 2 * skew;
            if (found.sender != next->sender || middle <= found.start || middle >= found.end)
                continue;
            if (found.receiver != NET_NONE)
                assert_int_equal(found.receiver, next->receiver);
            told += found.receiver != NET_NONE;
            found_count++;
        }
    }
    assert_int_equal(found_count, TRANSFERS);
    bus_cursor_close(&cursor);
    trace_close(trace);
    return told;
}

TEST(receivers_are_found_as_far_as_the_clocks_allow)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct plan plan;
        struct trace_builder builder;
        make_plan(&plan, seed, 50, 50);
        for (int64_t skew = 0; skew <= 80; skew += 40) {
            draw_plan(&builder, &plan, skew);
            assert_int_equal(count_told(&builder, &plan, skew), TRANSFERS);
        }
        draw_plan(&builder, &plan, 10);
        for (uint32_t node = 0; node < NODES; node++)
            builder.run.nodes.items[node].clock_error = 5000;
        assert_int_equal(count_told(&builder, &plan, 10), TRANSFERS);
        draw_plan(&builder, &plan, 700);
        assert_in_range(count_told(&builder, &plan, 700), 0, TRANSFERS / 2);
    }
}

TEST(calls_with_no_time_between_are_told_apart_or_left_unknown)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct plan plan;
        struct trace_builder builder;
        make_plan(&plan, seed, 0, 50);
        draw_plan(&builder, &plan, 0);
        assert_int_equal(count_told(&builder, &plan, 0), TRANSFERS);
        make_plan(&plan, seed, 50, 0);
        draw_plan(&builder, &plan, 0);
        assert_in_range(count_told(&builder, &plan, 0), TRANSFERS / 3, TRANSFERS - 1);
        make_plan(&plan, seed, 0, 0);
        draw_plan(&builder, &plan, 0);
        log_sends(&builder, &plan);
        assert_int_equal(count_told(&builder, &plan, 0), TRANSFERS);
    }
}

TEST(time_load_and_matrix_are_those_of_the_plan)
{
    struct plan plan;
    struct trace_builder builder;
    make_plan(&plan, 1, 50, 50);
    draw_plan(&builder, &plan, 0);
    struct trace *trace = builder_open(&builder);
    struct time_use use;
    struct matrix matrix;
    assert_ok(time_use_measure(&use, trace, 0, END, &error));
    assert_ok(matrix_count(&matrix, trace, &(struct filter){.to = END}, &error));
    int64_t held = 0, waited = 0, counted = 0;
    for (uint32_t node = 0; node < NODES; node++) {
        const struct net_end end = {node, links[node]};
        const struct bus_user user = bus_measure_user(trace, end, 0, END);
        assert_int_equal(user.holding, plan.holding[node]);
        assert_int_equal(user.waiting, plan.queueing[node]);
        assert_int_equal(use.graph.nodes[node].totals[TIME_BUS_WAIT], plan.bus_wait[node]);
        assert_int_equal(use.graph.nodes[node].totals[TIME_WAIT], plan.peer_wait[node]);
        counted += traffic_on_link(trace, end, 0, END).messages;
        held += plan.holding[node];
        waited += plan.bus_wait[node] + plan.peer_wait[node];
    }
    assert_int_equal(counted, TRANSFERS);
    assert_near(bus_measure_load(trace, trace_run(trace)->buses.items, 0, END).load,
                (double)held / END, 1e-12);
    assert_near(use.blame.total, waited, 1);
    assert_near(use.blame.unseen, 0, 0);
    assert_int_equal(matrix.cells.count, NODES * (NODES - 1));
    for (const struct matrix_cell *cell = matrix.cells.items;
         cell < matrix.cells.items + matrix.cells.count; cell++)
        assert_int_equal(cell->sent.messages, plan.counts[cell->from][cell->to]);
    matrix_free(&matrix);
    time_use_free(&use);
    trace_close(trace);
}

/* Node 0 has the line. Node 3 waits 100 for its sender to work, and then both wait 900 for it. */
TEST(waiting_for_the_line_is_not_blamed_on_the_peer)
{
    const struct planned calls[] = {{0, 1, 0, 0, 0, 1000}, {2, 3, 100, 0, 1000, 1500}};
    struct trace_builder builder;
    begin(&builder);
    for (int i = 0; i < 4; i++)
        draw_call(&builder, &calls[i / 2], i % 2, 0);
    for (uint32_t node = 0; node < NODES; node++) {
        draw(&builder, node, TRACK_PROCESSOR, END, node == 3 ? SPAN_RUNNING : SPAN_IDLE);
        draw(&builder, node, link_track(links[node]), END, 0);
        draw(&builder, node, bus_track(links[node]), END, 0);
    }
    struct trace *trace = builder_open(&builder);
    struct time_use use;
    assert_ok(time_use_measure(&use, trace, 0, 2000, &error));
    assert_near(use.blame.nodes[2], 100, 0);
    assert_near(use.blame.nodes[3], 0, 0);
    assert_near(use.blame.buses, 1800, 0);
    assert_int_equal(use.path.totals[TIME_BUS_WAIT], 900);
    assert_int_equal(use.path.nodes[2].work, 100);
    time_use_free(&use);
    trace_close(trace);
}

static struct trace *open_totals(uint32_t recorded)
{
    struct trace_builder builder;
    begin(&builder);
    for (uint32_t node = 0; node < recorded; node++) {
        struct span span = {0, END, .value = SPAN_OVERVIEW};
        span.totals[LANE_HOLDS_LINE(links[node]) % TRACK_LANES] = (node + 1) * END / 25;
        builder_add(&builder, node, bus_track(links[node]), span);
    }
    return builder_open(&builder);
}

static void assert_words(struct trace *trace, const char *expected, size_t saturated)
{
    struct buffer text = {0};
    struct findings findings = {0};
    buses_word_use(&text, trace, trace_run(trace)->buses.items, 0, END);
    assert_string_equal(buffer_text(&text), expected);
    assert_true(buses_find_saturated(trace, 0, END, &findings));
    assert_int_equal(findings.list.count, saturated);
    findings_free(&findings);
    buffer_free(&text);
    trace_close(trace);
}

TEST(totals_give_the_load_unless_a_member_is_lacking)
{
    struct trace *whole = open_totals(NODES);
    const bool kept[NODES] = {true, false, true};
    struct trace *part = cut_trace(whole, &(struct cut){0, END, kept}, NULL, &error);
    assert_ok(part);
    assert_words(part, "line: load unknown, at least 16.0%; held by n[2] 12.0% and n[0] 4.0%", 0);
    assert_words(whole, "line: load 84.0%; held most by n[5] 24.0%, n[4] 20.0% and n[3] 16.0%", 1);
    assert_words(open_totals(1), "line: load unknown, at least 4.0%; held by n[0] 4.0%", 0);
    assert_words(open_totals(0), "line: load unknown", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(receivers_are_found_as_far_as_the_clocks_allow),
        cmocka_unit_test(calls_with_no_time_between_are_told_apart_or_left_unknown),
        cmocka_unit_test(time_load_and_matrix_are_those_of_the_plan),
        cmocka_unit_test(waiting_for_the_line_is_not_blamed_on_the_peer),
        cmocka_unit_test(totals_give_the_load_unless_a_member_is_lacking),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
