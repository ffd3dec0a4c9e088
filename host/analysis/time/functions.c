#include "host/analysis/time/functions.h"

#include <stdlib.h>
#include <string.h>

/* What is added up for a function on the way. */
struct tally {
    size_t counted_entry; /* 1 + the last one in its total, which a recursion holds twice */
    double variance;
    int64_t node_self, node_critical; /* on the node that is being added */
    int64_t best_self, best_critical; /* on the function's `node` */
    int64_t hottest;
};

struct summer {
    struct functions *functions;
    const struct run *run;
    struct hash_table index;
    ARRAY(struct tally) tallies;
    ARRAY(uint32_t) on_node; /* the functions that have time there */
    struct id_map lines;     /* by function and line, an index into `line_times` */
    ARRAY(int64_t) line_times;
};

/* Its index, or ID_ABSENT if memory runs out. A run keeps each text once. */
static uint32_t find_function(struct summer *summer, const struct stack_frame *frame)
{
    static const struct stack_frame other = {.function = FUNCTION_OTHER, .file = ""};
    struct functions *functions = summer->functions;
    const struct stack_frame *key = frame ? frame : &other;
    struct hash_search search = {.hash = hash_of_number((uintptr_t)key->function)};
    for (uint32_t number; (number = hash_next(&summer->index, &search));) {
        const struct function_time *known = &functions->list.items[number - 1];
        if (known->name == key->function && known->file == key->file &&
            known->line == key->function_line)
            return number - 1;
    }
    const bool ok = array_push(&summer->tallies, (struct tally){0}) &&
                    array_push(&functions->list,
                               (struct function_time){key->function, key->file, key->function_line,
                                                      .node = NET_NONE, .is_other = !frame,
                                                      .is_address = key->kind == FRAME_ADDRESS}) &&
                    hash_add(&summer->index, search.hash);
    return ok ? (uint32_t)functions->list.count - 1 : ID_ABSENT;
}

static bool add_to_line(struct summer *summer, uint32_t function, uint32_t line, int64_t time)
{
    const uint64_t id = (uint64_t)function << 32 | line;
    uint32_t index = id_map_get(&summer->lines, id);
    if (index == ID_ABSENT) {
        index = (uint32_t)summer->line_times.count;
        if (!array_push(&summer->line_times, 0) || !id_map_set(&summer->lines, id, index))
            return false;
    }
    const int64_t sum = summer->line_times.items[index] =
        time_after(summer->line_times.items[index], time);
    if (sum > summer->tallies.items[function].hottest) {
        summer->tallies.items[function].hottest = sum;
        summer->functions->list.items[function].hottest_line = line;
    }
    return true;
}

static void add_to_total(struct summer *summer, uint32_t function, size_t entry, int64_t time)
{
    int64_t *total = &summer->functions->list.items[function].total;
    if (summer->tallies.items[function].counted_entry != entry + 1)
        *total = time_after(*total, time);
    summer->tallies.items[function].counted_entry = entry + 1;
}

static bool add_entry(struct summer *summer, size_t entry, int64_t self, int64_t critical)
{
    const struct stack_table *stacks = &summer->run->lists.stacks;
    const uint32_t stack = summer->run->profile.entries.items[entry].stack;
    const struct stack_frame *top = stack_top(stacks, stack);
    const uint32_t function = find_function(summer, top);
    if (function == ID_ABSENT || !add_to_line(summer, function, top ? top->line : 0, self))
        return false;
    struct tally *tally = &summer->tallies.items[function];
    if (tally->node_self == 0 && !array_push(&summer->on_node, function))
        return false;
    tally->node_self = time_after(tally->node_self, self);
    tally->node_critical = time_after(tally->node_critical, critical);
    add_to_total(summer, function, entry, self);
    for_each_frame (frame, stacks, top ? top->caller : 0) {
        const uint32_t caller = find_function(summer, frame);
        if (caller == ID_ABSENT)
            return false;
        add_to_total(summer, caller, entry, self);
    }
    if (stack_gap(stacks, stack))
        summer->functions->without_callers = time_after(summer->functions->without_callers, self);
    return true;
}

/* A node's samples are independent at worst, and its running time is exact. */
static void end_node(struct summer *summer, uint32_t node, int64_t busy)
{
    struct functions *functions = summer->functions;
    for (size_t i = 0; i < summer->on_node.count; i++) {
        struct function_time *function = &functions->list.items[summer->on_node.items[i]];
        struct tally *tally = &summer->tallies.items[summer->on_node.items[i]];
        const double self = (double)tally->node_self;
        const double period = (double)summer->run->profile.nodes[node].period;
        tally->variance += fmax(self * (1 - self / (double)busy), fmin(period, self)) * period;
        function->self = time_after(function->self, tally->node_self);
        function->critical = time_after(function->critical, tally->node_critical);
        functions->busy = time_after(functions->busy, tally->node_self);
        functions->critical = time_after(functions->critical, tally->node_critical);
        if (tally->node_critical > tally->best_critical ||
            (tally->node_critical == tally->best_critical && tally->node_self > tally->best_self)) {
            function->node = node;
            tally->best_critical = tally->node_critical;
            tally->best_self = tally->node_self;
        }
        tally->node_self = tally->node_critical = 0;
    }
    summer->on_node.count = 0;
}

static bool add_node(struct summer *summer, uint32_t node, const struct attribution *attribution,
                     const bool *tasks)
{
    const struct run *run = summer->run;
    const struct node_profile *own = &run->profile.nodes[node];
    int64_t busy = 0, other = 0;
    for (size_t i = own->first_entry; i < own->first_entry + own->entry_count; i++) {
        const struct profile_entry *entry = &run->profile.entries.items[i];
        const int64_t self = attribution->self[i];
        busy = time_after(busy, self);
        if (self == 0 || (tasks && (entry->task == NET_NONE ||
                                    !tasks[run->nodes.items[node].tasks.first + entry->task])))
            continue;
        if (!add_entry(summer, i, self, attribution->critical[i]))
            return false;
        other = time_after(other, entry->stack ? 0 : self);
    }
    summer->functions->spilled = time_after(summer->functions->spilled, MIN(other, own->spilled));
    end_node(summer, node, busy);
    return true;
}

static int by_weight(const void *first, const void *second)
{
    const struct function_time *a = first, *b = second;
    if (a->critical != b->critical)
        return ORDER(b->critical, a->critical);
    if (a->self != b->self)
        return ORDER(b->self, a->self);
    const int names = strcmp(a->name, b->name);
    return a->total != b->total ? ORDER(b->total, a->total)
           : names              ? names
                                : strcmp(a->file, b->file);
}

bool functions_sum(struct functions *functions, const struct run *run,
                   const struct attribution *attribution, struct function_filter filter)
{
    *functions = (struct functions){0};
    struct summer summer = {.functions = functions, .run = run};
    bool ok = true;
    for (uint32_t i = 0; ok && attribution->self && i < filter.node_count; i++)
        if (!filter.nodes || filter.nodes[filter.first_node + i])
            ok = add_node(&summer, filter.first_node + i, attribution, filter.tasks);
    for (size_t i = 0; ok && i < summer.tallies.count; i++)
        functions->list.items[i].error =
            llround(fmin(2 * sqrt(summer.tallies.items[i].variance), 0x1p62));
    array_sort(&functions->list, by_weight);
    hash_free(&summer.index);
    id_map_free(&summer.lines);
    free(summer.tallies.items);
    free(summer.on_node.items);
    free(summer.line_times.items);
    return ok;
}

void functions_free(struct functions *functions)
{
    free(functions->list.items);
    *functions = (struct functions){0};
}

const struct function_time *functions_hottest(const struct functions *functions)
{
    const struct function_time *hottest = NULL;
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct function_time *each = &functions->list.items[i];
        if (!each->is_other && each->self > (hottest ? hottest->self : 0))
            hottest = each;
    }
    return hottest;
}
