#include "host/collect/symbols/inmos/unit.h"

#include "base/any_case.h"
#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define MOST_TEXT ((uint32_t)4 << 20)

/* A line of the linker's list, such as "LIB virtual.lib (0006057) 000200 000403 : VIRTUAL.IN%". */
struct row {
    const char *kind, *file;
    const char *wanted; /* the symbol for which a library's module was linked */
    uint32_t file_offset, first, last;
};

static bool matches_any(const char *const *patterns, const char *text)
{
    for (; *patterns; patterns++)
        if (any_case_matches(*patterns, text))
            return true;
    return false;
}

static bool is_configurers(const char *file)
{
    return path_has_extension(file, ".clu");
}

enum inmos_owner inmos_unit_owner(const char *file)
{
    static const char *const routers[] = {"sysvlink.lib", "sysvbits.lib", NULL};
    const char *name = inmos_file_name(file);
    if (any_case_equal(name, "sysproc.lib"))
        return INMOS_SYSTEM;
    if (matches_any(routers, name))
        return INMOS_ROUTER;
    if (any_case_matches("vpmtmon*", name))
        return INMOS_MONITOR;
    return is_configurers(name) || any_case_equal(name, "occonfio.lib") ? INMOS_SUPPORT
                                                                        : INMOS_USER;
}

static bool starts_c(const struct row *row)
{
    static const char *const symbols[] = {"C.ENTRY*", "CENTRY*", "crun?%c", NULL};
    return matches_any(symbols, row->wanted);
}

/* The compilers' own routines have names that end in %, and the C library has copies of some. */
static enum inmos_owner library_owner(const struct row *row)
{
    static const char *const libraries[] = {"virtual.lib", "occam?.lib", "occamutl.lib",
                                            "centry.lib", NULL};
    return starts_c(row) || any_case_matches("*%", row->wanted) ||
                   matches_any(libraries, inmos_file_name(row->file))
               ? INMOS_SUPPORT
               : INMOS_LIBRARY;
}

/* "ChanIn%c" is the linker's name for C's ChanIn. */
static const char *keep_symbol(struct names *texts, struct tcoff_bytes name)
{
    if (name.size > 2 && memcmp(name.at + name.size - 2, "%c", 2) == 0)
        name.size -= 2;
    return inmos_keep_name(texts, name);
}

static struct tcoff_bytes bytes_of(const char *text)
{
    return (struct tcoff_bytes){(const uint8_t *)text, strlen(text)};
}

static bool take_decimal(char **text, uint32_t *number)
{
    const char *start = *text;
    const unsigned long long value = strtoull(start, text, 10);
    *number = (uint32_t)value;
    return *text > start && value < UINT32_MAX;
}

static bool split_row(char *line, struct row *row)
{
    char *file = line + strcspn(line, " "), *rest = strrchr(file, '(');
    if (!rest)
        return false;
    for (char *end = rest++; end >= file && (*end == '(' || *end == ' '); end--)
        *end = '\0';
    *file++ = '\0';
    *row = (struct row){.kind = line, .file = file + strspn(file, " ")};
    if (!take_decimal(&rest, &row->file_offset) || *rest++ != ')' ||
        !take_decimal(&rest, &row->first) || !take_decimal(&rest, &row->last))
        return false;
    row->wanted = rest + strspn(rest, " :");
    return row->first <= row->last;
}

static bool add_module(struct inmos_unit *unit, const struct row *row)
{
    struct names *texts = &unit->files->texts;
    struct inmos_module module = {.file = inmos_keep_name(texts, bytes_of(row->file)),
                                  .file_offset = row->file_offset,
                                  .range = {row->first, row->last + 1},
                                  .owner = unit->owner};
    module.name = inmos_file_name(module.file);
    if (strcmp(row->kind, "LIB") == 0) {
        const char *wanted = keep_symbol(texts, bytes_of(row->wanted));
        module.name = names_keep(texts, phrase("%s(%s)", module.name, wanted).text);
        module.starts_c = starts_c(row);
        module.owner = unit->is_users ? library_owner(row) : unit->owner;
    } else {
        module.has_source = unit->is_users;
    }
    return inmos_files_spend(unit->files, sizeof module) && array_push(&unit->modules, module);
}

static int compare_modules(const void *a, const void *b)
{
    return ORDER(((const struct inmos_module *)a)->range.start,
                 ((const struct inmos_module *)b)->range.start);
}

/* The configurer's units count from the start of the units that they call, listed as PRE. */
static void place_modules(struct inmos_unit *unit, uint32_t start)
{
    array_sort(&unit->modules, compare_modules);
    size_t kept = 0;
    uint32_t end = 0;
    for (size_t i = 0; i < unit->modules.count; i++) {
        struct inmos_module module = unit->modules.items[i];
        if (module.range.start < start)
            continue;
        module.range = (struct address_range){module.range.start - start, module.range.end - start};
        if (module.range.start >= end && module.range.end <= unit->text.size) {
            unit->modules.items[kept++] = module;
            end = module.range.end;
        }
    }
    unit->modules.count = kept;
}

static void list_modules(struct inmos_unit *unit, struct tcoff_bytes listing)
{
    struct buffer copy = {0};
    if (listing.size)
        buffer_add(&copy, listing.at, listing.size);
    uint32_t start = 0;
    for (char *rest = copy.data, *line; rest && (line = strtok_r(rest, "\r\n", &rest));) {
        struct row row;
        if (!split_row(line, &row))
            continue;
        if (strcmp(row.kind, "PRE") == 0)
            start = MAX(start, row.last + 1);
        else if (!add_module(unit, &row))
            break;
    }
    buffer_free(&copy);
    place_modules(unit, start);
}

/* All that a text exports is code, but for the chain of C's blocks that fill in statics. */
static void add_symbol(struct inmos_unit *unit, uint32_t start, struct tcoff_symbol symbol)
{
    const char *name = keep_symbol(&unit->files->texts, symbol.name);
    if (*name && !strstr(name, "%init%block"))
        (void)array_push(&unit->symbols, (struct inmos_symbol){start + symbol.offset, name});
}

static void copy_text(struct inmos_unit *unit, struct address_range range,
                      const struct inmos_memory *memory)
{
    uint8_t bytes[256];
    bool ok = true;
    for (uint32_t at = range.start, size; ok && at < range.end; at += size) {
        size = MIN(range.end - at, (uint32_t)sizeof bytes);
        ok = memory->read(memory->context, at, bytes, size) && inmos_files_spend(unit->files, size);
        if (ok)
            buffer_add(&unit->text, bytes, size);
    }
    if (!ok || unit->text.failed)
        buffer_free(&unit->text);
}

struct inmos_unit *inmos_unit_open(struct inmos_files *files, const struct map_code *code,
                                   const struct inmos_memory *memory)
{
    struct inmos_unit *unit = calloc(1, sizeof *unit);
    if (!unit)
        return NULL;
    *unit = (struct inmos_unit){files, code->file, inmos_unit_owner(code->file), .text = {0}};
    unit->is_users = unit->owner == INMOS_USER || is_configurers(code->file);
    const uint32_t size = code->range.end - code->range.start;
    struct tcoff_module linked;
    unit->finding =
        inmos_files_read(files, code->file, code->offset, MIN(size, MOST_TEXT), &linked);
    if (unit->finding == INMOS_FOUND && size - linked.text.size >= 4)
        unit->finding = INMOS_CHANGED;
    if (unit->finding == INMOS_FOUND) {
        unit->text = linked.text;
        linked.text = (struct buffer){0};
        list_modules(unit, linked.listing);
        add_symbol(unit, 0, linked.entry);
    } else if (size <= MOST_TEXT) {
        copy_text(unit, code->range, memory);
    }
    tcoff_free(&linked);
    if (inmos_files_spend(files, unit->text.size * sizeof *unit->flow.steps))
        flow_open(&unit->flow, (uint32_t)unit->text.size);
    flow_add_entry(&unit->flow, code->entry - code->range.start);
    return unit;
}

static void read_object(struct inmos_unit *unit, struct inmos_module *module)
{
    struct inmos_files *files = unit->files;
    const uint32_t start = module->range.start, size = module->range.end - start;
    struct tcoff_module object;
    enum inmos_finding finding =
        inmos_files_read(files, module->file, module->file_offset, size, &object);
    if (finding == INMOS_FOUND &&
        !tcoff_matches(&object, (const uint8_t *)unit->text.data + start, size))
        finding = INMOS_CHANGED;
    if (finding == INMOS_FOUND) {
        inmos_records_read(&module->records, &object, module->has_source, &files->texts);
        for (size_t i = 0; i < object.exports.count; i++)
            add_symbol(unit, start, object.exports.items[i]);
        add_symbol(unit, start, object.entry);
    } else if (module->has_source) {
        inmos_files_warn(files, module->file, finding, "its procedures and lines are not known");
    }
    tcoff_free(&object);
}

static int compare_symbols(const void *a, const void *b)
{
    const struct inmos_symbol *x = a, *y = b;
    return x->offset != y->offset ? ORDER(x->offset, y->offset) : strcmp(x->name, y->name);
}

static void add_entries(struct inmos_unit *unit)
{
    for (size_t i = 0; i < unit->modules.count; i++) {
        const struct inmos_module *module = &unit->modules.items[i];
        (void)array_push(&unit->flow.modules, module->range);
        for (size_t k = 0; k < module->records.procedures.count; k++) {
            const struct inmos_procedure *procedure = &module->records.procedures.items[k];
            if (procedure->start <= procedure->last_mark)
                flow_add_entry(&unit->flow, module->range.start + procedure->start);
        }
    }
    if (unit->modules.count == 0)
        (void)array_push(&unit->flow.modules, (struct address_range){0, unit->flow.size});
    for (size_t i = 0; i < unit->symbols.count; i++)
        flow_add_entry(&unit->flow, unit->symbols.items[i].offset);
}

void inmos_unit_study(struct inmos_unit *unit)
{
    if (unit->is_studied)
        return;
    unit->is_studied = true;
    for (size_t i = 0; i < unit->modules.count; i++)
        read_object(unit, &unit->modules.items[i]);
    array_sort(&unit->symbols, compare_symbols);
    if (unit->flow.size == 0)
        return;
    add_entries(unit);
    flow_trace(&unit->flow, &unit->text);
}

void inmos_unit_free(struct inmos_unit *unit)
{
    for (size_t i = 0; i < unit->modules.count; i++)
        inmos_records_free(&unit->modules.items[i].records);
    free(unit->modules.items);
    free(unit->symbols.items);
    buffer_free(&unit->text);
    flow_free(&unit->flow);
    free(unit);
}

const struct inmos_module *inmos_unit_module(const struct inmos_unit *unit, uint32_t offset)
{
    size_t at;
    array_bisect(at, 0, unit->modules.count, unit->modules.items[at].range.end <= offset);
    const struct inmos_module *module = at < unit->modules.count ? &unit->modules.items[at] : NULL;
    return module && range_holds(module->range, offset) ? module : NULL;
}

const char *inmos_unit_symbol(const struct inmos_unit *unit, uint32_t entry, uint32_t offset)
{
    size_t at;
    array_bisect(at, 0, unit->symbols.count, unit->symbols.items[at].offset <= offset);
    return at && unit->symbols.items[at - 1].offset == entry ? unit->symbols.items[at - 1].name
                                                             : NULL;
}

const struct inmos_mark *inmos_unit_mark(const struct inmos_unit *unit,
                                         const struct inmos_module *module, uint32_t offset)
{
    const uint32_t start = module->range.start;
    const struct inmos_mark *mark = inmos_records_mark(&module->records, offset - start);
    if (!mark)
        return NULL;
    /* Past a procedure's last mark, only code that it leads to is its own. */
    const struct inmos_procedure *procedure =
        &module->records.procedures.items[mark->procedure - 1];
    const struct flow_body *body = flow_body_at(&unit->flow, offset);
    const struct address_range marked = {start + procedure->start,
                                         start + procedure->last_mark + 1};
    return range_holds(marked, offset) || (body && range_holds(marked, body->entry)) ? mark : NULL;
}
