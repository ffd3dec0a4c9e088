/* Jobs for two ranks that break the rules of MPI, and others that only look as if they might. The
 * arguments name the ones to run. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the mistakes are meant */

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, other;
static int *out, *in; /* on the heap, where nothing is known of their size */

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){first, second},
                           &type);
    MPI_Type_commit(&type);
    return type;
}

static void pass(int count, MPI_Datatype type)
{
    if (rank == 0)
        MPI_Send(out, count, type, 1, 3, WORLD); /* the typed send */
    else
        MPI_Recv(in, count, type, 0, 3, WORLD, IGNORE); /* the typed receive */
}

/* ---- Mistakes that MPI lets pass ---- */

static void kinds(void)
{
    if (rank == 0)
        MPI_Bcast(out, 0, MPI_INT, 0, WORLD); /* the broadcast */
    else
        MPI_Reduce(out, in, 0, MPI_INT, MPI_SUM, 0, WORLD); /* the reduction */
}

static void roots(void)
{
    MPI_Bcast(out, 0, MPI_INT, rank, WORLD);
}

static void operations(void)
{
    MPI_Allreduce(out, in, 1, MPI_INT, rank ? MPI_MAX : MPI_SUM, WORLD);
}

static void sizes(void)
{
    MPI_Gather(out, rank ? 1 : 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
}

static void counts(void)
{
    MPI_Gatherv(out, 1, MPI_INT, in, (int[]){1, 2}, (int[]){0, 1}, MPI_INT, 0, WORLD);
}

static void lonely(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy); /* the copy */
    if (rank == 0)
        MPI_Bcast(out, 0, MPI_INT, 0, copy);
}

static void forgotten(void)
{
    operations();
    for (int i = 0; i < 10000; i++)
        MPI_Bcast(out, 0, MPI_INT, 0, WORLD);
}

static void types(void)
{
    pass(2, rank ? MPI_FLOAT : MPI_INT);
}

static void structures(void)
{
    pass(2, rank ? pair_of(MPI_FLOAT, MPI_INT) : pair_of(MPI_INT, MPI_FLOAT));
}

static void overruns(void)
{
    int few[4] = {0};
    if (rank == 0)
        MPI_Send(few, 2, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(few + 1, 4, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void variables(void)
{
    static float ratio;
    MPI_Bcast(&ratio, 1, MPI_INT, 0, WORLD);
}

static void leaks(void)
{
    MPI_Request request;
    for (int i = 0; i < 2 && rank == 0; i++)
        MPI_Isend(out, 1, MPI_INT, 1, 5, WORLD, &request); /* the leak */
    for (int i = 0; i < 2 && rank == 1; i++)
        MPI_Recv(in, 1, MPI_INT, 0, 5, WORLD, IGNORE);
    if (rank == 0)
        MPI_Wait(&request, IGNORE);
}

static void head_on(void)
{
    MPI_Send(out, 1, MPI_INT, other, 4, WORLD); /* head on */
    MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 4, WORLD, IGNORE);
}

static void barred(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Isend(out, 1, MPI_INT, 1, 4, WORLD, &request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Barrier(WORLD); /* the bar */
    if (rank == 1)
        MPI_Recv(in, 1, MPI_INT, 0, 4, WORLD, IGNORE);
}

static void crossed(void)
{
    MPI_Comm comms[2];
    MPI_Comm_dup(WORLD, &comms[rank]);
    MPI_Comm_dup(WORLD, &comms[other]);
    MPI_Bcast(out, 1, MPI_INT, 0, comms[0]);
    MPI_Bcast(out, 1, MPI_INT, 0, comms[1]);
}

/* ---- Fatal ones ---- */

static void truncates(void)
{
    pass(rank ? 1 : 2, MPI_INT);
}

static void misses(void)
{
    if (rank == 1)
        MPI_Send(out, 1, MPI_INT, 2, 0, WORLD); /* no such rank */
    MPI_Barrier(WORLD);
}

static void locally(void)
{
    if (rank == 1)
        MPI_Comm_size(MPI_COMM_NULL, in); /* no such communicator */
    MPI_Barrier(WORLD);
}

static void vanishes(void)
{
    if (rank == 1)
        _Exit(3); /* the sudden exit */
    MPI_Barrier(WORLD);
}

static void late(void)
{
    MPI_Finalize();
    MPI_Barrier(WORLD); /* too late */
}

/* ---- Correct ones ---- */

static void exchanges(void)
{
    static char space[1024];
    MPI_Request requests[2];
    MPI_Sendrecv(out, 1, MPI_INT, other, 0, in, 1, MPI_INT, other, 0, WORLD, IGNORE);
    MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests);
    MPI_Send(out, 1, MPI_INT, other, 0, WORLD);
    MPI_Wait(requests, IGNORE);
    MPI_Isend(out, 1, MPI_INT, other, 1, WORLD, &requests[0]);
    MPI_Isend(out, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD, &requests[1]);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Recv(in, 1, MPI_INT, other, 1, WORLD, IGNORE);
    MPI_Wait(&requests[0], IGNORE);
    MPI_Buffer_attach(space, sizeof space);
    MPI_Bsend(out, 1, MPI_INT, other, 2, WORLD);
    MPI_Recv(in, 1, MPI_INT, other, 2, WORLD, IGNORE);
    MPI_Isend(out, 1, MPI_INT, other, 3, WORLD, requests);
    MPI_Request_free(requests);
    MPI_Recv(in, 1, MPI_INT, other, 3, WORLD, IGNORE);
    MPI_Irecv(in, 1, MPI_INT, other, 99, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, IGNORE);
}

static void layouts(void)
{
    MPI_Datatype strided, twice;
    MPI_Type_vector(2, 1, 3, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    pass(rank ? 2 : 1, rank ? MPI_INT : strided);
    MPI_Type_free(&strided);
    MPI_Type_contiguous(2, pair_of(MPI_INT, MPI_FLOAT), &twice);
    MPI_Type_commit(&twice);
    pass(rank ? 2 : 1, rank ? pair_of(MPI_INT, MPI_FLOAT) : twice);
    pass(rank ? 8 : 2, rank ? MPI_PACKED : MPI_INT);
    pass(1, rank ? pair_of(MPI_INT, MPI_FLOAT) : MPI_INT);
    struct {
        double x, y, z;
    } point = {0};
    MPI_Bcast(&point.x, 3, MPI_DOUBLE, 0, WORLD);
}

static void ignored_arguments(void)
{
    const int each[] = {1, 3}, at[] = {0, 1}, given[] = {1 + rank, 2 + rank}, wide[] = {0, 4};
    MPI_Gather(rank ? out : MPI_IN_PLACE, rank ? 2 : -1, rank ? MPI_INT : MPI_DATATYPE_NULL, in,
               rank ? 9 : 2, rank ? MPI_DOUBLE : MPI_INT, 0, WORLD);
    MPI_Scatterv(out, rank ? NULL : each, rank ? NULL : at, MPI_INT, in, each[rank], MPI_INT, 0,
                 WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, each, at, MPI_INT, WORLD);
    MPI_Alltoallv(out, given, wide, MPI_INT, in, given, wide, MPI_INT, WORLD);
    MPI_Reduce_scatter(out, in, each, MPI_INT, MPI_SUM, WORLD);
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 1, &inter);
    MPI_Bcast(out, 1, MPI_INT, rank ? 0 : MPI_ROOT, inter);
    MPI_Allgather(out, 1 + rank, MPI_INT, in, 1 + other, MPI_INT, inter);
    MPI_Comm_free(&inter);
}

/* An optimiser pushes these arguments, and may give the two blocks one place and one call. */
static void variables_that_fit(void)
{
    double given[16] = {0}, taken[16];
    MPI_Sendrecv(given, 16, MPI_DOUBLE, other, 0, taken, 16, MPI_DOUBLE, other, 0, WORLD, IGNORE);
    for (int turn = 0; turn < 2 + *out; turn++) {
        if (turn == *out) {
            int whole[4] = {0};
            MPI_Bcast(whole, 4, MPI_INT, 0, WORLD);
        } else {
            float real[4] = {0};
            MPI_Bcast(real, 4, MPI_FLOAT, 0, WORLD);
        }
    }
}

static int talk_at_the_end(MPI_Comm self, int key, void *value, void *context)
{
    (void)self, (void)key, (void)value, (void)context;
    return rank ? MPI_Recv(in, 1, MPI_INT, 0, 6, WORLD, IGNORE)
                : MPI_Send(out, 1, MPI_INT, 1, 6, WORLD);
}

static void callbacks(void)
{
    int key;
    MPI_Comm copy;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, talk_at_the_end, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_dup(WORLD, &copy);
    if (rank == 0)
        MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
    if (rank == 1)
        MPI_Recv(in, 1, MPI_INT, 0, 6, WORLD, IGNORE);
}

static void handlers(void)
{
    MPI_Errhandler before;
    MPI_Comm_get_errhandler(WORLD, &before);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int error = MPI_Send(out, 1, MPI_INT, 2, 0, WORLD);
    MPI_Error_class(error, &error);
    if (rank == 0)
        MPI_Bcast(out, 1, MPI_INT, 2, WORLD);
    MPI_Barrier(WORLD);
    MPI_Comm_set_errhandler(WORLD, before);
    if (before != MPI_ERRORS_ARE_FATAL || error != MPI_ERR_RANK)
        abort();
    MPI_Errhandler_free(&before);
}

/* MPICH has persistent collectives, which may be started in any order, and large counts. */
static void newer_calls(void)
{
#if MPI_VERSION >= 4
    MPI_Request requests[2];
    MPI_Allreduce_init(out, in, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[rank]);
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[other]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Isendrecv(out, 1, MPI_INT, other, 8, in, 1, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, requests);
    MPI_Wait(requests, IGNORE);
    if (rank == 0)
        MPI_Bcast_c(out, 1, MPI_INT, 0, WORLD);
    else
        MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
#endif
}

#define JOB(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {
        /* clang-format off */
        JOB(kinds), JOB(roots), JOB(operations), JOB(sizes), JOB(counts), JOB(lonely),
        JOB(forgotten), JOB(types), JOB(structures), JOB(overruns), JOB(variables), JOB(leaks),
        JOB(head_on), JOB(barred), JOB(truncates), JOB(misses), JOB(locally), JOB(late),
        JOB(crossed), JOB(vanishes), JOB(variables_that_fit),
        JOB(exchanges), JOB(layouts), JOB(ignored_arguments), JOB(callbacks), JOB(handlers),
        JOB(newer_calls),
        /* clang-format on */
    };
    if (strcmp(argv[1], "early") == 0)
        MPI_Comm_rank(WORLD, &rank); /* too early */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    out = calloc(64, sizeof *out);
    in = calloc(64, sizeof *in);
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof jobs / sizeof *jobs; j++)
            if (strcmp(argv[i], jobs[j].name) == 0)
                jobs[j].run();
    return MPI_Finalize();
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
