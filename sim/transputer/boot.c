#include "sim/transputer/boot.h"

#include "sim/transputer/links.h"
#include "sim/transputer/memory.h"
#include "sim/transputer/timers.h"

struct vpmt_t_state boot_state_if_held(const struct cpu *cpu)
{
    return (struct vpmt_t_state){cpu->state == CPU_HALTED ? cpu->r.i - 1 + VPMT_T_ERROR_OVERRUN
                                                          : cpu->r.i,
                                 cpu->state == CPU_IDLE ? NOT_PROCESS | LOW : cpu_process(cpu),
                                 cpu->front[HIGH],
                                 cpu->back[HIGH],
                                 cpu->front[LOW],
                                 cpu->back[LOW],
                                 !cpu->flags.error,
                                 cpu->flags.halts_on_error,
                                 timers_if_stopped(cpu, HIGH)};
}

void boot_hold(struct cpu *cpu)
{
    if (cpu->state == CPU_DEAD)
        return;
    const struct vpmt_t_state state = boot_state_if_held(cpu);
    cpu->r.i = state.iptr;
    cpu->r.w = state.descriptor & ~3U;
    cpu->priority = state.descriptor & 1;
    timers_stop(cpu);
    cpu->state = CPU_HELD;
    cpu->deadline = 0;
    cpu->deferred = 0;
    for (uint32_t channel = 0; channel < LINK_CHANNELS; channel++)
        links_abort(cpu, channel);
}

/* Reset leaves the queues, the flags and all memory as they were, for the boot code to set. */
void boot_release(struct cpu *cpu, bool is_analysed)
{
    if (cpu->state != CPU_HELD)
        return;
    /* The byte that a neighbour had sent is lost, and it waits for ever for the acknowledgement. */
    for (uint32_t number = 0; number < VPMT_T_LINKS; number++)
        if (cpu->board->links[VPMT_RECEIVED][number])
            link_abort(cpu->board->links[VPMT_RECEIVED][number], VPMT_SENT);
    cpu->boot = (struct boot){.was_analysed = is_analysed};
    cpu->has_interrupted = false;
    cpu->waiting = cpu->alt_sender = cpu->sampler = cpu->monitor_at = 0;
    cpu->is_sampling = false;
    cpu->state = CPU_UNBOOTED;
}

static void receive(struct cpu *cpu, enum boot_step step, uint8_t *bytes, uint32_t size)
{
    cpu->boot.step = step;
    links_start(cpu, VPMT_T_LINKS + cpu->boot.link, bytes, size);
}

static void listen(struct cpu *cpu)
{
    struct boot *boot = &cpu->boot;
    boot->step = BOOT_LISTEN;
    for (uint32_t link = 0; link < VPMT_T_LINKS && boot->step == BOOT_LISTEN; link++) {
        if (links_have_input(cpu, VPMT_T_LINKS + link)) {
            boot->link = link;
            receive(cpu, BOOT_CONTROL, &boot->control, 1);
        }
    }
}

static void start_code(struct cpu *cpu)
{
    const uint32_t start = cpu->model.memory_start;
    cpu->r = (struct registers){
        .a = cpu->r.i,
        .b = cpu_process(cpu),
        .c = channel_word(VPMT_T_LINKS + cpu->boot.link),
        .w = (start + cpu->boot.control + 3) & ~3U,
        .i = start,
    };
    cpu->priority = LOW;
    cpu->state = CPU_RUNNING;
    cpu->has_bad_address = false;
    cpu->boot.has_old_queue = cpu->front[HIGH] != NOT_PROCESS;
}

void boot_advance(struct cpu *cpu)
{
    struct boot *boot = &cpu->boot;
    if (cpu->channels[boot->link].left || cpu->channels[VPMT_T_LINKS + boot->link].left)
        return;
    if (boot->step == BOOT_CONTROL && boot->control == VPMT_T_POKE) {
        receive(cpu, BOOT_POKE, boot->words, 8);
    } else if (boot->step == BOOT_CONTROL && boot->control == VPMT_T_PEEK) {
        receive(cpu, BOOT_PEEK, boot->words, 4);
    } else if (boot->step == BOOT_CONTROL) {
        receive(cpu, BOOT_CODE, memory_at(cpu, cpu->model.memory_start), boot->control);
    } else if (boot->step == BOOT_CODE) {
        start_code(cpu);
    } else if (boot->step == BOOT_PEEK) {
        uint32_t word = htole32(load(cpu, word_of(boot->words)));
        boot->step = BOOT_LISTEN;
        links_start(cpu, boot->link, (uint8_t *)&word, sizeof word);
    } else {
        if (boot->step == BOOT_POKE)
            store(cpu, word_of(boot->words), word_of(boot->words + 4));
        listen(cpu);
    }
}

/* lddevid. The older parts decode it as another instruction, by which programs tell them apart. */
static void load_device(struct cpu *cpu)
{
    if (cpu->model.sets & VPMT_T_LATE)
        push(&cpu->r, cpu->model.device);
    else if (!(cpu->model.sets & VPMT_T_FLOAT))
        cpu->r.a = cpu->r.c;
}

bool boot_operate(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    /* clang-format off */
    switch (operation) {
    case VPMT_T_TESTPRANAL: push(r, cpu->boot.was_analysed); break;
    case VPMT_T_LDMEMSTARTVAL: push(r, cpu->model.memory_start); break;
    case VPMT_T_LDDEVID: load_device(cpu); break;
    case VPMT_T_CLRJ0BREAK: break;
    case VPMT_T_TESTJ0BREAK: push(r, false); break;
    case VPMT_T_START: boot_hold(cpu), boot_release(cpu, false); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}
