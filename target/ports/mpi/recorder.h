/* What the preloaded library asks of the recorder, which it loads once it knows the program's MPI.
 */
#ifndef VPMT_MPI_RECORDER_H
#define VPMT_MPI_RECORDER_H

#include "notes.h"

#include <stdbool.h>

#define RECORDER_SYMBOL "vpmt_recorder"

struct recorder {
    /* Call it first, with the handle of the MPI library. */
    void (*attach)(void *mpi);
    /* The wrapper of a function such as "MPI_Send", or NULL. */
    void *(*find_wrapper)(const char *name);
    bool (*has_log)(void);
    note_function *note;
    void (*note_exit)(const void *return_address); /* of _exit() */
};

#endif
