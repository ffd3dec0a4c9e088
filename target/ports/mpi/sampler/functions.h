/* Finds the function at an address in the unwind tables that are loaded with the code.
 *
 * This runs in signal handlers of other people's programs, so no library will do: libgcc's unwinder
 * takes locks and follows wrong tables into a crash, and libdw allocates, and would bring its own
 * zlib and liblzma into the process. */
#ifndef VPMT_MPI_FUNCTIONS_H
#define VPMT_MPI_FUNCTIONS_H

#include "bytes.h"

#include <link.h>

struct function {
    const struct link_map *module; /* NULL if the code is in none */
    uintptr_t start; /* 0 if the tables do not cover it, and then the rest means nothing */
    bool is_signal_return;
    struct bytes common, own; /* its instructions */
    uint64_t code_factor, data_factor, return_register;
};

/* Call it once, first. False if the C library cannot find code without a lock. */
bool functions_prepare(void);

struct function function_at(uintptr_t address);

#endif
