#include "host/trace/model/mpi_names.h"

#include "host/trace/model/span.h"

#include <string.h>

#define STARTS_WITH(text, start) (strncmp(text, start, sizeof(start) - 1) == 0)

bool mpi_name_is_of_poll(const char *name)
{
    if (!STARTS_WITH(name, "MPI_"))
        return false;
    name += strlen("MPI_");
    switch (*name) {
    case 'I':
        return strcmp(name, "Iprobe") == 0 || strcmp(name, "Improbe") == 0;
    case 'P':
        return strcmp(name, "Parrived") == 0;
    case 'R':
        return STARTS_WITH(name, "Request_get_status");
    case 'T':
        return STARTS_WITH(name, "Test");
    default:
        return *name == 'W' && strcmp(name, "Win_test") == 0;
    }
}

const char *mpi_name_of_span(const struct run *run, uint32_t value)
{
    if (!run->capabilities.matches_by_tag || value < SPAN_FIRST_STATE ||
        value - SPAN_FIRST_STATE >= run->states.count)
        return NULL;
    const char *name = run->states.items[value - SPAN_FIRST_STATE].name;
    return STARTS_WITH(name, "MPI_") ? name : NULL;
}
