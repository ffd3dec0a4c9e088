/* Reads a struct run from the records of a file that is not trusted. */
#include "host/trace/file/records.h"

#include "host/trace/file/stack_records.h"
#include "host/trace/file/task_records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A whole file spends over 20 bytes on a node, so a claim far beyond that is not worth memory. */
#define NODES_IN_ANY_FILE 4096
#define LEAST_BYTES_FOR_NODE 4

struct reading {
    struct records *records;
    struct run *run;
    size_t file_size, state_count;
    struct frame_numbers frames;
    bool lacks_memory;
};

/* Each of these leaves `fields` failed, and the run as it was, if the record is not valid. */
typedef void get_fields(struct reading *reading, struct input *fields, size_t index);

static void require(struct input *fields, bool condition)
{
    if (!condition)
        input_fail(fields);
}

static const char *get_text(struct reading *reading, struct input *fields)
{
    return names_text(&reading->run->texts, get_name(fields, &reading->run->texts));
}

static bool get_flag(struct input *fields)
{
    return get_varint(fields) & 1;
}

/* A flag that earlier releases did not write. */
static bool get_added_flag(struct input *fields, bool otherwise)
{
    return input_left(fields) > 0 ? get_flag(fields) : otherwise;
}

/* Likewise a length of time, which is 0 if it is absent. */
static int64_t get_added_time(struct input *fields)
{
    return input_left(fields) > 0 ? (int64_t)get_bounded(fields, INT64_MAX) : 0;
}

static uint32_t get_link(struct input *fields)
{
    const uint32_t link = get_id(fields);
    return link < NET_LINKS ? link : NET_NONE;
}

static struct net_end get_end(struct input *fields)
{
    const uint32_t node = get_id(fields);
    return (struct net_end){node, get_link(fields)};
}

static int64_t get_within(struct input *fields, int64_t least, int64_t most)
{
    const int64_t value = get_signed(fields);
    return CLAMP(value, least, most);
}

static int64_t get_amount(struct input *fields)
{
    return get_within(fields, RUN_UNKNOWN, INT64_MAX);
}

static struct run_traffic get_traffic(struct input *fields)
{
    const int64_t messages = get_amount(fields);
    return (struct run_traffic){messages, get_amount(fields)};
}

static void get_wait(struct reading *reading, struct input *fields)
{
    struct run_wait wait = {0};
    const uint64_t kind = get_varint(fields);
    wait.kind = kind > WAIT_SIGNAL ? WAIT_UNKNOWN : (enum wait_kind)kind;
    wait.process = (uint32_t)get_bounded(fields, UINT32_MAX);
    wait.is_any = get_flag(fields);
    wait.link = get_link(fields);
    wait.peer = get_id(fields);
    wait.source = get_text(reading, fields);
    const uint64_t role = input_left(fields) > 0 ? get_varint(fields) : ROLE_UNKNOWN;
    wait.role = role > ROLE_CLIENT ? ROLE_UNKNOWN : (enum wait_role)role;
    if (input_left(fields) > 0) {
        wait.task = (uint32_t)get_bounded(fields, RUN_MOST_TASKS);
        wait.object = (uint32_t)get_bounded(fields, RUN_MOST_TASKS);
        wait.awaited = (uint32_t)get_bounded(fields, RUN_MOST_TASKS);
        wait.gives = get_flag(fields);
    }
    if (input_left(fields) > 0)
        wait.far_object = (uint32_t)get_bounded(fields, RUN_MOST_TASKS);
    if (input_left(fields) > 0) {
        wait.call = get_text(reading, fields);
        wait.call_detail = get_text(reading, fields);
        wait.polls = get_flag(fields);
    }
    require(fields, wait.peer < reading->run->nodes.count || wait.peer >= NET_HOST);
    reading->lacks_memory |= !array_push(&reading->run->waits, wait);
}

static void get_waits(struct reading *reading, struct input *fields, struct run_node *node)
{
    node->first_wait = reading->run->waits.count;
    struct input list = get_sized(fields);
    while (input_left(&list) > 0 && !fields->failed) {
        struct input wait_fields = get_sized(&list);
        get_wait(reading, &wait_fields);
        require(fields, !wait_fields.failed);
    }
    if (fields->failed)
        reading->run->waits.count = node->first_wait;
    node->wait_count = reading->run->waits.count - node->first_wait;
}

/* They come in the order of their tasks, and name only what the node has. */
static bool waits_fit_tasks(const struct run *run, const struct run_node *node)
{
    const struct node_tasks *tasks = &node->tasks;
    for (size_t i = 0, least = tasks->count > 0; i < node->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[node->first_wait + i];
        if (wait->task < least || MAX(wait->task, wait->awaited) > tasks->count ||
            wait->object > tasks->object_count ||
            (wait->kind != WAIT_LOCAL &&
             (wait->awaited || (wait->object && wait->kind > WAIT_RECEIVE))))
            return false;
        least = wait->task;
    }
    return true;
}

static void get_node(struct reading *reading, struct input *fields, size_t index)
{
    struct run *run = reading->run;
    require(fields, index < run->nodes.count && !run->nodes.items[index].name);
    struct run_node node = {0};
    node.name = get_text(reading, fields);
    node.position.x = get_float(fields);
    node.position.y = get_float(fields);
    require(fields, isfinite(node.position.x) && isfinite(node.position.y));
    const uint64_t status = get_varint(fields);
    node.status = status <= NODE_HALTED ? (enum node_status)status : NODE_MISSING;
    node.reason = get_text(reading, fields);
    node.source = get_text(reading, fields);
    node.resets = (uint32_t)get_bounded(fields, UINT32_MAX);
    node.since = get_within(fields, RUN_UNKNOWN, run->duration);
    node.clock_error = get_amount(fields);
    node.tick = get_amount(fields);
    node.sample_period = get_amount(fields);
    node.events_from = get_within(fields, 0, run->duration);
    node.events_to = get_within(fields, node.events_from, run->duration);
    node.sent = get_traffic(fields);
    node.received = get_traffic(fields);
    get_waits(reading, fields, &node);
    node.log_end = input_left(fields) > 0 ? get_amount(fields) : RUN_UNKNOWN;
    node.has_lost_tick = get_added_flag(fields, false);
    node.peak_period = get_added_time(fields);
    if (input_left(fields) > 0 && !get_tasks(fields, run, &node.tasks))
        reading->lacks_memory = true;
    require(fields, !reading->lacks_memory && waits_fit_tasks(run, &node));
    if (fields->failed)
        run->waits.count = node.first_wait;
    else
        run->nodes.items[index] = node;
}

static void get_wire(struct reading *reading, struct input *fields, size_t index)
{
    (void)index;
    struct run *run = reading->run;
    struct net_wire wire;
    wire.a = get_end(fields);
    wire.b = get_end(fields);
    wire.bits_per_second = (int64_t)get_bounded(fields, INT64_MAX);
    wire.is_buffered = get_flag(fields);
    wire.latency_ns = get_added_time(fields);
    require(fields, wire.a.node < run->nodes.count && wire.b.node < run->nodes.count);
    reading->lacks_memory |= !fields->failed && !array_push(&run->wires, wire);
}

static void get_bus(struct reading *reading, struct input *fields, size_t index)
{
    (void)index;
    struct run *run = reading->run;
    struct net_bus bus = {.name = get_text(reading, fields), .first_end = run->bus_ends.count};
    bus.bits_per_second = (int64_t)get_bounded(fields, INT64_MAX);
    bus.latency_ns = (int64_t)get_bounded(fields, INT64_MAX);
    bus.lacks_ends = get_flag(fields);
    bus.end_count = get_bounded(fields, run->nodes.count);
    require(fields, bus.end_count > 0);
    for (size_t i = 0; i < bus.end_count && !fields->failed; i++) {
        const struct net_end end = get_end(fields);
        require(fields, end.node < run->nodes.count && end.link != NET_NONE);
        reading->lacks_memory |= !array_push(&run->bus_ends, end);
    }
    if (fields->failed || reading->lacks_memory)
        run->bus_ends.count = bus.first_end;
    else
        reading->lacks_memory = !array_push(&run->buses, bus);
}

/* The states are stored twice, and whichever copy of the next one comes first is taken. */
static void get_state(struct reading *reading, struct input *fields, size_t index)
{
    if (index != reading->run->states.count || index >= reading->state_count)
        return;
    struct run_state state;
    state.name = get_text(reading, fields);
    state.is_running = get_flag(fields);
    const uint32_t colour = get_id(fields);
    state.colour = colour <= 0xFFFFFF ? colour : NET_NONE;
    reading->lacks_memory |= !fields->failed && !array_push(&reading->run->states, state);
}

static void get_note(struct reading *reading, struct input *fields, size_t index)
{
    (void)index;
    const char *note = get_text(reading, fields);
    reading->lacks_memory |= !fields->failed && !array_push(&reading->run->notes, note);
}

static void get_event_text(struct reading *reading, struct input *fields, size_t index)
{
    struct text_numbers *texts = &reading->records->texts;
    require(fields, index >= texts->in_run.count && index < reading->file_size);
    const uint32_t number = get_name(fields, &reading->run->texts);
    while (!fields->failed && !reading->lacks_memory && texts->in_run.count <= index)
        reading->lacks_memory =
            !array_push(&texts->in_run, texts->in_run.count == index ? number : 0);
}

static void get_nth_frame(struct reading *reading, struct input *fields, size_t index)
{
    struct run *run = reading->run;
    require(fields, index < reading->file_size);
    reading->lacks_memory |=
        !get_frame(fields, index, &reading->frames, &run->lists.stacks, &run->texts);
}

static void get_stacks(struct reading *reading, struct input *fields, size_t index)
{
    reading->lacks_memory |= !get_node_stacks(fields, &reading->frames, reading->run, index);
}

static void get_group(struct reading *reading, struct input *fields, size_t index)
{
    struct run *run = reading->run;
    require(fields, index == run->groups.count);
    struct run_group group = {.name = get_text(reading, fields)};
    group.parent = (uint32_t)get_bounded(fields, run->groups.count);
    reading->lacks_memory |= !fields->failed && !array_push(&run->groups, group);
}

static void get_member(struct reading *reading, struct input *fields, size_t index)
{
    struct run *run = reading->run;
    require(fields, index < run->nodes.count);
    const uint32_t group = (uint32_t)get_bounded(fields, run->groups.count);
    const bool only_listens = get_flag(fields), has_unseen_callers = get_flag(fields),
               makes_no_calls = get_flag(fields);
    if (fields->failed)
        return;
    run->nodes.items[index].group = group;
    run->nodes.items[index].only_listens = only_listens;
    run->nodes.items[index].has_unseen_callers = has_unseen_callers;
    run->nodes.items[index].makes_no_calls = makes_no_calls;
}

static void get_total(struct reading *reading, struct input *fields, size_t index)
{
    (void)index;
    struct run *run = reading->run;
    const uint64_t kind = get_varint(fields);
    if (kind > TOTAL_OF_POINT)
        return;
    struct run_total total = {.kind = (enum total_kind)kind};
    total.node = (uint32_t)get_bounded(fields, run->nodes.count - 1);
    total.name = get_text(reading, fields);
    total.count = (int64_t)get_bounded(fields, INT64_MAX);
    total.time = (int64_t)get_bounded(fields, INT64_MAX);
    total.source = kind == TOTAL_OF_POINT ? get_text(reading, fields) : "";
    require(fields,
            run->totals.count == 0 || run->totals.items[run->totals.count - 1].node <= total.node);
    reading->lacks_memory |= !fields->failed && !array_push(&run->totals, total);
}

static void get_misuse(struct reading *reading, struct input *fields, size_t index)
{
    (void)index;
    struct run *run = reading->run;
    struct run_misuse misuse = {.time = get_within(fields, RUN_UNKNOWN, run->duration)};
    misuse.node = (uint32_t)get_bounded(fields, run->nodes.count - 1);
    misuse.other = get_id(fields);
    misuse.text = get_text(reading, fields);
    misuse.is_unexpected_pair = get_flag(fields);
    require(fields, misuse.other < run->nodes.count || misuse.other == NET_NONE);
    reading->lacks_memory |= !fields->failed && !array_push(&run->misuses, misuse);
}

static void read_chunk(struct reading *reading, struct chunk chunk)
{
    static get_fields *const getters[] = {
        [CHUNK_NODES] = get_node,       [CHUNK_WIRES] = get_wire,
        [CHUNK_STATES] = get_state,     [CHUNK_NOTES] = get_note,
        [CHUNK_TEXTS] = get_event_text, [CHUNK_BUSES] = get_bus,
        [CHUNK_FRAMES] = get_nth_frame, [CHUNK_STACKS] = get_stacks,
        [CHUNK_GROUPS] = get_group,     [CHUNK_MEMBERS] = get_member,
        [CHUNK_TOTALS] = get_total,     [CHUNK_MISUSES] = get_misuse,
    };
    if (chunk.kind >= COUNT_OF(getters) || !getters[chunk.kind])
        return;
    for (size_t index = chunk.number; input_left(&chunk.body) > 0; index++) {
        struct input fields = get_sized(&chunk.body);
        getters[chunk.kind](reading, &fields, index);
        reading->records->is_damaged |= fields.failed;
    }
}

/* A released file states only its origin. */
static struct capabilities capabilities_of_origin(const char *origin)
{
    const bool is_simulated = strcmp(origin, "simulated") == 0;
    const bool is_measured = strcmp(origin, "measured") == 0;
    return (struct capabilities){.is_reproducible = is_simulated,
                                 .freezes_in_turn = is_measured,
                                 .can_log_events = is_simulated || is_measured || !*origin,
                                 .matches_by_tag = strcmp(origin, "MPI") == 0};
}

/* The number of nodes, from the first valid run record; 0 if there is none. */
static size_t read_run(struct reading *reading, const struct chunk_list *chunks)
{
    struct run *run = reading->run;
    for (size_t i = 0; i < chunks->whole.count; i++) {
        struct chunk chunk = chunks->whole.items[i];
        if (chunk.kind != CHUNK_RUN)
            continue;
        struct input fields = get_sized(&chunk.body);
        run->duration = (int64_t)get_bounded(&fields, INT64_MAX);
        const size_t node_count = get_bounded(&fields, UINT32_MAX);
        reading->state_count = get_bounded(&fields, UINT32_MAX);
        run->host = get_end(&fields);
        run->origin = get_text(reading, &fields);
        struct capabilities *can = &run->capabilities;
        *can = capabilities_of_origin(run->origin);
        can->is_reproducible = get_added_flag(&fields, can->is_reproducible);
        can->freezes_in_turn = get_added_flag(&fields, can->freezes_in_turn);
        run->is_partial = get_added_flag(&fields, false);
        can->can_log_events = get_added_flag(&fields, can->can_log_events);
        can->matches_by_tag = get_added_flag(&fields, can->matches_by_tag);
        const uint64_t host_state = input_left(&fields) > 0 ? get_varint(&fields) : HOST_NOT_ASKED;
        can->hides_threads = get_added_flag(&fields, false);
        can->lacks_checks = get_added_flag(&fields, false);
        can->expects_peers = get_added_flag(&fields, false);
        if (run->host.node >= node_count)
            run->host = (struct net_end){NET_NONE, NET_NONE};
        run->host_state =
            host_state > HOST_TOLD_FAILURE ? HOST_NOT_TOLD : (enum host_state)host_state;
        if (!fields.failed)
            return node_count;
        reading->records->is_damaged = true;
    }
    return 0;
}

/* Nodes whose records are lost get a name, and a position in a square below the others. */
static void stand_in_for_lost_nodes(struct records *records)
{
    struct run *run = &records->run;
    size_t lost = 0, placed = 0;
    float bottom = 0;
    for (size_t i = 0; i < run->nodes.count; i++) {
        lost += !run->nodes.items[i].name;
        bottom = MAX(bottom, run->nodes.items[i].position.y);
    }
    records->is_damaged |= lost > 0;
    const size_t side = (size_t)sqrt((double)lost) + 1;
    for (size_t i = 0; i < run->nodes.count; i++) {
        struct run_node *node = &run->nodes.items[i];
        if (node->name)
            continue;
        char name[32];
        snprintf(name, sizeof name, "#%zu", i);
        *node = run_missing_node(names_keep(&run->texts, name));
        node->reason = "its record in the file is lost";
        const size_t row = placed / side, column = placed % side;
        node->position = (struct net_position){(float)column, bottom + 2 + (float)row};
        placed++;
    }
}

static bool read_all(struct reading *reading, const struct chunk_list *chunks, const char *name,
                     struct error *error)
{
    struct run *run = reading->run;
    const size_t node_count = read_run(reading, chunks);
    if (node_count > NET_MAX_NODES)
        return fail(error,
                    "%s has %zu nodes, over the limit of 1,048,576; record a smaller network", name,
                    node_count);
    if (node_count == 0 ||
        node_count > NODES_IN_ANY_FILE + reading->file_size / LEAST_BYTES_FOR_NODE)
        return fail(error,
                    "%s is damaged or cut short, and too little is left to open; "
                    "copy or collect it again",
                    name);
    if (!array_reserve(&run->nodes, node_count))
        return fail_memory(error);
    memset(run->nodes.items, 0, node_count * sizeof *run->nodes.items);
    run->nodes.count = node_count;

    for (size_t i = 0; i < chunks->whole.count; i++)
        read_chunk(reading, chunks->whole.items[i]);
    stand_in_for_lost_nodes(reading->records);
    reading->lacks_memory |= !run_index_links(run);
    reading->records->lacks_states = run->states.count < reading->state_count;
    reading->records->is_damaged |= reading->records->lacks_states;
    return !(reading->lacks_memory || run->texts.failed) || fail_memory(error);
}

bool records_read(struct records *records, const struct chunk_list *chunks, size_t file_size,
                  const char *name, struct error *error)
{
    struct reading reading = {.records = records, .run = &records->run, .file_size = file_size};
    const bool ok = read_all(&reading, chunks, name, error);
    free(reading.frames.in_table.items);
    return ok;
}
