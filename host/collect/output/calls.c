#include "host/collect/output/calls.h"

#include <stdlib.h>

void call_steps_begin(struct call_steps *steps, int64_t time, uint32_t lanes)
{
    steps->time = MAX(time, steps->time);
    steps->lanes = lanes;
    steps->changed = 0;
}

static void write_steps(struct call_steps *steps)
{
    const size_t count = steps->values.count;
    if (count == 0)
        return;
    int64_t *starts = steps->starts.items;
    starts[count] = steps->time = MIN(steps->time, steps->duration);
    for (size_t i = count; i > 0 && starts[i - 1] >= starts[i]; i--)
        starts[i - 1] = starts[i] - 1;
    trace_write_steps(steps->writer, steps->node, steps->track, starts, steps->values.items, count);
    steps->values.count = 0;
}

bool call_steps_make_room(struct call_steps *steps, size_t left)
{
    /* The present change and the stretch's end may need 1 ns each as well. */
    if (steps->duration - steps->time >= (int64_t)left + 2)
        write_steps(steps);
    const size_t room = steps->values.count + STEPS_AT_ONCE;
    steps->failed = steps->failed || !array_reserve(&steps->starts, room + 1) ||
                    !array_reserve(&steps->values, room);
    return !steps->failed;
}

void call_steps_end(struct call_steps *steps, int64_t time)
{
    /* A call that has only just begun gets its 1 ns too. */
    time = MIN(time, steps->duration);
    if (time > steps->time || steps->changed & steps->lanes)
        call_steps_add(steps, time, 0, 0);
    write_steps(steps);
}

bool call_steps_free(struct call_steps *steps)
{
    free(steps->starts.items);
    free(steps->values.items);
    return !steps->failed;
}
