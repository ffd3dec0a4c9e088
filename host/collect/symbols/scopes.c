#include "host/collect/symbols/scopes.h"

#include "base/buffer.h"

#include <dwarf.h>
#include <stdlib.h>

/* Addresses that belong to a compilation unit, or to a function in one. The linker leaves the
 * records of code that it discarded at address 0, where they overlap a microcontroller's real code.
 */
struct code_range {
    Dwarf_Addr start, end;
    Dwarf_Die entry;
    uint32_t unit;
};

/* Its functions are listed when it is first needed. */
struct unit {
    Dwarf_Die *entry;
    bool is_listed;
    code_ranges functions;
    Dwarf_Addr discarded_end;
};

static bool add_ranges(code_ranges *list, Dwarf_Die *entry, uint32_t unit,
                       Dwarf_Addr *discarded_end)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start == 0)
            *discarded_end = MAX(*discarded_end, end);
        else if (start < end && !array_push(list, (struct code_range){start, end, *entry, unit}))
            return false;
    return true;
}

static int by_start(const void *first, const void *second)
{
    const struct code_range *a = first, *b = second;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->entry.addr, a->entry.addr);
}

static const struct code_range *find_range(const code_ranges *list, Dwarf_Addr address)
{
    size_t after;
    array_bisect(after, 0, list->count, list->items[after].start <= address);
    return after > 0 && address < list->items[after - 1].end ? &list->items[after - 1] : NULL;
}

/* The file's own table of the units' ranges is of no use, since clang writes none. */
void scope_index_open(struct scope_index *index, Dwfl_Module *module)
{
    *index = (struct scope_index){0};
    for (Dwarf_Die *entry = NULL; (entry = dwfl_module_nextcu(module, entry, &index->bias));)
        if (array_push(&index->units, (struct unit){.entry = entry}))
            add_ranges(&index->ranges, entry, (uint32_t)index->units.count - 1, &(Dwarf_Addr){0});
    array_sort(&index->ranges, by_start);
}

void scope_index_close(struct scope_index *index)
{
    for (size_t i = 0; i < index->units.count; i++)
        free(index->units.items[i].functions.items);
    free(index->units.items);
    free(index->ranges.items);
    id_map_free(&index->numbers);
    names_free(&index->names);
}

static int add_function(Dwarf_Die *entry, void *context)
{
    struct unit *unit = context;
    return add_ranges(&unit->functions, entry, 0, &unit->discarded_end) ? DWARF_CB_OK
                                                                        : DWARF_CB_ABORT;
}

static struct unit *find_unit(struct scope_index *index, Dwarf_Addr address)
{
    const struct code_range *range = find_range(&index->ranges, address);
    struct unit *unit = range ? &index->units.items[range->unit] : NULL;
    if (unit && !unit->is_listed) {
        unit->is_listed = true;
        dwarf_getfuncs(unit->entry, add_function, unit, 0);
        array_sort(&unit->functions, by_start);
    }
    return unit;
}

/* Where an inlined function was called. */
static struct source_line call_site(Dwarf_Die *unit, Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_line){NULL, 0};
    return (struct source_line){dwarf_filesrc(files, file, NULL, NULL), (int)line};
}

/* libdw merges the lines of discarded code with the others of its unit. */
static struct source_line line_at(const struct unit *unit, Dwarf_Addr address)
{
    Dwarf_Line *row = address < unit->discarded_end ? NULL : dwarf_getsrc_die(unit->entry, address);
    struct source_line line = {dwarf_linesrc(row, NULL, NULL), 0};
    dwarf_lineno(row, &line.number);
    return line;
}

static bool holds(Dwarf_Die *entry, Dwarf_Addr address)
{
    const int tag = dwarf_tag(entry);
    return tag != DW_TAG_variable && tag != DW_TAG_formal_parameter && tag != DW_TAG_call_site &&
           tag != DW_TAG_GNU_call_site && dwarf_haspc(entry, address) == 1;
}

void scopes_find(struct scopes *scopes, struct scope_index *index, Dwarf_Addr address)
{
    address -= index->bias;
    scopes->count = 0;
    const struct unit *unit = find_unit(index, address);
    if (!unit)
        return;
    const struct code_range *function = find_range(&unit->functions, address);
    Dwarf_Die entry = function ? function->entry : (Dwarf_Die){0};
    struct scope *last = &scopes->items[scopes->count++];
    scopes->offset = function ? address - function->start : 0;
    last->entry = entry;
    for (int end = function ? dwarf_child(&entry, &entry) : 1; end == 0;) {
        const bool holds_address = holds(&entry, address);
        if (holds_address && dwarf_tag(&entry) == DW_TAG_inlined_subroutine) {
            last->line = call_site(unit->entry, &entry);
            if (scopes->count == MOST_INLINED)
                return;
            last = &scopes->items[scopes->count++];
            last->entry = entry;
        }
        end = holds_address ? dwarf_child(&entry, &entry) : dwarf_siblingof(&entry, &entry);
    }
    last->line = line_at(unit, address);
}

/* The entry that lies within its class or namespace. A damaged file may lead round in a circle. */
static Dwarf_Die find_declaration(Dwarf_Die entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die next;
    for (int steps = 0; steps < 4 &&
                        (dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) ||
                         dwarf_attr(&entry, DW_AT_specification, &attribute)) &&
                        dwarf_formref_die(&attribute, &next);
         steps++)
        entry = next;
    return entry;
}

static uint32_t add_qualified_name(struct scope_index *index, Dwarf_Die *declaration,
                                   const char *name)
{
    struct buffer text = {0};
    Dwarf_Die *around = NULL;
    for (int i = dwarf_getscopes_die(declaration, &around) - 1; i-- > 1;)
        if (dwarf_diename(&around[i]))
            buffer_printf(&text, "%s::", dwarf_diename(&around[i]));
    buffer_add_text(&text, name);
    const uint32_t number = text.failed ? 0 : names_add(&index->names, text.data);
    buffer_free(&text);
    free(around);
    return number;
}

/* Only a name that the compiler has mangled can lie within anything. */
const char *scope_name(struct scope_index *index, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    if (!name || !dwarf_hasattr_integrate(entry, DW_AT_linkage_name))
        return name;
    Dwarf_Die declaration = find_declaration(*entry);
    uint32_t number = id_map_get(&index->numbers, (uintptr_t)declaration.addr);
    if (number == ID_ABSENT) {
        number = add_qualified_name(index, &declaration, name);
        id_map_set(&index->numbers, (uintptr_t)declaration.addr, number);
    }
    return number ? names_text(&index->names, number) : name;
}
