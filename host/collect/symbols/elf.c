#include "host/collect/symbols/elf.h"

#include "base/array.h"

#include <elf.h>
#include <string.h>

/* A field of a record, wherever ELF32 or ELF64 keeps it. */
#define FIELD(file, record, type, name)                                                            \
    (is_wide(file)                                                                                 \
         ? number(file, record, offsetof(Elf64_##type, name), sizeof((Elf64_##type){0}.name))      \
         : number(file, record, offsetof(Elf32_##type, name), sizeof((Elf32_##type){0}.name)))

enum { MOST_SEGMENTS = 64 };

static bool is_wide(const struct mapping *file)
{
    return file->data[EI_CLASS] == ELFCLASS64;
}

static bool holds(const struct mapping *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

/* 0 outside the file. */
static uint64_t number(const struct mapping *file, uint64_t record, size_t offset, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && holds(file, record, offset + size); i++)
        value |= (uint64_t)file->data[record + offset + i] << 8 * i;
    return value;
}

static uint64_t section(const struct mapping *file, uint64_t index)
{
    return FIELD(file, 0, Ehdr, e_shoff) + index * FIELD(file, 0, Ehdr, e_shentsize);
}

static bool search_symbols(const struct mapping *file, uint64_t table, const char *wanted,
                           struct elf_symbol *symbol)
{
    const uint64_t step = is_wide(file) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    const uint64_t start = FIELD(file, table, Shdr, sh_offset);
    const uint64_t size = FIELD(file, table, Shdr, sh_size);
    const uint64_t name_table = section(file, FIELD(file, table, Shdr, sh_link));
    const uint64_t names = FIELD(file, name_table, Shdr, sh_offset);
    for (uint64_t at = start; holds(file, start, size) && at + step <= start + size; at += step) {
        const uint64_t name = names + FIELD(file, at, Sym, st_name);
        if (FIELD(file, at, Sym, st_shndx) != SHN_UNDEF && holds(file, name, strlen(wanted) + 1) &&
            memcmp(file->data + name, wanted, strlen(wanted) + 1) == 0) {
            *symbol =
                (struct elf_symbol){FIELD(file, at, Sym, st_value), FIELD(file, at, Sym, st_size)};
            return true;
        }
    }
    return false;
}

bool elf_check(const struct mapping *file, const char *path, struct error *error)
{
    if (file->size < sizeof(Elf32_Ehdr) || memcmp(file->data, ELFMAG, SELFMAG) != 0)
        return fail(error, "%s is not an ELF file; give --elf what the linker wrote", path);
    return file->data[EI_DATA] == ELFDATA2LSB ||
           fail(error, "%s is not little-endian, and VPMT reads only nodes that are", path);
}

bool elf_find_symbol(const struct mapping *file, const char *name, struct elf_symbol *symbol)
{
    const uint64_t count = FIELD(file, 0, Ehdr, e_shnum);
    uint64_t index = 0;
    while (index < count && FIELD(file, section(file, index), Shdr, sh_type) != SHT_SYMTAB)
        index++;
    return index < count && search_symbols(file, section(file, index), name, symbol);
}

static bool take_part(const struct mapping *file, uint64_t address, uint64_t offset, uint64_t size,
                      struct elf_part *part)
{
    if (size == 0 || !holds(file, offset, size))
        return false;
    *part = (struct elf_part){address, file->data + offset, size};
    return true;
}

bool elf_next_loaded(const struct mapping *file, size_t *next, struct elf_part *part)
{
    while (*next < MIN(FIELD(file, 0, Ehdr, e_phnum), MOST_SEGMENTS)) {
        const uint64_t at =
            FIELD(file, 0, Ehdr, e_phoff) + (*next)++ * FIELD(file, 0, Ehdr, e_phentsize);
        if (FIELD(file, at, Phdr, p_type) == PT_LOAD &&
            take_part(file, FIELD(file, at, Phdr, p_paddr), FIELD(file, at, Phdr, p_offset),
                      FIELD(file, at, Phdr, p_filesz), part))
            return true;
    }
    return false;
}

bool elf_next_code(const struct mapping *file, size_t *next, struct elf_part *part)
{
    const uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
    while (*next < FIELD(file, 0, Ehdr, e_shnum)) {
        const uint64_t at = section(file, (*next)++);
        if (FIELD(file, at, Shdr, sh_type) == SHT_PROGBITS &&
            (FIELD(file, at, Shdr, sh_flags) & (code | SHF_WRITE)) == code &&
            take_part(file, FIELD(file, at, Shdr, sh_addr), FIELD(file, at, Shdr, sh_offset),
                      FIELD(file, at, Shdr, sh_size), part))
            return true;
    }
    return false;
}

bool elf_find_region(const struct mapping *file, const char *path, uint64_t *address,
                     struct error *error)
{
    struct elf_symbol symbol;
    if (!elf_check(file, path, error))
        return false;
    if (!elf_find_symbol(file, ELF_REGION_SYMBOL, &symbol))
        return fail(error,
                    "%s has no symbol " ELF_REGION_SYMBOL
                    "; give the monitor's buffer that name and "
                    "do not strip the file, or give --address",
                    path);
    *address = symbol.address;
    return true;
}

bool elf_check_path(const char *path, struct error *error)
{
    struct mapping file = {0};
    const bool ok = file_map(path, &file, error) && elf_check(&file, path, error);
    file_unmap(&file);
    return ok;
}
