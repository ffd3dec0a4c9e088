/* The environment through which vpmt-mpi instructs the library that it preloads. */
#ifndef VPMT_MPI_LAUNCH_H
#define VPMT_MPI_LAUNCH_H

#define LAUNCH_FOLDER "VPMT_MPI_FOLDER"   /* an absolute path */
#define LAUNCH_RESERVE "VPMT_MPI_RESERVE" /* bytes */
#define LAUNCH_PROCESS "VPMT_MPI_PROCESS" /* the id of the process that vpmt-mpi became */
#define LAUNCH_PROFILE "VPMT_MPI_PROFILE" /* 1 or 0 */
#define LAUNCH_COUNTERS                                                                            \
    "VPMT_MPI_COUNTERS" /* for each "NAME TYPE CONFIG ", as perf_event has them */

/* For tests: the name of a host that is not real, and how many ns its clock is ahead. */
#define LAUNCH_FAKE_HOST "VPMT_MPI_FAKE_HOST"
#define LAUNCH_FAKE_OFFSET "VPMT_MPI_FAKE_OFFSET"

#define LAUNCH_LEAST_RESERVE 65536U
#define LAUNCH_LEAST_PROFILE_RESERVE 1048576U
#define LAUNCH_MOST_COUNTERS 16U

#endif
