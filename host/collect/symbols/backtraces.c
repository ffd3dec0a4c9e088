#include "host/collect/symbols/backtraces.h"

#include "host/collect/region/tasks.h"
#include "host/collect/symbols/unwinder.h"

#define NOT_ON_STACK "that call is not on the stack that was read"

/* A port's address of a call lies up to this far beyond ours. */
enum { CALL_SLACK = 3 };

struct namer {
    struct places *places;
    struct resolver *resolver;
    const struct region *region;
    const struct code *code;
    const struct raw_stacks *stacks; /* NULL if there is nothing to unwind */
    const char *lack;                /* why, or why a task has no stack among them */
    struct region_tasks tasks;       /* with a count of 0 if there are none */
};

static uint32_t name_chain(const struct namer *namer, struct call_chain chain)
{
    return stacks_name_chain(namer->places, namer->resolver, namer->region->image.path, chain);
}

static uint32_t name_address(const struct namer *namer, uint32_t address, const char *gap)
{
    return address ? name_chain(namer, (struct call_chain){&address, 1, gap}) : 0;
}

/* The frames from `first` on. If they are all VPMT's own, the address stands in for them. */
static uint32_t name_frames(const struct namer *namer, const struct backtrace *trace,
                            uint32_t first, uint32_t address)
{
    const uint32_t stack = name_chain(
        namer, (struct call_chain){trace->addresses + first, trace->count - first, trace->gap});
    return stack ? stack : name_address(namer, address, trace->gap ? trace->gap : NOT_ON_STACK);
}

/* Each of these three gives the trace's count if there is no such frame. */
static uint32_t find_address(const struct backtrace *trace, uint32_t first, uint32_t address)
{
    while (first < trace->count && (!address || address - trace->addresses[first] > CALL_SLACK))
        first++;
    return first;
}

static uint32_t find_interrupted(const struct backtrace *trace, uint32_t first)
{
    while (first < trace->count && !trace->was_interrupted[first])
        first++;
    return first;
}

/* The innermost that is no handler's. */
static uint32_t find_task_frame(const struct backtrace *trace, uint32_t stack)
{
    uint32_t first = 0;
    for (uint32_t i = 0; (i = find_interrupted(trace, i)) < trace->count; i++)
        first = i;
    return stack == VPMT_MAIN_STACK || (trace->count && trace->stacks[first] == stack)
               ? first
               : trace->count;
}

static uint32_t entry_of(const struct namer *namer, uint32_t number)
{
    return number != VPMT_MAIN_STACK && number < namer->tasks.head.count
               ? namer->tasks.records[number].entry
               : 0;
}

static uint32_t wait_address(const struct vpmt_task *task)
{
    const struct vpmt_task_wait *wait = task_standing_wait(task);
    return wait ? wait->address : 0;
}

/* A blocked task's stack begins at the call that waits, and must have that call in it. */
static uint32_t name_task(const struct namer *namer, const struct vpmt_task *task,
                          const struct backtrace *trace, uint32_t first)
{
    const bool is_blocked = task->state == VPMT_TASK_BLOCKED && task->kind != VPMT_TASK_JOB;
    if (is_blocked && task->wait.address)
        first = find_address(trace, first, task->wait.address);
    return name_frames(namer, trace, first, wait_address(task));
}

static uint32_t name_switched_out(const struct namer *namer, uint32_t number)
{
    const struct vpmt_task *task = &namer->tasks.records[number];
    struct backtrace trace;
    if (!namer->stacks || number == namer->stacks->running || !namer->stacks->items[number].top ||
        (namer->stacks->is_live && namer->region->header.frozen))
        return name_address(namer, wait_address(task), namer->lack);
    unwinder_trace_task(&trace, namer->code, namer->stacks, number, task->entry);
    return name_task(namer, task, &trace, 0);
}

/* That of the halt, of the instruction at which a probe found it, or of the node's first wait. */
static uint32_t node_address(const struct namer *namer)
{
    const struct region_header *header = &namer->region->header;
    if (header->halt.address || namer->tasks.head.count || !header->wait_count)
        return header->halt.address;
    return header->waits[0].place.address;
}

/* Leaves out what only reports the halt or the wait, and the handler in which the agent ran. */
static uint32_t find_node_frame(const struct namer *namer, const struct backtrace *trace)
{
    const struct region_header *header = &namer->region->header;
    const bool has_halted = header->status == VPMT_HALTED, is_live = namer->stacks->is_live;
    const uint32_t at_address = find_address(trace, 0, node_address(namer));
    const uint32_t interrupted = find_interrupted(trace, 0);
    if (at_address < trace->count || (is_live && header->frozen))
        return at_address;
    if (interrupted < trace->count)
        return !is_live && (has_halted || header->frozen == VPMT_FROZEN_BY_HOST) ? interrupted : 0;
    return has_halted && trace->gap && header->halt.address ? trace->count : 0;
}

static void set_task(const struct namer *namer, uint32_t number, uint32_t stack)
{
    if (stack)
        namer->places->stacks->failed |= !stack_list_set(&namer->places->tasks, number, stack);
}

static void name_running(const struct namer *namer)
{
    const struct vpmt_tasks *head = &namer->tasks.head;
    const uint32_t running = namer->stacks->running;
    struct backtrace trace;
    unwinder_trace_core(&trace, namer->code, namer->stacks, entry_of(namer, running));
    uint32_t first = find_node_frame(namer, &trace);
    namer->places->node = name_frames(namer, &trace, first, node_address(namer));

    /* A job has no stack of its own, and nor has a task that the firmware did not give one. */
    const uint32_t number = running == VPMT_MAIN_STACK ? head->current : running;
    if (number == VPMT_OTHER_TASKS || number >= head->count ||
        (number != running && namer->stacks->items[number].top))
        return;
    const bool has_halted =
        namer->region->header.status == VPMT_HALTED && number == head->current && !head->interrupt;
    first = MAX(first, find_task_frame(&trace, running));
    if (first == trace.count && running != VPMT_MAIN_STACK && !has_halted &&
        unwinder_trace_interrupted(&trace, namer->code, namer->stacks, entry_of(namer, running)))
        first = 0;
    set_task(namer, number,
             has_halted ? namer->places->node
                        : name_task(namer, &namer->tasks.records[number], &trace, first));
}

static const char *lack_of(const struct namer *namer)
{
    const struct region_header *header = &namer->region->header;
    if (namer->region->image.match == IMAGE_OTHER)
        return "the node runs another image or another build";
    if (namer->region->image.match == IMAGE_DOUBTFUL)
        return "nothing shows which image the node runs";
    if (!namer->region->image.path)
        return "there is no image; give --elf";
    if (!namer->code)
        return "VPMT cannot unwind this processor's stacks";
    if (namer->code->functions.count == 0)
        return "the image is stripped; give --elf the file as the linker wrote it";
    if (!header->stacks)
        return "the firmware keeps no stacks; see vpmt_stacks_open()";
    if (!header->frozen && !namer->stacks)
        return "the node was running, so it had kept no stacks";
    return "the node did not keep this stack";
}

void backtraces_name(struct places *places, struct resolver *resolver, const struct region *region)
{
    struct namer namer = {places, resolver, region, .stacks = region->raw_stacks};
    struct raw_stacks snapshot;
    namer.code = region->image.path ? resolver_code(resolver, region->image.path) : NULL;
    if (!namer.code || namer.code->functions.count == 0)
        namer.stacks = NULL;
    else if (!namer.stacks && region_read_snapshot(region, &snapshot))
        namer.stacks = &snapshot;
    namer.lack = lack_of(&namer);
    if (!region_read_tasks(region, &namer.tasks, &(uint32_t){0}))
        namer.tasks = (struct region_tasks){0};
    for (uint32_t number = 1; number < namer.tasks.head.count; number++)
        set_task(&namer, number, name_switched_out(&namer, number));
    if (namer.stacks && namer.stacks->core.registers.known)
        name_running(&namer);
    else
        places->node = name_address(&namer, node_address(&namer), namer.lack);
}
