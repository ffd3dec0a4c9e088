/* Reads an OTF2 archive. The build takes this from archive.c, or else from no_libotf2.c. */
#ifndef HOST_FORMATS_IMPORT_OTF2_ARCHIVE_H
#define HOST_FORMATS_IMPORT_OTF2_ARCHIVE_H

#include "host/formats/import/builder.h"

#include "base/progress.h"

#define OTF2_ANCHOR_EXTENSION ".otf2"

bool otf2_read_archive(struct trace_builder *builder, const char *anchor, struct progress *progress,
                       struct error *error);

#endif
