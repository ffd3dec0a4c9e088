/* Leaves the nodes' memory in a folder. */
#include "sim/network.h"

#include "base/file.h"
#include "base/output.h"
#include "netdesc/formats/write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/memory.h>

/* Blank pages become holes in the file. *hole counts the bytes of the one that is open. */
static bool write_region(FILE *stream, const struct board *board, off_t *hole)
{
    static const char blank[NETWORK_PAGE];
    for (size_t at = 0; at < board->region_size; at += NETWORK_PAGE) {
        const char *page = (const char *)board->region + at;
        if (memcmp(page, blank, NETWORK_PAGE) == 0) {
            *hole += NETWORK_PAGE;
            continue;
        }
        if (*hole && fseeko(stream, *hole, SEEK_CUR) != 0)
            return false;
        *hole = 0;
        if (fwrite(page, NETWORK_PAGE, 1, stream) != 1)
            return false;
    }
    return true;
}

static bool write_regions(const struct network *network, FILE *stream)
{
    off_t hole = 0;
    for (uint32_t id = 0; id < network->net->nodes.count; id++)
        if (!write_region(stream, &network->boards[id], &hole))
            return false;
    return !hole || (fseeko(stream, hole - 1, SEEK_CUR) == 0 && fputc(0, stream) == 0);
}

static bool remove_file(const char *path, struct error *error)
{
    return unlink(path) == 0 || errno == ENOENT || fail_errno(error, "cannot remove %s", path);
}

static bool save_unless_empty(const struct buffer *bytes, const char *path, struct error *error)
{
    if (bytes->failed)
        return fail_memory(error);
    return bytes->size ? output_write_file(path, bytes->data, bytes->size, error)
                       : remove_file(path, error);
}

static bool save_places(const struct network *network, const char *path, struct error *error)
{
    struct buffer all = {0};
    for (size_t id = 0; id < network->net->nodes.count; id++)
        if (network->boards[id].places)
            buffer_add(&all, network->boards[id].places, network->boards[id].places_size);
    const bool ok = save_unless_empty(&all, path, error);
    buffer_free(&all);
    return ok;
}

static bool save_dump(const struct network *network, const char *path, struct error *error)
{
    if (!network_has_logs(network))
        return remove_file(path, error);
    struct output output;
    const bool ok =
        output_open(&output, path, error) &&
        (write_regions(network, output.stream) || fail_errno(error, "cannot write %s", path)) &&
        output_commit(&output, error);
    output_abandon(&output);
    return ok;
}

/* The description is committed last, so a disk that fills up leaves the earlier run whole. */
static bool save_files(const struct network *network, const char *description, const char *dump,
                       struct error *error)
{
    struct output output;
    if (!output_open(&output, description, error))
        return false;
    net_write_description(network->net, output.stream);
    if (output_flush(&output, error) && save_dump(network, dump, error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}

bool network_save(const struct network *network, const char *folder, struct error *error)
{
    char *description = string_printf("%s/%s", folder, VPMT_FOLDER_NETWORK);
    char *dump = string_printf("%s/%s", folder, VPMT_FOLDER_DUMP);
    char *notes = string_printf("%s/%s", folder, VPMT_FOLDER_NOTES);
    char *places = string_printf("%s/%s", folder, VPMT_FOLDER_PLACES);
    const bool ok =
        ((description && dump && notes && places) || fail_memory(error)) &&
        file_make_folder(folder, error) && save_files(network, description, dump, error) &&
        save_unless_empty(&network->notes, notes, error) && save_places(network, places, error);
    free(places);
    free(notes);
    free(description);
    free(dump);
    return ok;
}
