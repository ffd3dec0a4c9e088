/* Where a task stopped, and the calls that led there. */
#ifndef HOST_ANALYSIS_FINDINGS_PLACE_H
#define HOST_ANALYSIS_FINDINGS_PLACE_H

#include "base/buffer.h"
#include "base/text.h"
#include "host/trace/model/run.h"

struct task_place {
    const char *source; /* as its wait or its halt gives it; or empty */
    uint32_t stack;     /* from that line outwards, so without a kernel's frames; or 0 */
};

/* With NET_NONE for the task, each gives that of its node. */
enum task_status status_of_task(const struct run *run, struct task_ref ref);
struct task_place place_of_task(const struct run *run, struct task_ref ref);

bool place_has_callers(const struct run *run, struct task_place place);

/* Why not all of its callers are known; NULL if they are, or if it has no stack. */
const char *place_gap(const struct run *run, struct task_place place);

/* " at comm.c:5 (in send, from exchange at comm.c:17, from vpmt_main at main.c:22)", or nothing if
 * nothing is known. A deep stack loses its middle, but for the frame `kept`, which may be 0. */
void word_place(struct buffer *text, const struct run *run, struct task_place place, uint32_t kept);

/* "comm.c:5", "comm.c" or empty. */
struct phrase source_text(const char *file, uint32_t line);

/* A stack in which a recursion has each of its calls once, innermost first. */
struct folded_stack {
    struct folded_frame {
        const struct stack_frame *frame;
        uint32_t count;
    } items[STACK_MOST_FRAMES];
    size_t count;
};

void stack_fold(struct folded_stack *folded, const struct run *run, uint32_t stack);

#endif
