#include "base/file.h"
#include "netdesc/language/reader.h"

#include <stdlib.h>

/* Charged for each inclusion, so that tiny files that each include two more come to an end. */
enum { LEAST_BYTES = 1024 };

static char *find_in(char *candidate)
{
    char *found = candidate ? any_case_path(candidate) : NULL;
    free(candidate);
    return found;
}

static char *find_include(const struct reader *reader, const char *name)
{
    const struct net_options *options = reader->options;
    char *found = find_in(path_beside(reader->scanner.source->path, name));
    for (size_t i = 0; !found && *name != '/' && i < options->include_folder_count; i++)
        found = find_in(string_printf("%s/%s", options->include_folders[i], name));
    return found;
}

static bool read_once(struct reader *reader, const char *path, const struct source **result)
{
    struct error *error = reader->scanner.error;
    const uint32_t number = names_add(&reader->included_paths, path);
    if (number == 0)
        return fail_memory(error);
    if (number > reader->included.count) {
        struct source *source = calloc(1, sizeof *source);
        if (!source || !array_push(&reader->included, (struct inclusion){source})) {
            free(source);
            return fail_memory(error);
        }
        if (!source_read(source, path, NET_MAX_DESCRIPTION, error))
            return false;
    }
    *result = reader->included.items[number - 1].source;
    const size_t cost = MAX((*result)->saved.size, LEAST_BYTES);
    if (cost > reader->bytes_left)
        return fail(error, "with this, the description is over the limit of 64 MB; use loops or "
                           "shapes, and check that no file includes itself");
    reader->bytes_left -= cost;
    return true;
}

bool reader_open_include(struct reader *reader, const struct source **source)
{
    struct scanner *scanner = &reader->scanner;
    const char *at = scan_blanks(scanner);
    buffer_clear(&reader->text);
    if (!scan_text(scanner, "a file's path", &reader->text))
        return false;
    if (!scan_is_at_end(scanner))
        return scan_expected(scanner, "the end of the line (a path with spaces needs quotes)");
    char *path = find_include(reader, reader->text.data);
    if (!path)
        return scan_fail(scanner, at,
                         "cannot find %s beside this file; check the path, or name its folder "
                         "with -I",
                         reader->text.data);
    const bool ok = read_once(reader, path, source) || scan_locate_error(scanner, at);
    free(path);
    return ok;
}
