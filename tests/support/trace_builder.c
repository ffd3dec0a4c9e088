#include "tests/support/test.h"

#include "tests/support/trace_builder.h"

#include "base/output.h"
#include "host/trace/file/writer.h"

void builder_add_node(struct trace_builder *builder, const char *name)
{
    struct run *run = &builder->run;
    assert_true(array_push(&run->nodes, run_missing_node(names_keep(&run->texts, name))));
    if (!run->profile.nodes)
        return;
    struct node_profile *nodes = realloc(run->profile.nodes, run->nodes.count * sizeof *nodes);
    assert_non_null(nodes);
    nodes[run->nodes.count - 1] = (struct node_profile){0};
    run->profile.nodes = nodes;
}

void builder_begin_unwired(struct trace_builder *builder, size_t node_count, int64_t duration)
{
    *builder = (struct trace_builder){0};
    for (size_t i = 0; i < node_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "n%zu", i);
        builder_add_node(builder, name);
    }
    builder_finish_all(builder, duration);
}

void builder_finish_all(struct trace_builder *builder, int64_t duration)
{
    builder->run.duration = duration;
    builder->run.origin = "simulated";
    builder->run.capabilities.can_log_events = true;
    for (size_t i = 0; i < builder->run.nodes.count; i++) {
        struct run_node *node = &builder->run.nodes.items[i];
        node->status = NODE_FINISHED;
        node->since = duration;
        node->clock_error = 0;
        node->tick = 1;
    }
}

void builder_add(struct trace_builder *builder, uint32_t node, enum track track, struct span span)
{
    assert_true(array_push(&builder->spans, (struct built_span){node, track, span}));
}

void builder_span(struct trace_builder *builder, uint32_t node, enum track track, int64_t start,
                  int64_t end, uint32_t value)
{
    builder_add(builder, node, track, (struct span){start, end, .value = value});
}

void builder_load(struct trace_builder *builder, uint32_t node, int64_t period, int64_t busy)
{
    for (int64_t time = 0; time < builder->run.duration; time += period) {
        builder_span(builder, node, TRACK_PROCESSOR, time, time + busy, SPAN_RUNNING);
        builder_span(builder, node, TRACK_PROCESSOR, time + busy, time + period, SPAN_IDLE);
    }
}

void builder_event(struct trace_builder *builder, uint32_t node, struct event event)
{
    assert_true(array_push(&builder->events, (struct built_event){node, event}));
}

void builder_wait(struct trace_builder *builder, uint32_t node, struct run_wait wait)
{
    struct run_node *blocked = &builder->run.nodes.items[node];
    blocked->status = NODE_BLOCKED;
    if (blocked->wait_count++ == 0)
        blocked->first_wait = builder->run.waits.count;
    wait.source = wait.source ? wait.source : "";
    assert_true(array_push(&builder->run.waits, wait));
}

uint32_t builder_task(struct trace_builder *builder, uint32_t node, struct run_task task)
{
    struct run *run = &builder->run;
    struct node_tasks *tasks = &run->nodes.items[node].tasks;
    if (tasks->count == 0)
        tasks->first = (uint32_t)run->lists.tasks.count;
    assert_int_equal(tasks->first + tasks->count, run->lists.tasks.count);
    task.name = names_keep(&run->texts, task.name);
    assert_true(array_push(&run->lists.tasks, task));
    return tasks->count++;
}

uint32_t builder_object(struct trace_builder *builder, uint32_t node, struct run_object object)
{
    struct run *run = &builder->run;
    struct node_tasks *tasks = &run->nodes.items[node].tasks;
    if (tasks->object_count == 0)
        tasks->first_object = (uint32_t)run->lists.objects.count;
    assert_int_equal(tasks->first_object + tasks->object_count, run->lists.objects.count);
    object.name = names_keep(&run->texts, object.name);
    object.first_user = run->lists.users.count;
    object.user_count = 0;
    assert_true(array_push(&run->lists.objects, object));
    return ++tasks->object_count;
}

void builder_user(struct trace_builder *builder, struct run_user user)
{
    struct task_lists *lists = &builder->run.lists;
    assert_true(array_push(&lists->users, user));
    lists->objects.items[lists->objects.count - 1].user_count++;
}

void builder_inversion(struct trace_builder *builder, uint32_t node, struct run_inversion inversion)
{
    struct run *run = &builder->run;
    assert_true(array_push(&run->lists.inversions, inversion));
    run->nodes.items[node].tasks.inversion = (uint32_t)run->lists.inversions.count;
}

void builder_turn(struct trace_builder *builder, uint32_t node, int64_t start, int64_t end,
                  uint32_t task)
{
    assert_true(array_push(&builder->turns, (struct built_turn){node, {start, end, task}}));
}

void builder_run_task(struct trace_builder *builder, uint32_t node, int64_t start, int64_t end,
                      uint32_t task)
{
    builder_turn(builder, node, start, end, task);
    builder_span(builder, node, TRACK_PROCESSOR, start, end, SPAN_RUNNING);
}

void builder_task_events_known(struct trace_builder *builder, uint32_t node, int64_t start,
                               int64_t end)
{
    assert_true(array_push(&builder->known, (struct built_known){node, {start, end}}));
}

void builder_task_event(struct trace_builder *builder, uint32_t node, struct task_event event)
{
    assert_true(array_push(&builder->task_events, (struct built_task_event){node, event}));
}

struct buffer builder_bytes(const struct trace_builder *builder)
{
    struct buffer bytes = {0};
    FILE *stream = open_memstream(&bytes.data, &bytes.size);
    assert_non_null(stream);
    struct error error;
    struct trace_writer *writer = trace_writer_begin(stream, &builder->run, &error);
    assert_ok(writer);
    for (size_t i = 0; i < builder->spans.count; i++) {
        const struct built_span *built = &builder->spans.items[i];
        trace_write_span(writer, built->node, built->track, &built->span);
    }
    for (size_t i = 0; i < builder->events.count; i++)
        trace_write_event(writer, builder->events.items[i].node, &builder->events.items[i].event);
    for (size_t i = 0; i < builder->turns.count; i++) {
        const struct built_turn *built = &builder->turns.items[i];
        trace_write_turn(writer, built->node, built->turn.start, built->turn.end, built->turn.task);
    }
    for (size_t i = 0; i < builder->known.count; i++)
        trace_write_task_events_known(writer, builder->known.items[i].node,
                                      builder->known.items[i].known.start,
                                      builder->known.items[i].known.end);
    for (size_t i = 0; i < builder->task_events.count; i++)
        trace_write_task_event(writer, builder->task_events.items[i].node,
                               &builder->task_events.items[i].event);
    assert_ok(trace_writer_finish(writer, &error));
    assert_int_equal(fclose(stream), 0);
    bytes.capacity = bytes.size + 1;
    return bytes;
}

void builder_free(struct trace_builder *builder)
{
    run_free(&builder->run);
    free(builder->spans.items);
    free(builder->events.items);
    free(builder->turns.items);
    free(builder->task_events.items);
    free(builder->known.items);
    *builder = (struct trace_builder){0};
}

struct trace *builder_open(struct trace_builder *builder)
{
    struct buffer bytes = builder_bytes(builder);
    builder_free(builder);
    struct error error;
    struct trace *trace = trace_open_bytes(&bytes, "the built trace", NULL, &error);
    assert_ok(trace);
    assert_false(trace_is_damaged(trace));
    return trace;
}

void builder_save(struct trace_builder *builder, const char *path)
{
    struct buffer bytes = builder_bytes(builder);
    builder_free(builder);
    struct error error;
    assert_ok(output_write_file(path, bytes.data, bytes.size, &error));
    buffer_free(&bytes);
}
