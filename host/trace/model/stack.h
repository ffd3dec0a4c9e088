/* The stacks of a run. A stack is the number of its innermost frame, from 1, or 0 if nothing is
 * known. Each frame names its caller, and is kept once, so equal stacks have equal numbers. */
#ifndef HOST_TRACE_MODEL_STACK_H
#define HOST_TRACE_MODEL_STACK_H

#include "base/names.h"

/* No stack has more frames. */
#define STACK_MOST_FRAMES 1024U

/* Stored in files. */
enum frame_kind {
    FRAME_CALLED,
    FRAME_INLINED, /* into its caller */
    FRAME_ADDRESS, /* no image names it, so `function` is such as "0x1a2c" */
    FRAME_GAP,     /* the callers from here on are not known, and `function` says why */
};

struct stack_frame {
    enum frame_kind kind;
    const char *function;
    const char *file;       /* with no folder; empty if it is not known */
    uint32_t line;          /* or 0 */
    uint32_t function_line; /* where the function is defined, or 0 */
    uint32_t caller;        /* a stack with a lower number; 0 for the outermost, and for a gap */
    uint32_t depth;         /* from 1; stack_add() sets it */
};

/* It starts as zeros. */
struct stack_table {
    ARRAY(struct stack_frame) frames;
    struct hash_table index;
    bool failed; /* memory ran out; it stays set */
};

/* The stack that has this frame inside its caller. Its texts are kept in `texts`, which must be the
 * same for all of a table's frames. 0 if memory runs out, or the stack would be too deep. */
uint32_t stack_add(struct stack_table *table, struct names *texts, struct stack_frame frame);

/* The texts are shared, and nothing can be added to the copy. False if memory runs out. */
bool stack_table_copy(struct stack_table *copy, const struct stack_table *table);
void stack_table_free(struct stack_table *table);

/* NULL for stack 0, and for one that has only a gap left. */
static inline const struct stack_frame *stack_top(const struct stack_table *table, uint32_t stack)
{
    const struct stack_frame *frame = stack ? &table->frames.items[stack - 1] : NULL;
    return frame && frame->kind != FRAME_GAP ? frame : NULL;
}

/* Innermost first. */
#define for_each_frame(frame, table, stack)                                                        \
    for (const struct stack_frame *(frame) = stack_top(table, stack); (frame);                     \
         (frame) = stack_top(table, (frame)->caller))

/* Why the stack does not reach its task's first function; NULL if it does, or is 0. */
const char *stack_gap(const struct stack_table *table, uint32_t stack);

#endif
