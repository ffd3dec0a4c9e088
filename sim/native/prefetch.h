/* Each node's stack and logs are on pages of their own, which have long left the cache by the time
 * of its next turn. */
#ifndef SIM_NATIVE_PREFETCH_H
#define SIM_NATIVE_PREFETCH_H

#include "sim/native/fiber.h"

#include <vpmt/monitor.h>
#include <vpmt/task_table.h>

static inline __attribute__((always_inline)) void prefetch_turn(const struct fiber *fiber,
                                                                const vpmt_monitor *monitor)
{
    if (fiber)
        fiber_prefetch(fiber);
    if (!monitor)
        return;
    __builtin_prefetch((const void *)&monitor->frozen);
    __builtin_prefetch((const void *)&monitor->facts_check);
    for (size_t at = offsetof(struct vpmt_region, processor);
         at < offsetof(struct vpmt_region, first_bank.samples); at += CACHE_LINE)
        __builtin_prefetch((const char *)monitor + at);
    const char *tasks = (const char *)(monitor + 1); /* unless it has further logs */
    const char *first = tasks + sizeof(struct vpmt_tasks) + sizeof(struct vpmt_task);
    __builtin_prefetch(tasks);
    for (size_t at = 0; at < offsetof(struct vpmt_task, retried); at += CACHE_LINE)
        __builtin_prefetch(first + at);
}

#endif
