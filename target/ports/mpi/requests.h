/* Which operation each request stands for, and the wrappers that have one operation. */
#ifndef VPMT_MPI_REQUESTS_H
#define VPMT_MPI_REQUESTS_H

#include "calls.h"

/* For a call that made a request, or failed to. Gives `result`. */
int request_add(struct operation *operation, const MPI_Request *request, int result);

/* The same, for a request that MPI_Start() will begin. */
int request_add_persistent(struct operation *operation, const MPI_Request *request, int result);

#define LIST(...) __VA_ARGS__

/* Each makes a whole wrapper. `plan` gives its operation, and `then` runs if the call succeeded. */
#define BLOCKING(name, plan, parameters, arguments, then)                                          \
    int MPI_##name(LIST parameters)                                                                \
    {                                                                                              \
        if (!ENTER())                                                                              \
            return PMPI_##name(LIST arguments);                                                    \
        struct operation *operation = operation_block(plan);                                       \
        const int result = INSIDE(PMPI_##name(LIST arguments));                                    \
        operation_end(operation, result, NULL);                                                    \
        if (result == MPI_SUCCESS)                                                                 \
            (then);                                                                                \
        return call_leave(result);                                                                 \
    }

#define IMMEDIATE(name, plan, parameters, arguments, then)                                         \
    int MPI_##name(LIST parameters, MPI_Request *request)                                          \
    {                                                                                              \
        if (!ENTER())                                                                              \
            return PMPI_##name(LIST arguments, request);                                           \
        struct operation *operation = operation_start(plan);                                       \
        const int result = INSIDE(PMPI_##name(LIST arguments, request));                           \
        if (result == MPI_SUCCESS)                                                                 \
            (then);                                                                                \
        return call_leave(request_add(operation, request, result));                                \
    }

#endif
