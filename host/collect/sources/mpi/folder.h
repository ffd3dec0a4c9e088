/* The folder that vpmt-mpi writes to, which several jobs may have used. */
#ifndef HOST_COLLECT_SOURCES_MPI_FOLDER_H
#define HOST_COLLECT_SOURCES_MPI_FOLDER_H

#include "host/collect/sources/options.h"

/* Whether it is a folder with ranks' logs, or with jobs that were set aside. */
bool folder_is_of_mpi(const char *source);

/* Fails if it also holds a simulation. Warns of jobs that were set aside and never collected. */
bool folder_collect(struct raw_regions *raw, const char *source,
                    const struct source_options *options, struct error *error);

/* Whether the rank still runs, or may. */
bool folder_log_is_live(const struct region *region);

/* If the rank still runs, writes to its log are no reason to refuse it. */
void folder_allow_live_log(const struct region *region);

/* A followup, for a struct raw_regions. With its receipt, the next job may remove a log. */
void folder_write_receipts(void *raw, enum trace_result result);

#endif
