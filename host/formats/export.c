#include "host/formats/export.h"

#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "host/formats/cut.h"
#include "host/trace/commit.h"

static const struct writer own_writer = {
    "VPMT's own, which keeps everything and opens at once", {".vpmt"}, .write = cut_write_whole};

static const struct writer *const writers[] = {&own_writer, &paraver_writer, &chrome_writer,
                                               &csv_writer, &folded_writer};

const struct writer *export_find_writer(const struct destination *destination, struct error *error)
{
    const char *path = destination->path;
    if (file_is_same(path, destination->source_path)) {
        error_format(error, "%s is the input itself; give the output another name", path);
        return NULL;
    }
    struct phrase known = {""};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        const char *const *extensions = writers[i]->extensions;
        for (size_t j = 0; j < COUNT_OF(writers[i]->extensions) && extensions[j]; j++) {
            if (path_has_extension(path, extensions[j]))
                return writers[i];
            known = phrase("%s %s", known.text, extensions[j]);
        }
    }
    error_format(error, "cannot tell what format to write %s in; end its name with one of%s", path,
                 known.text);
    return NULL;
}

bool export_trace(const struct writer *writer, const struct trace *trace,
                  const struct destination *destination, struct error *error)
{
    if (writer != &own_writer && output_is_kind(destination->path, OUTPUT_TRACE))
        return fail(error, "%s holds a .vpmt trace, which would be lost; choose another name",
                    destination->path);
    if (writer->write_files)
        return writer->write_files(trace, destination, error);
    struct output output;
    if (!output_open(&output, destination->path, error))
        return false;
    if (!writer->write(trace, output.stream, error)) {
        output_abandon(&output);
        return false;
    }
    return writer == &own_writer
               ? trace_commit(&output, destination->source_path, destination->warnings, error)
               : output_commit(&output, error);
}

void export_print_formats(FILE *stream)
{
    fprintf(stream, "\nThe output's extension chooses its format:\n");
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        fprintf(stream, "  %-9s %s\n", writers[i]->extensions[0], writers[i]->summary);
}
