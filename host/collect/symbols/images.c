#include "host/collect/symbols/images.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GENERATED_NAME "vpmt-firmware.elf"

/* A search goes this far down, and into no more folders than this. */
enum { SEARCH_DEPTH = 2, MOST_FOLDERS = 4096 };

static bool is_copy(const struct images *images, const struct image *image)
{
    const struct mapping *bytes = &image->file.bytes;
    for (size_t i = 0; i < images->items.count; i++) {
        const struct mapping *other = &images->items.items[i].file.bytes;
        if (other->size == bytes->size && memcmp(other->data, bytes->data, bytes->size) == 0)
            return true;
    }
    return false;
}

/* The first that is proved to fit is taken, so a stripped copy must not come before the original.
 */
static bool add_in_order(struct images *images, const struct image *image)
{
    if (!array_push(&images->items, *image))
        return false;
    struct image *place = &images->items.items[images->items.count - 1];
    for (; place > images->items.items && !elf_file_is_stripped(&image->file) &&
           elf_file_is_stripped(&place[-1].file);
         place--)
        place[0] = place[-1];
    *place = *image;
    return true;
}

static bool add_image(struct images *images, const char *path, bool is_named, struct error *error)
{
    struct image image;
    const bool ok = image_open(&image, names_keep(&images->paths, path), error);
    image.is_named = is_named;
    if (ok && !is_copy(images, &image)) {
        if (add_in_order(images, &image))
            return true;
        images->paths.failed = true;
    }
    image_close(&image);
    return ok;
}

static bool is_executable(const char *path)
{
    struct stat status;
    Elf32_Ehdr header = {0};
    const int file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const bool is_read = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_EXEC;
}

/* What the user did not name is no error if it is of no use. */
static bool consider(struct images *images, const char *path)
{
    return is_executable(path) && add_image(images, path, false, &(struct error){0});
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool add_folder(struct images *images, const char *folder, struct error *error)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return fail_errno(error, "cannot read the folder %s", folder);
    bool has_image = false;
    for (int i = 0; i < count; i++) {
        has_image |= consider(images, path_printf("%s/%s", folder, entries[i]->d_name).text);
        free(entries[i]);
    }
    free(entries);
    return has_image ||
           fail(error, "the folder %s has no linked ELF file; give --elf what the linker wrote",
                folder);
}

bool images_add_given(struct images *images, const struct option_list *paths, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = file_is_folder(paths->items[i]) ? add_folder(images, paths->items[i], error)
                                             : add_image(images, paths->items[i], true, error);
    return ok && (!images->paths.failed || fail_memory(error));
}

static void add_subfolders(struct names *folders, const char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry;
         entries && folders->texts.count < MOST_FOLDERS && (entry = readdir(entries));) {
        if (!is_visible(entry) || entry->d_type == DT_REG)
            continue;
        const struct path path = path_printf("%s/%s", folder, entry->d_name);
        if (entry->d_type == DT_DIR || file_is_folder(path.text))
            names_add(folders, path.text);
    }
    if (entries)
        closedir(entries);
}

/* The nearest come first, in case there are too many. */
static void search(struct images *images, const char *top)
{
    struct names folders = {0};
    names_add(&folders, top);
    for (uint32_t depth = 0, number = 1; depth <= SEARCH_DEPTH; depth++) {
        for (const size_t last = folders.texts.count; number <= last; number++) {
            const char *folder = names_text(&folders, number);
            consider(images, path_printf("%s/" GENERATED_NAME, folder).text);
            if (depth < SEARCH_DEPTH)
                add_subfolders(&folders, folder);
        }
    }
    names_free(&folders);
}

bool images_find(struct images *images, const struct net *net, const char *path,
                 struct error *error)
{
    struct names programs = {0};
    for (size_t i = 0; i < net->settings.count; i++)
        for (size_t j = 0; j < net->settings.items[i].programs.count; j++)
            names_add(&programs, net->settings.items[i].programs.items[j]);
    for (uint32_t number = 1; number <= programs.texts.count; number++)
        consider(images, names_text(&programs, number));
    names_free(&programs);
    const struct path folder = path_folder(path);
    search(images, folder.text);
    if (!file_is_same(folder.text, "."))
        search(images, ".");
    return !images->paths.failed || fail_memory(error);
}

void images_free(struct images *images)
{
    for (size_t i = 0; i < images->items.count; i++)
        image_close(&images->items.items[i]);
    free(images->items.items);
    names_free(&images->paths);
}

/* How well an image fits; each outranks those before it. */
enum fit { FIT_NONE, FIT_POSSIBLE, FIT_BY_BUILD, FIT_PROVED };

/* Where firmware hashed its image as it started, that holds even if it then overwrote it. */
static enum fit fit_of(struct image *image, const struct vpmt_config *config, enum image_match code)
{
    const bool has_hash = image_is_known_by_hash(image, config);
    if (!has_hash && code != IMAGE_UNKNOWN)
        return code == IMAGE_SAME && !image_has_other_build(image, config) ? FIT_PROVED : FIT_NONE;
    const enum image_match match = image_match(image, config);
    if (match == IMAGE_SAME)
        return has_hash ? FIT_PROVED : FIT_BY_BUILD;
    return match == IMAGE_UNKNOWN ? FIT_POSSIBLE : FIT_NONE;
}

struct image_choice images_choose(struct images *images, const struct vpmt_config *config,
                                  const enum image_match *codes)
{
    if (!images || images->items.count == 0)
        return (struct image_choice){IMAGE_NONE, NULL};
    struct image_choice choice = {IMAGE_OTHER, NULL};
    enum fit best = FIT_NONE;
    for (size_t i = 0; i < images->items.count && best != FIT_PROVED; i++) {
        struct image *image = &images->items.items[i];
        const enum fit fit = fit_of(image, config, codes ? codes[i] : IMAGE_UNKNOWN);
        if (fit > best && (fit > FIT_POSSIBLE || image->is_named))
            choice = (struct image_choice){fit > FIT_POSSIBLE ? IMAGE_SAME : IMAGE_UNKNOWN,
                                           image->file.path};
        else if (fit >= best && fit != FIT_NONE)
            choice = (struct image_choice){IMAGE_DOUBTFUL, NULL};
        best = MAX(best, fit);
    }
    return choice;
}
