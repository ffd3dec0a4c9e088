#include "host/trace/file/stack_records.h"

#include <stdlib.h>

void put_frame(struct buffer *fields, const struct stack_frame *frame)
{
    put_varint(fields, frame->kind);
    put_varint(fields, frame->caller);
    put_text(fields, frame->function);
    put_text(fields, frame->file);
    put_varint(fields, frame->line);
    put_varint(fields, frame->function_line);
}

static uint32_t in_table(const struct frame_numbers *numbers, uint64_t number)
{
    return number - 1 < numbers->in_table.count ? numbers->in_table.items[number - 1] : 0;
}

uint32_t get_stack(struct input *fields, const struct frame_numbers *numbers)
{
    return in_table(numbers, get_varint(fields));
}

bool get_frame(struct input *fields, size_t index, struct frame_numbers *numbers,
               struct stack_table *table, struct names *texts)
{
    const uint64_t kind = get_varint(fields), caller = get_bounded(fields, index);
    struct stack_frame frame = {kind <= FRAME_GAP ? (enum frame_kind)kind : FRAME_CALLED,
                                .caller = in_table(numbers, caller)};
    frame.function = names_text(texts, get_name(fields, texts));
    frame.file = names_text(texts, get_name(fields, texts));
    frame.line = (uint32_t)get_bounded(fields, UINT32_MAX);
    frame.function_line = (uint32_t)get_bounded(fields, UINT32_MAX);
    if (index < numbers->in_table.count || (frame.kind == FRAME_GAP && caller))
        input_fail(fields);
    if (fields->failed)
        return true;
    while (numbers->in_table.count <= index)
        if (!array_push(&numbers->in_table, 0))
            return false;
    if (frame.caller || !caller)
        numbers->in_table.items[index] = stack_add(table, texts, frame);
    return !table->failed;
}

static void put_profile(struct buffer *fields, const struct profile *profile, size_t node)
{
    const struct node_profile *own = &profile->nodes[node];
    put_varint(fields, (uint64_t)own->period);
    put_varint(fields, (uint64_t)own->spilled);
    put_varint(fields, own->knows_slack);
    put_varint(fields, own->entry_count);
    for (uint32_t i = 0; i < own->entry_count; i++) {
        const struct profile_entry *entry = &profile->entries.items[own->first_entry + i];
        put_id(fields, entry->task);
        put_varint(fields, entry->stack);
        put_varint(fields, (uint64_t)entry->time);
        put_varint(fields, (uint64_t)entry->first);
        put_varint(fields, (uint64_t)(entry->last - entry->first));
        put_varint(fields, (uint64_t)entry->slack);
    }
    put_varint(fields, own->sample_count);
    int64_t time = 0;
    for (uint32_t i = 0; i < own->sample_count; i++) {
        const struct profile_sample *sample = &profile->samples.items[own->first_sample + i];
        put_varint(fields, (uint64_t)(sample->time - time));
        put_varint(fields, sample->entry);
        time = sample->time;
    }
}

void put_node_stacks(struct buffer *fields, const struct run *run, size_t node)
{
    const struct run_node *own = &run->nodes.items[node];
    put_varint(fields, own->stack);
    for (uint32_t task = 0; task < own->tasks.count; task++)
        put_varint(fields, run_task_of(run, (uint32_t)node, task)->stack);
    if (run->profile.nodes && run->profile.nodes[node].period)
        put_profile(fields, &run->profile, node);
}

static int64_t get_time_after(struct input *fields, const struct run *run, int64_t time)
{
    return time + (int64_t)get_bounded(fields, (uint64_t)(run->duration - time));
}

static bool get_entry(struct input *fields, const struct frame_numbers *numbers, struct run *run,
                      uint32_t task_count)
{
    struct profile_entry entry = {.task = get_id(fields)};
    entry.stack = get_stack(fields, numbers);
    const uint64_t time = get_varint(fields);
    entry.time = (int64_t)MIN(time, (uint64_t)run->duration);
    entry.first = get_time_after(fields, run, 0);
    entry.last = get_time_after(fields, run, entry.first);
    const uint64_t slack = get_varint(fields);
    entry.slack = (int64_t)MIN(slack, (uint64_t)entry.time);
    if (entry.task >= task_count && entry.task != NET_NONE)
        input_fail(fields);
    return array_push(&run->profile.entries, entry);
}

static bool get_profile(struct input *fields, const struct frame_numbers *numbers, struct run *run,
                        size_t node)
{
    struct profile *profile = &run->profile;
    if (!profile->nodes && !(profile->nodes = calloc(run->nodes.count, sizeof *profile->nodes)))
        return false;
    struct node_profile own = {profile->entries.count, profile->samples.count,
                               .period = (int64_t)get_bounded(fields, INT64_MAX)};
    own.spilled = (int64_t)get_bounded(fields, INT64_MAX);
    own.knows_slack = get_varint(fields) & 1;
    own.entry_count = (uint32_t)get_bounded(fields, PROFILE_MOST_ENTRIES);
    bool ok = true;
    for (uint32_t i = 0; ok && i < own.entry_count && !fields->failed; i++)
        ok = get_entry(fields, numbers, run, run->nodes.items[node].tasks.count);
    own.sample_count = (uint32_t)get_bounded(fields, own.entry_count ? UINT32_MAX : 0);
    struct profile_sample sample = {0};
    for (uint32_t i = 0; ok && i < own.sample_count && !fields->failed; i++) {
        sample.time = get_time_after(fields, run, sample.time);
        sample.entry = (uint32_t)get_bounded(fields, own.entry_count - 1);
        ok = array_push(&profile->samples, sample);
    }
    if (!own.period || profile->nodes[node].period)
        input_fail(fields);
    if (ok && !fields->failed) {
        profile->nodes[node] = own;
    } else {
        profile->entries.count = own.first_entry;
        profile->samples.count = own.first_sample;
    }
    return ok;
}

bool get_node_stacks(struct input *fields, const struct frame_numbers *numbers, struct run *run,
                     size_t node)
{
    if (node >= run->nodes.count || !run->nodes.items[node].name) {
        input_fail(fields);
        return true;
    }
    struct run_node *own = &run->nodes.items[node];
    own->stack = get_stack(fields, numbers);
    for (uint32_t task = 0; task < own->tasks.count; task++)
        run->lists.tasks.items[own->tasks.first + task].stack = get_stack(fields, numbers);
    return input_left(fields) == 0 || get_profile(fields, numbers, run, node);
}
