#include "host/collect/postmortem/ending.h"

#include "base/text.h"
#include "host/collect/postmortem/aborts.h"
#include "host/collect/postmortem/code.h"
#include "host/collect/postmortem/processes.h"
#include "host/collect/postmortem/routing.h"
#include "host/collect/postmortem/uses.h"
#include "host/collect/region/sampler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* After Analyse, a processor runs on to a descheduling point: for up to three time slices at low
 * priority, and at rest for no longer than a sample takes. In microseconds. */
enum { BUSY_LATENCY = 3 * 1024, RESTING_LATENCY = 200 };

struct ending {
    struct examiner *examiner;
    const struct stopped_chip *chip;
    struct processes processes;
    const struct process *sampler;
    uint32_t watchdog;
    struct inmos_stack stack; /* of the process that is being added */
    ARRAY(uint32_t) joins;    /* one for each sleeper that leaves the end of its PAR to others */
};

static bool only_sleeps(const struct process *process)
{
    return process->sleeps && !process->is_alt;
}

static uint32_t alarm_of(const struct ending *ending, const struct process *process)
{
    return process_slot(&ending->chip->memory, process->wptr, VPMT_T_SLOT_TIME);
}

/* One that is running, or is of the first release, has to be told by its manner. */
static int likeness_to_sampler(const struct ending *ending, const struct process *process,
                               const struct region_header *monitor)
{
    enum { NONE, SLEEPS, IS_READY, IS_DUE, HAS_ITS_WORKSPACE };
    if (!process->is_high || (process->state > PROCESS_READY && !only_sleeps(process)))
        return NONE;
    if (process->wptr == monitor->sampler.sampler)
        return HAS_ITS_WORKSPACE;
    if (process->state == PROCESS_CURRENT)
        return stopped_has_halted(&ending->chip->state) ? NONE : IS_READY;
    if (sampler_may_wake_at(monitor, alarm_of(ending, process)))
        return IS_DUE;
    return process->state == PROCESS_READY ? IS_READY : SLEEPS;
}

static void find_monitor(struct ending *ending, const struct region_header *monitor)
{
    int best = 0;
    ending->watchdog = monitor->sampler.watchdog;
    for (size_t i = 0; i < ending->processes.list.count; i++) {
        const struct process *process = &ending->processes.list.items[i];
        const int likeness = likeness_to_sampler(ending, process, monitor);
        /* Of sleepers that are alike, it is the first to wake. */
        if (likeness > best ||
            (likeness == best && best > 0 &&
             (int32_t)(alarm_of(ending, process) - alarm_of(ending, ending->sampler)) < 0)) {
            best = likeness;
            ending->sampler = process;
        }
    }
}

static uint32_t address_of(const struct ending *ending, const struct process *process)
{
    const bool is_within =
        process->state >= PROCESS_BLOCKED ||
        (process->state == PROCESS_CURRENT && stopped_has_halted(&ending->chip->state));
    return process->iptr - (is_within && process->iptr);
}

/* stopp is STOP only in what the user wrote; in libraries it ends or parks a process. */
static bool is_of_program(struct ending *ending, const struct process *process)
{
    struct inmos_program *program = ending->examiner->program;
    if (process == ending->sampler || process->wptr == ending->watchdog)
        return false;
    ending->stack = (struct inmos_stack){0};
    if (!program || !process->iptr)
        return process->state != PROCESS_STOPPED;
    const uint32_t address = address_of(ending, process);
    const enum inmos_owner owner = inmos_program_place(program, address).owner;
    if (process->state == PROCESS_STOPPED && owner != INMOS_USER)
        return false;
    inmos_program_unwind(program, &ending->chip->memory, address, process->wptr, &ending->stack);
    const bool has_halted =
        process->state == PROCESS_CURRENT && stopped_has_halted(&ending->chip->state);
    return has_halted || ending->stack.owner < INMOS_SYSTEM;
}

static bool is_shown(const struct inmos_frame *frame)
{
    return frame->owner <= INMOS_LIBRARY;
}

static uint32_t add_stack(const struct ending *ending)
{
    struct examiner *examiner = ending->examiner;
    const struct inmos_stack *calls = &ending->stack;
    const uint32_t gap = calls->gap
                             ? stack_add(&examiner->stacks, &examiner->texts,
                                         (struct stack_frame){FRAME_GAP, .function = calls->gap})
                             : 0;
    uint32_t stack = gap;
    for (uint32_t i = calls->count; i-- > 0;) {
        struct stack_frame frame = calls->frames[i].frame;
        frame.caller = stack;
        if (is_shown(&calls->frames[i]))
            stack = stack_add(&examiner->stacks, &examiner->texts, frame);
    }
    return stack == gap ? 0 : stack;
}

/* The innermost line; or else its address, unless a procedure's name says more. */
static struct phrase source_of(const struct ending *ending, const struct process *process)
{
    bool has_name = false;
    for (uint32_t i = 0; i < ending->stack.count; i++) {
        const struct inmos_frame *frame = &ending->stack.frames[i];
        if (is_shown(frame) && frame->frame.line)
            return phrase("%s:%" PRIu32, frame->frame.file, frame->frame.line);
        has_name |= is_shown(frame) && frame->frame.kind == FRAME_CALLED;
    }
    const uint32_t address =
        process->state == PROCESS_BLOCKED ? process->iptr : address_of(ending, process);
    return has_name || !address ? phrase("%s", "") : phrase("0x%" PRIx32, address);
}

static enum task_status status_of(const struct ending *ending, const struct process *process)
{
    static const enum task_status statuses[] = {[PROCESS_CURRENT] = TASK_RUNNING,
                                                [PROCESS_INTERRUPTED] = TASK_READY,
                                                [PROCESS_READY] = TASK_READY,
                                                [PROCESS_BLOCKED] = TASK_BLOCKED,
                                                [PROCESS_STOPPED_ON_ERROR] = TASK_HALTED,
                                                [PROCESS_STOPPED] = TASK_HALTED};
    if (process->state == PROCESS_CURRENT && stopped_has_halted(&ending->chip->state))
        return TASK_HALTED;
    const bool is_only_sampled = process->state == PROCESS_INTERRUPTED && ending->sampler &&
                                 ending->sampler->state == PROCESS_CURRENT;
    return is_only_sampled ? TASK_RUNNING : statuses[process->state];
}

/* SemWait puts a channel in the semaphore's list, and waits on that. */
static void name_semaphore(struct names *texts, struct postmortem_wait *wait)
{
    const char *head = strstr(wait->name, "__head->"), *tail = strstr(wait->name, "__tail->");
    const char *member = head ? head : tail;
    if (!member || member - wait->name < 2)
        return;
    const int length = (int)(member - wait->name) - (member[-1] == '.' ? 1 : 2);
    wait->name = names_keep(texts, phrase("%.*s", length, wait->name).text);
    wait->is_semaphore = true;
}

/* Replicated processes all have one name for their channels, but a caller's has the index. */
static const char *name_element(const struct ending *ending, const struct postmortem_wait *wait)
{
    struct examiner *examiner = ending->examiner;
    if (wait->is_semaphore || strchr(wait->name, '[') ||
        postmortem_find_virtual(&examiner->found.routing, wait->channel) != NET_NONE)
        return wait->name;
    struct inmos_stack caller = {.count = 1};
    for (uint32_t i = 1; i < ending->stack.count; i++) {
        caller.frames[0] = ending->stack.frames[i];
        const char *name = inmos_program_name_channel(examiner->program, &ending->chip->memory,
                                                      &caller, wait->channel);
        if (name && strchr(name, '['))
            return names_keep(&examiner->texts, name);
    }
    return wait->name;
}

static struct postmortem_wait describe_wait(const struct ending *ending,
                                            const struct channel_wait *found)
{
    struct examiner *examiner = ending->examiner;
    const uint32_t lane = (found->channel - VPMT_T_LINK_WORDS) / 4;
    const char *name = ending->stack.count
                           ? inmos_program_name_channel(examiner->program, &ending->chip->memory,
                                                        &ending->stack, found->channel)
                           : NULL;
    struct postmortem_wait wait = {WAIT_LOCAL,     NET_NONE,
                                   found->channel, names_keep(&examiner->texts, name ? name : ""),
                                   found->gives,   found->is_semaphore};
    name_semaphore(&examiner->texts, &wait);
    if (lane < 2 * VPMT_T_LINKS) {
        wait.kind = found->gives ? WAIT_SEND : WAIT_RECEIVE;
        wait.link = lane % VPMT_T_LINKS;
    } else if (found->channel == VPMT_T_EVENT) {
        wait.kind = WAIT_UNKNOWN;
    } else {
        wait.name = name_element(ending, &wait);
    }
    return wait;
}

static void add_waits(const struct ending *ending, const struct process *process)
{
    struct examiner *examiner = ending->examiner;
    for (size_t i = 0; i < ending->processes.waits.count; i++)
        if (ending->processes.waits.items[i].wptr == process->wptr)
            examiner->failed |= !array_push(
                &examiner->found.waits, describe_wait(ending, &ending->processes.waits.items[i]));
    if (process->sleeps && process->state == PROCESS_BLOCKED)
        examiner->failed |= !array_push(&examiner->found.waits,
                                        (struct postmortem_wait){WAIT_TIMER, NET_NONE, .name = ""});
}

/* Only channels that leave the node, and those on which something waits, are of interest. */
static void add_use(void *context, uint32_t channel, bool gives)
{
    const struct ending *ending = context;
    struct postmortem *found = &ending->examiner->found;
    struct postmortem_process *process = &found->processes.items[found->processes.count - 1];
    bool is_wanted = channel - VPMT_T_LINK_WORDS < 4 * 2 * VPMT_T_LINKS ||
                     postmortem_is_relayed(&found->routing, channel) ||
                     postmortem_find_virtual(&found->routing, channel) != NET_NONE;
    for (size_t i = 0; i < ending->processes.waits.count; i++)
        is_wanted |= ending->processes.waits.items[i].channel == channel;
    for (size_t i = found->uses.count - process->use_count; i < found->uses.count; i++)
        is_wanted &= found->uses.items[i].channel != channel || found->uses.items[i].gives != gives;
    if (is_wanted && array_push(&found->uses, (struct postmortem_use){channel, gives}))
        process->use_count++;
    else
        ending->examiner->failed |= is_wanted;
}

/* In occam only a subscript can change which channel is meant, while in C any pointer can. */
static bool has_fixed_channels(const struct ending *ending, const struct uses_result *uses)
{
    const char *file = ending->stack.count ? ending->stack.frames[0].frame.file : NULL;
    const char *suffix = file ? strrchr(file, '.') : NULL;
    return !uses->uses_channels ||
           (!uses->has_subscript && suffix && strcasecmp(suffix, ".occ") == 0);
}

/* What follows a PAR needs all its branches to end, so it is enough that one answers for it. */
static bool leaves_join_to_others(struct ending *ending, uint32_t join)
{
    int32_t others = (int32_t)(process_slot(&ending->chip->memory, join, 4) - 1);
    for (size_t i = 0; i < ending->joins.count && others > 0; i++)
        others -= ending->joins.items[i] == join;
    ending->examiner->failed |= others > 0 && !array_push(&ending->joins, join);
    return others > 0;
}

static enum task_reach add_uses(struct ending *ending, const struct process *process)
{
    const struct uses_result uses = uses_find(&ending->chip->memory, process, add_use, ending);
    ending->examiner->may_miss_uses |= uses.has_gap || uses.join;
    ending->examiner->failed |= uses.failed;
    if (uses.has_gap || uses.is_guess || !has_fixed_channels(ending, &uses))
        return REACH_SOME;
    return !uses.join || (process->sleeps && leaves_join_to_others(ending, uses.join)) ? REACH_ALL
                                                                                       : REACH_SOME;
}

static void add_process(struct ending *ending, const struct process *process)
{
    struct examiner *examiner = ending->examiner;
    struct postmortem *found = &examiner->found;
    const size_t first_wait = found->waits.count;
    add_waits(ending, process);
    const bool is_high =
        process->is_high && !(found->waits.count > first_wait &&
                              routing_has_raised(&found->routing, &ending->chip->memory, process,
                                                 found->waits.items[first_wait].channel));
    const struct phrase descriptor = phrase("0x%" PRIx32, process->wptr | !is_high);
    const struct postmortem_process described = {
        names_keep(&examiner->texts, ending->stack.count ? ending->stack.process : descriptor.text),
        names_keep(&examiner->texts, source_of(ending, process).text),
        status_of(ending, process),
        is_high,
        process->is_alt,
        .wait_count = (uint32_t)(found->waits.count - first_wait),
        .reason = process->reason};
    examiner->failed |= !array_push(&found->processes, described) ||
                        !stack_list_set(&examiner->places.tasks, (uint32_t)found->processes.count,
                                        add_stack(ending)) ||
                        !array_push(&examiner->workspaces, process->wptr);
    if (!examiner->failed && described.status != TASK_HALTED)
        found->processes.items[found->processes.count - 1].reach = add_uses(ending, process);
}

/* The operands are lost, and the lowest integer over -1 sets Error too. */
#define BAD_DIVISION "division by zero, or one that overflows"

static const char *find_halt_reason(const struct stopped_chip *chip)
{
    static const struct {
        enum vpmt_t_operation operation;
        const char *reason;
    } reasons[] = {{VPMT_T_SETERR, VPMT_T_SET_ERROR}, {VPMT_T_CSUB0, VPMT_T_BAD_SUBSCRIPT},
                   {VPMT_T_CCNT1, VPMT_T_BAD_COUNT},  {VPMT_T_FPCHKERR, VPMT_T_BAD_REAL},
                   {VPMT_T_ADD, VPMT_T_OVERFLOW},     {VPMT_T_SUB, VPMT_T_OVERFLOW},
                   {VPMT_T_MUL, VPMT_T_OVERFLOW},     {VPMT_T_DIV, BAD_DIVISION},
                   {VPMT_T_REM, BAD_DIVISION}};
    struct opcode last;
    const bool is_known =
        code_read_before(&chip->memory, chip->state.iptr + 1 - VPMT_T_ERROR_OVERRUN, &last);
    for (size_t i = 0; is_known && i < COUNT_OF(reasons); i++)
        if (opcode_is(&last, reasons[i].operation))
            return reasons[i].reason;
    return is_known && last.function == VPMT_T_ADC ? VPMT_T_OVERFLOW : "its error flag is set";
}

/* Its clock tells the log's time only if the monitor that kept the log is still the one there. */
static void note_stop(const struct ending *ending, const struct region_header *monitor,
                      enum stop_signal signal)
{
    struct postmortem *found = &ending->examiner->found;
    const uint32_t clock = ending->chip->state.high_clock;
    const bool is_sampling = ending->sampler->state == PROCESS_CURRENT;
    const uint32_t due = is_sampling ? clock : alarm_of(ending, ending->sampler);
    if (!sampler_may_wake_at(monitor, due) ||
        (int32_t)(clock - due) < -(int32_t)sampler_longest_step(monitor))
        return;
    const uint32_t overdue = (int32_t)(clock - due) > 0 ? clock - due : 0;
    bool is_at_rest = true;
    for (size_t i = 0; i < found->processes.count; i++)
        is_at_rest &= found->processes.items[i].status == TASK_BLOCKED ||
                      found->processes.items[i].status == TASK_HALTED;
    found->stop = (struct postmortem_stop){sampler_time_of(monitor, clock),
                                           found->halt_reason ? STOPPED_ALONE : signal,
                                           is_at_rest ? RESTING_LATENCY : BUSY_LATENCY + overdue,
                                           .was_overdue = ending->sampler->state == PROCESS_READY};
}

bool ending_examine(struct examiner *examiner, const struct stopped_chip *chip,
                    const struct region_header *monitor, enum stop_signal signal)
{
    /* One that has frozen its log has recorded the end, and caused the halt itself. */
    if (monitor && monitor->frozen)
        return true;
    struct ending ending = {examiner, .chip = chip};
    struct postmortem *found = &examiner->found;
    processes_find(&ending.processes, chip);
    if (examiner->program)
        aborts_find(&ending.processes, chip, examiner->program);
    found->has_map = examiner->program;
    examiner->failed |= !routing_find(&found->routing, chip);
    if (monitor)
        find_monitor(&ending, monitor);
    for (size_t i = 0; i < ending.processes.list.count && !examiner->failed; i++)
        if (found->processes.count < RUN_MOST_TASKS &&
            is_of_program(&ending, &ending.processes.list.items[i]))
            add_process(&ending, &ending.processes.list.items[i]);
    found->has_processes = true;
    found->halt_reason = stopped_has_halted(&chip->state) ? find_halt_reason(chip) : NULL;
    if (ending.sampler)
        note_stop(&ending, monitor, signal);
    examiner->failed |= ending.processes.failed;
    const bool has_monitor = !monitor || ending.sampler;
    processes_free(&ending.processes);
    free(ending.joins.items);
    return has_monitor;
}
