#include "host/collect/symbols/resolver.h"

#include "base/file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_HEADERS "/usr/include/"

struct debug_info {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the program could not be read */
};

struct known_place {
    uint64_t key; /* the program's number, and the address */
    struct place place;
};

struct source_line {
    const char *path; /* NULL if it is not known */
    int number;
};

struct function_search {
    Dwarf_Addr address;
    Dwarf_Die function;
    bool is_found;
    bool is_ambiguous;
};

static struct debug_info open_program(const char *path, const struct warnings *warnings)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers about the user's program */
    struct debug_info info = {dwfl_begin(&callbacks), NULL};
    if (info.session)
        info.module = dwfl_report_elf(info.session, path, path, -1, 0, true);
    if (!info.module)
        warn(warnings, "no lines are known for %s: %s", path, dwfl_errmsg(-1));
    dwfl_report_end(info.session, NULL, NULL);
    return info;
}

/* Where the range of its code that holds the address starts, or -1. The linker leaves the records
 * of code that it discarded at address 0, where they overlap a microcontroller's real code. */
static int64_t start_of_range(Dwarf_Die *entry, Dwarf_Addr address)
{
    int64_t found = -1;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start <= address && address < end)
            found = MAX(found, (int64_t)start);
    return found;
}

/* The table of address ranges is of no use here, since clang writes none. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr *address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, &bias)) &&
           start_of_range(unit, *address - bias) <= 0)
        continue;
    *address -= bias;
    return unit;
}

static int consider_function(Dwarf_Die *function, void *context)
{
    struct function_search *search = context;
    const int64_t start = start_of_range(function, search->address);
    if (start > 0)
        search->function = *function;
    search->is_found |= start > 0;
    search->is_ambiguous |= start == 0;
    return DWARF_CB_OK;
}

static bool is_users(struct source_line line)
{
    return line.path && line.number > 0 &&
           strncmp(line.path, SYSTEM_HEADERS, strlen(SYSTEM_HEADERS)) != 0;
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

static struct source_line find_line(Dwfl_Module *module, Dwarf_Addr address)
{
    const struct source_line unknown = {NULL, 0};
    Dwarf_Die *unit = module ? find_unit(module, &address) : NULL;
    struct function_search search = {.address = address};
    /* libdw merges the lines of discarded code with the others of its unit. */
    if (!unit || dwarf_getfuncs(unit, consider_function, &search, 0) != 0 || search.is_ambiguous)
        return unknown;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    struct source_line line = {dwarf_linesrc(row, NULL, NULL), 0};
    dwarf_lineno(row, &line.number);
    if (is_users(line))
        return line;
    return search.is_found ? find_caller(unit, search.function, address) : unknown;
}

static struct place keep_place(struct names *texts, struct source_line line)
{
    if (!line.path)
        return (struct place){"", 0, ""};
    char text[300];
    snprintf(text, sizeof text, "%s:%d", path_name(line.path), line.number);
    return (struct place){names_keep(texts, path_name(line.path)), (uint32_t)line.number,
                          names_keep(texts, text)};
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
        return (struct place){"", 0, ""};
    const uint64_t key = (uint64_t)program_number << 32 | address;
    struct hash_search search = {.hash = hash_of_number(key)};
    for (uint32_t number; (number = hash_next(&resolver->place_numbers, &search));)
        if (resolver->places.items[number - 1].key == key)
            return resolver->places.items[number - 1].place;

    Dwfl_Module *module = resolver->programs.items[program_number - 1].module;
    const struct place place = keep_place(&resolver->texts, find_line(module, address));
    if (array_push(&resolver->places, (struct known_place){key, place}) &&
        !hash_add(&resolver->place_numbers, search.hash))
        resolver->places.count--;
    return place;
}

void resolver_free(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->programs.count; i++)
        dwfl_end(resolver->programs.items[i].session);
    free(resolver->programs.items);
    free(resolver->places.items);
    names_free(&resolver->paths);
    hash_free(&resolver->place_numbers);
    names_free(&resolver->texts);
}
