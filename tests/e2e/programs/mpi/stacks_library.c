/* The shared library of stacks.c. */
#include <mpi.h>

void library_store(volatile int *where);
void library_receive(int from);

void library_store(volatile int *where)
{
    *where = 1; /* the store */
}

void library_receive(int from)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* the receive */
}
