/* In x86-64 code, a call or a reference ends in four bytes that give the distance to its target.
 * Trying every four bytes finds them all without decoding, with hardly any false matches. */
#include "sim/native/uncounted.h"

#include "base/file.h"
#include "sim/native/costs.h"
#include "sim/native/node.h"
#include "sim/native/object.h"

#include <stdlib.h>
#include <string.h>

#define DISTANCE_BYTES 4U
#define PLT_ENTRY_BYTES 11U /* up to the end of its jump, at most */

enum { CALL = 0xE8, CALL_BY_SLOT = 0x15, RETURN = 0xC3 }; /* the last bytes of these opcodes */

struct function {
    const char *name;
    size_t start, end; /* from the image's base */
    bool is_global, is_counted;
};

struct scan {
    const uint8_t *base;
    const ElfW(Phdr) * code, *data;
    ARRAY(struct function) functions; /* by start */
};

static bool holds(const ElfW(Phdr) * segment, size_t at, size_t size)
{
    return size <= segment->p_memsz && at - segment->p_vaddr <= segment->p_memsz - size;
}

static size_t target_at(const struct scan *scan, size_t at)
{
    int32_t distance;
    memcpy(&distance, scan->base + at, sizeof distance);
    return at + DISTANCE_BYTES + (size_t)distance;
}

/* Whether the code refers to a GOT slot that holds the hook's address. */
static bool refers_to_hook(const struct scan *scan, size_t start, size_t end)
{
    void (*const hook)(void) = __wrap___sanitizer_cov_trace_pc;
    for (size_t at = start; at + DISTANCE_BYTES <= end; at++) {
        const size_t slot = target_at(scan, at);
        if (holds(scan->data, slot, sizeof hook) &&
            memcmp(scan->base + slot, &hook, sizeof hook) == 0)
            return true;
    }
    return false;
}

static bool is_plt_entry(const struct scan *scan, size_t at)
{
    return at < scan->functions.items[0].start ||
           at >= scan->functions.items[scan->functions.count - 1].end;
}

static bool calls_hook(const struct scan *scan, const struct function *function)
{
    for (size_t at = function->start + 1; at + DISTANCE_BYTES <= function->end; at++) {
        const size_t target = target_at(scan, at);
        if (scan->base[at - 1] == CALL && holds(scan->code, target, PLT_ENTRY_BYTES) &&
            is_plt_entry(scan, target) && refers_to_hook(scan, target, target + PLT_ENTRY_BYTES))
            return true;
    }
    return refers_to_hook(scan, function->start, function->end);
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct function *)a)->start, ((const struct function *)b)->start);
}

/* A stripped file has only the symbols that it exports. */
static const ElfW(Shdr) * find_symbols(const ElfW(Shdr) * sections, size_t count)
{
    const ElfW(Shdr) *found = NULL;
    for (size_t i = 0; i < count; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !found))
            found = &sections[i];
    return found;
}

/* Leaves out what the compiler adds or splits off as "name.cold", which the user cannot change. */
static bool is_users(const char *name)
{
    return strncmp(name, "__", 2) != 0 && !strstr(name, ".cold") &&
           !name_is_among(name, "atexit at_quick_exit");
}

static bool list_functions(struct scan *scan, const uint8_t *file)
{
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    const ElfW(Shdr) *table = find_symbols(sections, header->e_shnum);
    for (size_t i = 0; table && i < table->sh_size / sizeof(ElfW(Sym)); i++) {
        const ElfW(Sym) *symbol = (const ElfW(Sym) *)(file + table->sh_offset) + i;
        const char *name =
            (const char *)file + sections[table->sh_link].sh_offset + symbol->st_name;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size > 0 && is_users(name) &&
            holds(scan->code, symbol->st_value, symbol->st_size) &&
            !array_push(&scan->functions,
                        (struct function){name, symbol->st_value,
                                          symbol->st_value + symbol->st_size,
                                          ELF64_ST_BIND(symbol->st_info) != STB_LOCAL, false}))
            return false;
    }
    array_sort(&scan->functions, by_start);
    return true;
}

/* Clang puts no hook in a function that only makes a call and never comes back from it. */
static bool is_noreturn_call(const struct scan *scan, const struct function *function)
{
    const uint8_t *code = scan->base + function->start;
    const size_t size = function->end - function->start, call = 1 + DISTANCE_BYTES;
    return size >= call && (code[size - call] == CALL || code[size - call] == CALL_BY_SLOT) &&
           !memchr(code, RETURN, size - call);
}

static const struct function *uncounted_at(const struct scan *scan, size_t start)
{
    const struct function *function =
        bsearch(&(struct function){.start = start}, scan->functions.items, scan->functions.count,
                sizeof *function, by_start);
    return function && !function->is_counted && !is_noreturn_call(scan, function) ? function : NULL;
}

static void name_functions(const struct scan *scan, struct names *names)
{
    struct function *first = scan->functions.items, *end = first + scan->functions.count;
    const struct function *callee;
    for (struct function *function = first; function < end; function++)
        function->is_counted = calls_hook(scan, function);
    for (const struct function *caller = first; caller < end; caller++)
        for (size_t at = caller->start; caller->is_counted && at + DISTANCE_BYTES <= caller->end;
             at++)
            if ((callee = uncounted_at(scan, target_at(scan, at))))
                names_add(names, callee->name);
    const uintptr_t *words = (const void *)(scan->base + round_up(scan->data->p_vaddr, 8));
    for (size_t i = 0; i < scan->data->p_filesz / sizeof *words; i++)
        if ((callee = uncounted_at(scan, words[i] - (uintptr_t)scan->base)) && callee->is_global)
            names_add(names, callee->name);
}

bool uncounted_find(const struct program *program, struct names *names, struct error *error)
{
    const char *base = program->images.items[0].base;
    if (((const ElfW(Ehdr) *)base)->e_machine != EM_X86_64)
        return true;
    struct scan scan = {
        .base = (const uint8_t *)base,
        .code = object_segment(base, PT_LOAD, PF_X),
        .data = object_segment(base, PT_LOAD, PF_W),
    };
    struct mapping file;
    if (!file_map(program->object, &file, error))
        return false;
    const bool ok = list_functions(&scan, file.data);
    if (ok && scan.functions.count > 0)
        name_functions(&scan, names);
    free(scan.functions.items);
    file_unmap(&file);
    return (ok && !names->failed) || fail_memory(error);
}
