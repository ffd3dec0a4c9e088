#include "tests/fuzz/stacked.h"

#include "sim/port.h"

#include <stdio.h>
#include <string.h>
#include <vpmt/profile.h>
#include <vpmt/stacks.h>
#include <vpmt/tasks.h>

enum { RAM = 0x20000000, STACK_SPACING = 0x1000, KEPT_WORDS = STACKED_WORDS / 2 };

/* NULL unless that many bytes lie there. */
static void *at(struct stacked_node *node, uint32_t offset, uint64_t size)
{
    return offset && offset % 4 == 0 && offset + size <= sizeof *node ? &node->words[offset / 4]
                                                                      : NULL;
}

static struct vpmt_stacks *stacks_of(struct stacked_node *node)
{
    return at(node, ((vpmt_monitor *)node)->directory[VPMT_SECTION_STACKS],
              sizeof(struct vpmt_stacks));
}

static void write_snapshot(struct stacked_node *node, uint32_t chip, const uint32_t *words)
{
    const vpmt_monitor *monitor = (vpmt_monitor *)node;
    struct vpmt_stacks *stacks = stacks_of(node);
    struct vpmt_snapshot *snapshot = (void *)&node->words[stacks->layout.snapshot / 4];
    struct vpmt_stack_copy *copies = (void *)(snapshot + 1);
    const uint32_t count = stacks->layout.capacity;
    stacks->layout.chip = chip;
    snprintf((char *)stacks->kernel.saved, sizeof stacks->kernel.saved, "%s",
             chip == VPMT_CHIP_RISCV
                 ? VPMT_RETURN_WORD "\x08"
                 : VPMT_R4_TO_R7 VPMT_EXC_RETURN_WORD VPMT_FPU_WORDS VPMT_EXCEPTION_FRAME);
    *snapshot = (struct vpmt_snapshot){
        .stamp = vpmt_snapshot_stamp(monitor->processor.log.layout.salt, monitor->frozen_at.low),
        .end = stacks->layout.snapshot + (uint32_t)(sizeof *snapshot + count * sizeof *copies),
        .running = 2,
        .registers = {words[0], RAM, words[1], {RAM, RAM}, RAM + 2 * STACK_SPACING, words[2]}};
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = (struct vpmt_stack_copy){
            RAM + i * STACK_SPACING, 4 * STACKED_WORDS, snapshot->end, 4 * KEPT_WORDS,
            vpmt_hash_words(words + KEPT_WORDS, STACKED_WORDS - KEPT_WORDS)};
        memcpy(&node->words[snapshot->end / 4], words, copies[i].kept);
        snapshot->end += copies[i].kept;
    }
}

void stacked_run(struct stacked_node *node, uint32_t chip, const uint32_t words[STACKED_WORDS])
{
    memset(node, 0, sizeof *node);
    port_set_clock(0);
    vpmt_monitor *monitor = vpmt_monitor_open(
        node, &(struct vpmt_config){.size = sizeof *node, .clock_hz = 1000000, .links = 1});
    vpmt_tasks_open(monitor, 2);
    vpmt_stacks_open(monitor, NULL, NULL);
    vpmt_profile_open(monitor, VPMT_PROFILE_OF_REGISTERS);
    vpmt_monitor_start(monitor);
    const uint32_t waiter = vpmt_task_make(monitor, VPMT_TASK_THREAD, "waiter", words[3], 1);
    vpmt_task_switch(monitor, waiter);
    vpmt_task_block(monitor, waiter, &(struct vpmt_task_wait){.address = words[4] - 3});
    vpmt_task_switch(monitor, vpmt_task_make(monitor, VPMT_TASK_THREAD, NULL, words[5], 1));
    for (uint32_t i = 1; i < STACKED_WORDS / 2; i++) {
        port_set_clock(100 * i);
        vpmt_profile_sample(monitor, words[i] & ~1U, words[i - 1]);
    }
    vpmt_monitor_halt(monitor, "worn out", words[0]);
    write_snapshot(node, chip, words);
    stacked_mend(node);
}

static void seal(void *record, size_t size)
{
    ((uint32_t *)record)[size / 4 - 1] = vpmt_sum(record, (uint32_t)(size / 4 - 1));
}

void stacked_mend(struct stacked_node *node)
{
    struct vpmt_profile *profile =
        at(node, ((vpmt_monitor *)node)->directory[VPMT_SECTION_PROFILE], sizeof *profile);
    if (profile)
        seal(&profile->layout, sizeof profile->layout);
    struct vpmt_stacks *stacks = stacks_of(node);
    if (!stacks)
        return;
    seal(&stacks->layout, sizeof stacks->layout);
    seal(&stacks->kernel, sizeof stacks->kernel);
    const uint32_t start = stacks->layout.snapshot;
    struct vpmt_snapshot *snapshot = at(node, start, sizeof *snapshot);
    if (snapshot && snapshot->end > start + 4 && snapshot->end <= sizeof *node)
        snapshot->hash = vpmt_hash_words(&snapshot->stamp, (snapshot->end - start) / 4 - 1);
}
