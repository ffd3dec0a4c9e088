#include "host/collect/symbols/elf.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SEGMENTS = 64 };

/* A part that is empty, or lies outside the file, is left out. False if memory runs out. */
static bool add_part(const struct elf_file *file, elf_part_list *parts, uint64_t address,
                     uint64_t offset, uint64_t size)
{
    return size == 0 || offset > file->bytes.size || size > file->bytes.size - offset ||
           array_push(parts, (struct elf_part){address, file->bytes.data + offset, size});
}

static bool list_parts(struct elf_file *file)
{
    bool ok = true;
    GElf_Phdr segment;
    for (int i = 0; ok && i < MOST_SEGMENTS && gelf_getphdr(file->handle, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            ok = add_part(file, &file->loaded, segment.p_paddr, segment.p_offset, segment.p_filesz);

    const uint64_t code = SHF_ALLOC | SHF_EXECINSTR;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; ok && (section = elf_nextscn(file->handle, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
            (header.sh_flags & (code | SHF_WRITE)) == code)
            ok = add_part(file, &file->code, header.sh_addr, header.sh_offset, header.sh_size);
    return ok;
}

bool elf_file_open(struct elf_file *file, const char *path, struct error *error)
{
    *file = (struct elf_file){.path = path};
    if (!file_map(path, &file->bytes, error))
        return false;
    elf_version(EV_CURRENT);
    file->handle = elf_memory((char *)file->bytes.data, file->bytes.size);
    if (elf_kind(file->handle) != ELF_K_ELF)
        return fail(error, "%s is not an ELF file; give --elf what the linker wrote", path);
    if (file->bytes.data[EI_DATA] != ELFDATA2LSB)
        return fail(error, "%s is not little-endian, and VPMT reads only nodes that are", path);
    return list_parts(file) || fail_memory(error);
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->handle);
    file_unmap(&file->bytes);
    free(file->loaded.items);
    free(file->code.items);
}

static Elf_Scn *find_symbols(const struct elf_file *file, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(file->handle, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == SHT_SYMTAB))
        continue;
    return section;
}

bool elf_file_is_stripped(const struct elf_file *file)
{
    return !find_symbols(file, &(GElf_Shdr){0});
}

bool elf_file_find_symbol(const struct elf_file *file, const char *name, GElf_Sym *symbol)
{
    GElf_Shdr header;
    Elf_Scn *section = find_symbols(file, &header);
    Elf_Data *table = elf_getdata(section, NULL);
    for (int i = 0; section && gelf_getsym(table, i, symbol); i++) {
        const char *found = elf_strptr(file->handle, header.sh_link, symbol->st_name);
        if (symbol->st_shndx != SHN_UNDEF && found && strcmp(found, name) == 0)
            return true;
    }
    return false;
}

bool elf_file_find_region(const struct elf_file *file, uint64_t *address, struct error *error)
{
    GElf_Sym symbol;
    if (!elf_file_find_symbol(file, ELF_REGION_SYMBOL, &symbol))
        return fail(error,
                    "%s has no symbol " ELF_REGION_SYMBOL "; give the monitor's buffer that name "
                    "and do not strip the file, or give --address",
                    file->path);
    *address = symbol.st_value;
    return true;
}
