#include "netdesc/inmos/include.h"

#include "base/any_case.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS "; \t"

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

char *inmos_find_include(const char *including, const char *name, const struct net_options *options)
{
    char *found = find_file(path_beside(including, name));
    if (*name == '/')
        return found;
    for (size_t i = 0; !found && i < options->include_folder_count; i++)
        found = find_in(options->include_folders[i], strlen(options->include_folders[i]), name);
    const char *list = getenv("ISEARCH");
    if (!found && list) /* today's folders may have spaces in their names */
        found = find_in_list(list, ";", name);
    return found || !list ? found : find_in_list(list, SEPARATORS, name);
}

bool inmos_check_output(struct source *const *included, size_t count, const char *output,
                        struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (file_is_same(included[i]->path, output))
            return fail(error, "%s is included, and would be lost; choose another output", output);
    return true;
}
