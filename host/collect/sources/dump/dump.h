/* Sources on the disk: a memory dump, and a memory folder. */
#ifndef HOST_COLLECT_SOURCES_DUMP_DUMP_H
#define HOST_COLLECT_SOURCES_DUMP_DUMP_H

#include "host/collect/sources/options.h"

bool dump_collect_file(struct raw_regions *raw, const char *path,
                       const struct source_options *options, struct error *error);
bool dump_collect_folder(struct raw_regions *raw, const char *folder,
                         const struct source_options *options, struct error *error);

#endif
