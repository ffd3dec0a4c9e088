/* A firmware's ELF file: its symbols, and the bytes that go to the board. */
#ifndef HOST_COLLECT_SYMBOLS_ELF_H
#define HOST_COLLECT_SYMBOLS_ELF_H

#include "base/array.h"
#include "base/mapping.h"

#include <gelf.h>

#define ELF_REGION_SYMBOL "vpmt_region"

struct elf_part {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
};

typedef ARRAY(struct elf_part) elf_part_list;

struct elf_file {
    const char *path;
    struct mapping bytes;
    Elf *handle;
    elf_part_list loaded; /* what is flashed, at the addresses where it is flashed */
    elf_part_list code;   /* at the addresses where it runs */
};

/* The file must be little-endian. Call elf_file_close() whatever the result. */
bool elf_file_open(struct elf_file *file, const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

bool elf_file_is_stripped(const struct elf_file *file);

/* Only a defined symbol counts. */
bool elf_file_find_symbol(const struct elf_file *file, const char *name, GElf_Sym *symbol);

/* The address of ELF_REGION_SYMBOL. */
bool elf_file_find_region(const struct elf_file *file, uint64_t *address, struct error *error);

#endif
