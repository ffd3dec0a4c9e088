/* The log runs from the return of MPI_Init() until every rank is in MPI_Finalize(). At those two
 * moments, and no others, the ranks talk among themselves, on a communicator of their own. */
#ifndef VPMT_MPI_WRAPPERS_JOB_H
#define VPMT_MPI_WRAPPERS_JOB_H

void job_prepare(void);
void job_begin(void);
void job_finalize(const void *return_address, const void *frame);
void job_abort(int code);

/* For MPI_Pcontrol(). */
void job_control(int level);

#endif
