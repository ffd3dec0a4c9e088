#include "host/collect/symbols/code.h"

#include <stdlib.h>
#include <string.h>

static bool add_functions(struct code *code, Elf_Scn *symbols, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(symbols, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const struct code_function function = {
            (uint32_t)symbol.st_value & ~1U, (uint32_t)symbol.st_size,
            elf_strptr(code->table->elf, header->sh_link, symbol.st_name)};
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && function.name &&
            !array_push(&code->functions, function))
            return false;
    }
    return true;
}

static bool add_section(struct code *code, Elf_Scn *section)
{
    const uint64_t runs = SHF_ALLOC | SHF_EXECINSTR;
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return true;
    code->has_arm_index |= code->is_thumb && header.sh_type == SHT_ARM_EXIDX && header.sh_size > 0;
    if (header.sh_type == SHT_SYMTAB)
        return add_functions(code, section, &header);
    const Elf_Data *data = (header.sh_flags & runs) == runs ? elf_rawdata(section, NULL) : NULL;
    return !data || !data->d_buf ||
           array_push(&code->sections,
                      (struct elf_part){header.sh_addr, data->d_buf, data->d_size});
}

static int by_address(const void *a, const void *b)
{
    const struct code_function *one = a, *other = b;
    return one->start != other->start ? ORDER(one->start, other->start)
                                      : ORDER(one->size, other->size);
}

bool code_open(struct code *code, struct unwind_table *table)
{
    const bool is_thumb = table->machine == EM_ARM;
    *code = (struct code){table, is_thumb, .link = is_thumb ? THUMB_LR : RISCV_RA};
    GElf_Ehdr header;
    if ((!is_thumb && table->machine != EM_RISCV) || table->address_mask != UINT32_MAX ||
        !gelf_getehdr(table->elf, &header))
        return false;
    code->entry = (uint32_t)header.e_entry & ~1U;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(table->elf, section));)
        if (!add_section(code, section))
            return false;
    array_sort(&code->functions, by_address);
    return true;
}

void code_close(struct code *code)
{
    free(code->sections.items);
    free(code->functions.items);
}

static const struct elf_part *section_at(const struct code *code, uint32_t address)
{
    for (size_t i = 0; i < code->sections.count; i++)
        if (address - code->sections.items[i].address < code->sections.items[i].size)
            return &code->sections.items[i];
    return NULL;
}

bool code_holds(const struct code *code, uint32_t address)
{
    return section_at(code, address);
}

const struct code_function *code_function_at(const struct code *code, uint32_t address)
{
    size_t after;
    array_bisect(after, 0, code->functions.count, code->functions.items[after].start <= address);
    const struct code_function *function = after ? &code->functions.items[after - 1] : NULL;
    return function && address - function->start < MAX(function->size, 1) ? function : NULL;
}

struct instruction code_instruction_at(const struct code *code, uint32_t address)
{
    const struct elf_part *section = section_at(code, address);
    uint64_t bytes = 0;
    if (section) {
        const size_t offset = address - section->address;
        memcpy(&bytes, section->bytes + offset, MIN(sizeof bytes, section->size - offset));
    }
    return (code->is_thumb ? instruction_of_thumb : instruction_of_riscv)(address, bytes);
}

static bool is_call(const struct code *code, struct instruction instruction)
{
    return instruction.kind == INSTRUCTION_CALL_REGISTER ||
           (instruction.kind == INSTRUCTION_CALL && code_holds(code, instruction.value));
}

struct instruction code_call_before(const struct code *code, uint32_t address)
{
    for (uint32_t size = 8; size >= 2; size /= 2) {
        const struct instruction call = code_instruction_at(code, address - size);
        if (call.size == size && is_call(code, call))
            return call;
    }
    return (struct instruction){0};
}

static bool has_instruction(const struct code *code, const struct code_function *function,
                            bool (*test)(const struct code *code, uint32_t address,
                                         struct instruction instruction))
{
    for (uint32_t at = function->start;
         at - function->start < function->size && code_holds(code, at);) {
        const struct instruction instruction = code_instruction_at(code, at);
        if (test(code, at, instruction))
            return true;
        at += instruction.size;
    }
    return false;
}

static bool returns_from_trap(const struct code *code, uint32_t address,
                              struct instruction instruction)
{
    (void)code, (void)address;
    return instruction.kind == INSTRUCTION_TRAP_RETURN;
}

bool code_is_trap_handler(const struct code *code, const struct code_function *function)
{
    return !code->is_thumb && function && has_instruction(code, function, returns_from_trap);
}

static bool read_any_word(const void *context, uint64_t address, uint64_t *word)
{
    (void)context;
    *word = address;
    return true;
}

static bool loses_return_address(const struct code *code, uint32_t address,
                                 struct instruction instruction)
{
    struct frame_registers registers = {.known = ~(1U << code->link)};
    return is_call(code, instruction) && instruction.target == code->link &&
           unwind_step(code->table, address, &registers,
                       (struct stack_reader){read_any_word, NULL}) == UNWIND_NO_DATA;
}

bool code_keeps_return_address(const struct code *code, const struct code_function *function)
{
    return function && !has_instruction(code, function, loses_return_address);
}
