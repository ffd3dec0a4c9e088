/* What a trace was made from, kept in an extended attribute so that its bytes stay the same. A
 * file that lacks it, as after a copy, is taken to have no source. */
#ifndef HOST_TRACE_FILE_PROVENANCE_H
#define HOST_TRACE_FILE_PROVENANCE_H

#include <stdbool.h>

/* The open file is complete. `source` is a file, or a folder of files. */
void provenance_record(int file, const char *source);

/* Whether the trace and its source are both as they were then. A folder may have gained files. */
bool provenance_holds(const char *path);

#endif
