#include "topology.h"

#include <stdlib.h>

static int count_neighbours(int kind, MPI_Comm handle, int rank, int *destinations)
{
    int count = 0;
    if (kind == MPI_CART && PMPI_Cartdim_get(handle, &count) == MPI_SUCCESS)
        count *= 2;
    else if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors_count(handle, rank, &count);
    else if (kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(handle, &count, destinations, &(int){0});
    return count;
}

void topology_find_sources(struct communicator *communicator, MPI_Comm handle)
{
    int kind, destinations = 0;
    if (communicator->has_sources || PMPI_Topo_test(handle, &kind) != MPI_SUCCESS)
        return;
    communicator->has_sources = true;
    const int count = count_neighbours(kind, handle, communicator->rank, &destinations);
    int *sources = calloc(2 * ((size_t)count + (size_t)destinations) + 1, sizeof *sources);
    if (!sources)
        return;
    int *unused = sources + count;
    for (int i = 0; kind == MPI_CART && i < count; i += 2)
        PMPI_Cart_shift(handle, i / 2, 1, &sources[i], &sources[i + 1]);
    if (kind == MPI_GRAPH)
        PMPI_Graph_neighbors(handle, communicator->rank, count, sources);
    if (kind == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(handle, count, sources, unused, destinations, unused + count,
                                  unused + count + destinations);
    const struct group *group = group_within(communicator->own, sources, count);
    communicator->record->sources = group ? group->offset : 0;
    free(sources);
}

/* Its last two dimensions are across and down, and any others repeat that side by side. */
void topology_note_grid(MPI_Comm grid, int dimensions, const int *sizes)
{
    const struct communicator *known = communicator_of(grid);
    volatile struct vpmt_rank *facts = rank_log.first->facts;
    if (!known || known->own->count != rank_log.job_size || facts->has_place)
        return;
    uint32_t sides[2], found = 0;
    for (int i = dimensions - 1; i >= 0 && found < 2; i--)
        if (sizes[i] > 1)
            sides[found++] = (uint32_t)sizes[i];
    if (found < 2)
        return;
    const uint32_t own = (uint32_t)known->rank, row = own / sides[0];
    facts->x = own % sides[0] + row / sides[1] * (sides[0] + 1);
    facts->y = row % sides[1];
    facts->has_place = true;
}
