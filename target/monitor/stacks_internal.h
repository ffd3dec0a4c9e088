/* What the files for stacks share. */
#ifndef VPMT_MONITOR_STACKS_INTERNAL_H
#define VPMT_MONITOR_STACKS_INTERNAL_H

#include "internal.h"

#include <vpmt/stack_table.h>

/* NULL if there is no such section. */
static inline struct vpmt_stacks *vpmt_find_stacks(vpmt_monitor *monitor)
{
    const uint32_t section = monitor ? monitor->directory[VPMT_SECTION_STACKS] : 0;
    return section ? vpmt_draft(monitor, section) : 0;
}

static inline struct vpmt_stack *vpmt_stack_at(struct vpmt_stacks *stacks, uint32_t number)
{
    return (struct vpmt_stack *)(stacks + 1) + number;
}

static inline void vpmt_forget_stack(struct vpmt_stacks *stacks, uint32_t number)
{
    if (number < stacks->layout.capacity)
        vpmt_stack_at(stacks, number)->top = 0;
}

/* Those of struct vpmt_stack_calls. */
void vpmt_take_snapshot(vpmt_monitor *monitor, int was_frozen, uint32_t saved);
int vpmt_read_stack(vpmt_monitor *monitor, uint32_t number, uint32_t offset, uint8_t *bytes,
                    uint32_t count);

/* Takes one of the tasks that were switched out, unless there is one already. */
void vpmt_take_snapshot_after_reset(vpmt_monitor *monitor);

#endif
