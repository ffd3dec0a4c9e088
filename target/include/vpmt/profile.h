/* A profile in fixed memory: samples of where each task runs, added up in the region.
 *
 * Firmware that calls none of this links none of it. Each call does nothing if `monitor` is NULL,
 * and is otherwise like those of <vpmt/monitor.h>. */
#ifndef VPMT_PROFILE_H
#define VPMT_PROFILE_H

#include <vpmt/monitor.h>
#include <vpmt/profile_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it before vpmt_monitor_start(), and after any vpmt_tasks_open(). It takes up to a third of
 * the region from the logs. */
void vpmt_profile_open(vpmt_monitor *monitor, enum vpmt_profile_kind kind);

/* Call it from a timer's interrupt, with the registers of the code that it has interrupted, and set
 * the timer again with vpmt_profile_jitter(). The sample counts for the task or the interrupt that
 * has the processor, so this handler must not be one of those. On an idle processor it is dropped.
 */
void vpmt_profile_sample(vpmt_monitor *monitor, uint32_t pc, uint32_t link_register);

/* A sample for that task and address, whatever has the processor now. */
void vpmt_profile_sample_task(vpmt_monitor *monitor, uint32_t task, uint32_t address);

/* The two halves of a sample, for a port that knows more than the registers. Call both under one
 * hold of the lock, and only if vpmt_profile_is_on().
 *
 * The first gives the entry of a task at an address, or `task` if there is no room. For a whole
 * stack, call it for each frame from the outermost, whose `caller` is `task`. The second adds to an
 * entry a sample that was taken at that time and stands for `weight` of running, in any unit. */
int vpmt_profile_is_on(vpmt_monitor *monitor);
uint32_t vpmt_profile_find(vpmt_monitor *monitor, uint32_t task, uint32_t address, uint32_t caller);
void vpmt_profile_count(vpmt_monitor *monitor, uint32_t entry, uint32_t weight, uint64_t time);

/* With whole stacks: that much of the entry's weight was followed by a wait for a peer that was not
 * ready, and so held nothing up. */
void vpmt_profile_note_slack(vpmt_monitor *monitor, uint32_t entry, uint32_t weight);

/* From a half to one and a half of `period`, at random, so that no code can keep in step with the
 * samples. `state` may begin as any number. */
static inline uint32_t vpmt_profile_jitter(uint32_t *state, uint32_t period)
{
    *state = *state * 1664525U + 1013904223U;
    const uint32_t fraction = *state >> 16;
    return period / 2 + (period >> 16) * fraction + ((period & 0xFFFF) * fraction >> 16) + 1;
}

#ifdef __cplusplus
}
#endif

#endif
