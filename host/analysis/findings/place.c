#include "host/analysis/findings/place.h"

#include <stdlib.h>
#include <string.h>

/* A recursion by way of more calls than this is not folded. */
enum { LONGEST_RECURSION = 8 };

/* The frames that a deep stack keeps at each end. */
enum { INNER_FRAMES = 3, OUTER_FRAMES = 2 };

struct phrase source_text(const char *file, uint32_t line)
{
    return *file && line ? phrase("%s:%u", file, line) : phrase("%s", file);
}

static bool is_at(const struct stack_frame *frame, const char *source)
{
    if (frame->kind == FRAME_ADDRESS || !*frame->file)
        return strcmp(frame->function, source) == 0;
    const size_t length = strlen(frame->file);
    return length > 0 && strncmp(source, frame->file, length) == 0 && source[length] == ':' &&
           strtoul(source + length + 1, NULL, 10) == frame->line;
}

/* All of it, if no frame is at that line. */
static uint32_t stack_from(const struct stack_table *stacks, uint32_t whole, const char *source)
{
    uint32_t stack = whole;
    for_each_frame (frame, stacks, whole) {
        if (is_at(frame, source))
            return stack;
        stack = frame->caller;
    }
    return stack_top(stacks, whole) ? whole : 0;
}

enum task_status status_of_task(const struct run *run, struct task_ref ref)
{
    static const enum task_status statuses[] = {
        [NODE_MISSING] = TASK_UNKNOWN, [NODE_FINISHED] = TASK_FINISHED,
        [NODE_RUNNING] = TASK_RUNNING, [NODE_BLOCKED] = TASK_BLOCKED,
        [NODE_HALTED] = TASK_HALTED,
    };
    return ref.task == NET_NONE ? statuses[run->nodes.items[ref.node].status]
                                : run_task(run, ref)->status;
}

struct task_place place_of_task(const struct run *run, struct task_ref ref)
{
    const struct run_node *node = &run->nodes.items[ref.node];
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    const bool is_whole_node = ref.task == NET_NONE;
    struct task_place place = {"", is_whole_node ? node->stack : run_task(run, ref)->stack};
    if (waits.count > 0 &&
        (is_whole_node ? node->status == NODE_BLOCKED : status_of_task(run, ref) != TASK_HALTED)) {
        const struct run_wait *last = &waits.items[waits.count - 1];
        place.source = last->source;
        if (last->process != waits.items->process) /* one stack cannot be of them all */
            place.stack = 0;
        else if (is_whole_node)
            place.stack = run_node_stack(run, ref.node);
    } else if (is_whole_node || ref.task == run_task_at_work(run, ref.node)) {
        place.source = node->source;
    }
    place.stack = stack_from(&run->lists.stacks, place.stack, place.source);
    return place;
}

/* What calls it is the start-up code. */
static bool is_main(const struct stack_frame *frame)
{
    return strcmp(frame->function, "main") == 0;
}

bool place_has_callers(const struct run *run, struct task_place place)
{
    const struct stack_frame *top = stack_top(&run->lists.stacks, place.stack);
    return top && !is_main(top) && stack_top(&run->lists.stacks, top->caller);
}

const char *place_gap(const struct run *run, struct task_place place)
{
    for_each_frame (frame, &run->lists.stacks, place.stack)
        if (is_main(frame))
            return NULL;
    return stack_gap(&run->lists.stacks, place.stack);
}

/* A run keeps each text once. */
static bool is_same_call(const struct stack_frame *a, const struct stack_frame *b)
{
    return a->function == b->function && a->file == b->file && a->line == b->line;
}

void stack_fold(struct folded_stack *folded, const struct run *run, uint32_t stack)
{
    folded->count = 0;
    for_each_frame (frame, &run->lists.stacks, stack) {
        size_t same = folded->count - MIN(folded->count, LONGEST_RECURSION);
        while (same < folded->count && !is_same_call(folded->items[same].frame, frame))
            same++;
        if (same < folded->count)
            folded->items[same].count++;
        else
            folded->items[folded->count++] = (struct folded_frame){frame, 1};
    }
}

static void word_call(struct buffer *text, struct folded_frame call, bool gives_line)
{
    buffer_add_text(text, call.frame->function);
    if (gives_line && *call.frame->file)
        buffer_printf(text, " at %s", source_text(call.frame->file, call.frame->line).text);
    buffer_add_text(text, call.count > 1 ? " recursively" : "");
}

/* "a, from b at b.c:2, through 7 more, from y at y.c:3, from z at z.c:4" */
static void word_calls(struct buffer *text, const struct folded_stack *calls, bool is_at_first,
                       const struct stack_frame *kept)
{
    const bool is_deep = calls->count > INNER_FRAMES + 1 + OUTER_FRAMES;
    size_t left_out = 0;
    word_call(text, calls->items[0], !is_at_first);
    for (size_t i = 1; i < calls->count; i++) {
        if (is_deep && i >= INNER_FRAMES && i + OUTER_FRAMES < calls->count &&
            !(kept && is_same_call(calls->items[i].frame, kept))) {
            left_out++;
            continue;
        }
        if (left_out > 0)
            buffer_printf(text, ", through %zu more", left_out);
        left_out = 0;
        buffer_add_text(text, ", from ");
        word_call(text, calls->items[i], true);
    }
}

void word_place(struct buffer *text, const struct run *run, struct task_place place, uint32_t kept)
{
    const struct stack_frame *top = stack_top(&run->lists.stacks, place.stack);
    struct phrase own = {""};
    if (top)
        own = top->kind == FRAME_ADDRESS ? phrase("%s", top->function)
                                         : source_text(top->file, top->line);
    const char *source = *place.source ? place.source : own.text;
    if (*source)
        buffer_printf(text, " at %s", source);
    if (!top)
        return;
    struct folded_stack calls;
    stack_fold(&calls, run, place.stack);
    for (size_t i = 0; i < calls.count; i++)
        if (is_main(calls.items[i].frame))
            calls.count = i + 1;
    const bool is_at_top = *source && (strcmp(source, own.text) == 0 || is_at(top, source));
    const bool has_gap = place_gap(run, place);
    if (!place_has_callers(run, place) && is_at_top && (!has_gap || top->kind == FRAME_ADDRESS))
        return; /* the line says it all */
    const bool is_named = is_at_top && top->kind != FRAME_ADDRESS && !*top->file && *place.source &&
                          calls.count > 1 && calls.items->count == 1;
    if (is_named) /* the source is its function */
        memmove(calls.items, calls.items + 1, --calls.count * sizeof *calls.items);
    buffer_add_text(text, is_named ? " (from " : " (in ");
    word_calls(text, &calls, is_at_top && !is_named, stack_top(&run->lists.stacks, kept));
    buffer_add_text(text, has_gap ? ", from unknown callers)" : ")");
}
