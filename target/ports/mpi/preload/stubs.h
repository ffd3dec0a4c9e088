/* The MPI functions as the program sees them. Each is one jump, so the wrapper has the program's
 * own return address. They know no MPI's types: each argument is passed on as a word. */
#ifndef VPMT_MPI_PRELOAD_STUBS_H
#define VPMT_MPI_PRELOAD_STUBS_H

#include "loader.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these are names and lists */
#define STUB(name, parameters, arguments)                                                          \
    int name parameters;                                                                           \
    static int find_##name parameters;                                                             \
    static int(*target_##name) parameters = find_##name;                                           \
    static int find_##name parameters                                                              \
    {                                                                                              \
        __atomic_store_n(&target_##name, loader_find(#name), __ATOMIC_RELEASE);                    \
        return target_##name arguments;                                                            \
    }                                                                                              \
    int name parameters                                                                            \
    {                                                                                              \
        return target_##name arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Fortran's bindings call the second. */
#define STUBS(name, parameters, arguments)                                                         \
    STUB(MPI_##name, parameters, arguments) STUB(PMPI_##name, parameters, arguments)

#endif
