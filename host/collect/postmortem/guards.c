#include "host/collect/postmortem/guards.h"

#include "host/collect/postmortem/code.h"

enum { MOST_BRANCH_BYTES = 2048, MOST_GUARDS = 64 };

static bool leads_to(const struct opcode *opcode, uint32_t function, uint32_t target)
{
    return opcode->function == function && opcode_target(opcode) == target;
}

/* The last cj before `end` that leads to the next choice. */
static bool find_test(const struct inmos_memory *memory, uint32_t end, uint32_t next_choice,
                      struct opcode *test)
{
    for (; next_choice - end < MOST_BRANCH_BYTES && code_read_before(memory, end, test);
         end = test->start)
        if (leads_to(test, VPMT_T_CJ, next_choice))
            return true;
    return false;
}

/* Moves *start back over what can be worked out, and gives the instruction before that. */
static struct opcode find_start(const struct inmos_memory *memory, uint32_t *start,
                                uint32_t next_choice)
{
    struct opcode before = {0};
    while (next_choice - *start < MOST_BRANCH_BYTES && code_read_before(memory, *start, &before) &&
           (leads_to(&before, VPMT_T_CJ, next_choice) || opcode_is(&before, VPMT_T_STOPERR) ||
            code_evaluate(memory, &before, &(struct evaluation){0})))
        *start = before.start;
    return before;
}

static bool is_true(const struct inmos_memory *memory, struct address_range guard, uint32_t wptr)
{
    struct evaluation state = {.wptr = wptr};
    for (struct opcode opcode = {.next = guard.start}; opcode.next < guard.end;) {
        if (!code_read(memory, opcode.next, &opcode) ||
            (opcode.function == VPMT_T_CJ && (!state.a.is_known || state.a.word == 0)))
            return false;
        code_evaluate(memory, &opcode, &state);
    }
    return true;
}

bool guards_avoid_stop(const struct inmos_memory *memory, struct address_range stop, uint32_t wptr)
{
    struct opcode before, test, earlier;
    uint32_t next_choice = stop.start;
    for (int i = 0; i < MOST_GUARDS && code_read_before(memory, next_choice, &before) &&
                    leads_to(&before, VPMT_T_J, stop.end) &&
                    find_test(memory, next_choice, next_choice, &test);
         i++) {
        uint32_t start = test.start;
        before = find_start(memory, &start, next_choice);
        const bool is_whole = !find_test(memory, start, next_choice, &earlier) &&
                              !(before.function == VPMT_T_CJ && opcode_target(&before) < test.next);
        if (is_whole && is_true(memory, (struct address_range){start, test.next}, wptr))
            return true;
        next_choice = start;
    }
    return false;
}
