#include "netdesc/includes.h"

#include "base/any_case.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

/* Charged for each inclusion, so that tiny files that each include two more come to an end. */
enum { LEAST_BYTES = 1024 };

/* Frees the candidate. */
static char *find_file(char *candidate)
{
    char *found = candidate ? any_case_path(candidate) : NULL;
    free(candidate);
    if (!found || !file_is_folder(found))
        return found;
    free(found);
    return NULL;
}

static char *find_in(const char *folder, size_t length, const char *name)
{
    const bool has_slash = length == 0 || strchr("/\\", folder[length - 1]);
    return find_file(string_printf("%.*s%s%s", (int)length, folder, has_slash ? "" : "/", name));
}

char *includes_find(const char *including, const char *name, const struct net_options *options)
{
    char *found = find_file(path_beside(including, name));
    for (size_t i = 0; !found && *name != '/' && i < options->include_folder_count; i++)
        found = find_in(options->include_folders[i], strlen(options->include_folders[i]), name);
    return found;
}

static char *find_in_list(const char *list, const char *separators, const char *name)
{
    char *found = NULL;
    while (!found && *(list += strspn(list, separators))) {
        const size_t length = strcspn(list, separators);
        found = find_in(list, length, name);
        list += length;
    }
    return found;
}

char *includes_find_inmos(const char *including, const char *name,
                          const struct net_options *options)
{
    const char *list = getenv("ISEARCH");
    char *found = includes_find(including, name, options);
    if (found || !list || *name == '/')
        return found;
    found = find_in_list(list, ";", name); /* today's folders may have spaces in their names */
    return found ? found : find_in_list(list, "; \t", name);
}

const struct source *includes_read(struct includes *includes, const char *path, struct error *error)
{
    const uint32_t number = names_add(&includes->paths, path);
    const bool is_new = number == 0 || number > includes->files.count;
    struct source *source = is_new ? calloc(1, sizeof *source) : includes->files.items[number - 1];
    if (is_new && !(number && source && array_push(&includes->files, source))) {
        free(source);
        (void)fail_memory(error);
        return NULL;
    }
    if (is_new && !source_read(source, path, NET_MAX_DESCRIPTION, error))
        return NULL;
    includes->bytes += MAX(source->saved.size, LEAST_BYTES);
    return source;
}

bool includes_check_output(const struct includes *includes, const char *including,
                           const char *output, struct error *error)
{
    for (size_t i = 0; i < includes->files.count; i++)
        if (file_is_same(includes->files.items[i]->path, output))
            return fail(error, "%s is included%s%s, and would be lost; choose another output",
                        output, including ? " by " : "", including ? including : "");
    return true;
}

void includes_free(struct includes *includes)
{
    for (size_t i = 0; i < includes->files.count; i++) {
        source_free(includes->files.items[i]);
        free(includes->files.items[i]);
    }
    free(includes->files.items);
    names_free(&includes->paths);
}
