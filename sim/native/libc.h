/* What a program gets in place of the C library's own functions: ones that act on its node alone,
 * and take simulated time. Each also works where no node is running, as in a destructor. */
#ifndef SIM_NATIVE_LIBC_H
#define SIM_NATIVE_LIBC_H

#include <stddef.h>

struct replacement {
    const char *name;
    void (*function)(void);
    const char *original_name; /* of a function that it calls through `original`, or NULL */
    void **original;
};

#define REPLACE(name, function)                                                                    \
    {                                                                                              \
#name, (void (*)(void))(function), NULL, NULL                                              \
    }

/* Each table ends with a row that has no name. */
extern const struct replacement libc_atexit[], libc_exit[], libc_heap[], libc_random[],
    libc_state[], libc_time[], libc_costed[];

/* A shared library has one set of globals for all nodes, so what it allocates belongs to none. But
 * it may free what a node has allocated. */
extern const struct replacement libc_heap_for_libraries[];

/* Runs the functions that the running node has given to atexit(). */
void libc_run_exit_functions(void);

#endif
