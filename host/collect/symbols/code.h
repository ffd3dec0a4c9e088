/* A firmware's instructions and functions, by which an unwinding is checked. */
#ifndef HOST_COLLECT_SYMBOLS_CODE_H
#define HOST_COLLECT_SYMBOLS_CODE_H

#include "base/unwind.h"
#include "host/collect/symbols/elf.h"
#include "host/collect/symbols/instructions.h"

struct code_function {
    uint32_t start, size;
    const char *name;
};

struct code {
    struct unwind_table *table;
    bool is_thumb;  /* or else it is RV32 */
    uint32_t link;  /* the register in which a call leaves the return address */
    uint32_t entry; /* where it starts after a reset */
    bool has_arm_index;
    elf_part_list sections;
    ARRAY(struct code_function) functions; /* by address */
};

/* The table must outlive it. False if it is for another kind of processor, or memory runs out.
 * Call code_close() whatever the result. */
bool code_open(struct code *code, struct unwind_table *table);
void code_close(struct code *code);

bool code_holds(const struct code *code, uint32_t address);

/* The one that holds the address, or NULL. */
const struct code_function *code_function_at(const struct code *code, uint32_t address);

/* Where there is no code, it is INSTRUCTION_OTHER. */
struct instruction code_instruction_at(const struct code *code, uint32_t address);

/* The call that ends just before the address; INSTRUCTION_OTHER if there is none. */
struct instruction code_call_before(const struct code *code, uint32_t address);

bool code_is_trap_handler(const struct code *code, const struct code_function *function);

/* Whether it saves its return address before each call. One that never returns need not, and its
 * tables then claim that the link register still has it. */
bool code_keeps_return_address(const struct code *code, const struct code_function *function);

#endif
