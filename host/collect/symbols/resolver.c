#include "host/collect/symbols/resolver.h"

#include "base/file.h"
#include "base/text.h"
#include "host/collect/symbols/demangle.h"
#include "host/collect/symbols/scopes.h"
#include "host/collect/symbols/symbol_table.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_HEADERS "/usr/include/"

struct debug_info {
    Dwfl *session;
    struct symbol_table symbols;
    struct scope_index index;
    struct unwind_table unwinding;
    struct code code;
    bool has_code;
};

struct known_place {
    uint64_t key; /* the program's number, and the address */
    struct place place;
    size_t first_frame, frame_count;
};

static bool has_compressed_section(Dwfl_Module *module)
{
    Elf *file = dwfl_module_getelf(module, &(GElf_Addr){0});
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
            return true;
    return false;
}

static void open_program(struct debug_info *info, const char *path, const struct warnings *warnings)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* or libdw would ask those servers about the user's program */
    *info = (struct debug_info){.session = dwfl_begin(&callbacks)};
    Dwfl_Module *module = dwfl_report_elf(info->session, path, path, -1, 0, true);
    info->symbols.module = module;
    unwind_table_open(&info->unwinding, path);
    info->has_code = code_open(&info->code, &info->unwinding);
    if (!module)
        warn(warnings, "no lines are known for %s: %s", path, dwfl_errmsg(-1));
    dwfl_report_end(info->session, NULL, NULL);
    scope_index_open(&info->index, module);
    if (module && info->index.ranges.count == 0 && has_compressed_section(module))
        warn(warnings,
             "no lines are known for %s: this libdw cannot unpack its debugging information; link "
             "it with --compress-debug-sections=zlib",
             path);
}

/* clang names the C++ headers by a path that leads up out of its own folder. */
static bool is_users(struct source_line line)
{
    char real[PATH_MAX];
    const char *path =
        line.path && strstr(line.path, "/../") && realpath(line.path, real) ? real : line.path;
    return path && line.number > 0 && !text_starts_with(path, SYSTEM_HEADERS);
}

/* The innermost that stands in the user's own source. */
static struct source_line find_line(const struct scopes *scopes)
{
    for (size_t i = scopes->count; i-- > 0;)
        if (is_users(scopes->items[i].line) || !scopes->items[i].line.path)
            return scopes->items[i].line;
    return (struct source_line){NULL, 0};
}

struct function_name {
    struct phrase name;
    GElf_Off offset; /* of the address in it */
};

static struct function_name find_symbol(struct debug_info *info, Dwarf_Addr address)
{
    const struct symbol *symbol = symbol_table_find(&info->symbols, address);
    return symbol ? (struct function_name){demangle(symbol->name), address - symbol->start}
                  : (struct function_name){{""}, 0};
}

/* Firmware may have copied the sources anywhere, but keeps their names. Its memcpy() and the like
 * stand in for a C library, and work for whoever calls them. */
static bool is_vpmts(const char *function, const char *path)
{
    static const char *const folders[] = {"target/monitor/", "target/runtime/", "target/ports/",
                                          "include/vpmt/"};
    if (path && strstr(path, "ports/common/string.c"))
        return false;
    for (size_t i = 0; path && i < COUNT_OF(folders); i++)
        if (strstr(path, folders[i]))
            return true;
    return text_starts_with(function, "vpmt_") && strcmp(function, "vpmt_main") != 0;
}

static bool add_frame(struct resolver *resolver, struct debug_info *info, struct scope *scope,
                      enum frame_kind kind, const char *symbol)
{
    const bool has_entry = scope->entry.addr;
    const char *spelt = has_entry ? scope_name(&info->index, &scope->entry) : NULL;
    const char *name = spelt ? spelt : symbol, *path = scope->line.path;
    int defined = 0;
    if (has_entry)
        dwarf_decl_line(&scope->entry, &defined);
    if (has_entry && scope->line.number <= 0)
        path = dwarf_decl_file(&scope->entry);
    const struct stack_frame frame = {kind, names_keep(&resolver->texts, name),
                                      names_keep(&resolver->texts, path ? path_name(path) : ""),
                                      (uint32_t)MAX(scope->line.number, 0),
                                      .function_line = (uint32_t)MAX(defined, 0)};
    return !*name ||
           array_push(&resolver->frames, (struct source_frame){frame, is_vpmts(name, path)});
}

static bool add_frames(struct resolver *resolver, struct debug_info *info, struct scopes *scopes,
                       const char *symbol)
{
    bool ok = add_frame(resolver, info, scopes->count ? scopes->items : &(struct scope){0},
                        FRAME_CALLED, symbol);
    for (struct scope *scope = scopes->items + 1; scope < scopes->items + scopes->count; scope++)
        if (scope->line.number <= 0 || is_users(scope->line))
            ok = ok && add_frame(resolver, info, scope, FRAME_INLINED, "");
    return ok;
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
    const uint32_t known = names_find(&resolver->paths, path);
    struct debug_info *info = known ? NULL : malloc(sizeof *info);
    const uint32_t number = info && array_reserve(&resolver->programs, resolver->programs.count + 1)
                                ? names_add(&resolver->paths, path)
                                : 0;
    if (!number) {
        free(info);
        return known;
    }
    open_program(info, path, resolver->warnings);
    resolver->programs.items[resolver->programs.count++] = info;
    return number;
}

/* An address that begins no function shows that this is not the program that ran. */
static bool resolve(struct resolver *resolver, struct debug_info *info, uint32_t address,
                    struct known_place *known)
{
    struct scopes scopes;
    scopes_find(&scopes, &info->index, address);
    const bool is_described = scopes.count > 0 && scopes.items->entry.addr;
    const struct function_name symbol =
        is_described ? (struct function_name){{""}, scopes.offset} : find_symbol(info, address);
    known->place = keep_place(&resolver->texts, find_line(&scopes));
    known->first_frame = resolver->frames.count;
    if (!add_frames(resolver, info, &scopes, symbol.name.text))
        return false;
    known->frame_count = resolver->frames.count - known->first_frame;
    if (known->frame_count > 0 && symbol.offset <= 2)
        known->place.function = resolver->frames.items[known->first_frame].frame.function;
    return true;
}

/* NULL for address 0, or if memory runs out. */
static const struct known_place *find_known(struct resolver *resolver, const char *program,
                                            uint32_t address)
{
    const uint32_t program_number = address ? find_program(resolver, program) : 0;
    if (!program_number)
        return NULL;
    struct known_place known = {.key = (uint64_t)program_number << 32 | address};
    struct hash_search search = {.hash = hash_of_number(known.key)};
    for (uint32_t number; (number = hash_next(&resolver->place_numbers, &search));)
        if (resolver->places.items[number - 1].key == known.key)
            return &resolver->places.items[number - 1];
    if (!resolve(resolver, resolver->programs.items[program_number - 1], address, &known) ||
        !array_reserve(&resolver->places, resolver->places.count + 1) ||
        !hash_add(&resolver->place_numbers, search.hash))
        return NULL;
    resolver->places.items[resolver->places.count] = known;
    return &resolver->places.items[resolver->places.count++];
}

struct place resolver_find(struct resolver *resolver, const char *program, uint32_t address)
{
    const struct known_place *known = find_known(resolver, program, address);
    return known ? known->place : (struct place){"", 0, "", ""};
}

struct source_frames resolver_find_frames(struct resolver *resolver, const char *program,
                                          uint32_t address)
{
    const struct known_place *known = find_known(resolver, program, address);
    if (!known || known->frame_count == 0)
        return (struct source_frames){0};
    return (struct source_frames){resolver->frames.items + known->first_frame, known->frame_count};
}

const char *resolver_find_symbol(struct resolver *resolver, const char *program, uint32_t address)
{
    const uint32_t number = find_program(resolver, program);
    return number ? names_keep(&resolver->texts,
                               find_symbol(resolver->programs.items[number - 1], address).name.text)
                  : "";
}

struct variable resolver_find_variable(struct resolver *resolver, const char *program,
                                       uint32_t address, struct data_address data)
{
    const uint32_t number = find_program(resolver, program);
    return number ? scope_find_variable(&resolver->programs.items[number - 1]->index, address, data)
                  : (struct variable){0};
}

struct unwind_table *resolver_unwind_table(struct resolver *resolver, const char *program)
{
    const uint32_t number = find_program(resolver, program);
    return number ? &resolver->programs.items[number - 1]->unwinding : NULL;
}

const struct code *resolver_code(struct resolver *resolver, const char *program)
{
    const uint32_t number = find_program(resolver, program);
    const struct debug_info *info = number ? resolver->programs.items[number - 1] : NULL;
    return info && info->has_code ? &info->code : NULL;
}

void resolver_free(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->programs.count; i++) {
        struct debug_info *info = resolver->programs.items[i];
        dwfl_end(info->session);
        code_close(&info->code);
        unwind_table_close(&info->unwinding);
        scope_index_close(&info->index);
        symbol_table_free(&info->symbols);
        free(info);
    }
    free(resolver->programs.items);
    free(resolver->places.items);
    free(resolver->frames.items);
    names_free(&resolver->paths);
    hash_free(&resolver->place_numbers);
    names_free(&resolver->texts);
}
