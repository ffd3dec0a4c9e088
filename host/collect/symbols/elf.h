/* The little that we need from a firmware's ELF file. */
#ifndef HOST_COLLECT_SYMBOLS_ELF_H
#define HOST_COLLECT_SYMBOLS_ELF_H

#include "base/file.h"

#define ELF_REGION_SYMBOL "vpmt_region"

struct elf_symbol {
    uint64_t address, size;
};

struct elf_part {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
};

/* Whether it is a little-endian ELF file. If so, the rest are safe on any bytes. */
bool elf_check(const struct mapping *file, const char *path, struct error *error);
bool elf_check_path(const char *path, struct error *error);

bool elf_find_symbol(const struct mapping *file, const char *name, struct elf_symbol *symbol);

/* Each gives one more part, until it is false; *next begins at 0. The first gives what is flashed,
 * where it is flashed, and the second the code, where it runs. */
bool elf_next_loaded(const struct mapping *file, size_t *next, struct elf_part *part);
bool elf_next_code(const struct mapping *file, size_t *next, struct elf_part *part);

/* Checks the file, and gives the address of ELF_REGION_SYMBOL. */
bool elf_find_region(const struct mapping *file, const char *path, uint64_t *address,
                     struct error *error);

#endif
