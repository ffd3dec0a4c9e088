#include "host/formats/import.h"

#include "base/file.h"
#include "host/formats/import/reader.h"

#include <sys/stat.h>

#define HEAD_BYTES 256

static const struct reader *const readers[] = {
    &paraver_reader, &otf2_reader, &vef_reader, &veft_reader, NULL,
};

/* A pipe gives its bytes only once, so it is not looked at. */
static void read_head(const char *path, char head[HEAD_BYTES])
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    head[stream ? fread(head, 1, HEAD_BYTES - 1, stream) : 0] = '\0';
    if (stream)
        fclose(stream);
}

static const struct reader *find_by_name(const char *path)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        for (size_t i = 0; i < COUNT_OF((*reader)->extensions) && (*reader)->extensions[i]; i++)
            if (path_has_extension(path, (*reader)->extensions[i]))
                return *reader;
    return NULL;
}

bool import_knows_name(const char *path)
{
    return path_has_extension(path, ".vpmt") || find_by_name(path);
}

const struct reader *import_find_reader(const char *path)
{
    const struct reader *named = find_by_name(path);
    if (named)
        return named;
    char head[HEAD_BYTES];
    read_head(path, head);
    for (const struct reader *const *reader = readers; *reader; reader++)
        if ((*reader)->recognises(path, head))
            return *reader;
    return NULL;
}

struct trace *import_open(const char *path, const struct read_options *options, struct error *error)
{
    const struct reader *reader = import_find_reader(path);
    if (!reader)
        return trace_open(path, options->warnings, error);
    struct trace_builder builder;
    build_init(&builder, reader->name, options->warnings);
    build_add_input(&builder, path);
    progress_begin(options->progress, "reading");
    const bool is_read = reader->read(&builder, path, options, error);
    progress_begin(options->progress, "indexing");
    /* A change to a file also explains why reading it failed. */
    struct trace *trace =
        build_check_inputs(&builder, error) && is_read ? build_finish(&builder, path, error) : NULL;
    build_free(&builder);
    return trace;
}

void import_print_formats(FILE *stream)
{
    fprintf(stream, "\nA run is a .vpmt file, or another tool's trace:\n");
    for (const struct reader *const *reader = readers; *reader; reader++)
        fprintf(stream, "  %-9s %s\n", (*reader)->name, (*reader)->summary);
}
