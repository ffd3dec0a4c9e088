/* What is written is read back, and each answer agrees with a plain sum over the spans. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/file/writer.h"
#include "tests/support/random_trace.h"

#define assert_same(a, b, field) assert_int_equal((a)->field, (b)->field)
#define assert_same_text(a, b, field) assert_string_equal((a)->field, (b)->field)

static struct trace *open_copy(const struct trace_builder *builder)
{
    struct buffer bytes = builder_bytes(builder);
    struct error error;
    struct trace *trace = trace_open_bytes(&bytes, "test", NULL, &error);
    assert_ok(trace);
    assert_false(trace_is_damaged(trace));
    return trace;
}

static bool is_on(const struct run *run, enum track track, uint32_t value, int lane)
{
    if (track != TRACK_PROCESSOR)
        return value >> lane & 1;
    return lane == 0 &&
           (value < SPAN_FIRST_STATE ? value == SPAN_RUNNING
                                     : run->states.items[value - SPAN_FIRST_STATE].is_running);
}

static void check_window(const struct trace *trace, const struct run *run,
                         const struct built_span *spans, size_t count, int64_t from, int64_t to)
{
    struct link_usage expected = {0};
    int64_t rounding = 0;
    for (size_t i = 0; i < count; i++) {
        const struct span *span = &spans[i].span;
        const int64_t part = MIN(span->end, to) - MAX(span->start, from);
        if (part <= 0 || span->value == SPAN_UNKNOWN)
            continue;
        const int64_t length = span->end - span->start;
        expected.known += part;
        rounding += span->value == SPAN_OVERVIEW && part < length ? 2 : 0;
        for (int lane = 0; lane < TRACK_LANES; lane++)
            expected.busy[lane] += span->value == SPAN_OVERVIEW
                                       ? (int64_t)((__int128)span->totals[lane] * part / length)
                                       : part * is_on(run, spans->track, span->value, lane);
    }
    struct link_usage actual = trace_link_usage(trace, spans->node, spans->track, from, to);
    if (spans->track == TRACK_PROCESSOR) {
        const struct usage usage = trace_usage(trace, spans->node, from, to);
        actual = (struct link_usage){{usage.busy}, usage.known};
    }
    assert_int_equal(actual.known, expected.known);
    for (int lane = 0; lane < TRACK_LANES; lane++)
        assert_near(actual.busy[lane] - expected.busy[lane], 0, rounding);
}

static void check_cursor(const struct trace *trace, const struct built_span *spans, size_t count,
                         int64_t time)
{
    struct span_cursor cursor = trace_seek(trace, spans->node, spans->track, time);
    struct span span;
    for (size_t i = 0; i < count; i++) {
        if (spans[i].span.end <= time)
            continue;
        assert_true(trace_next_span(&cursor, &span));
        assert_same(&span, &spans[i].span, start);
        assert_same(&span, &spans[i].span, end);
        assert_same(&span, &spans[i].span, value);
        if (span.value != SPAN_OVERVIEW)
            continue;
        assert_memory_equal(span.totals, spans[i].span.totals, sizeof span.totals);
        assert_near(span.peak, spans[i].span.peak, 1e-9);
    }
    assert_false(trace_next_span(&cursor, &span));
}

/* At a span's edge, next to it, or inside the span. */
static int64_t random_time(uint64_t *seed, const struct built_span *spans, size_t count)
{
    const struct span *span = &spans[random_below(seed, count)].span;
    const int64_t inside = (int64_t)random_below(seed, (uint64_t)(span->end - span->start));
    const int64_t times[] = {span->start, span->start - 1, span->end, span->start + inside};
    return times[random_below(seed, COUNT_OF(times))];
}

static void check_random_spans(uint64_t seed, size_t count, unsigned length_bits)
{
    struct trace_builder builder;
    builder_begin_random(&builder, seed, count, length_bits);
    struct trace *trace = open_copy(&builder);
    for (size_t first = 0; first < builder.spans.count; first += count) {
        const struct built_span *spans = builder.spans.items + first;
        check_cursor(trace, spans, count, INT64_MIN);
        check_cursor(trace, spans, count, builder.run.duration);
        check_window(trace, &builder.run, spans, count, INT64_MIN, INT64_MAX);
        for (int i = 0; i < 20; i++) {
            const int64_t from = random_time(&seed, spans, count);
            check_cursor(trace, spans, count, from);
            check_window(trace, &builder.run, spans, count, from, random_time(&seed, spans, count));
        }
    }
    trace_close(trace);
    builder_free(&builder);
}

TEST(random_spans_agree_with_plain_sums)
{
    for (uint64_t seed = 0; seed < 120; seed++)
        check_random_spans(seed, 1 + seed * 3, (unsigned)seed % 50);
}

TEST(so_do_tracks_of_many_chunks)
{
    check_random_spans(1, 40000, 30);
}

TEST(so_do_spans_of_decades)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        check_random_spans(seed, 3, 61);
}

static void check_node(const struct run *run, const struct run *expected, size_t index)
{
    const struct run_node *a = &run->nodes.items[index], *b = &expected->nodes.items[index];
    assert_same_text(a, b, name);
    assert_same_text(a, b, reason);
    assert_same_text(a, b, source);
    assert_memory_equal(&a->position, &b->position, sizeof a->position);
    assert_same(a, b, status);
    assert_same(a, b, since);
    assert_same(a, b, resets);
    assert_same(a, b, clock_error);
    assert_same(a, b, tick);
    assert_same(a, b, sample_period);
    assert_same(a, b, events_from);
    assert_same(a, b, events_to);
    assert_memory_equal(&a->sent, &b->sent, sizeof a->sent);
    assert_memory_equal(&a->received, &b->received, sizeof a->received);
    assert_same(a, b, log_end);
    assert_same(a, b, has_lost_tick);
    assert_same(a, b, peak_period);
    assert_same(a, b, wait_count);
    for (size_t i = 0; i < a->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[a->first_wait + i];
        const struct run_wait *written = &expected->waits.items[b->first_wait + i];
        assert_same(wait, written, kind);
        assert_same(wait, written, process);
        assert_same(wait, written, is_any);
        assert_same(wait, written, link);
        assert_same(wait, written, peer);
        assert_same_text(wait, written, source);
        assert_same(wait, written, role);
        assert_same(wait, written, task);
        assert_same(wait, written, object);
        assert_same(wait, written, awaited);
        assert_same(wait, written, gives);
    }
}

static void check_stack(const struct run *run, uint32_t stack, const struct run *written,
                        uint32_t expected)
{
    while (stack && expected) {
        const struct stack_frame *a = &run->lists.stacks.frames.items[stack - 1];
        const struct stack_frame *b = &written->lists.stacks.frames.items[expected - 1];
        assert_same(a, b, kind);
        assert_same_text(a, b, function);
        assert_same_text(a, b, file);
        assert_same(a, b, line);
        assert_same(a, b, function_line);
        stack = a->caller;
        expected = b->caller;
    }
    assert_int_equal(stack, expected);
}

static void check_profile(const struct run *run, const struct run *written, uint32_t node)
{
    const struct node_profile *own = &run->profile.nodes[node],
                              *expected = &written->profile.nodes[node];
    assert_same(own, expected, period);
    assert_same(own, expected, spilled);
    assert_same(own, expected, knows_slack);
    assert_same(own, expected, entry_count);
    assert_same(own, expected, sample_count);
    for (uint32_t i = 0; i < own->entry_count; i++) {
        const struct profile_entry *a = &run->profile.entries.items[own->first_entry + i];
        const struct profile_entry *b = &written->profile.entries.items[expected->first_entry + i];
        check_stack(run, a->stack, written, b->stack);
        assert_same(a, b, task);
        assert_same(a, b, time);
        assert_same(a, b, first);
        assert_same(a, b, last);
        assert_same(a, b, slack);
    }
    for (uint32_t i = 0; i < own->sample_count; i++) {
        const struct profile_sample *a = &run->profile.samples.items[own->first_sample + i];
        const struct profile_sample *b =
            &written->profile.samples.items[expected->first_sample + i];
        assert_same(a, b, time);
        assert_same(a, b, entry);
    }
}

TEST(stacks_and_profiles_are_read_back)
{
    struct trace_builder builder;
    builder_begin_random(&builder, 3, 10, 20);
    struct trace *trace = open_copy(&builder);
    const struct run *run = trace_run(trace), *written = &builder.run;
    assert_true(written->lists.stacks.frames.count > 10);
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        check_stack(run, run->nodes.items[node].stack, written, written->nodes.items[node].stack);
        for (uint32_t i = 0; i < run->nodes.items[node].tasks.count; i++)
            check_stack(run, run_task_of(run, node, i)->stack, written,
                        run_task_of(written, node, i)->stack);
        check_profile(run, written, node);
    }
    trace_close(trace);
    builder_free(&builder);
}

TEST(the_run_is_read_back)
{
    struct trace_builder builder;
    builder_begin_random(&builder, 2, 10, 20);
    for (int i = 0; i < 5000; i++)
        builder_add_node(&builder, format_count(i).text);
    /* Each is the opposite of what the origin would imply. */
    builder.run.capabilities =
        (struct capabilities){.is_reproducible = true, .matches_by_tag = true};
    struct trace *trace = open_copy(&builder);
    const struct run *run = trace_run(trace), *written = &builder.run;
    assert_same(run, written, duration);
    assert_memory_equal(&run->capabilities, &written->capabilities, sizeof run->capabilities);
    assert_same_text(run, written, origin);
    assert_same(run, written, host.node);
    assert_same(run, written, host.link);
    assert_same(run, written, notes.count);
    assert_same_text(run, written, notes.items[0]);
    assert_same(run, written, nodes.count);
    for (size_t i = 0; i < run->nodes.count; i++)
        check_node(run, written, i);
    assert_same(run, written, wires.count);
    for (size_t i = 0; i < run->wires.count; i++) {
        assert_memory_equal(&run->wires.items[i], &written->wires.items[i],
                            offsetof(struct net_wire, is_buffered) + sizeof(bool));
        assert_same(run, written, wires.items[i].latency_ns);
    }
    assert_same(run, written, buses.count);
    assert_same_text(run, written, buses.items[0].name);
    assert_same(run, written, buses.items[0].bits_per_second);
    assert_same(run, written, buses.items[0].latency_ns);
    assert_same(run, written, buses.items[0].lacks_ends);
    assert_same(run, written, buses.items[0].end_count);
    assert_memory_equal(run->bus_ends.items, written->bus_ends.items, 3 * sizeof(struct net_end));
    assert_ptr_equal(run_bus_on(run, 2, 20), run->buses.items);
    assert_same(run, written, states.count);
    for (uint32_t i = 0; i < run->states.count; i++) {
        assert_same_text(run, written, states.items[i].name);
        assert_same(run, written, states.items[i].colour);
        assert_int_equal(trace_is_running(trace, SPAN_FIRST_STATE + i),
                         written->states.items[i].is_running);
    }
    assert_int_equal(run_find_node(run, "4,999"), 5002);
    assert_int_equal(run_find_node(run, "5,000"), NET_NONE);
    trace_close(trace);
    builder_free(&builder);
}

static bool keep_event(void *builder, const struct event *event)
{
    builder_event(builder, 0, *event);
    return true;
}

static bool refuse_event(void *count, __attribute__((unused)) const struct event *event)
{
    return ++*(int *)count < 3;
}

static void check_events(const struct trace *trace, const struct trace_builder *builder,
                         uint32_t node, int64_t from, int64_t to)
{
    const struct names *texts = &trace_run(trace)->texts;
    struct trace_builder seen = {0};
    assert_true(trace_visit_events(trace, node, from, to, keep_event, &seen));
    size_t count = 0;
    for (size_t i = 0; i < builder->events.count; i++) {
        struct event written = builder->events.items[i].event;
        if (builder->events.items[i].node != node || written.end < from || written.start > to)
            continue;
        assert_true(count < seen.events.count);
        const struct event *event = &seen.events.items[count++].event;
        written.name = names_find(texts, names_text(&builder->run.texts, written.name));
        written.source = names_find(texts, names_text(&builder->run.texts, written.source));
        assert_int_not_equal(event->name, 0);
        assert_memory_equal(event, &written, offsetof(struct event, serial) + sizeof event->serial);
        assert_same(event, &written, tag);
        assert_same(event, &written, value);
    }
    assert_int_equal(seen.events.count, count);
    builder_free(&seen);
}

TEST(events_are_found_by_time)
{
    struct trace_builder builder;
    uint64_t seed = 3;
    builder_begin_random(&builder, seed, 16000, 10);
    struct trace *trace = open_copy(&builder);
    check_events(trace, &builder, 0, INT64_MIN, INT64_MAX);
    for (uint32_t i = 0; i < 60; i++) {
        const struct built_event *some =
            &builder.events.items[random_below(&seed, builder.events.count)];
        check_events(trace, &builder, some->node, some->event.end, some->event.end + i * i * 999);
        check_events(trace, &builder, some->node, some->event.start, some->event.start);
    }
    int count = 0;
    assert_false(trace_visit_events(trace, 1, 0, INT64_MAX, refuse_event, &count));
    assert_int_equal(count, 3);
    trace_close(trace);
    builder_free(&builder);
}

TEST(spans_are_cut_joined_and_filled)
{
    const struct span written[] = {
        {-50, 10, .value = SPAN_RUNNING}, {10, 10, .value = SPAN_IDLE},
        {5, 20, .value = SPAN_RUNNING},   {30, 40, .value = SPAN_RUNNING},
        {40, 45, .value = SPAN_UNKNOWN},  {50, 60, SPAN_OVERVIEW, .totals = {99}},
        {70, 65, .value = SPAN_IDLE},     {60, 140, SPAN_OVERVIEW, .totals = {20}},
    };
    const struct built_span expected[] = {
        {.span = {0, 20, .value = SPAN_RUNNING}},
        {.span = {20, 30, .value = SPAN_UNKNOWN}},
        {.span = {30, 40, .value = SPAN_RUNNING}},
        {.span = {40, 50, .value = SPAN_UNKNOWN}},
        {.span = {50, 60, SPAN_OVERVIEW, .totals = {10}}},
        {.span = {60, 100, SPAN_OVERVIEW, .totals = {10}}},
    };
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, 100);
    for (size_t i = 0; i < COUNT_OF(written); i++)
        builder_add(&builder, 0, TRACK_PROCESSOR, written[i]);
    struct trace *trace = builder_open(&builder);
    check_cursor(trace, expected, COUNT_OF(expected), 0);
    check_cursor(trace, &(struct built_span){1, TRACK_LINKS, {0, 100, .value = SPAN_UNKNOWN}}, 1,
                 50);
    assert_true(isnan(usage_efficiency(trace_usage(trace, 1, 0, 100))));
    trace_close(trace);
}

TEST(the_same_calls_give_the_same_bytes)
{
    struct buffer bytes[2];
    for (int i = 0; i < 2; i++) {
        struct trace_builder builder;
        builder_begin_random(&builder, 4, 2000, 24);
        bytes[i] = builder_bytes(&builder);
        builder_free(&builder);
    }
    assert_int_equal(bytes[0].size, bytes[1].size);
    assert_memory_equal(bytes[0].data, bytes[1].data, bytes[0].size);
    buffer_free(&bytes[0]);
    buffer_free(&bytes[1]);
}

static size_t size_of(struct trace_builder *builder)
{
    struct buffer bytes = builder_bytes(builder);
    const size_t size = bytes.size;
    buffer_free(&bytes);
    builder_free(builder);
    return size;
}

TEST(a_change_after_milliseconds_takes_under_five_bytes)
{
    enum { CHANGES = 50000 };
    uint64_t seed = 5;
    for (enum track track = 0; track <= TRACK_LINKS + 1; track++) {
        struct trace_builder builder;
        builder_begin_unwired(&builder, 1, 3600 * NS_PER_S);
        for (int i = 0; i < 60; i++)
            assert_true(array_push(&builder.run.states, (struct run_state){"call", i & 1, 0}));
        struct span span = {0};
        for (int i = 0; i < CHANGES; i++) {
            span.start = span.end;
            span.end += NS_PER_MS + (int64_t)random_below(&seed, 3 * NS_PER_MS);
            span.value = track != TRACK_PROCESSOR ? span.value ^ 1U << random_below(&seed, 8)
                                                  : (span.value + 7) % 62;
            builder_add(&builder, 0, track, span);
        }
        assert_in_range(size_of(&builder), CHANGES, 5 * CHANGES);
    }
}

TEST(a_quiet_node_takes_little)
{
    enum { NODES = 65536 };
    struct trace_builder builder;
    builder_begin_unwired(&builder, NODES, NS_PER_MS);
    for (uint32_t node = 0; node < NODES; node++)
        builder_load(&builder, node, NS_PER_MS / 2, 1000);
    assert_in_range(size_of(&builder), NODES, 80 * NODES);
}

static const char *failure_of(const char *path, uint32_t node, uint32_t value)
{
    static struct error error;
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, 100);
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    struct trace_writer *writer = trace_writer_begin(stream, &builder.run, &error);
    assert_ok(writer);
    trace_writer_end_node(writer, 1);
    trace_write_span(writer, node, TRACK_PROCESSOR, &(struct span){0, 10, .value = value});
    assert_false(trace_writer_finish(writer, &error));
    fclose(stream);
    builder_free(&builder);
    return error.text;
}

TEST(the_writer_reports_failure_at_the_finish)
{
    assert_contains(failure_of("/dev/full", 0, SPAN_IDLE), "free some space");
    assert_contains(failure_of("/dev/null", 0, SPAN_FIRST_STATE), "no state of the run");
    assert_contains(failure_of("/dev/null", 1, SPAN_IDLE), "has ended");
    assert_contains(failure_of("/dev/null", 2, SPAN_IDLE), "not in the run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_spans_agree_with_plain_sums),
        cmocka_unit_test(so_do_tracks_of_many_chunks),
        cmocka_unit_test(so_do_spans_of_decades),
        cmocka_unit_test(the_run_is_read_back),
        cmocka_unit_test(stacks_and_profiles_are_read_back),
        cmocka_unit_test(events_are_found_by_time),
        cmocka_unit_test(spans_are_cut_joined_and_filled),
        cmocka_unit_test(the_same_calls_give_the_same_bytes),
        cmocka_unit_test(a_change_after_milliseconds_takes_under_five_bytes),
        cmocka_unit_test(a_quiet_node_takes_little),
        cmocka_unit_test(the_writer_reports_failure_at_the_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
