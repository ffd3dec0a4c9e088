/* Steps from a frame of a stack to its caller's, by the unwind tables of an ELF file. */
#ifndef BASE_UNWIND_H
#define BASE_UNWIND_H

#include "base/id_map.h"

#define UNWIND_REGISTERS 32U

struct frame_registers {
    uint64_t pc;
    uint64_t values[UNWIND_REGISTERS]; /* by DWARF's numbers */
    uint32_t known;                    /* a bit for each */
};

static inline void registers_set(struct frame_registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

/* Gives one word, as wide as the file's addresses. False if it is not at hand. */
struct stack_reader {
    bool (*read)(const void *context, uint64_t address, uint64_t *word);
    const void *context;
};

/* What the tables say of each address is worked out once. */
struct unwind_table {
    int file;
    struct Elf *elf;
    struct Dwarf *dwarf;
    struct Dwarf_CFI_s *sections[2]; /* .eh_frame and .debug_frame; each may be NULL */
    const int32_t *index; /* of .eh_frame: where each function begins, and its entry; or NULL */
    size_t index_count;
    uint64_t index_address;          /* from which those count */
    unsigned machine, stack_pointer; /* an EM_ constant, and a register's number */
    uint64_t address_mask;
    ARRAY(struct frame_rule) rules;
    struct id_map rule_numbers;
};

/* A file that cannot be read has no tables. */
void unwind_table_open(struct unwind_table *table, const char *path);
void unwind_table_close(struct unwind_table *table);

/* Where the function that holds the address begins, by the index of .eh_frame; or the address. */
uint64_t unwind_function_start(struct unwind_table *table, uint64_t address);

enum unwind_result {
    UNWIND_STEPPED,
    UNWIND_OUTERMOST, /* the tables say that nothing called it */
    UNWIND_NO_RULE,   /* they do not cover the address, or not in a way that is known here */
    UNWIND_NO_DATA,   /* a register or a word of the stack that they need is not at hand */
};

/* `address` is in the frame's instruction, as the linker gave it; so for a caller it is before the
 * return address. After a step, the registers are the caller's, and `pc` is the return address. */
enum unwind_result unwind_step(struct unwind_table *table, uint64_t address,
                               struct frame_registers *registers, struct stack_reader reader);

#endif
