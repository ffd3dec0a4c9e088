/* The table of stacks: its room in the region, and what the firmware tells of them. */
#include "registers.h"
#include "stacks_internal.h"
#include "tasks_internal.h"

#include <vpmt/stacks.h>

/* Of the bytes that a snapshot keeps. Fewer would not hold the frames of the monitor itself. */
#define LEAST_KEPT 256U
#define MOST_KEPT 4096U

static const struct vpmt_stack_calls calls = {vpmt_take_snapshot, vpmt_read_stack};

static void lay_out(vpmt_monitor *monitor)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    const struct vpmt_room room = vpmt_find_room(monitor);
    struct vpmt_stack_layout layout = {VPMT_THIS_CHIP, tasks ? tasks->layout.capacity : 1, 0, 0, 0};
    layout.snapshot = room.offset + (uint32_t)(sizeof(struct vpmt_stacks) +
                                               layout.capacity * sizeof(struct vpmt_stack));
    const uint32_t kept =
        layout.snapshot +
        (uint32_t)(sizeof(struct vpmt_snapshot) + layout.capacity * sizeof(struct vpmt_stack_copy));
    const uint32_t eighth = monitor->config.size / 8, limit = room.offset + room.size / 2;
    layout.end = kept + (eighth < MOST_KEPT ? eighth : MOST_KEPT);
    layout.end = (layout.end < limit ? layout.end : limit) & ~3U;
    if (layout.end < kept + LEAST_KEPT)
        return;
    layout.seal = vpmt_sum_of(&layout, sizeof layout / 4 - 1);
    vpmt_take_room(monitor, room, layout.end);
    vpmt_clear(monitor, room.offset, kept);
    vpmt_copy_words(vpmt_at(monitor, room.offset), &layout, sizeof layout / 4);
    monitor->directory[VPMT_SECTION_STACKS] = room.offset;
}

/* NULL if there is no section, or it has not outlived a reset. */
static struct vpmt_stacks *open_section(vpmt_monitor *monitor)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (stacks &&
        stacks->layout.seal != vpmt_sum_of(&stacks->layout, sizeof stacks->layout / 4 - 1))
        monitor->directory[VPMT_SECTION_STACKS] = 0;
    else if (stacks)
        vpmt_stack_calls = &calls;
    return vpmt_find_stacks(monitor);
}

/* The stacks from before a reset may be anything by now. Only their snapshot stays. */
void vpmt_stacks_open(vpmt_monitor *monitor, const void *bottom, const void *top)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    if (!monitor->directory[VPMT_SECTION_STACKS] && !monitor->reset_count)
        lay_out(monitor);
    struct vpmt_stacks *stacks = open_section(monitor);
    for (uint32_t number = 0; stacks && number < stacks->layout.capacity; number++)
        vpmt_forget_stack(stacks, number);
    vpmt_port_unlock(saved);
    vpmt_stack_give_main(monitor, 0, bottom, top);
}

void vpmt_stacks_keep(vpmt_monitor *monitor)
{
    if (open_section(monitor) && monitor->frozen == VPMT_FROZEN_BY_RESET)
        vpmt_take_snapshot_after_reset(monitor);
}

/* 0 for one that does not fit in the region's words. */
static uint32_t address_of(const volatile void *pointer)
{
    const uintptr_t address = (uintptr_t)pointer;
    return address == (uint32_t)address ? (uint32_t)address : 0;
}

void vpmt_stacks_describe(vpmt_monitor *monitor, const volatile void *current_at,
                          uint32_t pointer_offset, const char *saved)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (!stacks)
        return;
    struct vpmt_stack_kernel *kernel = &stacks->kernel;
    kernel->current_at = address_of(current_at);
    kernel->pointer_offset = pointer_offset;
    vpmt_copy_text((char *)kernel->saved, sizeof kernel->saved, saved);
    kernel->check = vpmt_sum_of(kernel, sizeof *kernel / 4 - 1);
}

static void give(vpmt_monitor *monitor, uint32_t number, const volatile void *pointer_at,
                 const void *bottom, const void *top)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (!stacks || number >= stacks->layout.capacity)
        return;
    struct vpmt_stack stack = {address_of(pointer_at), address_of(bottom), address_of(top) & ~3U,
                               0};
    stack.check = vpmt_sum_of(&stack, sizeof stack / 4 - 1);
    vpmt_copy_words(vpmt_stack_at(stacks, number), &stack, sizeof stack / 4);
}

void vpmt_stack_give(vpmt_monitor *monitor, uint32_t task, const volatile void *pointer_at,
                     const void *bottom, const void *top)
{
    if (task != VPMT_OTHER_TASKS)
        give(monitor, task, pointer_at, bottom, top);
}

void vpmt_stack_give_main(vpmt_monitor *monitor, const volatile void *pointer_at,
                          const void *bottom, const void *top)
{
    give(monitor, VPMT_MAIN_STACK, pointer_at, bottom, top);
}
