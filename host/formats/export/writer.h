/* The writers of whole traces. Each is a row of the table in save.c. */
#ifndef HOST_FORMATS_EXPORT_WRITER_H
#define HOST_FORMATS_EXPORT_WRITER_H

#include "host/trace/trace.h"

struct destination {
    const char *path;
    const char *source_path; /* of the trace; no file of that may be replaced */
    const struct warnings *warnings;
    const struct reader *source_reader; /* NULL for a .vpmt */
};

struct writer {
    const char *summary;
    const char *extensions[2];

    /* One of these two. A failed write to the stream is the caller's to notice. */
    bool (*write)(const struct trace *trace, FILE *stream, struct error *error);
    bool (*write_files)(const struct trace *trace, const struct destination *destination,
                        struct error *error);
};

extern const struct writer paraver_writer, chrome_writer, csv_writer;

#endif
