/* MPI ends a program that calls it before MPI_Init() or after MPI_Finalize(), when there is no log
 * or it is off. */
#ifndef VPMT_MPI_WRAPPERS_UNTIMELY_H
#define VPMT_MPI_WRAPPERS_UNTIMELY_H

/* Records the rank's end, if the call is such a one. */
void untimely_check(const char *name, const void *return_address);

/* With a session, a program may call MPI at any time. */
void untimely_allow(void);

#endif
