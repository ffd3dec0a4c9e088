/* How a program's own checks reach the recorder, if vpmt-mpi has loaded it. */
#ifndef VPMT_MPI_CHECKS_H
#define VPMT_MPI_CHECKS_H

#include <vpmt/node.h>

#define CHECKS_SYMBOL "vpmt_mpi_checks"

/* The preloaded library has it, and the recorder fills it in. Any thread may call them. */
struct checks {
    void (*_Atomic pass)(struct vpmt_point *point);
    void (*_Atomic expect)(const long *peers, size_t count, const char *file, unsigned line);
};

#endif
