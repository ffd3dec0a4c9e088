/* Records a fatal MPI error. A handler stands in for MPI_ERRORS_ARE_FATAL, where the program cannot
 * see it, and passes the error on. */
#ifndef VPMT_MPI_WRAPPERS_ERRORS_H
#define VPMT_MPI_WRAPPERS_ERRORS_H

#include "call.h"

/* Call it once, before any communicator is made. */
void errors_watch(void);
void errors_watch_window(MPI_Win window);

/* The handler to set in place of that one. */
MPI_Errhandler errors_replace(enum vpmt_communicator_kind kind, MPI_Errhandler handler);

/* For a handler that the program is about to be given. */
void errors_hide_on_communicator(MPI_Comm comm, MPI_Errhandler *handler);
void errors_hide_on_window(MPI_Win window, MPI_Errhandler *handler);
void errors_hide_on_file(MPI_File file, MPI_Errhandler *handler);

/* While the recorder asks about a handle that may not be valid, so that the program's own call is
 * the one to fail. */
void errors_ignore(bool are_ignored);

#endif
