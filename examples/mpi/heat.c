/* Heat spreads over a plate, with one tile to a rank. The first rank's tile is of a material that
 * takes three times the work, so the others wait for it. See docs/guide/watch-an-mpi-job.md. */
#include <mpi.h>
#include <stdio.h>
#include <vpmt/node.h>

enum { SIDE = 200, STEPS = 200 };

static double tile[SIDE + 2][SIDE + 2];

static void exchange_edges(MPI_Comm grid, MPI_Datatype column)
{
    int north, south, west, east;
    MPI_Cart_shift(grid, 0, 1, &north, &south);
    MPI_Cart_shift(grid, 1, 1, &west, &east);
    MPI_Sendrecv(&tile[1][1], SIDE, MPI_DOUBLE, north, 0, &tile[SIDE + 1][1], SIDE, MPI_DOUBLE,
                 south, 0, grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&tile[SIDE][1], SIDE, MPI_DOUBLE, south, 1, &tile[0][1], SIDE, MPI_DOUBLE, north,
                 1, grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&tile[1][1], 1, column, west, 2, &tile[1][SIDE + 1], 1, column, east, 2, grid,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&tile[1][SIDE], 1, column, east, 3, &tile[1][0], 1, column, west, 3, grid,
                 MPI_STATUS_IGNORE);
}

/* Gives the heat in the tile. */
static double relax(void)
{
    double heat = 0;
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++)
            heat += tile[y][x] =
                (tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1]) / 4;
    return heat;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int size, rank, sides[2] = {0, 0};
    MPI_Comm grid;
    MPI_Datatype column;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, sides);
    MPI_Cart_create(MPI_COMM_WORLD, 2, sides, (const int[]){0, 0}, 0, &grid);
    MPI_Comm_rank(grid, &rank);
    MPI_Type_vector(SIDE, 1, SIDE + 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    for (int x = 1; rank == 0 && x <= SIDE; x++)
        tile[0][x] = 100;

    double heat = 0, total;
    for (int step = 0; step < STEPS; step++) {
        vpmt_phase("exchange");
        exchange_edges(grid, column);
        vpmt_phase("relax");
        for (int pass = 0; pass < (rank == 0 ? 3 : 1); pass++)
            heat = relax();
        vpmt_counter("heat", (long)heat);
    }
    vpmt_phase(NULL);
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, grid);
    if (rank == 0)
        printf("the plate holds %.0f units of heat\n", total);
    MPI_Type_free(&column);
    MPI_Comm_free(&grid);
    return MPI_Finalize();
}
