/* The folder that vpmt-mpi writes to, which several jobs may have used. */
#ifndef HOST_COLLECT_SOURCES_MPI_FOLDER_H
#define HOST_COLLECT_SOURCES_MPI_FOLDER_H

#include "host/collect/sources/raw_regions.h"

/* Fails if the source is a folder with both ranks' logs and a simulation. Warns of jobs that were
 * set aside in it and never collected. */
bool folder_check(const char *source, const struct warnings *warnings, struct error *error);

/* If the rank still runs, writes to its log are no reason to refuse it. */
void folder_allow_live_log(const struct region *region);

/* The raw regions' ranks are all in a stored trace, so the next job may remove their logs. */
void folder_write_receipts(const struct raw_regions *raw);

#endif
