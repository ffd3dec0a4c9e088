#include "sim/transputer/scheduler.h"

#include "base/units.h"
#include "sim/transputer/memory.h"

#define TIMESLICE_NS (1024 * NS_PER_US)
#define INTERRUPT_CYCLES 19
#define ALT_WAITING_CYCLES 12 /* more than if a guard is ready */
#define SAVED_WORDS 5
#define STATUS_ERROR SIGN_BIT
#define STATUS_HALTS_ON_ERROR 0x80U

static void enqueue(struct cpu *cpu, uint32_t process)
{
    const uint32_t priority = process & 1;
    if (cpu->front[priority] == NOT_PROCESS)
        cpu->front[priority] = process & ~3U;
    else
        store(cpu, slot(cpu->back[priority], VPMT_T_SLOT_NEXT), process & ~3U);
    cpu->back[priority] = process & ~3U;
    if (priority < cpu->priority)
        cpu->deadline = 0;
}

static void start_next(struct cpu *cpu, enum priority priority)
{
    const uint32_t workspace = cpu->front[priority];
    cpu->front[priority] = workspace == cpu->back[priority]
                               ? NOT_PROCESS
                               : load(cpu, slot(workspace, VPMT_T_SLOT_NEXT));
    cpu->r.w = workspace & ~3U;
    cpu->r.i = load(cpu, slot(workspace, VPMT_T_SLOT_IPTR));
    cpu->priority = priority;
    cpu->state = CPU_RUNNING;
    cpu->is_sampling = cpu->r.w == cpu->sampler;
    if (priority == LOW)
        cpu->timeslice_end = (cpu_now(cpu) / TIMESLICE_NS + 2) * TIMESLICE_NS;
}

static void enter_high(struct cpu *cpu)
{
    const struct registers *r = &cpu->r;
    const uint32_t saved[SAVED_WORDS + 1] = {
        cpu_process(cpu),
        r->i,
        r->a,
        r->b,
        r->c,
        (cpu->flags.error ? STATUS_ERROR : 0) |
            (cpu->flags.halts_on_error ? STATUS_HALTS_ON_ERROR : 0)};
    cpu->has_interrupted = cpu->state == CPU_RUNNING;
    if (!cpu->has_interrupted) {
        store(cpu, VPMT_T_INTERRUPTED, NOT_PROCESS | LOW);
        return;
    }
    for (uint32_t i = 0; i < COUNT_OF(saved); i++)
        store(cpu, VPMT_T_INTERRUPTED + 4 * i, saved[i]);
    cpu->interrupted_flags = cpu->flags;
    cpu->flags.halts_on_error &= (cpu->model.sets & VPMT_T_EXTRA) != 0;
    cpu->cycles += INTERRUPT_CYCLES;
}

static void resume_interrupted(struct cpu *cpu)
{
    uint32_t saved[SAVED_WORDS];
    for (uint32_t i = 0; i < COUNT_OF(saved); i++)
        saved[i] = load(cpu, VPMT_T_INTERRUPTED + 4 * i);
    cpu->r = (struct registers){saved[2], saved[3], saved[4], saved[0] & ~3U, saved[1]};
    store(cpu, VPMT_T_INTERRUPTED, NOT_PROCESS | LOW);
    cpu->flags = cpu->interrupted_flags;
    cpu->has_interrupted = cpu->is_sampling = false;
    cpu->priority = LOW;
    cpu->state = CPU_RUNNING;
}

void scheduler_choose(struct cpu *cpu)
{
    const bool is_free = cpu->state == CPU_IDLE;
    const bool may_interrupt = cpu->priority == LOW && !cpu->boot.has_old_queue;
    if (cpu->front[HIGH] != NOT_PROCESS && (is_free || may_interrupt)) {
        if (!cpu->has_interrupted)
            enter_high(cpu);
        start_next(cpu, HIGH);
    } else if (is_free && cpu->has_interrupted) {
        resume_interrupted(cpu);
    } else if (is_free && cpu->front[LOW] != NOT_PROCESS) {
        start_next(cpu, LOW);
    }
}

static void leave(struct cpu *cpu)
{
    if (cpu->state == CPU_RUNNING)
        cpu->state = CPU_IDLE;
    cpu->deadline = 0;
}

static void stop(struct cpu *cpu)
{
    store(cpu, slot(cpu->r.w, VPMT_T_SLOT_IPTR), cpu->r.i);
    leave(cpu);
}

void scheduler_yield(struct cpu *cpu)
{
    stop(cpu);
    enqueue(cpu, cpu_process(cpu));
}

void scheduler_block(struct cpu *cpu)
{
    cpu->waiting++;
    stop(cpu);
}

static void end_wait(struct cpu *cpu, uint32_t process)
{
    cpu->waiting -= cpu->waiting > 0;
    if (cpu->alt_sender == (process & ~3U))
        cpu->alt_sender = 0;
}

void scheduler_wake(struct cpu *cpu, uint32_t process)
{
    end_wait(cpu, process);
    enqueue(cpu, process);
}

/* The toolsets' start-up code raises its priority by offering output to an ALT, which takes over
 * its workspace instead. That wait is never answered, and is no deadlock. */
static void stop_process(struct cpu *cpu)
{
    if (cpu->r.w == cpu->alt_sender)
        end_wait(cpu, cpu->r.w);
    stop(cpu);
}

void scheduler_guard_ready(struct cpu *cpu, uint32_t process)
{
    const uint32_t state = slot(process, VPMT_T_SLOT_STATE);
    const bool is_waiting = load(cpu, state) == VPMT_T_WAITING;
    store(cpu, state, VPMT_T_READY);
    if (is_waiting)
        scheduler_wake(cpu, process);
}

void scheduler_await_guard(struct cpu *cpu)
{
    const uint32_t state = slot(cpu->r.w, VPMT_T_SLOT_STATE);
    store(cpu, cpu->r.w, NONE_SELECTED);
    if (load(cpu, state) == VPMT_T_READY)
        return;
    store(cpu, state, VPMT_T_WAITING);
    cpu->cycles += ALT_WAITING_CYCLES;
    scheduler_block(cpu);
}

void scheduler_select_guard(struct cpu *cpu, bool is_ready)
{
    const bool is_chosen = is_ready && load(cpu, cpu->r.w) == NONE_SELECTED;
    if (is_chosen)
        store(cpu, cpu->r.w, cpu->r.a);
    set_result(&cpu->r, is_chosen);
}

/* The last of a PAR's processes goes on as the one that started them. */
static void end_process(struct cpu *cpu)
{
    const uint32_t successor = cpu->r.a & ~3U, count = load(cpu, successor + 4);
    store(cpu, successor + 4, count - 1);
    if (count != 1) {
        leave(cpu);
        return;
    }
    cpu->r.w = successor;
    cpu->r.i = load(cpu, successor);
}

static void save_queue(struct cpu *cpu, enum priority priority)
{
    const uint32_t address = pop(&cpu->r);
    store(cpu, address, cpu->front[priority]);
    store(cpu, address + 4, cpu->back[priority]);
}

bool scheduler_operate(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    struct flags *flags = &cpu->flags;
    /* clang-format off */
    switch (operation) {
    case VPMT_T_STARTP:
        store(cpu, slot(r->a, VPMT_T_SLOT_IPTR), r->i + r->b);
        enqueue(cpu, (r->a & ~3U) | cpu->priority);
        break;
    case VPMT_T_ENDP: end_process(cpu); break;
    case VPMT_T_RUNP: enqueue(cpu, r->a); break;
    case VPMT_T_STOPP: stop_process(cpu); break;
    case VPMT_T_LDPRI: push(r, cpu->priority); break;
    case VPMT_T_STHF: cpu->front[HIGH] = pop(r), cpu->boot.has_old_queue = false; break;
    case VPMT_T_STLF: cpu->front[LOW] = pop(r); break;
    case VPMT_T_STHB: cpu->back[HIGH] = pop(r); break;
    case VPMT_T_STLB: cpu->back[LOW] = pop(r); break;
    case VPMT_T_SAVEH: save_queue(cpu, HIGH); break;
    case VPMT_T_SAVEL: save_queue(cpu, LOW); break;
    case VPMT_T_SETERR: cpu_check(cpu, true, VPMT_T_SET_ERROR); break;
    case VPMT_T_TESTERR: push(r, !flags->error), flags->error = false; break;
    case VPMT_T_STOPERR: if (flags->error) stop(cpu); break;
    case VPMT_T_SETHALTERR: flags->halts_on_error = true; break;
    case VPMT_T_CLRHALTERR: flags->halts_on_error = false; break;
    case VPMT_T_TESTHALTERR: push(r, flags->halts_on_error); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}
