/* The state of one transputer, which the files of this folder share. They call each other in one
 * direction: chip, execute, then boot and channels, timers and links, scheduler, memory.
 *
 * A transputer runs ahead of the engine for a slice of time, and waits for the engine before it
 * touches a link. */
#ifndef SIM_TRANSPUTER_CPU_H
#define SIM_TRANSPUTER_CPU_H

#include "sim/network.h"
#include "sim/transputer/observation.h"

#include <stdio.h>
#include <vpmt/transputer.h>

#define NOT_PROCESS VPMT_T_MOST_NEGATIVE
#define SIGN_BIT 0x80000000U
#define LINK_CHANNELS (2 * VPMT_T_LINKS)
#define NEVER INT64_MAX

enum priority { HIGH, LOW };

enum cpu_state {
    CPU_HELD, /* by Reset or Analyse */
    CPU_UNBOOTED,
    CPU_IDLE,
    CPU_RUNNING,
    CPU_HALTED,
    CPU_DEAD
};

struct model {
    const char *name;
    uint32_t sets; /* enum vpmt_t_set */
    uint32_t memory_start;
    uint32_t device; /* for lddevid, if it has VPMT_T_LATE */
};

struct registers {
    uint32_t a, b, c;
    uint32_t w, i; /* the workspace, without the priority; and the next instruction */
};

struct real {
    double value; /* a single is held exactly */
    bool is_double;
};

/* The state, apart from the registers, that an interrupt saves. */
struct flags {
    bool error, halts_on_error;
    struct real fa, fb, fc;
    bool fp_error;
    int rounding; /* of <fenv.h>, for the next operation only */
    uint32_t rows, target_stride, source_stride;
};

struct channel {
    uint8_t *bytes; /* where input goes */
    size_t left;    /* of a transfer */
    bool is_guard;  /* an ALT has enabled it */
};

enum boot_step { BOOT_LISTEN, BOOT_CONTROL, BOOT_POKE, BOOT_PEEK, BOOT_CODE };

struct boot {
    enum boot_step step;
    uint32_t link;
    uint8_t control, words[8];
    bool was_analysed;
    bool has_old_queue; /* of high priority, which does not interrupt the boot code that saves it */
};

struct cpu {
    struct timer timer;
    struct registers r;
    uint8_t *memory;
    uint32_t size;
    int64_t cycles,
        deadline; /* from the start of the slice; execute_process() stops at the latter */
    int64_t slice_start, cycle_ps;
    struct model model;
    enum cpu_state state;
    enum priority priority;
    struct flags flags, interrupted_flags;
    bool has_interrupted;
    bool is_timeslice_over; /* so it yields at the next j or lend */
    int64_t timeslice_end;
    uint32_t front[2], back[2];
    uint32_t waiting;    /* processes that a channel or a timer could wake */
    uint32_t alt_sender; /* the workspace of the last one to offer output to an ALT, or 0 */

    bool clocks_run;
    uint32_t clock_base[2];
    int64_t timer_due; /* when the first sleeper wakes; 0 if that must be worked out again */

    struct channel channels[LINK_CHANNELS];
    struct boot boot;
    uint32_t deferred; /* an operation that waits for the engine, or 0 */
    bool is_asleep;    /* it has nothing to do, unless a sleeper wakes */
    bool has_bad_address, is_observed;
    bool may_try_port; /* a host has reset it, and may drive a subsystem port that it lacks */
    char halt_reason[64];

    struct engine *engine;
    struct board *board;
    const char *name;
    const struct warnings *warnings;

    /* Its subsystem port, if it has one. The call is false if that is not at the address. */
    struct subsystem *subsystem;
    bool (*use_port)(struct subsystem *subsystem, uint32_t address, uint32_t *word, bool is_write);

    uint32_t sampler; /* the workspace of its own monitor, once an observer has noticed that */
    uint32_t monitor_searches;
    uint32_t monitor_at; /* the offset at which a region was last found, or 0 */
    bool is_sampling;    /* the current process is that one */

    bool has_loaded, has_woken_sleeper; /* since it was last observed */
    struct observation seen;
    enum cpu_state logged_state;
    uint32_t logged_bits;
};

/* execute.c: runs the current process until `deadline`, or until it stops running. */
void execute_process(struct cpu *cpu);

/* The same, and adds each instruction's cycles to what has been `seen`. */
void execute_counting(struct cpu *cpu);

/* arithmetic.c: false if the operation is not one of its own. */
bool arithmetic_operate(struct cpu *cpu, uint32_t operation);

/* fpu.c: the operation must be in the set VPMT_T_FLOAT. */
void fpu_operate(struct cpu *cpu, uint32_t operation);

static inline void push(struct registers *r, uint32_t value)
{
    r->c = r->b;
    r->b = r->a;
    r->a = value;
}

static inline uint32_t pop(struct registers *r)
{
    const uint32_t value = r->a;
    r->a = r->b;
    r->b = r->c;
    return value;
}

/* Replaces the operands in A and B by the result. */
static inline void set_result(struct registers *r, uint32_t result)
{
    r->a = result;
    r->b = r->c;
}

static inline int64_t cpu_now(const struct cpu *cpu)
{
    return cpu->slice_start + cpu->cycles * cpu->cycle_ps / 1000;
}

static inline uint32_t cpu_process(const struct cpu *cpu)
{
    return cpu->r.w | cpu->priority;
}

/* The address of a VPMT_T_SLOT_ of the process. */
static inline uint32_t slot(uint32_t process, int offset)
{
    return (process & ~3U) + (uint32_t)offset;
}

/* Makes an idle or unbooted processor check its queues and links. */
static inline void cpu_wake(struct cpu *cpu)
{
    if (cpu->is_asleep)
        engine_set(cpu->engine, &cpu->timer, 0);
    cpu->is_asleep = false;
}

static inline void cpu_halt(struct cpu *cpu, const char *reason)
{
    if (cpu->state != CPU_RUNNING)
        return;
    snprintf(cpu->halt_reason, sizeof cpu->halt_reason, "%s", reason);
    cpu->state = CPU_HALTED;
    cpu->flags.error = true;
    cpu->deadline = 0;
}

static inline void cpu_check(struct cpu *cpu, bool is_error, const char *reason)
{
    if (!is_error)
        return;
    if (cpu->flags.halts_on_error && !cpu->flags.error)
        cpu_halt(cpu, reason);
    cpu->flags.error = true;
}

#endif
