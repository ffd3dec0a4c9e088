/* The table of the sources that regions can come from. */
#ifndef HOST_COLLECT_SOURCE_H
#define HOST_COLLECT_SOURCE_H

#include "base/command.h"
#include "host/collect/sources/options.h"

#include <stdio.h>

/* The sources are as the user typed them. They and the options must outlive the raw regions. */
bool source_collect(struct raw_regions *raw, const struct operands *sources,
                    const struct source_options *options, struct error *error);

void source_print_help(FILE *stream);

#endif
