/* The folder of logs, which other jobs may have used or be using. The newest job's logs lie at its
 * top. Another's are removed once they have ended and been collected, and are otherwise moved into
 * a subfolder. A rank holds a lock on its log for as long as it lives. */
#ifndef VPMT_MPI_LOG_FOLDER_H
#define VPMT_MPI_LOG_FOLDER_H

#include <stdbool.h>
#include <stdint.h>

/* Removes or moves other jobs' logs. `began` is this job's start, in ns since 1970. */
void folder_clear(uint64_t began);

/* Maps a new, locked file for a log, under a name that no collector reads. MAP_FAILED,
 * with errno set, on failure. */
void *folder_map_draft(const char *name, uint64_t began, uint32_t size);

/* Gives the draft its name. False, with errno set, on failure. */
bool folder_publish(const char *name, uint64_t began);

#endif
