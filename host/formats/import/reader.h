/* What a format provides to be a row of the table in import.c. */
#ifndef HOST_FORMATS_IMPORT_READER_H
#define HOST_FORMATS_IMPORT_READER_H

#include "host/formats/import/builder.h"
#include "host/formats/import/options.h"

struct reader {
    const char *name, *summary;
    const char *extensions[2];

    /* For a path with none of the known extensions. `head` is a file's first bytes, as text. */
    bool (*recognises)(const char *path, const char *head);

    /* Reads into an empty builder, which the caller finishes and frees. */
    bool (*read)(struct trace_builder *builder, const char *path,
                 const struct read_options *options, struct error *error);
};

extern const struct reader paraver_reader, otf2_reader, vef_reader, veft_reader;

#endif
