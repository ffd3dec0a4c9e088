/* Writes a struct run as records. */
#include "host/trace/file/records.h"

#include "host/trace/file/stack_records.h"
#include "host/trace/file/task_records.h"

/* Keeps a node's record far below the 16 MB that a chunk can hold. */
#define WAITS_MAX_SIZE (8 << 20)

typedef void put_fields(struct buffer *fields, const struct run *run, size_t index);

static void put_end(struct buffer *fields, struct net_end end)
{
    put_id(fields, end.node);
    put_id(fields, end.link);
}

static void put_run(struct buffer *fields, const struct run *run, size_t index)
{
    (void)index;
    put_varint(fields, (uint64_t)run->duration);
    put_varint(fields, run->nodes.count);
    put_varint(fields, run->states.count);
    put_end(fields, run->host);
    put_text(fields, run->origin);
    put_varint(fields, run->capabilities.is_reproducible);
    put_varint(fields, run->capabilities.freezes_in_turn);
    put_varint(fields, run->is_partial);
    put_varint(fields, run->capabilities.can_log_events);
    put_varint(fields, run->capabilities.matches_by_tag);
    put_varint(fields, run->host_state);
    put_varint(fields, run->capabilities.hides_threads);
    put_varint(fields, run->capabilities.lacks_checks);
    put_varint(fields, run->capabilities.expects_peers);
}

static void put_wait(struct buffer *fields, const struct run_wait *wait)
{
    put_varint(fields, wait->kind);
    put_varint(fields, wait->process);
    put_varint(fields, wait->is_any);
    put_id(fields, wait->link);
    put_id(fields, wait->peer);
    put_text(fields, wait->source);
    put_varint(fields, wait->role);
    if (!wait->task && !wait->call)
        return;
    put_varint(fields, wait->task);
    put_varint(fields, wait->object);
    put_varint(fields, wait->awaited);
    put_varint(fields, wait->gives);
    if (wait->far_object || wait->call)
        put_varint(fields, wait->far_object);
    if (!wait->call)
        return;
    put_text(fields, wait->call);
    put_text(fields, wait->call_detail);
    put_varint(fields, wait->polls);
}

static void put_waits(struct buffer *fields, const struct run *run, const struct run_node *node)
{
    struct buffer list = {0}, wait_fields = {0};
    bool is_full = false;
    for (size_t i = 0; i < node->wait_count && !is_full; i++) {
        struct run_wait wait = run->waits.items[node->first_wait + i];
        is_full = list.size >= WAITS_MAX_SIZE;
        if (is_full)
            wait = (struct run_wait){WAIT_UNKNOWN, UINT32_MAX,       false, NET_NONE, NET_NONE,
                                     .source = "", .task = wait.task};
        put_wait(&wait_fields, &wait);
        put_record(&list, &wait_fields);
    }
    put_record(fields, &list);
    buffer_free(&wait_fields);
    buffer_free(&list);
}

static void put_node(struct buffer *fields, const struct run *run, size_t index)
{
    const struct run_node *node = &run->nodes.items[index];
    put_text(fields, node->name);
    put_float(fields, node->position.x);
    put_float(fields, node->position.y);
    put_varint(fields, node->status);
    put_text(fields, node->reason);
    put_text(fields, node->source);
    put_varint(fields, node->resets);
    const int64_t numbers[] = {
        node->since,          node->clock_error, node->tick,
        node->sample_period,  node->events_from, node->events_to,
        node->sent.messages,  node->sent.bytes,  node->received.messages,
        node->received.bytes,
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_signed(fields, numbers[i]);
    put_waits(fields, run, node);
    put_signed(fields, node->log_end);
    put_varint(fields, node->has_lost_tick);
    put_varint(fields, (uint64_t)node->peak_period);
    if (node->tasks.count > 0)
        put_tasks(fields, run, &node->tasks);
}

static void put_wire(struct buffer *fields, const struct run *run, size_t index)
{
    const struct net_wire *wire = &run->wires.items[index];
    put_end(fields, wire->a);
    put_end(fields, wire->b);
    put_varint(fields, (uint64_t)wire->bits_per_second);
    put_varint(fields, wire->is_buffered);
    put_varint(fields, (uint64_t)wire->latency_ns);
}

static void put_bus(struct buffer *fields, const struct run *run, size_t index)
{
    const struct net_bus *bus = &run->buses.items[index];
    put_text(fields, bus->name);
    put_varint(fields, (uint64_t)bus->bits_per_second);
    put_varint(fields, (uint64_t)bus->latency_ns);
    put_varint(fields, bus->lacks_ends);
    put_varint(fields, bus->end_count);
    for (size_t i = 0; i < bus->end_count; i++)
        put_end(fields, run->bus_ends.items[bus->first_end + i]);
}

static void put_state(struct buffer *fields, const struct run *run, size_t index)
{
    const struct run_state *state = &run->states.items[index];
    put_text(fields, state->name);
    put_varint(fields, state->is_running);
    put_id(fields, state->colour);
}

static void put_note(struct buffer *fields, const struct run *run, size_t index)
{
    put_text(fields, run->notes.items[index]);
}

static void put_nth_frame(struct buffer *fields, const struct run *run, size_t index)
{
    put_frame(fields, &run->lists.stacks.frames.items[index]);
}

static void put_group(struct buffer *fields, const struct run *run, size_t index)
{
    put_text(fields, run->groups.items[index].name);
    put_varint(fields, run->groups.items[index].parent);
}

static void put_member(struct buffer *fields, const struct run *run, size_t index)
{
    put_varint(fields, run->nodes.items[index].group);
    put_varint(fields, run->nodes.items[index].only_listens);
    put_varint(fields, run->nodes.items[index].has_unseen_callers);
    put_varint(fields, run->nodes.items[index].makes_no_calls);
}

static void put_total(struct buffer *fields, const struct run *run, size_t index)
{
    const struct run_total *total = &run->totals.items[index];
    put_varint(fields, total->kind);
    put_varint(fields, total->node);
    put_text(fields, total->name);
    put_varint(fields, (uint64_t)total->count);
    put_varint(fields, (uint64_t)total->time);
    if (total->kind == TOTAL_OF_POINT)
        put_text(fields, total->source);
}

static void put_misuse(struct buffer *fields, const struct run *run, size_t index)
{
    const struct run_misuse *misuse = &run->misuses.items[index];
    put_signed(fields, misuse->time);
    put_varint(fields, misuse->node);
    put_id(fields, misuse->other);
    put_text(fields, misuse->text);
    put_varint(fields, misuse->is_unexpected_pair);
}

static void write_all(struct chunk_output *output, enum chunk_kind kind, const struct run *run,
                      size_t count, put_fields *put)
{
    struct buffer fields = {0};
    for (size_t i = 0; i < count; i++) {
        put(&fields, run, i);
        chunk_write_record(output, kind, &fields, i, i + 1 == count);
    }
    buffer_free(&fields);
}

void records_write_essentials(struct chunk_output *output, const struct run *run)
{
    write_all(output, CHUNK_RUN, run, 1, put_run);
    write_all(output, CHUNK_STATES, run, run->states.count, put_state);
}

void records_write_network(struct chunk_output *output, const struct run *run)
{
    write_all(output, CHUNK_NODES, run, run->nodes.count, put_node);
    write_all(output, CHUNK_WIRES, run, run->wires.count, put_wire);
    write_all(output, CHUNK_BUSES, run, run->buses.count, put_bus);
    write_all(output, CHUNK_NOTES, run, run->notes.count, put_note);
    write_all(output, CHUNK_FRAMES, run, run->lists.stacks.frames.count, put_nth_frame);
    if (run->lists.stacks.frames.count > 0 || run->profile.nodes)
        write_all(output, CHUNK_STACKS, run, run->nodes.count, put_node_stacks);
    write_all(output, CHUNK_GROUPS, run, run->groups.count, put_group);
    if (run->groups.count > 0 || run->capabilities.hides_threads)
        write_all(output, CHUNK_MEMBERS, run, run->nodes.count, put_member);
    write_all(output, CHUNK_TOTALS, run, run->totals.count, put_total);
    write_all(output, CHUNK_MISUSES, run, run->misuses.count, put_misuse);
}
