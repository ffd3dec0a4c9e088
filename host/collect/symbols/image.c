#include "host/collect/symbols/image.h"

#include <stdlib.h>
#include <string.h>

/* A smaller build number may be a constant that nobody changes, as in the template. */
#define LEAST_TELLING_BUILD 0x10000U

enum { MOST_GAPS = 4096, LEAST_STEM = 3 };

/* As vpmt_image_of() does on the node, where the gaps may be zeros or erased flash. NULL if the
 * image cannot be so large. */
static const struct image_hash *hash_image(struct image *image, uint64_t start, uint64_t size)
{
    for (size_t i = 0; i < image->hashes.count; i++)
        if (image->hashes.items[i].start == start && image->hashes.items[i].size == size)
            return &image->hashes.items[i];
    uint8_t *flash = size < image->file.bytes.size + MOST_GAPS ? malloc(size) : NULL;
    if (!flash)
        return NULL;
    struct image_hash hash = {start, size, {0}};
    for (size_t i = 0; i < COUNT_OF(hash.values); i++) {
        memset(flash, i ? 0xFF : 0, size);
        for (size_t j = 0; j < image->file.loaded.count; j++) {
            const struct elf_part part = image->file.loaded.items[j];
            const uint64_t from = MAX(part.address, start),
                           to = MIN(part.address + part.size, start + size);
            if (from < to)
                memcpy(flash + (from - start), part.bytes + (from - part.address), to - from);
        }
        hash.values[i] = vpmt_hash(flash, (uint32_t)size);
    }
    free(flash);
    return array_push(&image->hashes, hash) ? &image->hashes.items[image->hashes.count - 1] : NULL;
}

/* Generated firmware of version 1 has the hash for its build. */
static struct vpmt_image identity_of(const struct image *image, const struct vpmt_config *config)
{
    return config->image.size
               ? config->image
               : (struct vpmt_image){image->generated.start, image->generated.size, config->build};
}

static bool has_identity(struct image *image, struct vpmt_image identity)
{
    if (image->generated.size && image->generated.size != identity.size)
        return false;
    const struct image_hash *hash = hash_image(image, identity.start, identity.size);
    return hash && (identity.hash == hash->values[0] || identity.hash == hash->values[1]);
}

/* Firmware may leave any field but the size at 0, to fill it in as it starts. */
static bool looks_like_config(const struct vpmt_config *config)
{
    if (config->size < VPMT_MIN_RESERVE || config->size > VPMT_MAX_RESERVE ||
        config->options > UINT16_MAX || config->sample_period ||
        (!config->build && !config->clock_hz))
        return false;
    for (size_t i = strnlen(config->name, sizeof config->name); i < sizeof config->name; i++)
        if (config->name[i])
            return false;
    return true;
}

static bool find_configs(struct image *image)
{
    struct vpmt_config config = {0};
    const size_t size = offsetof(struct vpmt_config, links); /* which every version has */
    for (size_t i = 0; i < image->file.loaded.count; i++) {
        const struct elf_part part = image->file.loaded.items[i];
        for (size_t at = -part.address % 4; at + size <= part.size; at += 4) {
            memcpy(&config, part.bytes + at, size);
            if (looks_like_config(&config) && !array_push(&image->configs, config))
                return false;
        }
    }
    return true;
}

bool image_open(struct image *image, const char *path, struct error *error)
{
    *image = (struct image){0};
    const struct elf_file *file = &image->file;
    GElf_Sym symbol, start, end;
    if (!elf_file_open(&image->file, path, error))
        return false;
    if (elf_file_find_symbol(file, "vpmt_firmware", &symbol) &&
        elf_file_find_symbol(file, "vpmt_image_start", &start) &&
        elf_file_find_symbol(file, "vpmt_image_end", &end) && end.st_value > start.st_value) {
        image->generated = (struct vpmt_image){(uint32_t)start.st_value,
                                               (uint32_t)(end.st_value - start.st_value), 0};
        return true;
    }
    if (elf_file_find_symbol(file, ELF_REGION_SYMBOL, &symbol))
        image->region_size = symbol.st_size;
    return find_configs(image) || fail_memory(error);
}

void image_close(struct image *image)
{
    elf_file_close(&image->file);
    free(image->hashes.items);
    free(image->configs.items);
}

/* Other constants can look like a config, but hardly with the right size too. */
static bool is_config(const struct image *image, const struct vpmt_config *stored,
                      const struct vpmt_config *config)
{
    return stored->size == config->size || stored->size == image->region_size;
}

static bool allows(uint32_t stored, uint32_t value)
{
    return stored == 0 || stored == value;
}

/* An image for many nodes may put a digit into the name, or take it from a table. */
static bool allows_name(const struct image *image, const struct vpmt_config *stored,
                        const struct vpmt_config *config)
{
    const size_t size = MIN(strnlen(config->name, sizeof config->name) + 1, sizeof config->name);
    return !stored->name[0] || strncmp(stored->name, config->name, LEAST_STEM) == 0 ||
           (config->name[0] &&
            memmem(image->file.bytes.data, image->file.bytes.size, config->name, size));
}

static bool could_become(const struct image *image, const struct vpmt_config *stored,
                         const struct vpmt_config *config)
{
    return stored->size == config->size && allows(stored->build, config->build) &&
           (allows(stored->id, config->id) || stored->id == UINT32_MAX) &&
           allows(stored->clock_hz, config->clock_hz) && allows(stored->options, config->options) &&
           allows(stored->tick_hz, config->tick_hz) && allows_name(image, stored, config);
}

enum image_match image_match(struct image *image, const struct vpmt_config *config)
{
    if (image_is_known_by_hash(image, config))
        return image_has_other_build(image, config) ? IMAGE_OTHER : IMAGE_SAME;
    bool has_config = false, is_possible = false;
    for (size_t i = 0; i < image->configs.count; i++) {
        const struct vpmt_config *stored = &image->configs.items[i];
        has_config |= is_config(image, stored, config);
        if (!could_become(image, stored, config))
            continue;
        if (stored->build >= LEAST_TELLING_BUILD)
            return IMAGE_SAME;
        is_possible = true;
    }
    const bool is_too_small =
        image->region_size >= VPMT_MIN_RESERVE && image->region_size < config->size;
    return (has_config && !is_possible) || is_too_small ? IMAGE_OTHER : IMAGE_UNKNOWN;
}

bool image_has_other_build(struct image *image, const struct vpmt_config *config)
{
    if (image_is_known_by_hash(image, config))
        return !has_identity(image, identity_of(image, config));
    bool has_other = false;
    for (size_t i = 0; i < image->configs.count; i++) {
        const struct vpmt_config *stored = &image->configs.items[i];
        if (!is_config(image, stored, config))
            continue;
        if (stored->build < LEAST_TELLING_BUILD || stored->build == config->build)
            return false;
        has_other = true;
    }
    return has_other;
}
