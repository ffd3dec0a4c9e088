#include "host/collect/symbols/resolver.h"

#include "base/file.h"
#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_HEADERS "/usr/include/"

/* Addresses that belong to a compilation unit, or to a function in one. The linker leaves the
 * records of code that it discarded at address 0, where they overlap a microcontroller's real code.
 */
struct code_range {
    Dwarf_Addr start, end;
    Dwarf_Die *unit;
    Dwarf_Die entry;
};

struct range_list {
    ARRAY(struct code_range) ranges;
    Dwarf_Die *unit; /* whose ranges are being added */
};

/* A unit's functions are listed when it is first needed. */
struct debug_info {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias;
    struct range_list units, functions;
};

struct known_place {
    uint64_t key; /* the program's number, and the address */
    struct place place;
};

struct source_line {
    const char *path; /* NULL if it is not known */
    int number;
};

static int add_ranges(Dwarf_Die *entry, void *context)
{
    struct range_list *list = context;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (!array_push(&list->ranges, (struct code_range){start, end, list->unit, *entry}))
            return DWARF_CB_ABORT;
    return DWARF_CB_OK;
}

static bool has_compressed_section(Dwfl_Module *module)
{
    Elf *file = dwfl_module_getelf(module, &(GElf_Addr){0});
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
            return true;
    return false;
}

/* The file's own table of the units' ranges is of no use, since clang writes none. */
static struct debug_info open_program(const char *path, const struct warnings *warnings)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers about the user's program */
    struct debug_info info = {.session = dwfl_begin(&callbacks)};
    Dwfl_Module *module = dwfl_report_elf(info.session, path, path, -1, 0, true);
    info.module = module;
    if (!module)
        warn(warnings, "no lines are known for %s: %s", path, dwfl_errmsg(-1));
    dwfl_report_end(info.session, NULL, NULL);
    while ((info.units.unit = dwfl_module_nextcu(module, info.units.unit, &info.bias)))
        add_ranges(info.units.unit, &info.units);
    if (module && info.units.ranges.count == 0 && has_compressed_section(module))
        warn(warnings,
             "no lines are known for %s: this libdw cannot unpack its debugging information; link "
             "it with --compress-debug-sections=zlib",
             path);
    return info;
}

/* The first of the unit's ranges, or of any unit's, that holds the address and is `discarded` or
 * not. */
static struct code_range *find_range(const struct range_list *list, const Dwarf_Die *unit,
                                     Dwarf_Addr address, bool discarded)
{
    for (size_t i = 0; i < list->ranges.count; i++) {
        struct code_range *range = &list->ranges.items[i];
        if (range->start <= address && address < range->end && (range->start == 0) == discarded &&
            (!unit || range->unit == unit))
            return range;
    }
    return NULL;
}

static void list_functions(struct range_list *functions, Dwarf_Die *unit)
{
    for (size_t i = 0; i < functions->ranges.count; i++)
        if (functions->ranges.items[i].unit == unit)
            return;
    functions->unit = unit;
    dwarf_getfuncs(unit, add_ranges, functions, 0);
}

/* clang names the C++ headers by a path that leads up out of its own folder. */
static bool is_users(struct source_line line)
{
    char real[PATH_MAX];
    const char *path =
        line.path && strstr(line.path, "/../") && realpath(line.path, real) ? real : line.path;
    return path && line.number > 0 && !text_starts_with(path, SYSTEM_HEADERS);
}

/* Where an inlined function was called; unknown for any other scope. */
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

/* The innermost inlined call around the address that stands in the user's own source. */
static struct source_line find_caller(Dwarf_Die *unit, Dwarf_Die scope, Dwarf_Addr address)
{
    struct source_line caller = {NULL, 0};
    for (int end = dwarf_child(&scope, &scope); end == 0;) {
        const bool holds_address = dwarf_haspc(&scope, address) == 1;
        if (holds_address && is_users(call_site(unit, &scope)))
            caller = call_site(unit, &scope);
        end = holds_address ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
    }
    return caller;
}

static struct source_line find_line(struct debug_info *info, Dwarf_Addr address)
{
    const struct source_line unknown = {NULL, 0};
    const struct code_range *in_unit = find_range(&info->units, NULL, address, false);
    if (!in_unit)
        return unknown;
    Dwarf_Die *unit = in_unit->unit;
    list_functions(&info->functions, unit);
    /* libdw merges the lines of discarded code with the others of its unit. */
    if (find_range(&info->functions, unit, address, true))
        return unknown;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    struct source_line line = {dwarf_linesrc(row, NULL, NULL), 0};
    dwarf_lineno(row, &line.number);
    if (is_users(line))
        return line;
    const struct code_range *function = find_range(&info->functions, unit, address, false);
    return function ? find_caller(unit, function->entry, address) : unknown;
}

/* As the source spells it, which for C++ the symbol does not; or NULL. */
static const char *source_name(struct debug_info *info, Dwarf_Addr address)
{
    const struct code_range *in_unit = find_range(&info->units, NULL, address, false);
    struct code_range *function =
        in_unit ? find_range(&info->functions, in_unit->unit, address, false) : NULL;
    return function ? dwarf_diename(&function->entry) : NULL;
}

/* Thumb functions lie at odd addresses, and a compiler puts a dot and more after the name of a
 * copy. An address that begins no function shows that this is not the program that ran. */
static const char *find_function(struct names *texts, struct debug_info *info, Dwarf_Addr address)
{
    GElf_Off offset = 0;
    const char *name = info->module ? dwfl_module_addrinfo(info->module, address | 1, &offset,
                                                           &(GElf_Sym){0}, NULL, NULL, NULL)
                                    : NULL;
    char text[256];
    if (!name || offset > 2)
        return "";
    const char *spelt = source_name(info, address - info->bias);
    if (spelt)
        return names_keep(texts, spelt);
    snprintf(text, sizeof text, "%.*s", (int)strcspn(name, "."), name);
    return names_keep(texts, text);
}

static struct place keep_place(struct names *texts, struct source_line line)
{
    if (!line.path)
        return (struct place){"", 0, "", ""};
    char text[300];
    snprintf(text, sizeof text, "%s:%d", path_name(line.path), line.number);
    return (struct place){names_keep(texts, path_name(line.path)), (uint32_t)line.number,
                          names_keep(texts, text), ""};
}

/* 0 if memory runs out. */
static uint32_t find_program(struct resolver *resolver, const char *path)
{
    if (!array_reserve(&resolver->programs, resolver->programs.count + 1))
        return 0;
    const uint32_t number = names_add(&resolver->paths, path);
    if (number > resolver->programs.count)
        resolver->programs.items[resolver->programs.count++] =
            open_program(path, resolver->warnings);
    return number;
}

struct place resolver_find(struct resolver *resolver, const char *program, uint32_t address)
{
    const uint32_t program_number = address ? find_program(resolver, program) : 0;
    if (!program_number)
        return (struct place){"", 0, "", ""};
    const uint64_t key = (uint64_t)program_number << 32 | address;
    struct hash_search search = {.hash = hash_of_number(key)};
    for (uint32_t number; (number = hash_next(&resolver->place_numbers, &search));)
        if (resolver->places.items[number - 1].key == key)
            return resolver->places.items[number - 1].place;

    struct debug_info *info = &resolver->programs.items[program_number - 1];
    struct place place = keep_place(&resolver->texts, find_line(info, address - info->bias));
    place.function = find_function(&resolver->texts, info, address);
    if (array_push(&resolver->places, (struct known_place){key, place}) &&
        !hash_add(&resolver->place_numbers, search.hash))
        resolver->places.count--;
    return place;
}

void resolver_free(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->programs.count; i++) {
        dwfl_end(resolver->programs.items[i].session);
        free(resolver->programs.items[i].units.ranges.items);
        free(resolver->programs.items[i].functions.ranges.items);
    }
    free(resolver->programs.items);
    free(resolver->places.items);
    names_free(&resolver->paths);
    hash_free(&resolver->place_numbers);
    names_free(&resolver->texts);
}
