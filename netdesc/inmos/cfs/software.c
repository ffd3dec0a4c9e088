/* Follows what decides a process's use of memory: its sizes, its locations, its linked unit and
 * its processor. What cannot be followed is left unknown, since icconf checks the software. */
#include "netdesc/inmos/cfs/reader.h"

enum { MOST_PROCESSES = 2 * NET_MAX_NODES };

struct cfs_amount cfs_amount(const struct cfs_reader *reader, const struct cfs_token *name,
                             struct cfs_value value)
{
    const bool is_known = value.kind == CFS_WHOLE && !reader->unknown_guard;
    return (struct cfs_amount){name, is_known ? (int32_t)value.number : 0, is_known};
}

struct cfs_amount *cfs_find_need(struct cfs_needs *needs, const struct cfs_token *group,
                                 const struct cfs_token *name)
{
    static const char *const segments[CFS_SEGMENTS] = {"code", "stack", "vector", "static", "heap"};
    if (!group)
        return cfs_is(name, "stacksize")  ? &needs->stack
               : cfs_is(name, "heapsize") ? &needs->heap
                                          : NULL;
    for (size_t i = 0; cfs_is(group, "location") && i < CFS_SEGMENTS; i++)
        if (cfs_is(name, segments[i]))
            return &needs->locations[i];
    return NULL;
}

bool cfs_add_processes(struct cfs_reader *reader, struct cfs_symbol *symbol)
{
    if (!symbol->is.is_process || reader->unknown_guard)
        return true;
    double count = 1;
    for (uint32_t i = 0; i < symbol->value.count; i++) {
        const struct cfs_value size = reader->items.items[symbol->value.first + i];
        count *= size.kind == CFS_WHOLE && size.number > 0 ? size.number : 0;
    }
    if (!(count >= 1 && count <= (double)(MOST_PROCESSES - reader->processes.count)))
        return true;
    symbol->first = (uint32_t)reader->processes.count;
    symbol->has_processes = true;
    const struct cfs_process process = {.symbol = symbol, .needs = symbol->needs, .node = NET_NONE};
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        if (!array_push(&reader->processes, process))
            return fail_memory(reader->error);
    return true;
}

static bool is_one(const struct cfs_element *element)
{
    return !element->symbol->is_type && element->index.kind == CFS_WHOLE &&
           element->subscripts == element->symbol->value.count;
}

struct cfs_process *cfs_find_process(const struct cfs_reader *reader,
                                     const struct cfs_element *element)
{
    if (!element->symbol->has_processes || !is_one(element))
        return NULL;
    return &reader->processes.items[element->symbol->first + (uint32_t)element->index.number];
}

static uint32_t node_of(const struct cfs_element *element)
{
    return element->symbol->is.role == CFS_PROCESSOR && is_one(element)
               ? element->symbol->first + (uint32_t)element->index.number
               : NET_NONE;
}

void cfs_set_reserved(struct cfs_reader *reader, const struct cfs_element *processor,
                      struct cfs_amount bytes)
{
    if (node_of(processor) != NET_NONE)
        reader->processors.items[node_of(processor)].is.reserved = bytes;
}

void cfs_place(struct cfs_reader *reader, const struct cfs_element *what,
               const struct cfs_element *where)
{
    struct cfs_process *process = cfs_find_process(reader, what);
    if (process && !what->field && !reader->unknown_guard)
        process->node = node_of(where);
}

bool cfs_use(struct cfs_reader *reader, struct cfs_value file, const struct cfs_element *element)
{
    struct cfs_process *process = cfs_find_process(reader, element);
    if (file.kind != CFS_ARRAY || reader->unknown_guard || !(process || element->symbol->is_type))
        return true;
    char name[256] = "";
    for (uint32_t i = 0; i < MIN(file.count, sizeof name - 1); i++) {
        const struct cfs_value character = reader->items.items[file.first + i];
        name[i] = (char)(character.kind == CFS_WHOLE ? (int32_t)character.number : 0);
    }
    *(process ? &process->unit : &element->symbol->unit) = names_add(&reader->unit_names, name);
    return !reader->unit_names.failed || fail_memory(reader->error);
}

/* A type may be given its unit after its processes are declared. The depth is limited because a
 * built-in type can be redefined from itself. */
const char *cfs_unit_name(const struct cfs_reader *reader, const struct cfs_process *process)
{
    uint32_t unit = process->unit;
    const struct cfs_symbol *type = process->symbol->parent;
    for (int depth = 0; !unit && type && depth < CFS_MAX_DEPTH; depth++, type = type->parent)
        unit = type->unit;
    return names_text(&reader->unit_names, unit);
}
