/* Saves a run in any known format, through the table of writers. */
#ifndef HOST_FORMATS_EXPORT_H
#define HOST_FORMATS_EXPORT_H

#include "host/formats/export/writer.h"

/* By the path's extension. NULL if it has none of ours, or is the source itself. */
const struct writer *export_find_writer(const struct destination *destination, struct error *error);

/* A failure leaves what was there as it was. */
bool export_trace(const struct writer *writer, const struct trace *trace,
                  const struct destination *destination, struct error *error);

void export_print_formats(FILE *stream);

#endif
