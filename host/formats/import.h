/* Opens a run in any known format, through the table of readers. */
#ifndef HOST_FORMATS_IMPORT_H
#define HOST_FORMATS_IMPORT_H

#include "host/formats/import/options.h"
#include "host/trace/trace.h"

#include <stdio.h>

/* By the file's name, and else by its first bytes. NULL if it is no other tool's trace. */
const struct reader *import_find_reader(const char *path);

/* NULL on failure. */
struct trace *import_open(const char *path, const struct read_options *options,
                          struct error *error);

/* Whether a file of this name would be taken for a run. */
bool import_knows_name(const char *path);

void import_print_formats(FILE *stream);

#endif
