// Two ranks pass a number and add theirs up.
#include <iostream>
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, own = 20, total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++) {
        if (rank == 0) {
            MPI_Send(&own, 1, MPI_INT, 1, 7, MPI_COMM_WORLD); // the first send
            MPI_Send(&own, 1, MPI_INT, 1, 8, MPI_COMM_WORLD); // the second send
        } else {
            for (int tag : {7, 8})
                MPI_Recv(&total, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        total = own + 2 * rank;
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        std::cout << "the sum is " << total << '\n';
    return MPI_Finalize();
}
