#include "host/collect/sources/raw_regions.h"

#include "netdesc/formats/load.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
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

void harvest_warn(struct harvest *harvest, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    warn(harvest->warnings, "%s", note.text);
    harvest_note(harvest, note.text, &(struct error){0});
}

struct region_text harvest_name(const struct harvest *harvest, const struct vpmt_config *config)
{
    struct region_text name = region_text(config->name);
    if (config->id < harvest->net.nodes.count)
        snprintf(name.text, sizeof name.text, "%s", harvest->net.nodes.items[config->id].name);
    else if (!name.text[0])
        snprintf(name.text, sizeof name.text, "node#%" PRIu32, config->id);
    return name;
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
