#include "thread.h"

#include <stddef.h>
#include <sys/param.h>
#include <vpmt/profile.h>

/* A long system call has only one sample. It goes in as several, since the profile's error is
 * judged by the heaviest. */
#define LONGEST_SAMPLE 6000000U
#define MOST_PARTS 1000U

void thread_keep(struct sampled_thread *thread, enum vpmt_stack_kind kind, uint32_t wait_number,
                 uint64_t now)
{
    struct vpmt_rank_stack *draft = &thread->draft;
    draft->time = (struct vpmt_wide){(uint32_t)now, (uint32_t)(now >> 32)};
    draft->wait_number = wait_number;
    draft->seal = vpmt_sum(draft, offsetof(struct vpmt_rank_stack, seal) / 4);
    thread->stacks->latest[kind] = *draft;
}

/* Entry 0 is both the caller of the outermost frame, and all that finds no room. */
void thread_count(struct sampled_thread *thread, uint64_t length, uint64_t now)
{
    if (!vpmt_profile_is_on(thread->monitor))
        return;
    uint32_t entry = 0;
    for (uint32_t i = thread->draft.count; i-- > 0;)
        if (!(entry = vpmt_profile_find(thread->monitor, 0, thread->draft.codes[i], entry)))
            break;
    const uint64_t parts = MIN(length / LONGEST_SAMPLE + 1, MOST_PARTS);
    const uint32_t weight = (uint32_t)MIN(length / parts / 1000 + 1, UINT32_MAX);
    for (uint64_t i = 0; i < parts; i++)
        vpmt_profile_count(thread->monitor, entry, weight, now);
}
