#include "host/collect/symbols/naming.h"

#include "host/collect/region/tasks.h"

#include <string.h>

static bool needs_name(const struct vpmt_place *place)
{
    return place->address && !place->text[0];
}

static uint32_t wait_address(const struct vpmt_task *task)
{
    const struct vpmt_task_wait *wait = task_standing_wait(task);
    return wait && !task->place[0] ? wait->address : 0;
}

/* An interrupt is better known by its handler than by the number that it was given. */
static bool needs_function(const struct vpmt_task *task)
{
    return task->entry && (!task->name[0] || task->kind == VPMT_TASK_INTERRUPT);
}

static bool has_addresses(const struct region *region)
{
    const struct region_header *header = &region->header;
    bool found = needs_name(&header->halt);
    struct region_tasks tasks;
    const bool has_tasks = region_read_tasks(region, &tasks, &(uint32_t){0});
    for (uint32_t i = 0; has_tasks && i < tasks.head.count; i++)
        found |= wait_address(&tasks.records[i]) || needs_function(&tasks.records[i]);
    for (uint32_t wait = 0; wait < MIN(header->wait_count, VPMT_WAITS); wait++)
        found |= needs_name(&header->waits[wait].place);
    return found;
}

/* Where firmware hashed its image as it started, that holds even if it then overwrote it. */
static void match_regions(struct raw_regions *raw, struct image *image)
{
    const struct vpmt_config *unchecked = NULL;
    bool has_several_builds = false;
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        const struct vpmt_config *config = &region->header.config;
        if (image_is_known_by_hash(image, config) || region->image == IMAGE_UNKNOWN)
            region->image = image_match(image, config);
        if (region->image == IMAGE_UNKNOWN) {
            has_several_builds |= unchecked && unchecked->build != config->build;
            unchecked = config;
        }
    }
    /* The nodes run several builds, and nothing shows which of them the image is. */
    for (size_t i = 0; has_several_builds && i < raw->regions.count; i++)
        if (raw->regions.items[i].image == IMAGE_UNKNOWN)
            raw->regions.items[i].image = IMAGE_DOUBTFUL;
}

/* A text that is too long loses its start. */
static void copy_end(char *field, size_t size, const char *text)
{
    const size_t length = strlen(text), kept = MIN(length, size);
    memset(field, 0, size);
    memcpy(field, text + length - kept, kept);
}

static void name_place(struct vpmt_place *place, struct resolver *resolver, const char *program)
{
    if (!needs_name(place))
        return;
    copy_end(place->text, sizeof place->text,
             resolver_find(resolver, program, place->address).text);
    place->check = vpmt_place_check(place);
}

static void name_places(struct vpmt_place *halt, struct vpmt_wait *waits, uint32_t wait_count,
                        struct resolver *resolver, const char *program)
{
    name_place(halt, resolver, program);
    for (uint32_t wait = 0; wait < MIN(wait_count, VPMT_WAITS); wait++)
        name_place(&waits[wait].place, resolver, program);
}

static void name_tasks(struct vpmt_task *records, uint32_t count, struct resolver *resolver,
                       const char *program)
{
    for (struct vpmt_task *task = records; task < records + count; task++) {
        const char *function =
            needs_function(task) ? resolver_find(resolver, program, task->entry).function : "";
        if (*function) {
            memset(task->name, 0, sizeof task->name);
            memcpy(task->name, function, strnlen(function, sizeof task->name));
        }
        if (wait_address(task))
            copy_end(task->place, sizeof task->place,
                     resolver_find(resolver, program, wait_address(task)).text);
    }
}

static void name_copy_of_tasks(struct raw_regions *raw, struct region *region,
                               struct resolver *resolver, const char *program)
{
    struct region_tasks tasks;
    void *copy = region_read_tasks(region, &tasks, &(uint32_t){0})
                     ? raw_regions_allocate(raw, tasks.table.size)
                     : NULL;
    if (copy)
        name_tasks(memcpy(copy, tasks.records, tasks.table.size), tasks.head.count, resolver,
                   program);
    region->named_tasks = copy;
}

/* A site with no file has an address for its line. */
void naming_name_region(struct vpmt_region *region, struct resolver *resolver, const char *program)
{
    name_places(&region->halt, region->waits, region->wait_count, resolver, program);
    struct vpmt_tasks *tasks =
        (struct vpmt_tasks *)((char *)region + region->directory[VPMT_SECTION_TASKS]);
    if (region->directory[VPMT_SECTION_TASKS])
        name_tasks((struct vpmt_task *)(tasks + 1), tasks->count, resolver, program);
    struct vpmt_site *sites = (struct vpmt_site *)((char *)region + region->events.sites);
    for (struct vpmt_site *site = sites; site < sites + region->events.site_count; site++) {
        if (!site->hash || site->file[0])
            continue;
        const struct place place = resolver_find(resolver, program, site->line);
        copy_end(site->file, sizeof site->file, place.file);
        site->line = place.line;
    }
}

/* Names the nodes with that match which have addresses. False if there are none. */
static bool list_nodes(const struct raw_regions *raw, enum image_match match, struct error *nodes)
{
    size_t count = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct region *region = &raw->regions.items[i];
        if (region->image == match && has_addresses(region) && count++ == 0)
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
    struct error nodes, note;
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
            "checked; set vpmt_config's image with vpmt_image_of()",
            nodes.text, elf);
        raw_regions_note(raw, note.text);
    }
}

void naming_name_firmware(struct raw_regions *raw, struct image *image)
{
    match_regions(raw, image);
    tell_of_matches(raw, image->file.path);
    struct resolver resolver = {.warnings = raw->warnings};
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        if (region->image != IMAGE_SAME && region->image != IMAGE_UNKNOWN)
            continue;
        name_places(&region->header.halt, region->header.waits, region->header.wait_count,
                    &resolver, image->file.path);
        name_copy_of_tasks(raw, region, &resolver, image->file.path);
    }
    resolver_free(&resolver);
}
