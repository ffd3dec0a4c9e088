#include "host/collect/postmortem/processes.h"

#include "base/id_map.h"
#include "host/collect/postmortem/code.h"
#include "host/collect/postmortem/guards.h"

#include <stdlib.h>

#define LOW_PRIORITY 1U
#define CHANNEL_WORDS (2 * VPMT_T_LINKS + 1) /* the last is Event's */
#define MOST_QUEUED 1024

struct finder {
    struct processes *processes;
    const struct stopped_chip *chip;
    const struct inmos_memory *memory;
    struct id_map indexes;             /* by workspace */
    ARRAY(struct channel_wait) guards; /* with the descriptor for `wptr` */
};

uint32_t process_slot(const struct inmos_memory *memory, uint32_t descriptor, int offset)
{
    uint32_t word;
    return inmos_read_word(memory, (descriptor & ~3U) + (uint32_t)offset, &word) ? word : 0;
}

static uint32_t word_at(const struct finder *finder, uint32_t address)
{
    return process_slot(finder->memory, address, 0);
}

static bool is_process(const struct finder *finder, uint32_t descriptor)
{
    return stopped_may_be_process(descriptor, finder->chip->top);
}

static struct process *find(const struct finder *finder, uint32_t descriptor)
{
    const uint32_t index = id_map_get(&finder->indexes, descriptor & ~3U);
    return index == ID_ABSENT ? NULL : &finder->processes->list.items[index];
}

static bool waits_in_alt(const struct finder *finder, uint32_t descriptor)
{
    return process_slot(finder->memory, descriptor, VPMT_T_SLOT_STATE) == VPMT_T_WAITING;
}

/* The instruction in which a process with that workspace last left the processor. */
static bool read_last(const struct finder *finder, uint32_t descriptor, struct opcode *last)
{
    const uint32_t iptr = process_slot(finder->memory, descriptor, VPMT_T_SLOT_IPTR);
    return is_process(finder, iptr & ~3U) && code_read_before(finder->memory, iptr, last);
}

static bool is_alt_wait(const struct opcode *opcode)
{
    return opcode_is(opcode, VPMT_T_ALTWT) || opcode_is(opcode, VPMT_T_TALTWT);
}

/* One that is known already stays as it is. NULL if memory runs out. */
static struct process *add(struct finder *finder, uint32_t descriptor, enum process_state state)
{
    struct processes *processes = finder->processes;
    struct opcode last;
    if (find(finder, descriptor))
        return find(finder, descriptor);
    const struct process process = {
        descriptor & ~3U, process_slot(finder->memory, descriptor, VPMT_T_SLOT_IPTR), state,
        !(descriptor & LOW_PRIORITY),
        .is_alt =
            state == PROCESS_BLOCKED && read_last(finder, descriptor, &last) && is_alt_wait(&last)};
    processes->failed |=
        !array_push(&processes->list, process) ||
        !id_map_set(&finder->indexes, process.wptr, (uint32_t)processes->list.count - 1);
    return find(finder, descriptor);
}

static void add_running(struct finder *finder, uint32_t descriptor, uint32_t iptr,
                        enum process_state state)
{
    struct process *process =
        is_process(finder, descriptor) ? add(finder, descriptor, state) : NULL;
    if (process)
        process->iptr = iptr;
}

/* An ALT that has been woken is still in the words of its guards. */
static void add_wait(struct finder *finder, uint32_t descriptor, uint32_t channel, bool gives)
{
    const struct process *process = add(finder, descriptor, PROCESS_BLOCKED);
    if (process && process->state == PROCESS_BLOCKED)
        finder->processes->failed |=
            !array_push(&finder->processes->waits,
                        (struct channel_wait){process->wptr, channel, .gives = gives});
}

static void follow_ready_queue(struct finder *finder, uint32_t front, uint32_t back,
                               uint32_t priority)
{
    for (uint32_t at = front; is_process(finder, at) && !find(finder, at);
         at = process_slot(finder->memory, at, VPMT_T_SLOT_NEXT))
        if (!add(finder, (at & ~3U) | priority, PROCESS_READY) || at == back)
            return;
}

static void follow_timer_queue(struct finder *finder, uint32_t priority)
{
    for (uint32_t at = word_at(finder, VPMT_T_TIMER_QUEUES + 4 * priority); is_process(finder, at);
         at = process_slot(finder->memory, at, VPMT_T_SLOT_TIMER_NEXT)) {
        struct process *process = add(finder, (at & ~3U) | priority, PROCESS_BLOCKED);
        if (!process || process->sleeps)
            return;
        process->sleeps = true;
    }
}

static void follow_lists(struct finder *finder)
{
    const struct vpmt_t_state *state = &finder->chip->state;
    add_running(finder, state->descriptor,
                state->iptr - (stopped_has_halted(state) ? VPMT_T_ERROR_OVERRUN - 1 : 0),
                PROCESS_CURRENT);
    if (is_process(finder, state->descriptor) && !(state->descriptor & LOW_PRIORITY))
        add_running(finder, word_at(finder, VPMT_T_INTERRUPTED),
                    word_at(finder, VPMT_T_INTERRUPTED + 4), PROCESS_INTERRUPTED);
    follow_ready_queue(finder, state->high_front, state->high_back, 0);
    follow_ready_queue(finder, state->low_front, state->low_back, LOW_PRIORITY);
    follow_timer_queue(finder, 0);
    follow_timer_queue(finder, LOW_PRIORITY);
    for (uint32_t i = 0; i < CHANNEL_WORDS; i++) {
        const uint32_t channel = VPMT_T_LINK_WORDS + 4 * i;
        if (is_process(finder, word_at(finder, channel)))
            add_wait(finder, word_at(finder, channel), channel, i < VPMT_T_LINKS);
    }
}

/* A descriptor of high priority is a plain address. The run queues leave many of those behind, each
 * just below a saved instruction pointer. */
static bool may_be_channel(const struct finder *finder, uint32_t address, uint32_t descriptor)
{
    struct opcode last;
    return descriptor & LOW_PRIORITY ||
           !read_last(finder, address - (uint32_t)VPMT_T_SLOT_NEXT, &last) ||
           last.function != VPMT_T_OPR;
}

/* A transfer clears its channel as it ends, so the one that its code names proves that it waits. */
static void try_as_channel(struct finder *finder, uint32_t address, uint32_t descriptor)
{
    struct opcode last;
    if (!is_process(finder, descriptor) || !read_last(finder, descriptor, &last))
        return;
    if (is_alt_wait(&last) && waits_in_alt(finder, descriptor) &&
        may_be_channel(finder, address, descriptor))
        finder->processes->failed |=
            !array_push(&finder->guards, (struct channel_wait){descriptor, .channel = address});
    if (!code_is_transfer(&last) || find(finder, descriptor))
        return;
    const struct value channel = code_find_channel(finder->memory, &last, descriptor & ~3U);
    if (channel.is_known ? channel.word == address : descriptor & LOW_PRIORITY)
        add_wait(finder, descriptor, address, code_is_output(&last));
}

/* A semaphore within the C library parks a process with its descriptor in its first local, and the
 * addresses of the semaphore's count, back and front in the next three. */
static bool try_as_semaphore_wait(struct finder *finder, uint32_t wptr)
{
    const uint32_t descriptor = word_at(finder, wptr), count = word_at(finder, wptr + 4);
    if ((descriptor & ~LOW_PRIORITY) != wptr || find(finder, wptr) || !is_process(finder, count))
        return false;
    const uint32_t back = word_at(finder, word_at(finder, wptr + 8));
    uint32_t at = word_at(finder, word_at(finder, wptr + 12));
    int32_t left = (int32_t)word_at(finder, count);
    for (left = MAX(left, -MOST_QUEUED); left < 0 && at != descriptor && at != back; left++)
        at = process_slot(finder->memory, at, VPMT_T_SLOT_NEXT);
    if (left >= 0 || at != descriptor || !add(finder, descriptor, PROCESS_BLOCKED))
        return false;
    finder->processes->failed |= !array_push(
        &finder->processes->waits, (struct channel_wait){wptr, count, .is_semaphore = true});
    return true;
}

/* "runp; stopp" changes a process's priority. "seterr; stopp" is STOP in any error mode, but a
 * processor that halts on error never gets to its second half. */
static void add_stopped(struct finder *finder, uint32_t descriptor, const struct opcode *stop)
{
    struct opcode before;
    const bool has_before = code_read_before(finder->memory, stop->start, &before);
    const bool sets_error = has_before && opcode_is(&before, VPMT_T_SETERR);
    const struct address_range code = {sets_error ? before.start : stop->start, stop->next};
    if ((has_before && opcode_is(&before, VPMT_T_RUNP)) ||
        (sets_error && finder->chip->state.halts_on_error) ||
        guards_avoid_stop(finder->memory, code, descriptor & ~3U))
        return;
    if (sets_error || !try_as_semaphore_wait(finder, descriptor & ~3U))
        add(finder, descriptor, sets_error ? PROCESS_STOPPED_ON_ERROR : PROCESS_STOPPED);
}

static void try_as_iptr(struct finder *finder, uint32_t address)
{
    const uint32_t descriptor = (address - (uint32_t)VPMT_T_SLOT_IPTR) | LOW_PRIORITY;
    struct opcode last;
    if (!read_last(finder, descriptor, &last))
        return;
    if (opcode_is(&last, VPMT_T_STOPERR))
        add(finder, descriptor, PROCESS_STOPPED_ON_ERROR);
    else if (opcode_is(&last, VPMT_T_STOPP))
        add_stopped(finder, descriptor, &last);
    else if (is_alt_wait(&last) && waits_in_alt(finder, descriptor)) /* it may have no guard */
        finder->processes->failed |=
            !array_push(&finder->guards, (struct channel_wait){.wptr = descriptor});
}

/* An odd word shows that an ALT is of low priority, and then no even one is a guard of it. */
static void add_guards(struct finder *finder)
{
    enum { ODD, EVEN, NONE };
    for (int turn = ODD; turn <= NONE; turn++) {
        for (size_t i = 0; i < finder->guards.count; i++) {
            const struct channel_wait *guard = &finder->guards.items[i];
            const struct process *process = find(finder, guard->wptr);
            const bool is_high = !(guard->wptr & LOW_PRIORITY);
            if (turn == NONE && !guard->channel)
                add(finder, guard->wptr, PROCESS_BLOCKED);
            else if (turn == is_high && guard->channel && (!process || process->is_high == is_high))
                add_wait(finder, guard->wptr, guard->channel, false);
        }
    }
}

static void search_memory(struct finder *finder)
{
    const struct stopped_chip *chip = finder->chip;
    for (uint32_t at = VPMT_T414_MEMSTART;
         (at = chip->skip(finder->memory->context, at, chip->top)) < chip->top; at += 4) {
        try_as_channel(finder, at, word_at(finder, at));
        try_as_iptr(finder, at);
    }
    add_guards(finder);
}

static int from_highest(const void *a, const void *b)
{
    return ORDER(((const struct process *)b)->wptr, ((const struct process *)a)->wptr);
}

void processes_find(struct processes *processes, const struct stopped_chip *chip)
{
    struct finder finder = {processes, chip, .memory = &chip->memory};
    follow_lists(&finder);
    search_memory(&finder);
    free(finder.guards.items);
    id_map_free(&finder.indexes);
    array_sort(&processes->list, from_highest);
}

void processes_free(struct processes *processes)
{
    free(processes->list.items);
    free(processes->waits.items);
}
