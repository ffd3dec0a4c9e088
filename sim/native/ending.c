#include "sim/native/ending.h"

#include <string.h>

/* NULL if memory runs out. */
static struct sim_stack *keep_stack(const struct node *node, const struct vpmt_process *process)
{
    struct backtrace trace;
    node_backtrace(&trace, node, process);
    const size_t size = trace.count * sizeof *trace.addresses;
    struct sim_stack *stack =
        arena_take(&node->world->memory, sizeof *stack + size, sizeof(void *));
    if (stack) {
        *stack = (struct sim_stack){NULL, process->task, trace.gap, trace.count};
        memcpy(stack->addresses, trace.addresses, size);
    }
    return stack;
}

static bool keep_stacks(struct sim_state *state, const struct node *node,
                        const struct vpmt_process *first)
{
    const struct sim_stack **link = &state->stacks;
    const struct vpmt_process *process = first;
    do {
        if (process == first || process->state != VPMT_PROCESS_SPARE) {
            struct sim_stack *stack = keep_stack(node, process);
            if (!stack)
                return false;
            *link = stack;
            link = &stack->next;
        }
        process = process->next;
    } while (process != first);
    return true;
}

bool ending_describe(struct sim_state *state, struct node *node)
{
    const struct vpmt_runtime *runtime = &node->runtime;
    const struct vpmt_process *process = runtime->current;
    *state = (struct sim_state){runtime->status == VPMT_FINISHED  ? SIM_FINISHED
                                : runtime->status == VPMT_HALTED  ? SIM_HALTED
                                : !process || runtime->is_running ? SIM_RUNNING
                                                                  : SIM_WAITING,
                                .program = node->instance.program->object};
    if (state->status == SIM_HALTED) {
        state->reason = runtime->reason;
        state->address = runtime->halt_address;
    }
    if (state->status == SIM_FINISHED || !process)
        return true;
    while (state->status == SIM_WAITING && process->state == VPMT_PROCESS_SPARE)
        process = process->next;
    if (state->status == SIM_RUNNING)
        node_end_profile(node);
    if (!keep_stacks(state, node, process))
        return false;
    if (state->status != SIM_HALTED)
        state->address = state->stacks->count ? state->stacks->addresses[0] : process->address;
    return true;
}

void ending_tell_monitor(const struct sim_state *state, vpmt_monitor *monitor)
{
    if (state->status == SIM_RUNNING && monitor && monitor->frozen == VPMT_FROZEN_BY_HOST) {
        monitor->halt.address = state->address;
        monitor->halt.check = vpmt_place_check(&monitor->halt);
    }
}
