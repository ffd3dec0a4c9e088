#include "base/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RISCV_T0 = 5 };

/* The frame's address is a register plus an offset, and saved registers lie at offsets from it. */
struct frame_rule {
    enum unwind_result result;
    uint8_t base, return_register;
    uint32_t saved, lost; /* a bit for each register; any other keeps its value */
    int32_t offset, offsets[UNWIND_REGISTERS];
};

static unsigned stack_pointer_of(unsigned machine)
{
    switch (machine) {
    case EM_X86_64:
        return 7;
    case EM_AARCH64:
        return 31;
    case EM_ARM:
        return 13;
    case EM_RISCV:
        return 2;
    default:
        return UNWIND_REGISTERS;
    }
}

/* All linkers write it in the same way. */
static void find_index(struct unwind_table *table)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEADER_WORDS = 3 };
    GElf_Phdr segment;
    for (int i = 0; !table->index && gelf_getphdr(table->elf, i, &segment); i++) {
        const Elf_Data *data = segment.p_type == PT_GNU_EH_FRAME
                                   ? elf_getdata_rawchunk(table->elf, (int64_t)segment.p_offset,
                                                          segment.p_filesz, ELF_T_WORD)
                                   : NULL;
        if (!data || data->d_size / 4 < HEADER_WORDS || memcmp(data->d_buf, usual, 4) != 0)
            continue;
        table->index = (const int32_t *)data->d_buf + HEADER_WORDS;
        table->index_count = (data->d_size / 4 - HEADER_WORDS) / 2;
        table->index_address = segment.p_vaddr;
    }
}

void unwind_table_open(struct unwind_table *table, const char *path)
{
    elf_version(EV_CURRENT);
    *table = (struct unwind_table){.file = open(path, O_RDONLY | O_CLOEXEC)};
    table->elf = elf_begin(table->file, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(table->elf, &header) ||
        stack_pointer_of(header.e_machine) == UNWIND_REGISTERS)
        return;
    table->machine = header.e_machine;
    table->stack_pointer = stack_pointer_of(header.e_machine);
    table->address_mask = header.e_ident[EI_CLASS] == ELFCLASS32 ? UINT32_MAX : UINT64_MAX;
    table->sections[0] = dwarf_getcfi_elf(table->elf);
}

void unwind_table_close(struct unwind_table *table)
{
    dwarf_cfi_end(table->sections[0]);
    dwarf_end(table->dwarf);
    elf_end(table->elf);
    if (table->file >= 0)
        close(table->file);
    free(table->rules.items);
    id_map_free(&table->rule_numbers);
}

static Elf_Data *find_section(Elf *elf, const char *name)
{
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        const char *found =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (found && strcmp(found, name) == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* The linker leaves the entries of code that it discarded at address 0, where they overlap a
 * microcontroller's real code. In our copy of the section they get a length of 0. */
static void drop_discarded(Elf *elf)
{
    Elf_Data *data = find_section(elf, ".debug_frame");
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0;
         data && data->d_buf && dwarf_next_cfi(identity, data, false, at, &at, &entry) == 0;) {
        uint32_t range[2];
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof range)
            continue;
        memcpy(range, entry.fde.start, sizeof range);
        if (range[0] <= 1)
            memset((uint8_t *)entry.fde.start, 0, sizeof range);
    }
}

/* Most programs need only .eh_frame, and opening the rest reads all their debugging information. */
static Dwarf_Frame *find_frame(struct unwind_table *table, uint64_t address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(table->sections[0], address, &frame) == 0)
        return frame;
    if (!table->dwarf && table->machine) {
        table->dwarf = dwarf_begin_elf(table->elf, DWARF_C_READ, NULL);
        if (table->dwarf && table->address_mask == UINT32_MAX)
            drop_discarded(table->elf);
        table->sections[1] = dwarf_getcfi(table->dwarf);
    }
    return dwarf_cfi_addrframe(table->sections[1], address, &frame) == 0 ? frame : NULL;
}

uint64_t unwind_function_start(struct unwind_table *table, uint64_t address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(table->sections[0], address, &frame) != 0)
        return address;
    free(frame);
    find_index(table);
    const int64_t offset = (int64_t)(address - table->index_address);
    size_t after;
    array_bisect(after, 0, table->index_count, table->index[2 * after] <= offset);
    return after > 0 ? table->index_address + (uint64_t)table->index[2 * after - 2] : address;
}

static void read_register(struct frame_rule *rule, Dwarf_Frame *frame, unsigned number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    const bool is_read = dwarf_frame_register(frame, (int)number, room, &operations, &count) == 0;
    if (is_read && count == 0) {
        if (operations && number == rule->return_register)
            rule->result = UNWIND_OUTERMOST;
    } else if (is_read && operations[0].atom == DW_OP_call_frame_cfa &&
               (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
        rule->saved |= 1U << number;
        rule->offsets[number] = count == 2 ? (int32_t)operations[1].number : 0;
    } else {
        rule->lost |= 1U << number;
    }
}

static struct frame_rule read_rule(Dwarf_Frame *frame, unsigned machine)
{
    Dwarf_Op *base;
    size_t count;
    const int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    if ((unsigned)return_register >= UNWIND_REGISTERS ||
        dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        base->number >= UNWIND_REGISTERS)
        return (struct frame_rule){.result = UNWIND_NO_RULE};
    struct frame_rule rule = {UNWIND_STEPPED, (uint8_t)base->number, (uint8_t)return_register,
                              .offset = (int32_t)base->number2};
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        read_register(&rule, frame, number);
    /* libdw takes t0 for lost, though the routines of -msave-restore return through it. */
    if (machine == EM_RISCV && return_register == RISCV_T0)
        rule.result = UNWIND_NO_RULE;
    return rule;
}

/* NULL if memory runs out. */
static const struct frame_rule *find_rule(struct unwind_table *table, uint64_t address)
{
    const uint32_t index = id_map_get(&table->rule_numbers, address);
    if (index != ID_ABSENT)
        return &table->rules.items[index];
    Dwarf_Frame *frame = find_frame(table, address);
    const bool ok =
        array_push(&table->rules, frame ? read_rule(frame, table->machine)
                                        : (struct frame_rule){.result = UNWIND_NO_RULE}) &&
        id_map_set(&table->rule_numbers, address, (uint32_t)table->rules.count - 1);
    free(frame);
    return ok ? &table->rules.items[table->rules.count - 1] : NULL;
}

enum unwind_result unwind_step(struct unwind_table *table, uint64_t address,
                               struct frame_registers *registers, struct stack_reader reader)
{
    const struct frame_rule *rule = find_rule(table, address);
    if (!rule || rule->result != UNWIND_STEPPED)
        return rule ? rule->result : UNWIND_NO_RULE;
    if (!(registers->known >> rule->base & 1))
        return UNWIND_NO_DATA;
    const uint64_t frame =
        (registers->values[rule->base] + (uint64_t)rule->offset) & table->address_mask;
    registers->known &= ~(rule->saved | rule->lost);
    for (uint32_t left = rule->saved; left; left &= left - 1) {
        const unsigned number = (unsigned)__builtin_ctz(left);
        uint64_t word;
        if (reader.read(reader.context,
                        (frame + (uint64_t)rule->offsets[number]) & table->address_mask, &word))
            registers_set(registers, number, word);
    }
    if (!(registers->known >> rule->return_register & 1))
        return UNWIND_NO_DATA;
    registers->pc = registers->values[rule->return_register];
    registers->known &= ~(1U << rule->return_register); /* the call overwrote the caller's */
    if (!(rule->saved >> table->stack_pointer & 1))     /* as it is where a trap changes stacks */
        registers_set(registers, table->stack_pointer, frame);
    return registers->known >> table->stack_pointer & 1 ? UNWIND_STEPPED : UNWIND_NO_DATA;
}
