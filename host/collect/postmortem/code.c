#include "host/collect/postmortem/code.h"

enum { MOST_LEADING = 24 };

bool code_read(const struct inmos_memory *memory, uint32_t start, struct opcode *opcode)
{
    uint8_t byte;
    *opcode = (struct opcode){start, start, VPMT_T_PFIX, 0};
    while (opcode_is_open(opcode) && memory->read(memory->context, opcode->next, &byte, 1))
        opcode_add_byte(opcode, byte);
    return !opcode_is_prefix(opcode->function);
}

bool code_read_before(const struct inmos_memory *memory, uint32_t end, struct opcode *opcode)
{
    uint32_t start = end - 1;
    uint8_t byte;
    while (end - start < OPCODE_MOST_BYTES && memory->read(memory->context, start - 1, &byte, 1) &&
           opcode_is_prefix(byte >> 4))
        start--;
    return code_read(memory, start, opcode) && opcode->next == end;
}

bool code_is_output(const struct opcode *opcode)
{
    return opcode_is(opcode, VPMT_T_OUT) || opcode_is(opcode, VPMT_T_OUTBYTE) ||
           opcode_is(opcode, VPMT_T_OUTWORD);
}

static struct value known(uint32_t word)
{
    return (struct value){word, true};
}

static struct value plus(struct value value, uint32_t addend)
{
    return (struct value){value.word + addend, value.is_known};
}

static struct value load(const struct inmos_memory *memory, struct value address)
{
    struct value value = {0};
    value.is_known = address.is_known && inmos_read_word(memory, address.word, &value.word);
    return value;
}

static void push(struct evaluation *state, struct value value)
{
    *state = (struct evaluation){value, state->a, state->b, state->wptr};
}

/* Replaces the operands in A and B by the result. */
static void set_result(struct evaluation *state, uint32_t word)
{
    const struct value result = {word, state->a.is_known && state->b.is_known};
    *state = (struct evaluation){result, state->c, .wptr = state->wptr};
}

static bool operate(const struct opcode *opcode, struct evaluation *state)
{
    const struct value a = state->a, b = state->b;
    /* clang-format off */
    switch (opcode->operand) {
    case VPMT_T_MINT: push(state, known(VPMT_T_MOST_NEGATIVE)); break;
    case VPMT_T_DUP: push(state, a); break;
    case VPMT_T_REV: state->a = b, state->b = a; break;
    case VPMT_T_LDPI: state->a = plus(a, opcode->next); break;
    case VPMT_T_BCNT: state->a.word *= 4; break;
    case VPMT_T_ADD:
    case VPMT_T_SUM:
    case VPMT_T_BSUB: set_result(state, b.word + a.word); break;
    case VPMT_T_SUB:
    case VPMT_T_DIFF: set_result(state, b.word - a.word); break;
    case VPMT_T_MUL:
    case VPMT_T_PROD: set_result(state, b.word * a.word); break;
    case VPMT_T_AND: set_result(state, b.word & a.word); break;
    case VPMT_T_GT: set_result(state, (int32_t)b.word > (int32_t)a.word); break;
    case VPMT_T_WSUB: set_result(state, a.word + 4 * b.word); break;
    case VPMT_T_CSUB0:
    case VPMT_T_CCNT1: *state = (struct evaluation){b, state->c, .wptr = state->wptr}; break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

bool code_evaluate(const struct inmos_memory *memory, const struct opcode *opcode,
                   struct evaluation *state)
{
    const uint32_t offset = 4 * opcode->operand;
    /* clang-format off */
    switch (opcode->function) {
    case VPMT_T_LDC: push(state, known(opcode->operand)); break;
    case VPMT_T_LDLP: push(state, known(state->wptr + offset)); break;
    case VPMT_T_LDL: push(state, load(memory, known(state->wptr + offset))); break;
    case VPMT_T_LDNLP: state->a = plus(state->a, offset); break;
    case VPMT_T_LDNL: state->a = load(memory, plus(state->a, offset)); break;
    case VPMT_T_ADC: state->a = plus(state->a, opcode->operand); break;
    case VPMT_T_EQC: state->a.word = state->a.word == opcode->operand; break;
    case VPMT_T_OPR: return operate(opcode, state);
    default: return false;
    }
    /* clang-format on */
    return true;
}

struct value code_find_channel(const struct inmos_memory *memory, const struct opcode *transfer,
                               uint32_t wptr)
{
    struct opcode leading[MOST_LEADING + 1] = {*transfer};
    uint32_t count = 1;
    while (count <= MOST_LEADING &&
           code_read_before(memory, leading[count - 1].start, &leading[count]) &&
           code_evaluate(memory, &leading[count], &(struct evaluation){.wptr = wptr}))
        count++;
    struct evaluation state = {.wptr = wptr};
    while (--count > 0)
        code_evaluate(memory, &leading[count], &state);
    return state.b;
}
