/* The records are walked in the order of the source. A mark names a record, and its code has the
 * procedure, file and variables that held just after that record. */
#include "host/collect/symbols/inmos/records.h"

#include "host/collect/symbols/inmos/files.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENT_PROCEDURE = 1, SEGMENT_REPLICA = 3 };
enum { COUNTS_FROM_END = 1 << 8 }; /* in the version */

struct scope {
    uint32_t procedure, level, depth, variable;
};

struct state {
    struct scope scope;
    const char *file;
};

struct walk {
    struct inmos_records *records;
    struct names *texts;
    bool wants_source;
    uint32_t version, line;
    struct state now;
    ARRAY(struct state) after; /* each entry */
    ARRAY(struct scope) scopes;
    ARRAY(const char *) files;
};

static bool open_segment(struct walk *walk, const struct inmos_entry *entry,
                         const struct inmos_entry *previous)
{
    struct scope *scope = &walk->now.scope;
    if (!array_push(&walk->scopes, *scope))
        return false;
    scope->depth = entry->numbers[1];
    scope->level += entry->numbers[0] == SEGMENT_REPLICA;
    if (entry->numbers[0] != SEGMENT_PROCEDURE)
        return true;
    struct inmos_procedure procedure = {.start = UINT32_MAX};
    if (previous && previous->tag == ENTRY_PROCEDURE && previous->index + 1 == entry->index) {
        procedure.name = inmos_keep_name(walk->texts, previous->name);
        procedure.line = walk->line;
    }
    scope->level = 0;
    scope->procedure = (uint32_t)walk->records->procedures.count + 1;
    return array_push(&walk->records->procedures, procedure);
}

static bool add_variable(struct walk *walk, const struct inmos_entry *entry)
{
    struct scope *scope = &walk->now.scope;
    const struct inmos_variable variable = {.name = inmos_keep_name(walk->texts, entry->name),
                                            .previous = scope->variable,
                                            .procedure = scope->procedure,
                                            .level = scope->level,
                                            .depth = scope->depth,
                                            .type = entry->numbers[0],
                                            .access = entry->numbers[1],
                                            .dimension_count = entry->numbers[2],
                                            .offset = entry->numbers[3],
                                            .first_dimension = entry->first_dimension};
    scope->variable = (uint32_t)walk->records->variables.count + 1;
    return array_push(&walk->records->variables, variable);
}

/* A struct that was only declared is given again with its members, under the same number. */
static bool add_type(struct inmos_records *records, const struct inmos_entry *entry)
{
    const struct inmos_type type = {entry->numbers[1], entry->numbers[2], entry->numbers[3],
                                    (uint32_t)records->members.count};
    return id_map_set(&records->type_numbers, entry->numbers[0], (uint32_t)records->types.count) &&
           array_push(&records->types, type);
}

static bool follow_source(struct walk *walk, const struct inmos_entry *entry)
{
    switch (entry->tag) {
    case ENTRY_FILE:
        return array_push(&walk->files, walk->now.file);
    case ENTRY_FILE_END:
        if (walk->files.count)
            walk->now.file = walk->files.items[--walk->files.count];
        return true;
    case ENTRY_FILE_NAME:
        walk->now.file = inmos_file_name(inmos_keep_name(walk->texts, entry->name));
        return true;
    case ENTRY_LINE:
        walk->line = entry->numbers[0];
        return true;
    case ENTRY_VARIABLE:
        return add_variable(walk, entry);
    case ENTRY_TYPE:
        return add_type(walk->records, entry);
    case ENTRY_MEMBER:
    case ENTRY_UNION_MEMBER:
        return array_push(&walk->records->members,
                          (struct inmos_member){inmos_keep_name(walk->texts, entry->name),
                                                entry->numbers[0], entry->numbers[1] / 8});
    default:
        return true;
    }
}

static bool follow(struct walk *walk, const struct inmos_entry *entry,
                   const struct inmos_entry *previous)
{
    switch (entry->tag) {
    case ENTRY_VERSION:
        walk->version = entry->numbers[0];
        return true;
    case ENTRY_SEGMENT:
        return open_segment(walk, entry, previous);
    case ENTRY_SCOPE:
        return array_push(&walk->scopes, walk->now.scope);
    case ENTRY_SEGMENT_END:
    case ENTRY_SCOPE_END:
        if (walk->scopes.count)
            walk->now.scope = walk->scopes.items[--walk->scopes.count];
        return true;
    default:
        return !walk->wants_source || follow_source(walk, entry);
    }
}

static bool add_mark(const struct walk *walk, const struct inmos_entries *entries,
                     const struct inmos_entry *entry, uint32_t text_size)
{
    const uint32_t index = entry->numbers[0];
    const uint32_t offset =
        walk->version & COUNTS_FROM_END ? text_size - entry->numbers[1] : entry->numbers[1];
    size_t at;
    array_bisect(at, 0, walk->after.count, entries->all.items[at].index <= index);
    const struct state *state = at ? &walk->after.items[at - 1] : NULL;
    if (!state || !state->scope.procedure || offset >= text_size)
        return true;
    struct inmos_mark mark = {.offset = offset,
                              .procedure = state->scope.procedure,
                              .file = "",
                              .variable = state->scope.variable,
                              .rank = entry->index};
    const struct inmos_entry *named = &entries->all.items[at - 1];
    if (named->tag == ENTRY_LINE && named->index == index && named->numbers[0] && *state->file) {
        mark.line = named->numbers[0];
        mark.file = state->file;
    }
    struct inmos_procedure *procedure = &walk->records->procedures.items[mark.procedure - 1];
    procedure->start = MIN(procedure->start, offset);
    procedure->last_mark = MAX(procedure->last_mark, offset);
    return array_push(&walk->records->marks, mark);
}

static int compare_marks(const void *a, const void *b)
{
    const struct inmos_mark *x = a, *y = b;
    return x->offset != y->offset ? ORDER(x->offset, y->offset) : ORDER(x->rank, y->rank);
}

/* A mark after one procedure's last instruction gives way to the next procedure's first. */
static void sort_marks(struct inmos_records *records)
{
    for (size_t i = 0; i < records->marks.count; i++) {
        struct inmos_mark *mark = &records->marks.items[i];
        mark->rank |= (uint64_t)records->procedures.items[mark->procedure - 1].start << 32;
    }
    array_sort(&records->marks, compare_marks);
}

void inmos_records_read(struct inmos_records *records, const struct tcoff_module *module,
                        bool wants_source, struct names *texts)
{
    *records = (struct inmos_records){0};
    struct inmos_entries entries = {0};
    struct walk walk = {records, texts, wants_source, .now.file = ""};
    bool ok = inmos_entries_decode(&entries, module);
    const struct inmos_entry *all = entries.all.items;
    for (size_t i = 0; ok && i < entries.all.count; i++)
        ok = follow(&walk, &all[i], i ? &all[i - 1] : NULL) && array_push(&walk.after, walk.now);
    for (size_t i = 0; ok && i < entries.all.count; i++)
        if (all[i].tag == ENTRY_MARK)
            ok = add_mark(&walk, &entries, &all[i], (uint32_t)module->text.size);
    if (ok && array_copy(&records->dimensions, &entries.dimensions))
        sort_marks(records);
    else
        inmos_records_free(records);
    free(entries.all.items);
    free(entries.dimensions.items);
    free(walk.after.items);
    free(walk.scopes.items);
    free((void *)walk.files.items);
}

void inmos_records_free(struct inmos_records *records)
{
    free(records->procedures.items);
    free(records->marks.items);
    free(records->variables.items);
    free(records->dimensions.items);
    free(records->types.items);
    free(records->members.items);
    id_map_free(&records->type_numbers);
    *records = (struct inmos_records){0};
}

const struct inmos_mark *inmos_records_mark(const struct inmos_records *records, uint32_t offset)
{
    size_t at;
    array_bisect(at, 0, records->marks.count, records->marks.items[at].offset <= offset);
    return at ? &records->marks.items[at - 1] : NULL;
}
