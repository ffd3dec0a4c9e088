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
static bool write_region(FILE *stream, const vpmt_monitor *monitor, off_t *hole)
{
    static const char blank[MESH_PAGE];
    for (size_t at = 0; monitor && at < monitor->config.size; at += MESH_PAGE) {
        const char *page = (const char *)monitor + at;
        if (memcmp(page, blank, MESH_PAGE) == 0) {
            *hole += MESH_PAGE;
            continue;
        }
        if (*hole && fseeko(stream, *hole, SEEK_CUR) != 0)
            return false;
        *hole = 0;
        if (fwrite(page, MESH_PAGE, 1, stream) != 1)
            return false;
    }
    return true;
}

static bool write_regions(const struct mesh *mesh, FILE *stream)
{
    off_t hole = 0;
    for (uint32_t id = 0; id < mesh->net->nodes.count; id++)
        if (!write_region(stream, mesh->boards[id].monitor, &hole))
            return false;
    return !hole || (fseeko(stream, hole - 1, SEEK_CUR) == 0 && fputc(0, stream) == 0);
}

static bool remove_file(const char *path, struct error *error)
{
    return unlink(path) == 0 || errno == ENOENT || fail_errno(error, "cannot remove %s", path);
}

static bool save_notes(const struct mesh *mesh, const char *path, struct error *error)
{
    return mesh->notes.size ? output_write_file(path, mesh->notes.data, mesh->notes.size, error)
                            : remove_file(path, error);
}

static bool save_dump(const struct mesh *mesh, const char *path, struct error *error)
{
    if (!mesh_has_logs(mesh))
        return remove_file(path, error);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    if (write_regions(mesh, output.stream))
        return output_commit(&output, error);
    error_format_errno(error, "cannot write %s", path);
    output_abandon(&output);
    return false;
}

/* The description is committed last, so a disk that fills up leaves the earlier run whole. */
static bool save_files(const struct mesh *mesh, const char *network, const char *dump,
                       struct error *error)
{
    struct output output;
    if (!output_open(&output, network, error))
        return false;
    net_write_description(mesh->net, output.stream);
    if (output_flush(&output, error) && save_dump(mesh, dump, error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}

bool mesh_save(const struct mesh *mesh, const char *folder, struct error *error)
{
    char *network = string_printf("%s/%s", folder, VPMT_FOLDER_NETWORK);
    char *dump = string_printf("%s/%s", folder, VPMT_FOLDER_DUMP);
    char *notes = string_printf("%s/%s", folder, VPMT_FOLDER_NOTES);
    const bool ok = ((network && dump && notes) || fail_memory(error)) &&
                    file_make_folder(folder, error) && save_files(mesh, network, dump, error) &&
                    save_notes(mesh, notes, error);
    free(notes);
    free(network);
    free(dump);
    return ok;
}
