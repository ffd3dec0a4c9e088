/* Commits a new trace without overwriting the only copy of an earlier run. */
#ifndef HOST_TRACE_COMMIT_H
#define HOST_TRACE_COMMIT_H

#include "base/output.h"

/* Like output_commit(). If the old file cannot be made again, it is first renamed beside itself,
 * with a warning. `source` is a file or folder from which the new one can be, or NULL. */
bool trace_commit(struct output *output, const char *source, const struct warnings *warnings,
                  struct error *error);

#endif
