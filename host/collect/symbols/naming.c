#include "host/collect/symbols/naming.h"

#include "base/text.h"
#include "host/collect/region/tasks.h"
#include "host/collect/symbols/backtraces.h"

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
    bool found = needs_name(&header->halt) || header->profile;
    struct region_tasks tasks;
    const bool has_tasks = region_read_tasks(region, &tasks, &(uint32_t){0});
    for (uint32_t i = 0; has_tasks && i < tasks.head.count; i++)
        found |= wait_address(&tasks.records[i]) || needs_function(&tasks.records[i]);
    for (uint32_t wait = 0; wait < MIN(header->wait_count, VPMT_WAITS); wait++)
        found |= needs_name(&header->waits[wait].place);
    return found;
}

/* The simulator and MPI know their programs, and a transputer's is no ELF file. */
static bool is_firmware(const struct region *region)
{
    const struct vpmt_config *config = &region->header.config;
    return !(config->options & (VPMT_SIMULATED | VPMT_OBSERVED | VPMT_MPI_RANK)) &&
           !config->sample_period;
}

static void choose_images(struct raw_regions *raw, struct images *images)
{
    const struct vpmt_config *unchecked = NULL;
    bool has_several_builds = false;
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        const struct vpmt_config *config = &region->header.config;
        if (is_firmware(region) && region->image.match == IMAGE_NONE)
            region->image = images_choose(images, config, NULL);
        if (region->image.match == IMAGE_UNKNOWN) {
            has_several_builds |= unchecked && unchecked->build != config->build;
            unchecked = config;
        }
    }
    /* The nodes run several builds, and nothing shows which of them the image is. */
    for (size_t i = 0; has_several_builds && i < raw->regions.count; i++)
        if (raw->regions.items[i].image.match == IMAGE_UNKNOWN)
            raw->regions.items[i].image = (struct image_choice){IMAGE_DOUBTFUL, NULL};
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

/* Whether an earlier command has named its places, when it had the image and the stacks. */
static bool was_named(const struct region *region)
{
    struct stack_table stacks = {0};
    struct names texts = {0};
    struct places places = {&stacks, .texts = &texts};
    bool has_name = false;
    places_read(&places, region);
    for (size_t i = 0; i < stacks.frames.count; i++)
        has_name |= stacks.frames.items[i].kind == FRAME_CALLED;
    places_free(&places);
    stack_table_free(&stacks);
    names_free(&texts);
    return has_name;
}

/* Without any image, only firmware that keeps stacks or a profile is worth a warning. */
static bool is_affected(const struct region *region, enum image_match match)
{
    return is_firmware(region) && region->image.match == match && has_addresses(region) &&
           (match != IMAGE_NONE || region->header.stacks || region->header.profile) &&
           !was_named(region);
}

/* Names the nodes with that match which have addresses. Gives the first, or NULL. */
static const struct region *list_nodes(const struct raw_regions *raw, enum image_match match,
                                       struct error *nodes)
{
    const struct region *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < raw->regions.count; i++)
        if (is_affected(&raw->regions.items[i], match) && count++ == 0)
            first = &raw->regions.items[i];
    if (first)
        error_format(nodes, count > 1 ? "%s and %zu more" : "%s",
                     raw_regions_name(raw, &first->header.config).text, count - 1);
    return first;
}

static void tell_of_matches(struct raw_regions *raw, const struct images *images)
{
    struct error nodes, note;
    const size_t count = images->items.count;
    if (list_nodes(raw, IMAGE_NONE, &nodes))
        warn(raw->warnings,
             "the places of %s stay addresses, because there is no image; give --elf the file that "
             "was flashed, or --net if vpmt-net generate built it",
             nodes.text);
    if (list_nodes(raw, IMAGE_OTHER, &nodes))
        raw_regions_warn(raw,
                         "the places of %s stay addresses, because %s is another image or another "
                         "build; give --elf the file that was flashed, once for each image",
                         nodes.text,
                         count == 1 ? images->items.items[0].file.path
                                    : phrase("each of the %zu ELF files", count).text);
    if (list_nodes(raw, IMAGE_DOUBTFUL, &nodes))
        raw_regions_warn(
            raw,
            "the places of %s stay addresses, because nothing shows which of several "
            "builds or images each runs; set vpmt_config's image with vpmt_image_of(), "
            "or collect each with its own --elf and --append",
            nodes.text);
    const struct region *unchecked = list_nodes(raw, IMAGE_UNKNOWN, &nodes);
    if (unchecked) {
        error_format(
            &note,
            "the places of %s are right only if %s is what was flashed, which could not be "
            "checked; set vpmt_config's image with vpmt_image_of()",
            nodes.text, unchecked->image.path);
        raw_regions_note(raw, note.text);
    }
}

static void add_places(struct raw_regions *raw, struct region *region, struct resolver *resolver)
{
    struct stack_table stacks = {0};
    struct names texts = {0};
    struct places places = {&stacks, .texts = &texts};
    struct buffer bytes = {0};
    backtraces_name(&places, resolver, region);
    if (region->image.path)
        stacks_name_profile(&places, resolver, region->image.path, region);
    if (stacks.frames.count > 0)
        places_write(&bytes, &places, &region->header);
    raw->failed |= texts.failed;
    raw_regions_give_places(raw, region, &bytes);
    places_free(&places);
    stack_table_free(&stacks);
    names_free(&texts);
}

void naming_name_firmware(struct raw_regions *raw, struct images *images)
{
    choose_images(raw, images);
    tell_of_matches(raw, images);
    struct resolver resolver = {.warnings = raw->warnings};
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        const char *program = region->image.path;
        if (!is_firmware(region) || !region_check_layout(&region->header, &(struct error){0}))
            continue;
        if (!was_named(region))
            add_places(raw, region, &resolver);
        if (program) {
            name_places(&region->header.halt, region->header.waits, region->header.wait_count,
                        &resolver, program);
            name_place(&region->header.earlier_halt.place, &resolver, program);
            name_copy_of_tasks(raw, region, &resolver, program);
        }
        region_set_aside(region);
    }
    resolver_free(&resolver);
}
