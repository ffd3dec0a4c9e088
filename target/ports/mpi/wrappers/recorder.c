#include "../recorder.h"

#include "../log/endings.h"
#include "../log/log.h"
#include "../log/notes.h"
#include "../log/sites.h"
#include "wrapper.h"

#include <dlfcn.h>
#include <string.h>

static void attach(void *mpi)
{
    for (const struct wrapped *each = wrapped_functions; each->name; each++)
        *each->real = dlsym(mpi, each->name);
    sites_know_mpi(dlsym(mpi, "PMPI_Init"));
}

static void *find_wrapper(const char *name)
{
    for (const struct wrapped *each = wrapped_functions; each->name; each++)
        if (strcmp(each->name + 1, name) == 0 && *each->real)
            return each->wrapper;
    return NULL;
}

static bool has_log(void)
{
    return rank_log.first;
}

const struct recorder vpmt_recorder = {attach, find_wrapper, has_log, notes_add, endings_note_exit};
