/* Prints a line for the user. */
#ifndef VPMT_MPI_SAY_H
#define VPMT_MPI_SAY_H

#include <stdio.h>
#include <unistd.h>

#define say(format, ...) dprintf(STDERR_FILENO, "vpmt-mpi: " format "\n", ##__VA_ARGS__)

#endif
