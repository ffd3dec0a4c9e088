/* What the user asks of a source of regions. */
#ifndef HOST_COLLECT_SOURCES_OPTIONS_H
#define HOST_COLLECT_SOURCES_OPTIONS_H

#include "base/progress.h"
#include "host/collect/sources/raw_regions.h"

#include <signal.h>
#include <stdio.h>

/* What a look at a run that goes on has found. */
struct hang {
    uint32_t identity;   /* of its kind and its nodes; 0 if there is no hang */
    int64_t time, error; /* when it began, and by how much another look may differ on that */
};

struct source_options {
    int64_t baud;
    int64_t timeout; /* ns for which a node or a server may stay silent */
    bool waits;      /* for a node to stop, before anything is frozen */
    struct hang (*find_hang)(struct raw_regions *look); /* for that; may be NULL */
    bool is_look; /* one of that waiting, which needs no stacks and no profile */
    bool rearms;
    bool lacks_subsystem;  /* the root transputer has something else where that port would be */
    struct maps *maps;     /* of the transputers' program */
    struct images *images; /* that the nodes may run; may be NULL */
    int64_t address;       /* of the region, for a probe; -1 if it was not given */
    size_t source_count;
    const char *output;                       /* the trace's path */
    struct progress *progress;                /* may be NULL */
    const volatile sig_atomic_t *interrupted; /* set by Ctrl+C: keep what has come, and return */
};

#endif
