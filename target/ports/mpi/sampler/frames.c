#include "frames.h"

#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LEAST_PAGE = 4096, MOST_OPERANDS = 8, MOST_REMEMBERED = 2 };

enum rule_kind { SAME, UNDEFINED, AT_OFFSET, IN_REGISTER, AT_EXPRESSION, NOT_UNDERSTOOD };

/* An expression goes by its offset from the function's own instructions. */
struct rule {
    enum rule_kind kind;
    int32_t value;
};

/* The frame's address is what `base` gives, plus the offset if that is a register. */
struct row {
    struct rule base, rules[REGISTERS];
    uint64_t offset;
};

/* The kernel reads the mask before it refuses the operation, and nothing asks more cheaply. */
static bool is_readable(struct frame *frame, uintptr_t address)
{
    const uintptr_t page = address | (LEAST_PAGE - 1);
    if (page != frame->good_page &&
        (syscall(SYS_rt_sigprocmask, -1, page - 7, NULL, 8) == 0 || errno != EINVAL))
        return false;
    frame->good_page = page;
    return true;
}

bool frame_read(struct frame *frame, uintptr_t address, uintptr_t *word)
{
    if (!address || !is_readable(frame, address) || !is_readable(frame, address + sizeof *word - 1))
        return false;
    memcpy(word, (const void *)address, sizeof *word);
    return true;
}

/* ---- The row of the table ---- */

static void set_rule(struct row *row, uint64_t number, enum rule_kind kind, uint64_t value)
{
    if (number < REGISTERS)
        row->rules[number] = (struct rule){kind, (int32_t)value};
}

static struct rule take_expression(struct bytes *code, const struct function *function,
                                   enum rule_kind kind)
{
    const struct rule rule = {kind, (int32_t)(code->at - function->own.at)};
    take_bytes(code, take_leb(code, false));
    return rule;
}

/* Follows an instruction that changes one rule. False if it is none that is known. */
static bool change_rule(struct row *row, const struct row *first, uint8_t operation,
                        struct bytes *code, const struct function *function)
{
    const uint8_t kind = operation & 0xC0 ? operation & 0xC0 : operation;
    const uint64_t number = operation & 0xC0 ? operation & 0x3FU : take_leb(code, false);
    switch (kind) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_rule(row, number, AT_OFFSET,
                 take_leb(code, kind == DW_CFA_offset_extended_sf) * function->data_factor);
        return true;
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        if (number < REGISTERS)
            row->rules[number] = first->rules[number];
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set_rule(row, number, kind == DW_CFA_undefined ? UNDEFINED : SAME, 0);
        return true;
    case DW_CFA_register:
        set_rule(row, number, IN_REGISTER, take_leb(code, false));
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        set_rule(row, number, kind == DW_CFA_expression ? AT_EXPRESSION : NOT_UNDERSTOOD,
                 (uint64_t)take_expression(code, function, AT_EXPRESSION).value);
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_register:
        row->base = (struct rule){IN_REGISTER, (int32_t)number};
        row->offset = kind == DW_CFA_def_cfa ? take_leb(code, false) : row->offset;
        return true;
    case DW_CFA_def_cfa_offset:
        row->offset = number;
        return true;
    default:
        return kind == DW_CFA_GNU_args_size;
    }
}

/* Follows the instructions as far as the address. */
static bool find_row(struct row *row, struct bytes code, const struct function *function,
                     uintptr_t address)
{
    const struct row first = *row;
    struct row remembered[MOST_REMEMBERED];
    size_t depth = 0;
    for (uintptr_t place = function->start; code.at < code.end && place <= address;) {
        const uint8_t operation = take_byte(&code);
        if ((operation & 0xC0) == DW_CFA_advance_loc)
            place += (operation & 0x3FU) * function->code_factor;
        else if (operation >= DW_CFA_advance_loc1 && operation <= DW_CFA_advance_loc4)
            place += take_fixed(&code, 1U << (operation - DW_CFA_advance_loc1), false) *
                     function->code_factor;
        else if (operation == DW_CFA_remember_state && depth < MOST_REMEMBERED)
            remembered[depth++] = *row;
        else if (operation == DW_CFA_restore_state && depth > 0)
            *row = remembered[--depth];
        else if (operation == DW_CFA_def_cfa_expression)
            row->base = take_expression(&code, function, AT_EXPRESSION);
        else if (operation != DW_CFA_nop && operation != DW_CFA_AARCH64_negate_ra_state &&
                 !change_rule(row, &first, operation, &code, function))
            return false;
    }
    return true;
}

/* ---- Its values ---- */

static bool get_register(const struct frame *frame, uint32_t number, uintptr_t *value)
{
    *value = number < REGISTERS ? frame->values[number] : 0;
    return number < REGISTERS && frame->known >> number & 1;
}

static bool combine(uint8_t operation, uintptr_t *left, uintptr_t right)
{
    *left = operation == DW_OP_plus  ? *left + right
            : operation == DW_OP_and ? *left & right
            : operation == DW_OP_shl ? *left << right % 64
                                     : *left >= right;
    return operation == DW_OP_plus || operation == DW_OP_and || operation == DW_OP_shl ||
           operation == DW_OP_ge;
}

/* It knows what is written for a realigned stack, a linker's stub and a signal's frame. */
static bool evaluate(struct frame *frame, const struct function *function, struct rule rule,
                     uintptr_t *result)
{
    struct bytes rest = {function->own.at + rule.value, function->own.end};
    uintptr_t operands[MOST_OPERANDS] = {0}, *top = operands;
    for (struct bytes code = take_bytes(&rest, take_leb(&rest, false)); code.at < code.end;) {
        const uint8_t operation = take_byte(&code);
        if (top == operands + MOST_OPERANDS - 1)
            return false;
        if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
            *++top = (uintptr_t)operation - DW_OP_lit0;
        } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
            if (!get_register(frame, (uint32_t)operation - DW_OP_breg0, ++top))
                return false;
            *top += take_leb(&code, true);
        } else if (operation == DW_OP_plus_uconst) {
            *top += take_leb(&code, false);
        } else if (operation == DW_OP_deref) {
            if (!frame_read(frame, *top, top))
                return false;
        } else if (top-- < operands + 2 || !combine(operation, top, top[1])) {
            return false;
        }
    }
    *result = *top;
    return top > operands;
}

static bool recover(struct frame *frame, const struct function *function, struct rule rule,
                    uintptr_t base, uintptr_t *value)
{
    if (rule.kind == IN_REGISTER)
        return get_register(frame, (uint32_t)rule.value, value);
    if (rule.kind == AT_OFFSET)
        return frame_read(frame, base + (uintptr_t)rule.value, value);
    return rule.kind == AT_EXPRESSION && evaluate(frame, function, rule, value) &&
           frame_read(frame, *value, value);
}

static uintptr_t size_saved(const struct row *row)
{
    int32_t lowest = 0;
    for (unsigned number = 0; number < REGISTERS; number++)
        if (row->rules[number].kind == AT_OFFSET && row->rules[number].value < lowest)
            lowest = row->rules[number].value;
    return -(uintptr_t)lowest - row->offset;
}

enum step frame_step(struct frame *frame, const struct function *function, uintptr_t address,
                     uintptr_t *saved)
{
    struct row row = {.base.kind = UNDEFINED};
    if (!function->start || function->return_register >= REGISTERS ||
        !find_row(&row, function->common, function, address) ||
        !find_row(&row, function->own, function, address))
        return LOST;
    if (row.rules[function->return_register].kind == UNDEFINED)
        return OUTERMOST;
    uintptr_t base;
    if (row.base.kind == IN_REGISTER && get_register(frame, (uint32_t)row.base.value, &base)) {
        base += row.offset;
    } else if (row.base.kind != AT_EXPRESSION || !evaluate(frame, function, row.base, &base)) {
        *saved = size_saved(&row);
        return row.base.kind == IN_REGISTER && row.base.value == FRAME_POINTER ? LACKS_FRAME_POINTER
                                                                               : LOST;
    }
    struct frame caller = *frame;
    frame_set(&caller, STACK_POINTER, base);
    for (unsigned number = 0; number < REGISTERS; number++)
        if (row.rules[number].kind != SAME) {
            caller.known &= ~(1U << number);
            if (recover(frame, function, row.rules[number], base, &caller.values[number]))
                caller.known |= 1U << number;
        }
    if (!get_register(&caller, (uint32_t)function->return_register, &caller.pc))
        return LOST;
    if (!function->is_signal_return) /* the call overwrote the caller's */
        caller.known &= ~(1U << function->return_register);
    caller.good_page = frame->good_page;
    *frame = caller;
    return STEPPED;
}
