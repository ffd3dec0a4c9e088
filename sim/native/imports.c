/* The loader has put each imported function's address in the slots that the object's relocations
 * name. Writing over those catches every call, from an archive's code and by a pointer too. */
#include "sim/native/imports.h"

#include "sim/native/costs.h"
#include "sim/native/libc.h"
#include "sim/native/object.h"
#include "sim/native/stubs.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct replacement *const for_programs[] = {
    libc_exit, libc_random, libc_time, libc_heap, libc_atexit, libc_state, libc_costed, NULL};
static const struct replacement *const for_libraries[] = {libc_exit, libc_random, libc_time,
                                                          libc_heap_for_libraries, NULL};

static const struct replacement *const for_libc[] = {libc_heap_for_libraries, NULL};

static void *find_replacement(const struct replacement *const *tables, const char *name)
{
    for (; *tables; tables++) {
        const struct replacement *row = *tables;
        while (row->name && strcmp(row->name, name) != 0)
            row++;
        if (row->name &&
            (!row->original || (*row->original = dlsym(RTLD_DEFAULT, row->original_name))))
            return (void *)row->function;
    }
    return NULL;
}

static struct import make_import(const char *name, void *target)
{
    void *replacement = find_replacement(for_programs, name);
    const int cycles = replacement ? 0 : cost_by_name(name);
    if (cycles == 0)
        return (struct import){replacement ? replacement : target, NULL, true};
    struct stub *stub = stub_allocate(target, (uint32_t)MAX(cycles, 0));
    return (struct import){stub ? stub->code : target, stub, cycles > 0 && stub};
}

/* For a program, `imports` is set. A library gets only the replacements in `tables`, and no stubs,
 * because a note names the program's call of the library and not the library's own calls. */
struct binding {
    struct imports *imports;
    const struct replacement *const *tables;
};

static bool bind_slot(struct binding binding, const char *name, void **slot)
{
    struct imports *imports = binding.imports;
    if (!imports) {
        void *replacement = find_replacement(binding.tables, name);
        *slot = replacement ? replacement : *slot;
        return true;
    }
    if (!array_reserve(&imports->list, imports->list.count + 1))
        return false;
    const uint32_t number = names_add(&imports->names, name);
    if (number > imports->list.count)
        imports->list.items[imports->list.count++] = make_import(name, *slot);
    if (number)
        *slot = imports->list.items[number - 1].function;
    return number;
}

/* A symbol has a type only if the linker found it in a library. Otherwise the loader is asked. */
static bool is_library_function(const ElfW(Sym) * symbol, const char *name, const void *address)
{
    if (symbol->st_shndx != SHN_UNDEF || !*name || !address)
        return false;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_NOTYPE)
        return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
    Dl_info details;
    return strncmp(name, "vpmt_", 5) != 0 && strncmp(name, "__wrap_", 7) != 0 &&
           dladdr1(address, &details, (void **)&symbol, RTLD_DL_SYMENT) &&
           (!symbol || ELF64_ST_TYPE(symbol->st_info) == STT_FUNC);
}

static bool bind_relocations(struct binding binding, const struct link_map *object,
                             ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
    const ElfW(Rela) *table = object_address(object, table_tag);
    const ElfW(Sym) *symbols = object_address(object, DT_SYMTAB);
    const char *names = object_address(object, DT_STRTAB);
    const ElfW(Phdr) *writable = object_segment((const void *)object->l_addr, PT_LOAD, PF_W);
    const size_t count = object_number(object, size_tag) / sizeof *table;
    for (size_t i = 0; i < count; i++) {
        if (table[i].r_addend || table[i].r_offset < writable->p_vaddr)
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const char *name = names + symbol->st_name;
        void *slot = (void *)(object->l_addr + table[i].r_offset), *address;
        memcpy(&address, slot, sizeof address); /* it may lie in a packed struct */
        if (binding.imports) {
            binding.imports->spawns |= strcmp(name, "vpmt_spawn") == 0;
            binding.imports->chooses |= strcmp(name, "vpmt_alt") == 0;
            binding.imports->sleeps |= strcmp(name, "vpmt_sleep") == 0;
            binding.imports->reads_clock |= strcmp(name, "vpmt_time") == 0;
        }
        if (binding.tables != for_libc && !is_library_function(symbol, name, address))
            continue;
        if (!bind_slot(binding, name, &address))
            return false;
        memcpy(slot, &address, sizeof address);
    }
    return true;
}

/* Sets the access to the pages that the loader makes read-only after relocation. */
static bool protect(const struct link_map *object, int access)
{
    const ElfW(Phdr) *segment = object_segment((const void *)object->l_addr, PT_GNU_RELRO, 0);
    if (!segment)
        return true;
    const size_t page = (size_t)getpagesize(), start = segment->p_vaddr / page * page,
                 end = (segment->p_vaddr + segment->p_memsz) / page * page;
    return mprotect((void *)(object->l_addr + start), end - start, access) == 0;
}

static bool bind_object(struct binding binding, const struct link_map *object)
{
    return protect(object, PROT_READ | PROT_WRITE) &&
           bind_relocations(binding, object, DT_RELA, DT_RELASZ) &&
           bind_relocations(binding, object, DT_JMPREL, DT_PLTRELSZ) && protect(object, PROT_READ);
}

/* The loader lists objects as they came: the first image, its libraries, then the other images. */
bool imports_bind(struct imports *imports, const struct program *program, struct error *error)
{
    size_t image = 0;
    for (const struct link_map *object = program->images.items[0].object; object;
         object = object->l_next) {
        const bool is_image =
            image < program->images.count && object == program->images.items[image].object;
        image += is_image;
        if (!bind_object((struct binding){is_image ? imports : NULL, for_libraries}, object))
            return fail_memory(error);
    }
    Dl_info details;
    const struct link_map *libc;
    return !dladdr1((void *)gnu_get_libc_version, &details, (void **)&libc, RTLD_DL_LINKMAP) ||
           bind_object((struct binding){NULL, for_libc}, libc) || fail_memory(error);
}

void imports_free(struct imports *imports)
{
    for (size_t i = 0; i < imports->list.count; i++)
        if (imports->list.items[i].stub)
            imports->list.items[i].stub->target = NULL;
    free(imports->list.items);
    names_free(&imports->names);
}

void imports_name_uncosted(const struct imports *imports, struct names *names)
{
    for (uint32_t i = 0; i < imports->list.count; i++) {
        const struct import *import = &imports->list.items[i];
        if (!import->is_costed && (!import->stub || import->stub->was_called))
            names_add(names, names_text(&imports->names, i + 1));
    }
}
