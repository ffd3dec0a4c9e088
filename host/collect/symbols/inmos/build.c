/* Finds a node in the map, and holds the map against the node's memory. */
#include "base/any_case.h"
#include "base/text.h"
#include "host/collect/symbols/inmos/node.h"

#include <stdlib.h>
#include <string.h>

struct inmos_build {
    struct inmos_files files;
    struct inmos_map map;
    struct any_case_index node_index;
    struct inmos_program *programs; /* for each node of the map */
    struct names unit_keys;         /* number n is units[n - 1] */
    ARRAY(struct inmos_unit *) units;
};

enum comparison { NOTHING_READ, SAME, DIFFERENT };

struct inmos_build *inmos_build_open(const char *map_path, const struct warnings *warnings,
                                     struct error *error)
{
    struct inmos_build *build = calloc(1, sizeof *build);
    if (!build) {
        (void)fail_memory(error);
        return NULL;
    }
    struct inmos_files *files = &build->files;
    files->map_path = names_keep(&files->texts, map_path);
    if (warnings)
        files->warnings = *warnings;
    if (inmos_map_read(&build->map, map_path, &files->texts, error)) {
        build->programs = calloc(build->map.nodes.count, sizeof *build->programs);
        if (build->programs && !files->texts.failed)
            return build;
        (void)fail_memory(error);
    }
    inmos_build_free(build);
    return NULL;
}

void inmos_build_free(struct inmos_build *build)
{
    if (!build)
        return;
    for (size_t i = 0; build->programs && i < build->map.nodes.count; i++) {
        free(build->programs[i].placings.items);
        buffer_free(&build->programs[i].channel_name);
    }
    for (size_t i = 0; i < build->units.count; i++)
        inmos_unit_free(build->units.items[i]);
    free(build->programs);
    free((void *)build->units.items);
    names_free(&build->unit_keys);
    any_case_free(&build->node_index);
    inmos_map_free(&build->map);
    inmos_files_free(&build->files);
    free(build);
}

static struct inmos_unit *find_unit(struct inmos_build *build, const struct map_code *code,
                                    const struct inmos_memory *memory)
{
    const struct phrase key =
        phrase("%u %u %s", code->offset, code->range.end - code->range.start, code->file);
    const uint32_t known = names_find(&build->unit_keys, key.text);
    if (known)
        return build->units.items[known - 1];
    if (!inmos_files_spend(&build->files, sizeof(struct inmos_unit)) ||
        !array_reserve(&build->units, build->units.count + 1))
        return NULL;
    struct inmos_unit *unit = inmos_unit_open(&build->files, code, memory);
    if (unit && names_add(&build->unit_keys, key.text))
        return build->units.items[build->units.count++] = unit;
    if (unit)
        inmos_unit_free(unit);
    return NULL;
}

/* Bytes that are lost prove nothing either way. */
static enum comparison compare_text(const struct buffer *text, uint32_t start,
                                    const struct inmos_memory *memory)
{
    enum comparison result = NOTHING_READ;
    uint8_t bytes[64];
    for (uint32_t at = 0; at < text->size; at += sizeof bytes) {
        const uint32_t size = (uint32_t)MIN(text->size - at, sizeof bytes);
        if (!memory->read(memory->context, start + at, bytes, size))
            continue;
        if (memcmp(bytes, text->data + at, size) != 0)
            return DIFFERENT;
        result = SAME;
    }
    return result;
}

static int compare_placings(const void *a, const void *b)
{
    const struct inmos_placing *x = a, *y = b;
    const int order = ORDER(x->owner == INMOS_SYSTEM, y->owner == INMOS_SYSTEM);
    if (order || x->code->range.start != y->code->range.start)
        return order ? order : ORDER(x->code->range.start, y->code->range.start);
    return ORDER(x->code, y->code);
}

/* Processes that share their code each list it. */
static bool list_placings(struct inmos_program *program)
{
    const struct map_node *map = program->map;
    program->placings.count = program->first_system = 0;
    for (size_t i = 0; i < map->codes.count; i++) {
        const struct map_code *code = &map->codes.items[i];
        if (!array_push(&program->placings,
                        (struct inmos_placing){code, inmos_unit_owner(code->file), NULL}))
            return false;
    }
    array_sort(&program->placings, compare_placings);
    size_t kept = 0;
    for (size_t i = 0; i < program->placings.count; i++) {
        const struct inmos_placing placing = program->placings.items[i];
        const bool is_system = placing.owner == INMOS_SYSTEM;
        if (kept > (is_system ? program->first_system : 0) &&
            placing.code->range.start < program->placings.items[kept - 1].code->range.end)
            continue;
        program->placings.items[kept++] = placing;
        program->first_system += !is_system;
    }
    program->placings.count = kept;
    return true;
}

static enum comparison place_unit(struct inmos_build *build, struct inmos_placing *placing,
                                  const struct inmos_memory *memory)
{
    const struct map_code *code = placing->code;
    struct inmos_unit *unit = find_unit(build, code, memory);
    if (!unit)
        return NOTHING_READ;
    enum comparison result = compare_text(&unit->text, code->range.start, memory);
    if (result != DIFFERENT && unit->text.size)
        placing->unit = unit;
    /* Another release's library on ISEARCH says nothing against the map, and nor does a monitor
     * that was built again. */
    if (!unit->is_users)
        return result == SAME ? SAME : NOTHING_READ;
    if (unit->finding == INMOS_CHANGED)
        result = DIFFERENT;
    if (result == DIFFERENT)
        inmos_files_warn(&build->files, code->file, INMOS_CHANGED,
                         "the nodes that run it have no names or lines");
    else if (unit->finding == INMOS_MISSING)
        inmos_files_warn(&build->files, code->file, INMOS_MISSING,
                         "its procedures and lines are not known");
    return result;
}

const char *inmos_build_only_node(const struct inmos_build *build)
{
    return build->map.nodes.count == 1 ? names_text(&build->map.names, 1) : NULL;
}

bool inmos_build_has_node(struct inmos_build *build, const char *node)
{
    return any_case_find(&build->node_index, &build->map.names, node) != 0;
}

struct inmos_program *inmos_build_find(struct inmos_build *build, const char *node,
                                       const struct inmos_memory *memory)
{
    const uint32_t number = any_case_find(&build->node_index, &build->map.names, node);
    if (number == 0)
        return NULL;
    struct inmos_program *program = &build->programs[number - 1];
    program->files = &build->files;
    program->map = &build->map.nodes.items[number - 1];
    if (!list_placings(program))
        return NULL;
    enum comparison result = program->first_system ? NOTHING_READ : SAME;
    for (size_t i = 0; i < program->first_system && result != DIFFERENT; i++) {
        const enum comparison one = place_unit(build, &program->placings.items[i], memory);
        result = MAX(result, one);
    }
    if (result == SAME)
        return program;
    program->placings.count = program->first_system = 0;
    return NULL;
}
