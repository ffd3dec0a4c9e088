#include "tests/support/test.h"

#include "tests/support/random_trace.h"

#include "base/random.h"

#include <stdio.h>

static const char *numbered(struct run *run, const char *word, uint64_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s %u", word, (unsigned)number);
    return names_keep(&run->texts, text);
}

static uint32_t random_value(uint64_t *seed, const struct run *run, enum track track, uint32_t last)
{
    const uint64_t choice = random_below(seed, 20);
    if (choice == 0)
        return SPAN_OVERVIEW;
    if (choice == 1)
        return SPAN_UNKNOWN;
    if (track == TRACK_PROCESSOR)
        return (uint32_t)random_below(seed, SPAN_FIRST_STATE + run->states.count);
    return choice < 5 ? (uint8_t)random_next(seed) : (uint8_t)last ^ 1U << random_below(seed, 8);
}

static void add_track(struct trace_builder *builder, uint64_t *seed, uint32_t node,
                      enum track track, size_t span_count, unsigned length_bits)
{
    struct span span = {.value = SPAN_IDLE};
    for (size_t i = 0; i < span_count; i++) {
        const uint32_t last = span.value;
        do
            span.value = random_value(seed, &builder->run, track, last);
        while (span.value == last && last != SPAN_OVERVIEW);
        const uint64_t length =
            1 + random_below(seed, UINT64_C(1) << random_below(seed, length_bits + 1));
        span.start = span.end;
        span.end = i + 1 < span_count ? span.start + (int64_t)length : builder->run.duration;
        for (int lane = 0; lane < (track == TRACK_PROCESSOR ? 1 : TRACK_LANES); lane++)
            span.totals[lane] = (int64_t)random_below(seed, length + 1);
        span.peak = track == TRACK_PROCESSOR ? (double)random_below(seed, 11) / 10 : 0;
        builder_add(builder, node, track, span);
    }
}

static void add_events(struct trace_builder *builder, uint64_t *seed, uint32_t node, size_t count)
{
    struct run *run = &builder->run;
    const uint32_t peers[] = {0, 1, 2, NET_HOST, NET_NONE};
    const int64_t step = run->duration / (int64_t)(count + 3);
    for (size_t i = 0; i < count; i++) {
        struct event event = {.kind = random_below(seed, EVENT_COLLECTIVE + 1)};
        event.flags = (uint32_t)random_below(seed, 4);
        event.start = (int64_t)i * step + (int64_t)random_below(seed, 2 * (uint64_t)step + 1);
        event.end = event.start + (int64_t)random_below(seed, (uint64_t)step + 1);
        event.name = names_add(&run->texts, numbered(run, "phase", random_below(seed, 9)));
        event.source = (uint32_t)random_below(seed, 3);
        event.peer = peers[random_below(seed, COUNT_OF(peers))];
        event.channel = (uint32_t)random_next(seed);
        event.serial = (uint32_t)i;
        event.tag = (int64_t)random_below(seed, 3) - 1;
        event.value = (int64_t)random_next(seed);
        builder_event(builder, node, event);
    }
}

/* Node 0 has none. */
static uint32_t count_tasks(uint32_t node)
{
    return 2 * node * node;
}

static int64_t random_amount(uint64_t *seed, int64_t most)
{
    return (int64_t)random_below(seed, (uint64_t)MIN(most, INT64_C(1) << 50) + 2) - 1;
}

static void add_task(struct trace_builder *builder, uint64_t *seed, uint32_t node, uint32_t index)
{
    const uint32_t count = count_tasks(node);
    struct run_task task = {numbered(&builder->run, "タスク", index / 2),
                            .instance = index % 2 + 1};
    task.kind = index + 1 < count ? random_below(seed, TASK_OTHERS) : TASK_OTHERS;
    task.status = random_below(seed, TASK_IDLE + 1);
    task.is_server = index & 1;
    task.polls = index & 4;
    task.has_asked = index & 2;
    task.reach = index % (REACH_ALL + 1);
    task.reason = index & 1 ? "it gave up" : NULL;
    task.priority = (uint32_t)random_next(seed);
    task.waker = (uint32_t)random_below(seed, count + 1);
    task.lanes = random_next(seed);
    int64_t *const amounts[] = {&task.busy,        &task.switches,     &task.lives,
                                &task.wakes,       &task.uses,         &task.tries,
                                &task.since,       &task.retry_since,  &task.ready_since,
                                &task.progress,    &task.longest_wait, &task.longest_sleep,
                                &task.longest_run, &task.longest_delay};
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        *amounts[i] = random_amount(seed, builder->run.duration / count);
    builder_task(builder, node, task);
}

/* As many as there are spans, of like lengths, with gaps. */
static void add_turns(struct trace_builder *builder, uint64_t *seed, uint32_t node, size_t count,
                      unsigned length_bits)
{
    for (int64_t start = 0, end; count-- > 0; start = end) {
        end = start + 1 +
              (int64_t)random_below(seed, UINT64_C(1) << random_below(seed, length_bits + 1));
        if (random_below(seed, 10) > 0)
            builder_turn(builder, node, start, end,
                         (uint32_t)random_below(seed, count_tasks(node)));
    }
}

static void add_tasks(struct trace_builder *builder, uint64_t *seed, uint32_t node)
{
    struct run *run = &builder->run;
    const uint32_t count = count_tasks(node);
    for (uint32_t i = 0; i < count; i++)
        add_task(builder, seed, node, i);
    for (uint32_t i = 0; i < node; i++) {
        builder_object(builder, node,
                       (struct run_object){numbered(run, "lock", i),
                                           random_below(seed, OBJECT_OTHER + 1), .holder = 2 - i,
                                           .is_one_off = i});
        for (uint32_t task = i; task < count; task += 2)
            builder_user(builder, (struct run_user){task, task & 2, !(task & 4)});
    }
    if (node == 2)
        builder_inversion(builder, node,
                          (struct run_inversion){3, run->duration / 2, 70, 50, 4, 1, 6, 2});
    run->nodes.items[node].tasks.before_reset = node;
    run->nodes.items[node].tasks.ran_before_reset = 900 * node;
    run->nodes.items[node].tasks.reset_at = run->duration / 5;
}

static void add_ending(struct trace_builder *builder, uint64_t *seed, uint32_t index)
{
    struct run *run = &builder->run;
    for (uint32_t i = 0; i < index; i++)
        builder_wait(builder, index,
                     (struct run_wait){random_below(seed, WAIT_ARRIVAL + 1), i + 7, i & 1,
                                       i ? NET_NONE : 3 + 14 * (index & 2), i ? NET_HOST : 0,
                                       "main.c:12", ROLE_SERVER + i, .task = 1 + 3 * i});
    if (index == 2)
        builder_wait(builder, index,
                     (struct run_wait){WAIT_LOCAL, 9, .link = NET_NONE, .peer = NET_NONE, .task = 6,
                                       .object = 2, .awaited = 3, .gives = true});
    struct run_node *node = &run->nodes.items[index];
    node->position = (struct net_position){(float)index / 3, -2.5F};
    node->status = random_below(seed, NODE_HALTED + 1);
    node->since = run->duration / 2;
    node->reason = numbered(run, "reason", index);
    node->source = "0x1a2c";
    node->resets = index + 1;
    node->clock_error = (int64_t)index - 1;
    node->tick = 1000;
    node->sample_period = 64000;
    node->events_from = run->duration / 4;
    node->events_to = run->duration / 3;
    node->sent = (struct run_traffic){5, INT64_MAX};
    node->received = (struct run_traffic){6, RUN_UNKNOWN};
    node->log_end = run->duration + index;
    node->has_lost_tick = index & 1;
    node->peak_period = index * 100000000;
}

static uint32_t random_stack(struct run *run, uint64_t *seed)
{
    uint32_t stack = 0;
    for (uint64_t depth = random_below(seed, 5); depth > 0; depth--) {
        const struct stack_frame frame = {random_below(seed, stack ? FRAME_GAP : FRAME_GAP + 1),
                                          numbered(run, "関数", random_below(seed, 4)),
                                          numbered(run, "file", random_below(seed, 2)),
                                          (uint32_t)random_below(seed, 3),
                                          7,
                                          .caller = stack};
        stack = stack_add(&run->lists.stacks, &run->texts, frame);
    }
    return stack;
}

/* Node 1 has no profile. */
static void add_stacks(struct run *run, uint64_t *seed, uint32_t node)
{
    const struct node_tasks tasks = run->nodes.items[node].tasks;
    struct profile *profile = &run->profile;
    run->nodes.items[node].stack = random_stack(run, seed);
    for (uint32_t i = 0; i < tasks.count; i++)
        run->lists.tasks.items[tasks.first + i].stack = random_stack(run, seed);
    if (node == 1)
        return;
    profile->nodes[node] =
        (struct node_profile){profile->entries.count, profile->samples.count, 5, 9, 1000, 30, node};
    for (uint32_t i = 0; i < profile->nodes[node].entry_count; i++) {
        const int64_t time = random_amount(seed, run->duration / 8) + 1;
        assert_true(
            array_push(&profile->entries,
                       (struct profile_entry){tasks.count ? i : NET_NONE, random_stack(run, seed),
                                              time, time / 2, run->duration - time, time / 3}));
    }
    for (uint32_t i = 0; i < profile->nodes[node].sample_count; i++)
        assert_true(array_push(
            &profile->samples,
            (struct profile_sample){run->duration / 9 * i, (uint32_t)random_below(seed, 5)}));
}

void builder_begin_random(struct trace_builder *builder, uint64_t seed, size_t span_count,
                          unsigned length_bits)
{
    *builder = (struct trace_builder){.run = {.origin = "measured", .host = {1, NET_NONE}}};
    struct run *run = &builder->run;
    run->duration = (int64_t)span_count << length_bits;
    const size_t state_counts[] = {0, 3, 300};
    for (size_t i = state_counts[seed % 3]; i > 0; i--)
        assert_true(array_push(&run->states, (struct run_state){numbered(run, "state", i), i & 1,
                                                                i & 2 ? NET_NONE : 0xFF8000}));
    assert_true(array_push(&run->notes, "a note"));
    for (uint32_t node = 0; node < 3; node++) {
        builder_add_node(builder, numbered(run, "ノード", node));
        const struct net_wire wire = {
            {node, 1}, {(node + 1) % 3, 3 + 14 * node}, node * 1000, node & 1, node * 7};
        assert_true(array_push(&run->wires, wire));
        add_ending(builder, &seed, node);
        add_events(builder, &seed, node, span_count / 8);
        assert_true(array_push(&run->bus_ends, (struct net_end){node, 2 + 9 * node}));
        const enum track rare = TRACK_LINKS + 1 + (enum track)random_below(&seed, 15);
        for_each_track (track, 1U << TRACK_PROCESSOR | 1U << TRACK_LINKS | (node ? 1U << rare : 0))
            add_track(builder, &seed, node, track, span_count, length_bits);
    }
    for (uint32_t node = 1; node < 3; node++) {
        add_tasks(builder, &seed, node);
        add_turns(builder, &seed, node, span_count, length_bits);
    }
    run->profile.nodes = calloc(run->nodes.count, sizeof *run->profile.nodes);
    assert_non_null(run->profile.nodes);
    for (uint32_t node = 0; node < 3; node++)
        add_stacks(run, &seed, node);
    assert_true(array_push(&run->buses, (struct net_bus){"バス", 0, 3, 115200, 900, seed & 1}));
}
