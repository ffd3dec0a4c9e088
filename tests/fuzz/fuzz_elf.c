/* The file that --elf names. */
#include "tests/fuzz/fuzz.h"

#include "host/collect/symbols/elf.h"
#include "host/collect/symbols/image.h"

#include <elf.h>

/* The least file of that width which defines the region's symbol. */
#define SOW_PROGRAM(bits)                                                                          \
    do {                                                                                           \
        static const struct program {                                                              \
            Elf##bits##_Ehdr header;                                                               \
            Elf##bits##_Shdr sections[3];                                                          \
            Elf##bits##_Sym symbol;                                                                \
            char name[sizeof ELF_REGION_SYMBOL];                                                   \
            Elf##bits##_Phdr segment;                                                              \
            struct vpmt_config config;                                                             \
        } program = {                                                                              \
            {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits, ELFDATA2LSB, EV_CURRENT},        \
             .e_shoff = offsetof(struct program, sections),                                        \
             .e_phoff = offsetof(struct program, segment),                                         \
             .e_phnum = 1,                                                                         \
             .e_phentsize = sizeof program.segment,                                                \
             .e_shentsize = sizeof *program.sections,                                              \
             .e_shnum = COUNT_OF(program.sections)},                                               \
            {{0},                                                                                  \
             {.sh_type = SHT_STRTAB,                                                               \
              .sh_offset = offsetof(struct program, name),                                         \
              .sh_size = sizeof program.name},                                                     \
             {.sh_type = SHT_SYMTAB,                                                               \
              .sh_link = 1,                                                                        \
              .sh_offset = offsetof(struct program, symbol),                                       \
              .sh_size = sizeof program.symbol}},                                                  \
            {.st_shndx = SHN_ABS, .st_value = 0x20000000},                                         \
            ELF_REGION_SYMBOL,                                                                     \
            {.p_type = PT_LOAD,                                                                    \
             .p_offset = offsetof(struct program, config),                                         \
             .p_filesz = sizeof program.config},                                                   \
            {.size = VPMT_MIN_RESERVE, .build = 1, .name = "b"}};                                  \
        sow(&program, sizeof program);                                                             \
    } while (0)

void fuzz_sow(void)
{
    SOW_PROGRAM(32);
    SOW_PROGRAM(64);
}

void fuzz_try(struct bytes input)
{
    uint64_t address;
    struct image image;
    save("app.elf", input.data, input.size);
    if (is_accepted(image_open(&image, "app.elf", &why))) {
        image_match(&image, &(struct vpmt_config){.size = VPMT_MIN_RESERVE, .name = "a"});
        for (size_t i = 0; i < image.file.code.count; i++) {
            const struct elf_part part = image.file.code.items[i];
            (void)*(const volatile uint8_t *)&part.bytes[part.size - 1];
        }
        is_accepted(elf_file_find_region(&image.file, &address, &why));
    }
    image_close(&image);
}
