/* Tells the monitor where the stacks are, so that the collector can give each task's callers.
 *
 * From then on a freeze or a halt copies the innermost part of each stack into the region, and the
 * agent serves the rest. Neither reads anything outside the stacks that are given here.
 *
 * Firmware that calls none of this links none of it. Each call does nothing if `monitor` is NULL,
 * and is otherwise like those of <vpmt/monitor.h>. */
#ifndef VPMT_STACKS_H
#define VPMT_STACKS_H

#include <vpmt/monitor.h>
#include <vpmt/stack_table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it before vpmt_monitor_start() and vpmt_profile_open(), and after any vpmt_tasks_open(). It
 * takes an eighth of the region from the logs, up to 4 KB, and 36 bytes for each task.
 * The bounds are those of the main stack; both are NULL if that is given later. */
void vpmt_stacks_open(vpmt_monitor *monitor, const void *bottom, const void *top);

/* In place of vpmt_stacks_open(), for firmware that has kept a log across a reset and will run no
 * task. The stacks stay as they were given, so start-up must have cleared neither them nor the
 * words with their pointers. A reset that came with no warning then still gets a snapshot. */
void vpmt_stacks_keep(vpmt_monitor *monitor);

/* For a kernel: see struct vpmt_stack_kernel. `saved` is a string of enum vpmt_saved_item. */
void vpmt_stacks_describe(vpmt_monitor *monitor, const volatile void *current_at,
                          uint32_t pointer_offset, const char *saved);

/* Gives a task's stack, until vpmt_task_end(). It does nothing for VPMT_OTHER_TASKS. With NULL
 * bounds it takes the stack back. */
void vpmt_stack_give(vpmt_monitor *monitor, uint32_t task, const volatile void *pointer_at,
                     const void *bottom, const void *top);

/* The same for the main stack. `pointer_at` may be NULL; see struct vpmt_stack. */
void vpmt_stack_give_main(vpmt_monitor *monitor, const volatile void *pointer_at,
                          const void *bottom, const void *top);

/* The items of enum vpmt_saved_item, as parts of a string. */
#define VPMT_OTHER_WORD "\x40"
#define VPMT_RETURN_WORD "\x41"
#define VPMT_PC_WORD "\x42"
#define VPMT_EXC_RETURN_WORD "\x43"
#define VPMT_FPU_WORDS "\x44"
#define VPMT_EXCEPTION_FRAME "\x45"
#define VPMT_R4_TO_R7 "\x04\x05\x06\x07"
#define VPMT_R8_TO_R11 "\x08\x09\x0A\x0B"

#ifdef __cplusplus
}
#endif

#endif
