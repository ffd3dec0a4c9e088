/* The serial and tcp: sources. See docs/reference/collecting.md for the steps. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_SERIAL_H
#define HOST_COLLECT_SOURCES_SERIAL_SERIAL_H

#include "host/collect/sources/line.h"
#include "host/collect/sources/options.h"

/* Takes over the line. It stays open until raw_regions_conclude(), which tells the nodes that they
 * are collected, or keeps the pieces of an unfinished collection. */
bool serial_collect(struct raw_regions *raw, struct byte_line *line,
                    const struct source_options *options, struct error *error);

#endif
