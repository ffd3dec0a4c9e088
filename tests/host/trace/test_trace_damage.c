/* Files that are cut, damaged, forged, from a later version, or no traces at all. */
#include "tests/support/test.h"

#include "base/random.h"
#include "base/units.h"
#include "host/trace/file/chunk.h"
#include "tests/support/random_trace.h"

#include <zlib.h>

struct opened {
    struct trace *trace;
    struct error error;
    int warning_count;
};

static void count_warning(void *count, const char *text)
{
    assert_contains(text, "what is lost shows as unknown");
    ++*(int *)count;
}

/* From a block of exactly that size, so that a sanitizer sees any overrun. */
static struct opened open_part(const struct buffer *file, size_t size)
{
    struct buffer bytes = {malloc(MAX(size, 1)), size, size, false};
    assert_non_null(bytes.data);
    memcpy(bytes.data, file->data, size);
    struct opened opened = {0};
    const struct warnings warnings = {count_warning, &opened.warning_count};
    opened.trace = trace_open_bytes(&bytes, "test", &warnings, &opened.error);
    return opened;
}

static struct buffer random_file(size_t span_count, int more_nodes)
{
    struct trace_builder builder;
    builder_begin_random(&builder, 1, span_count, 12);
    for (int i = 0; i < more_nodes; i++)
        builder_add_node(&builder, format_count(i).text);
    struct buffer file = builder_bytes(&builder);
    builder_free(&builder);
    return file;
}

static struct chunk_list chunks_of(const struct buffer *file)
{
    struct chunk_list list = {0};
    struct error error;
    assert_ok(chunk_scan((const uint8_t *)file->data, file->size, "test", &list, &error));
    return list;
}

/* The place of the first byte in the body of one chunk of a kind. */
static size_t find_body(const struct buffer *file, enum chunk_kind kind, int skipped)
{
    const struct chunk_list list = chunks_of(file);
    size_t i = 0;
    while (list.whole.items[i].kind != kind || skipped-- > 0)
        assert_true(++i < list.whole.count);
    const size_t place = (size_t)(list.whole.items[i].body.next - (const uint8_t *)file->data);
    free(list.whole.items);
    return place;
}

static bool check_event(void *context, const struct event *event)
{
    const struct run *run = context;
    assert_in_range(event->start, 0, event->end);
    assert_in_range(event->end, 0, run->duration);
    assert_in_range(event->kind, 0, EVENT_COLLECTIVE);
    assert_in_range(MAX(event->name, event->source), 0, run->texts.texts.count);
    assert_true(event->peer < run->nodes.count || event->peer >= NET_HOST);
    return true;
}

/* Gives the known time. Each known span must also be in `whole`, if there is one. */
static int64_t check_track(const struct trace *trace, const struct trace *whole, uint32_t node,
                           enum track track)
{
    const struct run *run = trace_run(trace);
    const size_t limit = track == TRACK_LINKS ? 256 : SPAN_FIRST_STATE + run->states.count;
    int64_t time = 0, known = 0;
    size_t spans_left; /* a stored span takes a byte or more */
    trace_bytes(trace, &spans_left);
    struct span span, other;
    for (struct span_cursor cursor = trace_seek(trace, node, track, 0);
         trace_next_span(&cursor, &span); time = span.end) {
        assert_true(spans_left-- > 0);
        assert_true(span.start == time && span.end > time);
        assert_true(span.value < limit || span.value >= SPAN_OVERVIEW);
        struct span_cursor again = trace_seek(whole ? whole : trace, node, track, time);
        assert_true(trace_next_span(&again, &other) && other.start <= time && time < other.end);
        if (span.value == SPAN_UNKNOWN)
            continue;
        known += span.end - span.start;
        if (whole)
            assert_true(other.end == span.end && other.value == span.value);
    }
    assert_int_equal(time, run->duration);
    return known;
}

/* Each known turn must also be in `whole`, if there is one. */
static void check_turns(const struct trace *trace, const struct trace *whole, uint32_t node)
{
    const uint32_t count = trace_run(trace)->nodes.items[node].tasks.count;
    int64_t time = 0;
    struct task_turn turn, other;
    for (struct turn_cursor cursor = trace_seek_turn(trace, node, 0);
         trace_next_turn(&cursor, &turn); time = turn.end) {
        assert_true(turn.start == time && turn.end > time);
        assert_true(turn.task < count || turn.task == SPAN_UNKNOWN);
        if (!whole || turn.task == SPAN_UNKNOWN)
            continue;
        struct turn_cursor again = trace_seek_turn(whole, node, time);
        assert_true(trace_next_turn(&again, &other));
        assert_true(other.start == turn.start && other.end == turn.end && other.task == turn.task);
    }
    assert_int_equal(time, trace_run(trace)->duration);
}

static void check_tasks(const struct run *run, uint32_t node)
{
    const struct node_tasks *tasks = &run->nodes.items[node].tasks;
    assert_true(tasks->count == 0 || tasks->first + tasks->count <= run->lists.tasks.count);
    assert_in_range(tasks->before_reset, 0, tasks->count);
    for (uint32_t i = 0; i < tasks->count; i++) {
        const struct run_task *task = run_task_of(run, node, i);
        assert_true(task->kind <= TASK_OTHERS && task->status <= TASK_IDLE);
        assert_true(task->waker <= tasks->count && task_waiting_since(task) <= run->duration);
    }
    for (uint32_t i = 1; i <= tasks->object_count; i++) {
        const struct run_object *object = run_object_of(run, node, i);
        assert_true(object->kind <= OBJECT_OTHER && object->holder <= tasks->count);
        for (size_t j = 0; j < object->user_count; j++)
            assert_true(run->lists.users.items[object->first_user + j].task < tasks->count);
    }
    const struct wait_list waits = run_waits_of(run, node, NET_NONE);
    for (size_t i = 0; i < waits.count; i++)
        assert_true(MAX(waits.items[i].task, waits.items[i].awaited) <= tasks->count &&
                    waits.items[i].object <= tasks->object_count);
    if (!tasks->inversion)
        return;
    const struct run_inversion *worst = &run->lists.inversions.items[tasks->inversion - 1];
    assert_true(MAX(worst->waiter, MAX(worst->holder, worst->culprit)) < tasks->count);
    assert_in_range(worst->object, 0, tasks->object_count);
}

static void check_node(const struct trace *trace, const struct trace *whole, uint32_t index)
{
    const struct run *run = trace_run(trace);
    const struct run_node *node = &run->nodes.items[index];
    assert_true(node->name && node->status <= NODE_HALTED && node->since <= run->duration);
    assert_true(isfinite(node->position.x) && isfinite(node->position.y));
    assert_true(node->first_wait + node->wait_count <= run->waits.count);
    trace_visit_events(trace, index, INT64_MIN, INT64_MAX, check_event, (void *)run);
    check_tasks(run, index);
    check_turns(trace, whole, index);

    const int64_t known = check_track(trace, whole, index, TRACK_PROCESSOR);
    const int64_t known_on_links = check_track(trace, whole, index, TRACK_LINKS);
    if (whole) {
        assert_int_equal(trace_usage(trace, index, 0, run->duration).known, known);
        assert_int_equal(trace_link_usage(trace, index, TRACK_LINKS, 0, run->duration).known,
                         known_on_links);
    }
    for (int64_t length = run->duration / 2; length > 0; length /= 3) {
        const struct usage usage = trace_usage(trace, index, length, 2 * length);
        const struct link_usage links =
            trace_link_usage(trace, index, TRACK_LINKS, length, 2 * length);
        assert_in_range(usage.busy, 0, usage.known);
        assert_in_range(links.busy[3], 0, links.known);
        assert_in_range(MAX(usage.known, links.known), 0, length);
    }
}

/* Checks what the headers promise to their users, and closes the trace. */
static void check_and_close(struct trace *trace, const struct trace *whole)
{
    const struct run *run = trace_run(trace);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        check_node(trace, whole, node);
    for (size_t i = 0; i < run->wires.count; i++)
        assert_true(MAX(run->wires.items[i].a.node, run->wires.items[i].b.node) < run->nodes.count);
    for (size_t i = 0; i < run->waits.count; i++) {
        const struct run_wait *wait = &run->waits.items[i];
        assert_true(wait->peer < run->nodes.count || wait->peer >= NET_HOST);
        assert_true(wait->link < NET_LINKS || wait->link == NET_NONE);
    }
    trace_close(trace);
}

TEST(every_cut_leaves_a_true_part)
{
    struct buffer file = random_file(70, 0);
    struct trace *whole = open_part(&file, file.size).trace;
    const size_t end_of_run = find_body(&file, CHUNK_STATES, 0) - CHUNK_HEADER_SIZE;
    for (size_t size = 0; size < file.size; size++) {
        const struct opened cut = open_part(&file, size);
        assert_int_equal(cut.trace != NULL, size >= end_of_run);
        assert_int_equal(cut.warning_count, size >= end_of_run);
        if (cut.trace)
            check_and_close(cut.trace, whole);
    }
    trace_close(whole);
    buffer_free(&file);
}

TEST(every_flipped_byte_is_noticed_and_costs_one_track_at_most)
{
    struct buffer file = random_file(70, 0);
    struct trace *whole = open_part(&file, file.size).trace;
    for (size_t i = 0; i < file.size; i++) {
        const uint8_t bit = (uint8_t)(1U << i % 8);
        ((uint8_t *)file.data)[i] ^= bit;
        const struct opened flipped = open_part(&file, file.size);
        ((uint8_t *)file.data)[i] ^= bit;
        assert_non_null(flipped.trace);
        assert_int_equal(flipped.warning_count, 1);
        int lost = 0;
        for (uint32_t node = 0; node < 3; node++)
            lost += (trace_usage(flipped.trace, node, 0, INT64_MAX).known == 0) +
                    (trace_link_usage(flipped.trace, node, TRACK_LINKS, 0, INT64_MAX).known == 0);
        assert_in_range(lost, 0, 1);
        check_and_close(flipped.trace, whole);
    }
    trace_close(whole);
    buffer_free(&file);
}

TEST(a_lost_chunk_is_a_gap_and_lost_nodes_are_missing)
{
    struct buffer file = random_file(60000, 4000);
    struct trace *whole = open_part(&file, file.size).trace;
    file.data[find_body(&file, CHUNK_PROCESSOR, 1)] ^= 1;
    file.data[find_body(&file, CHUNK_NODES, 0)] ^= 1;
    const struct opened opened = open_part(&file, file.size);
    assert_int_equal(opened.warning_count, 1);
    const int64_t known = trace_usage(opened.trace, 0, 0, INT64_MAX).known;
    assert_in_range(known, 1, trace_usage(whole, 0, 0, INT64_MAX).known - 1);
    const struct run *run = trace_run(opened.trace);
    assert_string_equal(run->nodes.items[1].name, "#1");
    assert_int_equal(run->nodes.items[1].status, NODE_MISSING);
    assert_string_equal(run->nodes.items[4002].name, "3,999");
    check_and_close(opened.trace, whole);
    trace_close(whole);
    buffer_free(&file);
}

static void begin_forgery(struct chunk_output *output, struct buffer *file)
{
    *output = (struct chunk_output){.stream = open_memstream(&file->data, &file->size)};
    assert_non_null(output->stream);
    chunk_begin_file(output);
}

static struct opened open_forgery(struct chunk_output *output, struct buffer *file)
{
    chunk_end_file(output);
    fclose(output->stream);
    buffer_free(&output->body);
    const struct opened opened = open_part(file, file->size);
    buffer_free(file);
    return opened;
}

static void mutate(uint64_t *seed, struct chunk *chunk, struct buffer *body)
{
    const size_t reach = random_below(seed, 2) ? MIN(body->size, 24) : body->size;
    const size_t place = random_below(seed, reach);
    switch (random_below(seed, 8)) {
    case 0:
        chunk->kind = random_below(seed, 4) ? random_below(seed, 12) : CHUNK_TURNS;
        break;
    case 1:
        chunk->number = (uint32_t)(random_next(seed) >> random_below(seed, 64));
        break;
    case 2:
        body->size = place;
        break;
    case 3: /* makes a huge varint */
        memset(body->data + place, 0xFF, MIN(body->size - place, 8));
        break;
    default:
        body->data[place] = (char)random_next(seed);
    }
}

TEST(forged_chunks_with_right_checksums_are_safe)
{
    struct buffer original = random_file(140, 0), file = {0};
    const struct chunk_list list = chunks_of(&original);
    uint64_t seed = 7;
    int opened_count = 0;
    for (int round = 0; round < 3000; round++) {
        struct chunk_output output;
        begin_forgery(&output, &file);
        for (size_t i = 0; i < list.whole.count; i++) {
            struct chunk chunk = list.whole.items[i];
            buffer_add(&output.body, chunk.body.next, input_left(&chunk.body));
            while (output.body.size > 0 && random_below(&seed, 4) == 0)
                mutate(&seed, &chunk, &output.body);
            chunk_write(&output, chunk.kind, chunk.number);
        }
        struct trace *trace = open_forgery(&output, &file).trace;
        opened_count += trace != NULL;
        if (trace)
            check_and_close(trace, NULL);
    }
    assert_true(opened_count > 2000);
    free(list.whole.items);
    buffer_free(&original);
}

static void forge_chunk(struct chunk_output *output, enum chunk_kind kind, const uint8_t *body,
                        size_t size)
{
    buffer_add(&output->body, body, size);
    chunk_write(output, kind, 0);
}

#define FORGE(output, kind, ...)                                                                   \
    forge_chunk(output, kind, (const uint8_t[]){__VA_ARGS__},                                      \
                sizeof((const uint8_t[]){__VA_ARGS__}))

TEST(a_small_file_cannot_claim_a_million_nodes)
{
    struct chunk_output output;
    struct buffer file = {0};
    begin_forgery(&output, &file);
    FORGE(&output, CHUNK_RUN, 8, 100, 0x80, 0x80, 0x40, 0, 2, 1, 0);
    const struct opened opened = open_forgery(&output, &file);
    assert_null(opened.trace);
    assert_contains(opened.error.text, "too little is left");
}

static bool add_value(void *sum, const struct event *event)
{
    *(int64_t *)sum += event->value;
    return true;
}

/* These bytes follow docs/internals/file-format.md, not the writer. Each 99 is an addition. */
TEST(what_a_later_version_adds_is_skipped)
{
    struct chunk_output output;
    struct buffer file = {0};
    begin_forgery(&output, &file);
    FORGE(&output, CHUNK_RUN, 7, 100, 1, 0, 2, 1, 0, 99);
    FORGE(&output, 99, 99, 99);
    FORGE(&output, CHUNK_NODES, 26, 1, 'a', 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
          0, 0, 0, 0, 99);
    FORGE(&output, CHUNK_PROCESSOR, 10, 50, 2, 3, 50, 30, 0, 30 << 2 | 3, 20 << 2 | 2);
    FORGE(&output, CHUNK_EVENTS, 0, 100, 0xC0, 0x40, 14, 99, 0x04, 98);
    const struct opened opened = open_forgery(&output, &file);
    assert_non_null(opened.trace);
    assert_int_equal(opened.warning_count, 0);
    assert_string_equal(trace_run(opened.trace)->nodes.items[0].name, "a");
    const struct usage usage = trace_usage(opened.trace, 0, 20, 100);
    assert_int_equal(usage.busy, 20);
    assert_int_equal(usage.known, 40);
    int64_t sum = 0;
    trace_visit_events(opened.trace, 0, 0, 100, add_value, &sum);
    assert_int_equal(sum, 7);
    trace_close(opened.trace);
}

/* These bytes follow the manual too. Each 99 is an addition, or a kind that is yet to come. */
TEST(tasks_are_stored_as_the_manual_says)
{
#define NODE 1, 'a', 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
#define WAIT 11, 3, 0, 0, 1, 1, 0, 0, 2, 1, 0, 1
#define TASK(name, kind)                                                                           \
    26, 1, name, 0, kind, 4, 0, 0, 0, 7, 0, 0, 2, 4, 6, 8, 1, 12, 0, 0, 0, 0, 0, 0, 0, 0, 99
#define OBJECT 8, 1, 'm', 2, 1, 0, 1, 1 << 2 | 2, 99
    struct chunk_output output;
    struct buffer file = {0};
    begin_forgery(&output, &file);
    FORGE(&output, CHUNK_RUN, 6, 100, 1, 0, 2, 1, 0);
    FORGE(&output, CHUNK_NODES, 110, NODE, 12, WAIT, 0, 0, 0, 2, TASK('x', 1), TASK('y', 99), 1,
          OBJECT, 0, 2, 9, 0, 99);
    FORGE(&output, CHUNK_PROCESSOR, 10, 50, 2, 3, 50, 30, 0, 30 << 2 | 3, 20 << 2 | 2);
    FORGE(&output, CHUNK_TURNS, 0x0A, 0x1E, 0x05, 0x01, 0x0A, 0x00, 0x0F, 0x02);
    const struct opened opened = open_forgery(&output, &file);
    assert_int_equal(opened.warning_count, 0);
    const struct run *run = trace_run(opened.trace);
    assert_int_equal(run_task_of(run, 0, 0)->kind, TASK_INTERRUPT);
    const struct run_task *task = run_task_of(run, 0, 1);
    assert_true(task->kind == TASK_THREAD && task->status == TASK_BLOCKED && task->priority == 7);
    assert_true(task->since == 1 && task->progress == 4 && task->switches == 6);
    const struct run_wait *wait = run_waits_of(run, 0, 1).items;
    const struct run_object *object = run_object_of(run, 0, wait->object);
    assert_string_equal(object->name, "m");
    assert_true(wait->gives && object->kind == OBJECT_MUTEX && object->holder == 1);
    assert_true(run->lists.users.items->task == 1 && run->lists.users.items->takes);
    assert_int_equal(run->nodes.items->tasks.ran_before_reset, 9);
    int64_t busy[3];
    trace_task_usage(opened.trace, 0, 0, 100, busy);
    assert_memory_equal(busy, ((int64_t[]){5, 15, 10}), sizeof busy);
    trace_close(opened.trace);
}

TEST(a_newer_version_is_refused)
{
    struct buffer file = random_file(1, 0);
    uint8_t *header = (uint8_t *)file.data;
    header[8] = FILE_VERSION + 1;
    store_fixed(header + 12, crc32(0, header, 12), 4);
    const struct opened opened = open_part(&file, file.size);
    assert_null(opened.trace);
    assert_contains(opened.error.text, "install a newer VPMT");
    buffer_free(&file);
}

TEST(other_files_get_advice)
{
    write_text("empty.vpmt", "");
    write_text("app.net", "node a\n");
    write_text("notes.txt", "These lines are longer than a header and a chunk.\n");
    const char *const cases[][2] = {
        {"empty.vpmt", "is empty"},      {"app.net", "vpmt-run"},           {".", "vpmt-collect"},
        {"notes.txt", "is not a .vpmt"}, {"absent.vpmt", "check the path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_null(trace_open(cases[i][0], NULL, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_leaves_a_true_part),
        cmocka_unit_test(every_flipped_byte_is_noticed_and_costs_one_track_at_most),
        cmocka_unit_test(a_lost_chunk_is_a_gap_and_lost_nodes_are_missing),
        cmocka_unit_test(forged_chunks_with_right_checksums_are_safe),
        cmocka_unit_test(a_small_file_cannot_claim_a_million_nodes),
        cmocka_unit_test(what_a_later_version_adds_is_skipped),
        cmocka_unit_test(tasks_are_stored_as_the_manual_says),
        cmocka_unit_test(a_newer_version_is_refused),
        cmocka_unit_test(other_files_get_advice),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
