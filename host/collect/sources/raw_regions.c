#include "host/collect/sources/raw_regions.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void raw_regions_init(struct raw_regions *raw, const struct warnings *warnings)
{
    *raw = (struct raw_regions){.warnings = warnings};
    net_init(&raw->net);
}

void raw_regions_conclude(struct raw_regions *raw, enum trace_result result)
{
    for (size_t i = 0; i < raw->followups.count; i++)
        raw->followups.items[i].run(raw->followups.items[i].context, result);
    raw->followups.count = 0;
}

void raw_regions_free(struct raw_regions *raw)
{
    raw_regions_conclude(raw, TRACE_NOT_WRITTEN);
    free(raw->followups.items);
    for (size_t i = 0; i < raw->copies.count; i++)
        free(raw->copies.items[i]);
    free(raw->copies.items);
    for (size_t i = 0; i < raw->mappings.count; i++)
        file_unmap(&raw->mappings.items[i]);
    free(raw->mappings.items);
    free(raw->regions.items);
    free(raw->losses.items);
    free(raw->notes.items);
    net_free(&raw->net);
    names_free(&raw->texts);
}

bool raw_regions_check(const struct raw_regions *raw, struct error *error)
{
    return !(raw->failed || raw->texts.failed) || fail_memory(error);
}

uint8_t *raw_regions_allocate(struct raw_regions *raw, size_t size)
{
    uint8_t *bytes = calloc(1, size);
    if (bytes && array_push(&raw->copies, bytes))
        return bytes;
    free(bytes);
    raw->failed = true;
    return NULL;
}

void raw_regions_give_places(struct raw_regions *raw, struct region *region, struct buffer *bytes)
{
    uint8_t *kept = bytes->size && !bytes->failed ? raw_regions_allocate(raw, bytes->size) : NULL;
    region->places = kept ? memcpy(kept, bytes->data, bytes->size) : NULL;
    region->places_size = kept ? bytes->size : 0;
    raw->failed |= bytes->failed;
    buffer_free(bytes);
}

void raw_regions_lose(struct raw_regions *raw, uint32_t id, const char *reason)
{
    raw->failed |= !array_push(&raw->losses, (struct loss){id, names_keep(&raw->texts, reason)});
}

void raw_regions_note(struct raw_regions *raw, const char *note)
{
    raw->failed |= !array_push(&raw->notes, names_keep(&raw->texts, note));
}

void raw_regions_warn(struct raw_regions *raw, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    warn(raw->warnings, "%s", note.text);
    raw_regions_note(raw, note.text);
}

struct region_text raw_regions_name(const struct raw_regions *raw, const struct vpmt_config *config)
{
    struct region_text name = region_text(config->name);
    if (config->id < raw->net.nodes.count)
        snprintf(name.text, sizeof name.text, "%s", raw->net.nodes.items[config->id].name);
    else if (!name.text[0])
        snprintf(name.text, sizeof name.text, "node#%" PRIu32, config->id);
    return name;
}

bool raw_regions_describe(struct raw_regions *raw, const char *path, struct error *error)
{
    if (raw->has_net)
        return true;
    struct net net;
    if (!net_load(&net, path, &raw->reading, error))
        return false;
    if (net.is_renumbered && !raw->follows_wires)
        warn(raw->warnings,
             "%s lists the processors in a tool's own order, so logs may get the wrong names and "
             "wires; give the description that was instrumented",
             path);
    net_free(&raw->net);
    raw->net = net;
    raw->has_net = true;
    return true;
}
