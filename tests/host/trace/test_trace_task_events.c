/* The events of tasks are read back, cut, and survive damage. */
#include "tests/support/test.h"

#include "host/formats/cut.h"
#include "host/trace/file/chunk.h"
#include "tests/support/trace_builder.h"

enum { TASKS = 3, COUNT = 3001, FIRST = 100, STEP = 10, LAST = FIRST + COUNT / 3 * STEP };

/* Three at a time, from the very start of the known time to its very end. */
static struct task_event event_number(uint32_t i)
{
    const enum task_event_kind kind = i % TASK_EVENT_KINDS;
    return (struct task_event){FIRST + i / 3 * STEP, kind, i % TASKS, i / 2 % TASKS,
                               kind == TASK_DUE || kind == TASK_CHOSE ? 70 : 0};
}

static struct buffer make_bytes(void)
{
    struct trace_builder builder;
    builder_begin_unwired(&builder, 2, LAST + FIRST);
    for (int i = 0; i < TASKS; i++)
        builder_task(&builder, 1, (struct run_task){.name = "t"});
    for (uint32_t time = 0; time < LAST + FIRST; time += 5)
        builder_turn(&builder, 1, time, time + 5, time % TASKS);
    builder_task_events_known(&builder, 1, FIRST, LAST);
    builder_task_event(&builder, 1, (struct task_event){.time = FIRST - 1});
    for (uint32_t i = 0; i < COUNT; i++)
        builder_task_event(&builder, 1, event_number(i));
    builder_task_event(&builder, 1, (struct task_event){LAST, .task = TASKS});
    builder_task_event(&builder, 1, (struct task_event){.time = LAST + 1});
    const struct buffer bytes = builder_bytes(&builder);
    builder_free(&builder);
    return bytes;
}

static struct trace *open_bytes(struct buffer bytes)
{
    struct error error;
    struct trace *trace = trace_open_bytes(&bytes, "test", NULL, &error);
    assert_ok(trace);
    return trace;
}

/* All from `from` on and before `to`, in a trace that begins at `origin`. */
static void assert_events(const struct trace *trace, int64_t origin, int64_t from, int64_t to)
{
    struct task_event_cursor cursor = trace_seek_task_event(trace, 1, from - origin);
    struct task_event event;
    for (uint32_t i = 0; i < COUNT; i++) {
        const struct task_event written = event_number(i);
        if (written.time < from || written.time >= to)
            continue;
        assert_true(trace_next_task_event(&cursor, &event));
        assert_int_equal(event.time, written.time - origin);
        assert_true(event.kind == written.kind && event.task == written.task &&
                    event.subject == written.subject);
        assert_int_equal(event.value, event.kind == TASK_DUE ? MIN(70, event.time) : written.value);
    }
    assert_true(!trace_next_task_event(&cursor, &event) || event.time >= to - origin);
}

static void assert_known(const struct trace *trace, uint32_t node, int64_t start, int64_t end)
{
    assert_int_equal(trace_task_events_known(trace, node).start, start);
    assert_int_equal(trace_task_events_known(trace, node).end, end);
}

TEST(they_are_read_back_in_order_from_any_time)
{
    struct trace *trace = open_bytes(make_bytes());
    assert_known(trace, 0, 0, 0);
    assert_known(trace, 1, FIRST, LAST);
    for (int64_t from = -STEP; from < LAST + FIRST; from += STEP / 2)
        assert_events(trace, 0, from, INT64_MAX);
    trace_close(trace);
}

TEST(a_cut_keeps_those_of_its_part)
{
    struct trace *trace = open_bytes(make_bytes());
    const struct cut cuts[] = {
        {0, 500, NULL}, {505, 7000, NULL}, {7000, LAST + FIRST, NULL}, {0, 50, NULL}};
    for (const struct cut *cut = cuts; cut < cuts + COUNT_OF(cuts); cut++) {
        struct error error;
        struct trace *part = cut_trace(trace, cut, NULL, &error);
        assert_ok(part);
        const int64_t start = MAX(cut->from, FIRST), end = MIN(cut->to, LAST);
        assert_known(part, 1, start < end ? start - cut->from : 0,
                     start < end ? end - cut->from : 0);
        assert_events(part, cut->from, cut->from, cut->to + 1);
        trace_close(part);
    }
    trace_close(trace);
}

static struct chunk_list chunks_of(const struct buffer *bytes)
{
    struct chunk_list list = {0};
    struct error error;
    assert_ok(chunk_scan((const uint8_t *)bytes->data, bytes->size, "test", &list, &error));
    return list;
}

TEST(a_lost_chunk_of_them_or_of_turns_shortens_the_known_time)
{
    struct buffer whole = make_bytes();
    const struct chunk_list list = chunks_of(&whole);
    size_t lost = 0;
    for (size_t i = 0; i < list.whole.count; i++) {
        const struct chunk *chunk = &list.whole.items[i];
        if (chunk->kind != CHUNK_TASK_EVENTS && chunk->kind != CHUNK_TURNS)
            continue;
        struct input body = chunk->body;
        const int64_t start = (int64_t)get_varint(&body), end = start + (int64_t)get_varint(&body);
        struct buffer bytes = make_bytes();
        bytes.data[(const char *)chunk->body.next - whole.data] ^= 1;
        struct trace *trace = open_bytes(bytes);
        const struct interval known =
            end < LAST ? (struct interval){end, LAST} : (struct interval){FIRST, MIN(start, LAST)};
        assert_known(trace, 1, known.start, known.end);
        assert_events(trace, 0, known.start, known.end);
        trace_close(trace);
        lost++;
    }
    assert_true(lost > 6);
    free(list.whole.items);
    buffer_free(&whole);
}

/* With these for its events, in a chunk from 0 to 100 whose checksum is right. */
static struct trace *open_with_chunk(const char *events, size_t size)
{
    struct buffer whole = make_bytes();
    const struct chunk_list list = chunks_of(&whole);
    struct chunk_output output = {0};
    chunk_begin_file(&output);
    for (const struct chunk *chunk = list.whole.items; chunk < list.whole.items + list.whole.count;
         chunk++) {
        if (chunk->kind == CHUNK_TASK_EVENTS)
            continue;
        buffer_add(&output.body, chunk->body.next, input_left(&chunk->body));
        chunk_write(&output, chunk->kind, chunk->number);
    }
    buffer_add(&output.body, "\0\x64", 2);
    buffer_add(&output.body, events, size);
    chunk_write(&output, CHUNK_TASK_EVENTS, 1);
    buffer_free(&output.body);
    free(list.whole.items);
    buffer_free(&whole);
    return open_bytes(output.held);
}

TEST(a_later_versions_kind_is_skipped_and_nonsense_ends_its_chunk)
{
    /* A later kind; a task, a subject, a link and a time that are too high; a missing value. */
    static const char middles[][3] = {{0, 15, 9},           {0, TASKS << 5, 0},
                                      {0, TASK_MET, TASKS}, {0, TASK_CHOSE, 33},
                                      {101, 0, 0},          {0, 16 | TASK_DUE, 0}};
    for (size_t i = 0; i < COUNT_OF(middles); i++) {
        char events[] = {5, 1 << 5 | TASK_MET, 2, 0, 0, 0, 1, TASK_TOOK, 7};
        memcpy(events + 3, middles[i], 3);
        struct trace *trace = open_with_chunk(events, i + 1 < COUNT_OF(middles) ? 9 : 6);
        struct task_event_cursor cursor = trace_seek_task_event(trace, 1, 0);
        struct task_event event;
        assert_true(trace_next_task_event(&cursor, &event));
        assert_true(event.time == 5 && event.kind == TASK_MET && event.task == 1 &&
                    event.subject == 2);
        assert_int_equal(trace_next_task_event(&cursor, &event), i == 0);
        assert_false(trace_next_task_event(&cursor, &event));
        assert_known(trace, 1, 0, i == 0 ? 100 : 0);
        trace_close(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_are_read_back_in_order_from_any_time),
        cmocka_unit_test(a_cut_keeps_those_of_its_part),
        cmocka_unit_test(a_lost_chunk_of_them_or_of_turns_shortens_the_known_time),
        cmocka_unit_test(a_later_versions_kind_is_skipped_and_nonsense_ends_its_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
