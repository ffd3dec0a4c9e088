#include "host/collect/symbols/naming.h"

#include "base/places.h"
#include "host/collect/symbols/image.h"

#include <string.h>

static bool needs_name(const struct vpmt_place *place)
{
    return place->address && !place->text[0];
}

static bool has_addresses(const struct vpmt_region *header)
{
    bool found = needs_name(&header->halt);
    for (uint32_t wait = 0; wait < MIN(header->wait_count, VPMT_WAITS); wait++)
        found |= needs_name(&header->waits[wait].place);
    return found;
}

/* Generated firmware hashed its image as it started, so that holds even if it then overwrote it. */
static void match_regions(struct raw_regions *raw, const struct image *image)
{
    const struct vpmt_config *unchecked = NULL;
    bool has_several_builds = false;
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        const struct vpmt_config *config = &region->header.config;
        if (image->is_generated || region->image == IMAGE_UNKNOWN)
            region->image = image_match(image, config);
        if (region->image == IMAGE_UNKNOWN) {
            has_several_builds |= unchecked && unchecked->build != config->build;
            unchecked = config;
        }
    }
    /* One image cannot be that of them all, and nothing says whose it is. */
    for (size_t i = 0; has_several_builds && i < raw->regions.count; i++)
        if (raw->regions.items[i].image == IMAGE_UNKNOWN)
            raw->regions.items[i].image = IMAGE_DOUBTFUL;
}

static void name_place(struct places *places, struct vpmt_place *place)
{
    if (place->text[0])
        return;
    const char *text = places_find(places, place->address).text;
    const size_t length = strlen(text), kept = MIN(length, sizeof place->text);
    memset(place->text, 0, sizeof place->text);
    memcpy(place->text, text + length - kept, kept);
}

static void name_all(struct places *places, struct raw_regions *raw)
{
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        if (region->image == IMAGE_OTHER || region->image == IMAGE_DOUBTFUL)
            continue;
        name_place(places, &region->header.halt);
        for (uint32_t wait = 0; wait < MIN(region->header.wait_count, VPMT_WAITS); wait++)
            name_place(places, &region->header.waits[wait].place);
    }
}

/* Names the nodes with that match which have addresses. False if there are none. */
static bool list_nodes(const struct raw_regions *raw, enum image_match match, struct error *nodes)
{
    size_t count = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct region *region = &raw->regions.items[i];
        if (region->image == match && has_addresses(&region->header) && count++ == 0)
            error_format(nodes, "%s", raw_regions_name(raw, &region->header.config).text);
    }
    if (count > 1) {
        const struct error first = *nodes;
        error_format(nodes, "%s and %zu more", first.text, count - 1);
    }
    return count > 0;
}

static void tell_of_matches(struct raw_regions *raw, const char *elf)
{
    struct error nodes, note, ignored;
    if (list_nodes(raw, IMAGE_OTHER, &nodes))
        raw_regions_warn(
            raw,
            "the places of %s stay addresses, because %s is another image or another "
            "build; give --elf the file that was flashed, with --append for each image",
            nodes.text, elf);
    if (list_nodes(raw, IMAGE_DOUBTFUL, &nodes))
        raw_regions_warn(
            raw,
            "the places of %s stay addresses, because the nodes run several builds and "
            "nothing shows which is %s; collect each with its own --elf and --append",
            nodes.text, elf);
    if (list_nodes(raw, IMAGE_UNKNOWN, &nodes)) {
        error_format(
            &note,
            "the places of %s are right only if %s is what was flashed, which could not be "
            "checked; put a hash or the build's time into vpmt_config's build",
            nodes.text, elf);
        raw_regions_note(raw, note.text, &ignored);
    }
}

void naming_name_places(struct raw_regions *raw, const char *elf)
{
    struct image image;
    struct places places = {0};
    struct error why;
    bool ok = image_open(&image, elf, &why);
    if (ok) {
        match_regions(raw, &image);
        tell_of_matches(raw, elf);
        name_all(&places, raw); /* notes the addresses */
        ok = places_resolve(&places, elf, &why);
    }
    if (ok)
        name_all(&places, raw);
    else
        warn(raw->warnings, "places in the code stay addresses: %s", why.text);
    places_free(&places);
    image_close(&image);
}
