/* What the name of a state or a call says, if it is that of an MPI function. */
#ifndef HOST_TRACE_MODEL_MPI_NAMES_H
#define HOST_TRACE_MODEL_MPI_NAMES_H

#include "host/trace/model/run.h"

/* It returns at once whatever it finds, as MPI_Test() does. */
bool mpi_name_is_of_poll(const char *name);

/* The function that a processor span's value stands for, in a recorded MPI job; or NULL. */
const char *mpi_name_of_span(const struct run *run, uint32_t value);

#endif
