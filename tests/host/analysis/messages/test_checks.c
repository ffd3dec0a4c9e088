#include "tests/support/test.h"

#include "host/analysis/hangs/hangs.h"
#include "host/analysis/messages/checks.h"
#include "host/analysis/time/states.h"
#include "tests/support/trace_builder.h"

static void begin(struct trace_builder *builder)
{
    builder_begin(builder, "pipe p 2", 1000);
    for (size_t node = 0; node < 2; node++)
        builder->run.nodes.items[node].events_to = 1000;
}

/* Node 0 sends, and node 1 receives. */
static void add_call(struct trace_builder *builder, uint32_t node, uint32_t serial, int64_t bytes,
                     uint32_t flags)
{
    const int64_t start = 100 * (int64_t)serial;
    builder_event(builder, node,
                  (struct event){node == 0 ? EVENT_SEND : EVENT_RECEIVE, flags, start,
                                 flags ? 1000 : start + 10, 0,
                                 names_add(&builder->run.texts, "p.c:7"), 1 - node, 1, serial, 0,
                                 bytes});
}

static void leave_receiving(struct trace_builder *builder, int64_t bytes, uint32_t serial)
{
    add_call(builder, 1, serial, bytes, EVENT_UNFINISHED);
    builder_wait(builder, 1, (struct run_wait){WAIT_RECEIVE, 0, false, 3, 0, .source = NULL});
}

/* `fault` is NULL if there should be none. */
static void expect(struct trace_builder *builder, size_t lone_count, const char *fault)
{
    struct trace *trace = builder_open(builder);
    struct hangs hangs;
    struct findings findings = {0};
    struct checks checks;
    struct error error;
    assert_ok(hangs_find(&hangs, trace, &error));
    assert_ok(checks_make(&checks, trace, &hangs, &findings, &error));
    assert_int_equal(checks.unmatched_calls.count, lone_count);
    assert_int_equal(findings.list.count, fault != NULL);
    for (size_t i = 0; fault && i < findings.list.count; i++)
        assert_contains(findings.list.items[i].text, fault);
    checks_free(&checks);
    findings_free(&findings);
    hangs_free(&hangs);
    trace_close(trace);
}

TEST(a_send_may_meet_two_receives_and_a_server_may_wait_on)
{
    struct trace_builder builder;
    begin(&builder);
    add_call(&builder, 0, 0, 8, 0);
    add_call(&builder, 1, 0, 4, 0);
    add_call(&builder, 1, 1, 4, 0);
    leave_receiving(&builder, 4, 2);
    expect(&builder, 1, NULL);
}

TEST(a_receive_that_is_half_filled_is_a_fault)
{
    struct trace_builder builder;
    begin(&builder);
    add_call(&builder, 0, 0, 4, 0);
    leave_receiving(&builder, 8, 0);
    expect(
        &builder, 1,
        "p[1]'s receive of 8 B from p[0] at p.c:7 was never sent in full: only 4 of the 8 bytes");
}

TEST(a_lost_send_is_a_fault_unless_the_log_lost_its_receive_or_it_may_yet_come)
{
    for (int variant = 0; variant < 3; variant++) {
        struct trace_builder builder;
        begin(&builder);
        add_call(&builder, 0, 0, 4, 0);
        add_call(&builder, 0, 1, 4, 0);
        add_call(&builder, 1, variant == 1, 4, 0);
        if (variant == 1)
            builder.run.nodes.items[1].events_from = 50;
        if (variant == 2)
            builder.run.nodes.items[1].status = NODE_RUNNING;
        expect(&builder, variant == 0, variant == 0 ? "8 bytes were sent and 4 received" : NULL);
    }
}

TEST(of_many_sends_the_last_by_serial_are_the_lost_ones)
{
    enum { SENDS = 20000 };
    struct trace_builder builder;
    begin(&builder);
    for (uint32_t i = 0; i < SENDS; i++) {
        const uint32_t serial = i * 7919 % SENDS;
        builder_event(&builder, 0,
                      (struct event){EVENT_SEND, .peer = 1, .channel = 1, .serial = serial,
                                     .value = serial == SENDS - 3 ? 6 : 4});
    }
    add_call(&builder, 1, 0, 4 * (SENDS - 3), 0);
    expect(&builder, 3, "p[0]'s send of 6 B to p[1] was never received, like 2 more");
}

TEST(states_and_phases_are_cut_to_the_window)
{
    struct trace_builder builder;
    begin(&builder);
    assert_true(array_push(&builder.run.states, (struct run_state){"solve", true, NET_NONE}));
    builder_span(&builder, 0, TRACK_PROCESSOR, 0, 300, SPAN_FIRST_STATE);
    builder_span(&builder, 0, TRACK_PROCESSOR, 300, 1000, SPAN_IDLE);
    builder_event(
        &builder, 0,
        (struct event){EVENT_PHASE, 0, 200, 900, .name = names_add(&builder.run.texts, "sweep")});
    struct trace *trace = builder_open(&builder);
    named_times times;
    struct error error;
    assert_ok(states_measure(&times, trace, 100, 600, &error));
    assert_int_equal(times.count, 2);
    assert_string_equal(times.items[0].name, "solve");
    assert_near(times.items[0].time, 200, 0);
    assert_string_equal(times.items[1].name, "sweep");
    assert_near(times.items[1].time, 400, 0);
    assert_near(times.items[1].running, 100, 0);
    free(times.items);
    trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_send_may_meet_two_receives_and_a_server_may_wait_on),
        cmocka_unit_test(a_receive_that_is_half_filled_is_a_fault),
        cmocka_unit_test(a_lost_send_is_a_fault_unless_the_log_lost_its_receive_or_it_may_yet_come),
        cmocka_unit_test(of_many_sends_the_last_by_serial_are_the_lost_ones),
        cmocka_unit_test(states_and_phases_are_cut_to_the_window),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
