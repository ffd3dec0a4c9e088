/* Gives the ranks' call sites their names, their lines, and a state for each MPI function. */
#ifndef HOST_COLLECT_DECODE_MPI_SITES_H
#define HOST_COLLECT_DECODE_MPI_SITES_H

#include "host/collect/decode/mpi/rank.h"
#include "host/collect/symbols/modules.h"

/* The one that the site lies in; one that is not known, if it has no address. */
struct module sites_module(struct modules *modules, const struct region *region,
                           const struct vpmt_site *site);

/* A site with no line to be had is its function, or "module+0x1a2c". False if memory ran out. */
bool sites_name(const struct job *job, struct names *texts, struct modules *modules);

#endif
