#include "host/collect/symbols/inmos/files.h"

#include "base/file.h"
#include "base/text.h"
#include "netdesc/includes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_FILE_BYTES ((size_t)32 << 20)
#define MOST_SPENT ((size_t)128 << 20)
#define SEARCH_COST ((size_t)16 << 10)
#define MOST_NAME_BYTES 200U

const char *inmos_file_name(const char *path)
{
    for (size_t length; path[length = strcspn(path, "/\\:]")];)
        path += length + 1;
    return path;
}

const char *inmos_keep_name(struct names *texts, struct tcoff_bytes name)
{
    char text[MOST_NAME_BYTES + 1];
    const size_t size = MIN(name.size, MOST_NAME_BYTES);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(name.at[i] < ' ' || name.at[i] == 0x7F ? '?' : name.at[i]);
    text[size] = '\0';
    for (const char *bad; (bad = text_find_malformed(text, size));)
        text[bad - text] = '?';
    return names_keep(texts, text);
}

bool inmos_files_spend(struct inmos_files *files, size_t bytes)
{
    files->spent += MIN(bytes, MOST_SPENT - files->spent);
    return files->spent < MOST_SPENT;
}

/* Only a plain file: a map could name a pipe or a device, and reading that might never end. */
static bool read_found(const struct inmos_files *files, const char *name, struct buffer *content)
{
    char *path = includes_find_inmos(files->map_path, name, &(struct net_options){0});
    struct stat status;
    struct error unused;
    const bool ok = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    file_read(path_printf("%s%s", path_guard(path), path).text, MOST_FILE_BYTES,
                              content, &unused);
    free(path);
    if (!ok)
        buffer_free(content);
    return ok;
}

static const struct buffer *find_content(struct inmos_files *files, const char *name)
{
    const uint32_t known = names_find(&files->asked, name);
    if (known)
        return &files->contents.items[known - 1];
    if (!inmos_files_spend(files, SEARCH_COST) ||
        !array_reserve(&files->contents, files->contents.count + 1) ||
        !names_add(&files->asked, name))
        return NULL;
    struct buffer *content = &files->contents.items[files->contents.count++];
    *content = (struct buffer){0};
    if (!read_found(files, name, content) && inmos_file_name(name) != name)
        (void)read_found(files, inmos_file_name(name), content);
    (void)inmos_files_spend(files, content->size);
    return content;
}

enum inmos_finding inmos_files_read(struct inmos_files *files, const char *name, size_t offset,
                                    uint32_t most_text, struct tcoff_module *module)
{
    *module = (struct tcoff_module){0};
    const struct buffer *content = find_content(files, name);
    if (!content || content->size == 0 || !inmos_files_spend(files, 0))
        return INMOS_MISSING;
    const struct tcoff_bytes file = {(const uint8_t *)content->data, content->size};
    const bool ok = tcoff_read(file, offset, most_text, module);
    (void)inmos_files_spend(files, module->bytes_read + module->text.size);
    return ok ? INMOS_FOUND : INMOS_CHANGED;
}

void inmos_files_warn(struct inmos_files *files, const char *name, enum inmos_finding finding,
                      const char *loss)
{
    if (!files->warnings.say || names_find(&files->warned, name))
        return;
    (void)names_add(&files->warned, name);
    if (finding == INMOS_MISSING)
        warn(&files->warnings, "cannot read %s, so %s; put it beside %s, or its folder in ISEARCH",
             name, loss, files->map_path);
    else
        warn(&files->warnings,
             "%s does not match the program that ran, so %s; build and run it again", name, loss);
}

void inmos_files_free(struct inmos_files *files)
{
    for (size_t i = 0; i < files->contents.count; i++)
        buffer_free(&files->contents.items[i]);
    free(files->contents.items);
    names_free(&files->texts);
    names_free(&files->asked);
    names_free(&files->warned);
}
