/* The calls that a process's program has under way. Frames of libraries, such as qsort's, and of
 * the simulator are unwound by their own tables, and left out. */
#ifndef SIM_NATIVE_BACKTRACE_H
#define SIM_NATIVE_BACKTRACE_H

#include "sim/native/fiber.h"
#include "sim/native/program.h"

#define BACKTRACE_DEPTH 200U

struct backtrace {
    uint32_t
        addresses[BACKTRACE_DEPTH]; /* in the program, innermost first; see instance_address() */
    uint32_t count;
    const char *gap; /* why its further callers are not known; NULL if it has none */
};

/* The unwind tables of the files that have been met. It starts as zeros. */
struct backtracer {
    ARRAY(struct loaded_file) files;
};

/* From a point at which that fiber is, or was stopped for good. */
void backtrace_take(struct backtrace *trace, struct backtracer *tracer,
                    const struct instance *instance, const struct fiber *fiber,
                    struct fiber_point point);

void backtracer_free(struct backtracer *tracer);

#endif
