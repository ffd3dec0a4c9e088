/* Real MPI jobs, on this machine's shared memory. */
#ifndef TESTS_SUPPORT_MPI_H
#define TESTS_SUPPORT_MPI_H

struct mpi {
    const char *name, *c, *cxx, *fortran;
    const char *launcher[8]; /* up to the first NULL */
};

extern const struct mpi mpis[2];

#define for_each_mpi(mpi) for (const struct mpi *(mpi) = mpis; (mpi) < mpis + 2; (mpi)++)

/* Gives the job's exit code, and leaves what it printed in job.log. */
#define mpi_run(mpi, ranks, ...) mpi_run_list(mpi, ranks, (const char *[]){__VA_ARGS__, NULL})
int mpi_run_list(const struct mpi *mpi, const char *ranks, const char *const *command);

/* The same under vpmt-mpi. The trace is then in run.vpmt. */
#define mpi_record(mpi, ranks, ...) mpi_record_list(mpi, ranks, (const char *[]){__VA_ARGS__, NULL})
int mpi_record_list(const struct mpi *mpi, const char *ranks, const char *const *command);

/* Like scratch_enter(). It also lets mpirun run as root and on few cores, and keeps it local. */
int mpi_scratch_enter(void **state);

/* `source` is below the top of the source tree. */
void mpi_compile(const char *source, const char *program);

/* The number after the first "key": that follows `start`, which must be there. */
double figure_after(const char *json, const char *start, const char *key);

/* Between those words, the text has the place of the source's line with that comment. */
void assert_with_place(const char *source, const char *text, const char *before,
                       const char *comment, const char *after);

#endif
