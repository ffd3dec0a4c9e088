/* MPI jobs with known behaviour, for four ranks. The first argument names one. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/node.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, next, previous;
static char out[1 << 17], in[8][1 << 17];

static void work(int ms)
{
    usleep((useconds_t)ms * 1000);
}

static void send(int bytes, int to, int tag, MPI_Comm comm)
{
    MPI_Send(out, bytes, MPI_CHAR, to, tag, comm);
}

static void receive(int from, int tag, MPI_Comm comm)
{
    MPI_Recv(in[0], sizeof in[0], MPI_CHAR, from, tag, comm, IGNORE); /* the receive */
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall */
static void post(int slot, int from, int tag, MPI_Request *requests)
{
    MPI_Irecv(in[slot], sizeof in[slot], MPI_CHAR, from, tag, WORLD, &requests[slot]);
}

static void barrier(void)
{
    MPI_Barrier(WORLD); /* the barrier */
}

/* It says how long it really worked, since a busy machine oversleeps. */
static void imbalance(void)
{
    double worked = 0;
    for (int round = 0; round < 3; round++) {
        vpmt_phase("work");
        const double start = MPI_Wtime();
        work(30 * (rank + 1));
        worked += MPI_Wtime() - start;
        vpmt_phase(NULL);
        barrier();
    }
    vpmt_mark("done");
    vpmt_counter("worked", (long)(worked * 1e9));
}

static void late_sender(void)
{
    if (rank == 0) {
        work(300);
        send(8, 1, 0, WORLD);
    } else if (rank == 1) {
        receive(0, 0, WORLD);
    }
}

static void late_for_wait(void)
{
    MPI_Request request;
    if (rank == 0) {
        work(300);
        send(8, 1, 0, WORLD);
    } else if (rank == 1) {
        post(0, 0, 0, &request);
        MPI_Wait(&request, IGNORE);
    }
}

static void late_for_exchange(void)
{
    work(rank == 0 ? 300 : 0);
    if (rank < 2)
        MPI_Sendrecv(out, 8, MPI_CHAR, !rank, 0, in[0], 8, MPI_CHAR, !rank, 0, WORLD, IGNORE);
}

/* ---- Every message of a stream has its own size, so a wrong pairing shows. ---- */

static void complete_in_form(int form, MPI_Request *requests)
{
    int flag = 0, index, count, indices[3], done = 0;
    while (done < 3) {
        count = 1;
        if (form == 0)
            MPI_Wait(&requests[2 - done], IGNORE);
        else if (form == 1)
            MPI_Waitall(count = 3, requests, MPI_STATUSES_IGNORE);
        else if (form == 2)
            MPI_Waitany(3, requests, &index, IGNORE);
        else if (form == 3)
            MPI_Waitsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
        else if (form == 4)
            MPI_Test(&requests[2 - done], &count, IGNORE);
        else if (form == 5)
            MPI_Testall(3, requests, &flag, MPI_STATUSES_IGNORE), count = 3 * flag;
        else if (form == 6)
            MPI_Testany(3, requests, &index, &count, IGNORE);
        else
            MPI_Testsome(3, requests, &count, indices, MPI_STATUSES_IGNORE);
        done += count;
    }
}

/* 24 messages from each rank. */
static void use_requests(void)
{
    MPI_Request receives[3], sends[3];
    for (int form = 0; form < 8; form++) {
        post(0, MPI_ANY_SOURCE, MPI_ANY_TAG, receives);
        post(1, previous, 1, receives);
        post(2, previous, MPI_ANY_TAG, receives);
        MPI_Isend(out, 100000 + form, MPI_CHAR, next, 1, WORLD, &sends[0]);
        MPI_Isend(out, 10 + form, MPI_CHAR, next, 1, WORLD, &sends[1]);
        MPI_Isend(out, 20 + form, MPI_CHAR, next, 1, WORLD, &sends[2]);
        complete_in_form(form, receives);
        complete_in_form(form, sends);
    }
}

/* 10 messages. */
static void use_oddities(void)
{
    MPI_Request requests[3];
    post(0, previous, 7, requests);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], IGNORE);
    barrier();
    send(1, next, 7, WORLD);
    send(2, next, 8, WORLD);
    receive(previous, 8, WORLD);
    receive(previous, 7, WORLD);

    send(3, MPI_PROC_NULL, 0, WORLD);
    receive(MPI_PROC_NULL, 0, WORLD);
    post(0, MPI_PROC_NULL, 0, requests);
    MPI_Wait(&requests[0], IGNORE);

    MPI_Recv_init(in[0], 99, MPI_CHAR, MPI_ANY_SOURCE, 9, WORLD, &requests[0]);
    MPI_Ssend_init(out, 4, MPI_CHAR, next, 9, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Wait(&requests[0], IGNORE); /* it is inactive */
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Message message;
    MPI_Isend(out, 5, MPI_CHAR, next, 10, WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    send(6, next, 10, WORLD);
    MPI_Mprobe(previous, 10, WORLD, &message, IGNORE);
    MPI_Probe(previous, 10, WORLD, IGNORE);
    receive(previous, 10, WORLD);
    MPI_Mrecv(in[0], 99, MPI_CHAR, &message, IGNORE);

    MPI_Sendrecv(out, 7, MPI_CHAR, next, 11, in[0], 99, MPI_CHAR, previous, 11, WORLD, IGNORE);
    MPI_Sendrecv(out, 8, MPI_CHAR, rank, 11, in[0], 99, MPI_CHAR, rank, 11, WORLD, IGNORE);
    MPI_Sendrecv_replace(in[0], 9, MPI_CHAR, next, 11, MPI_ANY_SOURCE, 11, WORLD, IGNORE);
}

/* 4 messages, with one tag, received in the other order. */
static void use_communicators(void)
{
    MPI_Comm half, copies[2], across;
    MPI_Request request;
    MPI_Comm_split(WORLD, rank % 2, -rank, &half);
    MPI_Comm_dup(half, &copies[0]);
    MPI_Comm_idup(half, &copies[1], &request);
    MPI_Wait(&request, IGNORE);
    MPI_Intercomm_create(half, 0, WORLD, rank % 2 ? 2 : 3, 99, &across);
    const int other = rank / 2;
    send(1, other, 0, half);
    send(2, other, 0, copies[0]);
    send(3, other, 0, copies[1]);
    send(4, 1 - other, 0, across);
    receive(MPI_ANY_SOURCE, 0, across);
    receive(other, 0, copies[1]);
    receive(MPI_ANY_SOURCE, 0, copies[0]);
    receive(other, 0, half);
    MPI_Iallreduce(out, in[0], 5, MPI_INT, MPI_SUM, half, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Comm_free(&across);
    MPI_Comm_free(&half);
}

static void pairs(void)
{
    use_requests();
    use_oddities();
    use_communicators();
}

static void stream(int tag, int count)
{
    char buffers[2][256];
    MPI_Request requests[2];
    for (int i = 0; i < count; i += 2) {
        MPI_Irecv(buffers[0], 256, MPI_CHAR, previous, tag, WORLD, &requests[0]);
        MPI_Irecv(buffers[1], 256, MPI_CHAR, previous, tag, WORLD, &requests[1]);
        send(i % 251, next, tag, WORLD);
        send((i + 1) % 251, next, tag, WORLD);
        MPI_Wait(&requests[1], IGNORE);
        MPI_Wait(&requests[0], IGNORE);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void long_run(void)
{
    stream(0, 6000);
    for (int i = 0; i < 7 * rank; i++) /* so that the rings begin at different messages */
        vpmt_mark("filler");
}

/* Rank 0 uses up the counts, and then sends more than the ring holds with one further tag. */
static void many_tags(void)
{
    enum { COUNTED = 1 << 19 };
    for (int i = 0; i < COUNTED + 2000; i++) {
        const int tag = i < COUNTED ? i : COUNTED;
        if (rank == 0)
            send(i % 50, 1, tag, WORLD);
        else
            receive(0, tag, WORLD);
    }
}

static void *stream_in_thread(void *tag)
{
    stream((int)(size_t)tag, 200);
    return NULL;
}

static void threads(void)
{
    pthread_t started[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&started[i], NULL, stream_in_thread, (void *)i);
    for (size_t i = 0; i < 3; i++)
        pthread_join(started[i], NULL);
}

/* ---- Bad ends ---- */

/* Leaves this rank's process id, for the test to kill. */
static void announce(void)
{
    barrier();
    char name[16];
    snprintf(name, sizeof name, "pid%d", rank);
    FILE *file = fopen(name, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
        abort();
}

static void cycle(void)
{
    announce();
    receive(next, 0, WORLD);
}

static void absent(void)
{
    announce();
    if (rank == 3)
        receive(0, 0, WORLD);
    barrier();
}

static void wrong_tag(void)
{
    announce();
    if (rank == 0)
        MPI_Ssend(out, 1, MPI_CHAR, 1, 1, WORLD);
    if (rank == 1)
        receive(0, 2, WORLD);
}

static void spins(void)
{
    announce();
    while (rank == 2)
        work(1000);
    barrier();
}

static void end_rank_2(void (*end)(void))
{
    barrier();
    work(rank == 2 ? 100 : 0);
    if (rank == 2)
        end();
    barrier();
}

static void call_abort(void)
{
    MPI_Abort(WORLD, 7); /* the abort */
}

static void crash(void)
{
    static int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference): the crash */
}

static void leave(void)
{
    exit(0); /* the exit */
}

static void cut_log(void)
{
    if (truncate("logs/vpmt-rank-1.bin", 0) != 0)
        abort();
}

static void lose_log(void)
{
    if (rank == 1)
        cut_log();
    stream(0, 10);
}

/* MPI calls this within a call, which then ends with the monitor's periodic work overdue. */
/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the type */
static void cut_and_work(void *a, void *b, int *count, MPI_Datatype *type)
{
    (void)a, (void)b, (void)count, (void)type;
    cut_log();
    work(100);
}

static void lose_log_in_a_call(void)
{
    MPI_Op cut;
    MPI_Op_create(cut_and_work, 1, &cut);
    MPI_Allreduce(out, in[0], 1, MPI_CHAR, cut, WORLD);
    MPI_Op_free(&cut);
    stream(0, 10);
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void), (*end)(void);
    } jobs[] = {
        {"imbalance", imbalance, NULL}, {"late", late_sender, NULL},
        {"pairs", pairs, NULL},         {"long", long_run, NULL},
        {"threads", threads, NULL},     {"cycle", cycle, NULL},
        {"absent", absent, NULL},       {"tag", wrong_tag, NULL},
        {"spins", spins, NULL},         {"abort", NULL, call_abort},
        {"crash", NULL, crash},         {"exit", NULL, leave},
        {"lose", lose_log, NULL},       {"nothing", nothing, NULL},
        {"wait", late_for_wait, NULL},  {"exchange", late_for_exchange, NULL},
        {"tags", many_tags, NULL},      {"cut", lose_log_in_a_call, NULL},
    };
    int provided, size;
    const int wanted = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, wanted, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(jobs[i].name, argv[1]) == 0)
            jobs[i].run ? jobs[i].run() : end_rank_2(jobs[i].end);
    return MPI_Finalize();
}
