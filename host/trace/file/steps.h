/* Gathers spans that follow one another, since the writer is quickest with many at once. */
#ifndef HOST_TRACE_FILE_STEPS_H
#define HOST_TRACE_FILE_STEPS_H

#include "host/trace/file/writer.h"

#define STEPS_AT_ONCE 512

/* The first begins at times[0], and the last ends at times[count]. */
struct steps {
    struct trace_writer *writer;
    uint32_t node;
    enum track track;
    size_t count;
    int64_t times[STEPS_AT_ONCE + 1];
    uint32_t values[STEPS_AT_ONCE];
};

/* Call it after the last, and before writing to the track in any other way. */
static inline void steps_write(struct steps *steps)
{
    trace_write_steps(steps->writer, steps->node, steps->track, steps->times, steps->values,
                      steps->count);
    steps->times[0] = steps->times[steps->count];
    steps->count = 0;
}

static inline void steps_add(struct steps *steps, int64_t end, uint32_t value)
{
    steps->values[steps->count++] = value;
    steps->times[steps->count] = end;
    if (steps->count == STEPS_AT_ONCE)
        steps_write(steps);
}

#endif
