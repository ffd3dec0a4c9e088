/* A .vpmt file. The input is its chunks, each as a kind, a number, a 16-bit size and a body, so
 * that the checksums come out right. A kind from RAW on puts its body in the file as it is. */
#include "host/trace/file/chunk.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/nodes.h"
#include "tests/fuzz/stacked.h"
#include "tests/fuzz/steps.h"

#include "host/formats/import.h"
#include "host/trace/file/writer.h"

enum { RAW = 0xF0 };

struct file_part {
    uint8_t kind, number;
    struct bytes body;
};

static struct file_part take_part(struct bytes *input)
{
    const uint8_t kind = take_byte(input), number = take_byte(input), low = take_byte(input);
    return (struct file_part){kind, number, take(input, low | (size_t)take_byte(input) << 8)};
}

static void add_part(struct buffer *input, struct file_part part)
{
    buffer_add(input, (uint8_t[]){part.kind, part.number, part.body.size, part.body.size >> 8}, 4);
    buffer_add(input, part.body.data, part.body.size);
}

/* Puts an extreme number in place of the one at `at`, and mends the size of a short record. */
static void change_number(struct buffer *changed, struct file_part part, size_t at, uint64_t *seed)
{
    const uint8_t *old = part.body.data;
    size_t record = 0, end = at;
    while (record + 1 + old[record] <= at)
        record += 1U + old[record];
    while (at > record + 1 && old[at - 1] & 0x80)
        at--;
    while (old[end++] & 0x80 && end < part.body.size)
        continue;
    struct buffer body = {0};
    buffer_add(&body, old, at);
    put_varint(&body, extreme(seed));
    buffer_add(&body, old + end, part.body.size - end);
    if (part.kind < CHUNK_PROCESSOR)
        body.data[record] = (char)(old[record] + body.size - part.body.size);
    add_part(changed,
             (struct file_part){part.kind, part.number, {(uint8_t *)body.data, body.size}});
    buffer_free(&body);
}

void fuzz_change(struct bytes input, struct buffer *changed, uint64_t *seed)
{
    for (size_t at = random_below(seed, input.size); input.size > 0;) {
        const struct file_part part = take_part(&input);
        if (at < part.body.size)
            change_number(changed, part, at, seed);
        else
            add_part(changed, part);
        at -= part.body.size;
    }
}

static void sow_trace(struct trace *trace)
{
    require(trace);
    size_t size;
    const uint8_t *bytes = trace_bytes(trace, &size);
    struct chunk_list chunks = {0};
    struct buffer seed = {0};
    require(chunk_scan(bytes, size, "a seed", &chunks, &why));
    for (size_t i = 0; i < chunks.whole.count; i++) {
        const struct chunk *chunk = &chunks.whole.items[i];
        const struct bytes body = {chunk->body.next, input_left(&chunk->body)};
        add_part(&seed, (struct file_part){chunk->kind, chunk->number, body});
    }
    sow(seed.data, seed.size);
    buffer_free(&seed);
    free(chunks.whole.items);
    trace_close(trace);
}

static void sow_run(uint32_t options, int messages)
{
    struct node_memory pair[2];
    nodes_run(pair, (struct vpmt_config){.options = options}, messages);
    sow_trace(collect_dump((struct bytes){(uint8_t *)pair, sizeof pair}, NODE_PAIR));
}

static void sow_stacks(void)
{
    static struct stacked_node node;
    uint32_t words[STACKED_WORDS];
    for (uint32_t i = 0; i < STACKED_WORDS; i++)
        words[i] = 0x101 + i % 7 * 4;
    stacked_run(&node, VPMT_CHIP_CORTEX_M, words);
    sow_trace(collect_dump((struct bytes){(uint8_t *)&node, sizeof node}, NULL));
}

static void write_extreme_node(struct trace_writer *writer, uint32_t node)
{
    const int64_t times[] = {0, node + 1, INT64_MAX / 2 + node, INT64_MAX - 9, INT64_MAX};
    const uint32_t lane = 1U << (node ? LANE_INPUT(3) : LANE_OUTPUT(1));
    if (node == 1)
        trace_write_span(writer, node, TRACK_PROCESSOR,
                         &(struct span){0, 90, SPAN_OVERVIEW, {9}, 0.5});
    trace_write_steps(writer, node, TRACK_PROCESSOR, times, (uint32_t[]){!node, node, !node, node},
                      4);
    trace_write_steps(writer, node, TRACK_LINKS, times, (uint32_t[]){0, lane, 0, lane}, 4);
    const uint32_t on_bus = 1U << (node ? LANE_INPUT(3) : LANE_OUTPUT(3));
    trace_write_steps(writer, node, link_track(31), times, (uint32_t[]){0, on_bus, on_bus, 0}, 4);
    trace_write_steps(
        writer, node, bus_track(31), times,
        (uint32_t[]){0, (1 - node) << LANE_AWAITS_LINE(3), (1 - node) << LANE_HOLDS_LINE(3), 0}, 4);
    for (uint32_t i = 0; i < 8; i++) {
        const enum event_kind kind = i < 3 ? node : MIN(i - 1, EVENT_COLLECTIVE);
        trace_write_event(writer, node,
                          &(struct event){kind, 0, times[i % 3], times[i % 3 + 2], .serial = i,
                                          .peer = i < 3 && !node, .channel = 1, .tag = INT64_MIN,
                                          .value = INT64_MAX});
    }
}

/* The longest run that the format can hold, with the largest counts. */
static bool write_extreme(FILE *stream, void *context, struct error *error)
{
    (void)context;
    struct run run = {.duration = INT64_MAX, .origin = "measured", .host = {0, NET_NONE}};
    for (uint32_t i = 0; i < 2; i++) {
        struct run_node node = run_missing_node(i ? "b" : "a");
        node.status = i ? NODE_RUNNING : NODE_HALTED;
        node.since = node.clock_error = node.tick = node.events_to = INT64_MAX;
        node.events_from = 0;
        node.peak_period = 10;
        require(array_push(&run.bus_ends, (struct net_end){i, 31}));
        node.sent = node.received = (struct run_traffic){INT64_MAX, INT64_MAX};
        require(array_push(&run.nodes, node));
    }
    require(array_push(&run.wires, (struct net_wire){{0, 1}, {1, 3}, INT64_MAX, false, 0}));
    require(array_push(&run.buses, (struct net_bus){"line", 0, 2, INT64_MAX, INT64_MAX, false}));
    struct trace_writer *writer = trace_writer_begin(stream, &run, error);
    require(writer);
    write_extreme_node(writer, 0);
    write_extreme_node(writer, 1);
    const bool ok = trace_writer_finish(writer, error);
    run_free(&run);
    return ok;
}

/* A node whose first two tasks each hold the lock that the other waits for. */
static bool write_tasks(FILE *stream, void *context, struct error *error)
{
    (void)context;
    struct run run = {.duration = 1000, .origin = "measured", .host = {0, NET_NONE}};
    struct run_node node = run_missing_node("a");
    node.status = NODE_BLOCKED;
    node.since = 900;
    node.wait_count = 2;
    node.tasks = (struct node_tasks){.count = 4, .object_count = 2, .inversion = 1};
    const enum task_kind kinds[] = {TASK_THREAD, TASK_THREAD, TASK_INTERRUPT, TASK_OTHERS};
    for (uint32_t i = 0; i < 4; i++)
        require(array_push(&run.lists.tasks,
                           (struct run_task){"t", i + 1, kinds[i], i < 2 ? TASK_BLOCKED : TASK_IDLE,
                                             .priority = i, .busy = 100, .since = 300}));
    for (uint32_t i = 0; i < 2; i++)
        require(array_push(&run.lists.objects,
                           (struct run_object){"m", OBJECT_MUTEX, 2 - i, i, .user_count = 1}) &&
                array_push(&run.lists.users, (struct run_user){i, true, true}) &&
                array_push(&run.waits, (struct run_wait){WAIT_LOCAL, i, false, NET_NONE, NET_NONE,
                                                         "", .task = i + 1, .object = i + 1}));
    require(array_push(&run.lists.inversions, (struct run_inversion){1, 200, 90, 80, 1, 0, 2, 1}) &&
            array_push(&run.nodes, node));
    struct trace_writer *writer = trace_writer_begin(stream, &run, error);
    require(writer);
    trace_write_span(writer, 0, TRACK_PROCESSOR, &(struct span){0, 90, SPAN_OVERVIEW, {9}, 0.5});
    trace_write_steps(writer, 0, TRACK_PROCESSOR, (int64_t[]){90, 400, 800, 900, 1000},
                      (uint32_t[]){1, 0, 1, 0}, 4);
    for (int64_t i = 0; i < 12; i++)
        trace_write_turn(writer, 0, 80 * i, 80 * i + 70 + 10 * (i % 2), i % 4);
    trace_write_task_events_known(writer, 0, 10, 950);
    for (uint32_t i = 0; i < TASK_EVENT_KINDS; i++)
        trace_write_task_event(writer, 0,
                               &(struct task_event){10 + 80 * i, i, i % 4, i % 3, i % 2});
    const bool ok = trace_writer_finish(writer, error);
    run_free(&run);
    return ok;
}

void fuzz_sow(void)
{
    sow_run(VPMT_EVENTS | VPMT_COUNTS_TRAFFIC, 4);
    sow_run(VPMT_PAIRED_TRANSFERS, 200);
    sow_stacks();
    save_text("app.vef", "VEF3 3 2 1 1 2 0 1000\nC0 0 1\n0 0 1 8 0 5 -1\n1 2 0 8 2 5 9\n"
                         "G0 0 0 0 8 8 1 9 0\nG0 0 0 1 8 8 0 9 -1\n");
    sow_trace(import_open("app.vef", &(struct read_options){0}, &why));
    sow_trace(trace_make(write_extreme, NULL, "a seed", &why));
    sow_trace(trace_make(write_tasks, NULL, "a seed", &why));
}

static bool write_chunks(FILE *stream, void *context, struct error *error)
{
    struct bytes *input = context;
    struct chunk_output output = {.stream = stream};
    chunk_begin_file(&output);
    while (input->size > 0) {
        const struct file_part part = take_part(input);
        if (part.kind >= RAW) {
            output.size += fwrite(part.body.data, 1, part.body.size, stream);
        } else {
            buffer_add(&output.body, part.body.data, part.body.size);
            chunk_write(&output, part.kind, (uint32_t)(int8_t)part.number);
        }
    }
    chunk_end_file(&output);
    buffer_free(&output.body);
    return !output.cause || fail_memory(error);
}

void fuzz_try(struct bytes input)
{
    try_trace(trace_make(write_chunks, &input, "run.vpmt", &why));
}
