#include "host/collect/harvest.h"

#include "netdesc/formats/load.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/memory.h>

void harvest_init(struct harvest *harvest, const struct warnings *warnings)
{
    *harvest = (struct harvest){.warnings = warnings};
    net_init(&harvest->net);
}

void harvest_conclude(struct harvest *harvest, bool is_written)
{
    for (size_t i = 0; i < harvest->sequels.count; i++)
        harvest->sequels.items[i].run(harvest->sequels.items[i].context, is_written);
    harvest->sequels.count = 0;
}

void harvest_free(struct harvest *harvest)
{
    harvest_conclude(harvest, false);
    free(harvest->sequels.items);
    for (size_t i = 0; i < harvest->copies.count; i++)
        free(harvest->copies.items[i]);
    free(harvest->copies.items);
    for (size_t i = 0; i < harvest->mappings.count; i++)
        file_unmap(&harvest->mappings.items[i]);
    free(harvest->mappings.items);
    free(harvest->regions.items);
    free(harvest->losses.items);
    free(harvest->notes.items);
    net_free(&harvest->net);
    names_free(&harvest->texts);
}

uint8_t *harvest_allocate(struct harvest *harvest, size_t size)
{
    uint8_t *bytes = calloc(1, size);
    if (bytes && array_push(&harvest->copies, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

bool harvest_lose(struct harvest *harvest, uint32_t id, const char *reason, struct error *error)
{
    const struct loss loss = {id, names_keep(&harvest->texts, reason)};
    return (array_push(&harvest->losses, loss) && !harvest->texts.failed) || fail_memory(error);
}

bool harvest_note(struct harvest *harvest, const char *note, struct error *error)
{
    return (array_push(&harvest->notes, names_keep(&harvest->texts, note)) &&
            !harvest->texts.failed) ||
           fail_memory(error);
}

/* Sets *taken to the bytes that the scan can skip. */
static bool take_region(struct harvest *harvest, const uint8_t *bytes, size_t size, size_t *taken,
                        struct error *error)
{
    struct region region = {.bytes = bytes};
    memcpy(&region.header, bytes, sizeof region.header);
    const struct vpmt_config *config = &region.header.config;
    if (config->size > size)
        return harvest_lose(harvest, config->id,
                            "its dump is cut short; dump the whole reserve again", error);
    *taken = config->size & ~3U;
    const size_t count = harvest->mappings.count;
    const struct mapping *file = count ? &harvest->mappings.items[count - 1] : NULL;
    if (file && (uintptr_t)bytes - (uintptr_t)file->data < file->size)
        region.mapped = bytes;
    region_set_aside(&region);
    return array_push(&harvest->regions, region) || fail_memory(error);
}

bool harvest_scan(struct harvest *harvest, const uint8_t *bytes, size_t size, const char *name,
                  struct error *error)
{
    for (size_t at = 0, taken; at + 4 <= size; at += taken) {
        taken = 4;
        if (*(const uint32_t *)(bytes + at) != VPMT_MAGIC)
            continue;
        struct error why;
        const enum region_kind kind = region_identify(bytes + at, size - at, &why);
        if (kind == REGION_FOUND && !take_region(harvest, bytes + at, size - at, &taken, error))
            return false;
        if (kind == REGION_UNREADABLE) {
            warn(harvest->warnings, "%s: cannot use the region at byte %zu: %s", name, at,
                 why.text);
            harvest->unreadable_count++;
            harvest->is_partial = true;
        }
    }
    return true;
}

bool harvest_describe(struct harvest *harvest, const char *path, struct error *error)
{
    if (harvest->has_net)
        return true;
    struct net net;
    struct net_options options = harvest->reading;
    options.is_generated = strcmp(path_name(path), VPMT_FOLDER_NETWORK) == 0;
    if (!net_load(&net, path, &options, error))
        return false;
    if (net.is_renumbered && !harvest->follows_wires)
        warn(harvest->warnings,
             "%s lists the processors in a tool's own order, so logs may get the wrong names and "
             "wires; give the description that was instrumented",
             path);
    net_free(&harvest->net);
    harvest->net = net;
    harvest->has_net = true;
    return true;
}
