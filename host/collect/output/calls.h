/* Turns the changes of a link log into steps in which every call shows, although the node's clock
 * may not have ticked during it, or since the call before. Where a lane would change twice at one
 * time, the second change and those that follow it come 1 ns later. Those that would then lie
 * beyond the run push the earlier ones back instead. */
#ifndef HOST_COLLECT_OUTPUT_CALLS_H
#define HOST_COLLECT_OUTPUT_CALLS_H

#include "host/trace/file/steps.h"

/* Set the first four fields, and clear the rest. */
struct call_steps {
    struct trace_writer *writer;
    uint32_t node;
    enum track track;
    int64_t duration;

    int64_t time;     /* of the latest change */
    uint32_t lanes;   /* that are on since */
    uint32_t changed; /* at that time */
    /* The steps before it that are not written yet, with room for one more time. */
    ARRAY(int64_t) starts;
    ARRAY(uint32_t) values;
    bool failed; /* for lack of memory */
};

/* Begins a stretch, in which those lanes are on at first. */
void call_steps_begin(struct call_steps *steps, int64_t time, uint32_t lanes);

/* Makes room for a step, and writes the others if `left` more changes could not push them back. */
bool call_steps_make_room(struct call_steps *steps, size_t left);

/* The time lies within the run. At most `left` changes follow in this stretch. */
static inline void call_steps_add(struct call_steps *steps, int64_t time, uint32_t lanes,
                                  size_t left)
{
    const uint32_t changed = lanes ^ steps->lanes;
    if (__builtin_expect(time <= steps->time, 0) && !(changed & steps->changed)) {
        steps->changed |= changed;
    } else if (steps->values.count % STEPS_AT_ONCE != 0 || call_steps_make_room(steps, left)) {
        steps->starts.items[steps->values.count] = steps->time;
        steps->values.items[steps->values.count++] = steps->lanes;
        steps->time = MAX(time, steps->time + 1);
        steps->changed = changed;
    }
    steps->lanes = lanes;
}

/* Ends the stretch, and writes it. */
void call_steps_end(struct call_steps *steps, int64_t time);

/* False if memory ran out. */
bool call_steps_free(struct call_steps *steps);

#endif
