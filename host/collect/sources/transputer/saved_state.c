#include "host/collect/sources/transputer/saved_state.h"

#include <stdio.h>
#include <string.h>
#include <vpmt/transputer.h>
#include <vpmt/wire.h>

#define LOW_PRIORITY 1U

/* A processor that halts on an error has fetched this far beyond the instruction's last byte. */
#define ERROR_OVERRUN 2

enum { NOTE_WORDS = sizeof(struct saved_state) / 4 };
_Static_assert(sizeof(struct saved_state) <= AGENT_NOTES_END - AGENT_NOTES, "the notes must fit");

struct state_reader {
    struct tree *tree;
    uint32_t node;
    const struct snapshot *snapshot;
};

/* The word as it was before the agent was booted. */
static uint32_t word_at(const struct state_reader *reader, uint32_t address)
{
    uint8_t bytes[4];
    if (address - AGENT_BASE < AGENT_END)
        return vpmt_get32(reader->snapshot->low + (address - AGENT_BASE));
    return tree_read(reader->tree, reader->node, address, bytes, 4) ? vpmt_get32(bytes)
                                                                    : AGENT_BASE;
}

static uint32_t slot(const struct state_reader *reader, uint32_t descriptor, int offset)
{
    return word_at(reader, (descriptor & ~3U) + (uint32_t)offset);
}

/* Channel words that a program never set may hold anything. */
static bool is_process(uint32_t descriptor)
{
    return descriptor >= VPMT_T414_MEMSTART && descriptor - AGENT_BASE < VPMT_MAX_RESERVE &&
           !(descriptor & 2);
}

/* A node wakes when any process does, so those that have no slot share the last. */
static void add_wait(struct saved_state *saved, uint32_t what, uint32_t address)
{
    if (saved->wait_count == VPMT_WAITS) {
        saved->waits[VPMT_WAITS - 1].what |= what | VPMT_WAIT_ANY;
        return;
    }
    saved->waits[saved->wait_count].what = what;
    saved->waits[saved->wait_count++].address = address;
}

static void find_link_waits(struct saved_state *saved, const struct state_reader *reader)
{
    uint32_t seen = 0;
    for (uint32_t lane = 0; lane < 2 * VPMT_T_LINKS; lane++) {
        const uint32_t process = word_at(reader, VPMT_T_LINK_WORDS + 4 * lane);
        const uint32_t own = 1U << VPMT_LINK_CLOCK_BITS << lane;
        if (!is_process(process) || seen & own)
            continue;
        uint32_t what = own;
        for (uint32_t other = lane + 1; other < 2 * VPMT_T_LINKS; other++)
            if (word_at(reader, VPMT_T_LINK_WORDS + 4 * other) == process)
                what |= 1U << VPMT_LINK_CLOCK_BITS << other | VPMT_WAIT_ANY;
        const uint32_t state = slot(reader, process, VPMT_T_SLOT_STATE);
        if (state >= VPMT_T_ENABLING && state <= VPMT_T_READY)
            what |= VPMT_WAIT_ANY;
        seen |= what;
        add_wait(saved, what, slot(reader, process, VPMT_T_SLOT_IPTR));
    }
}

static void find_other_processes(struct saved_state *saved, const struct state_reader *reader)
{
    const struct agent_greeting *registers = &reader->snapshot->registers;
    const bool was_running = is_process(registers->descriptor);
    const bool was_high = was_running && !(registers->descriptor & LOW_PRIORITY);
    saved->is_low_busy = (was_running && !was_high) || is_process(registers->low_front) ||
                         (was_high && is_process(word_at(reader, VPMT_T_INTERRUPTED)));
    saved->high_ready = was_high;
    if (is_process(registers->high_front))
        saved->high_ready += registers->high_front == registers->high_back ? 1 : 2;
    const uint32_t sleeper = word_at(reader, VPMT_T_TIMER_QUEUES);
    if (is_process(sleeper)) {
        saved->high_sleepers = is_process(slot(reader, sleeper, VPMT_T_SLOT_TIMER_NEXT)) ? 2 : 1;
        saved->high_alarm = slot(reader, sleeper, VPMT_T_SLOT_TIME);
    }
    saved->has_low_sleeper = is_process(word_at(reader, VPMT_T_TIMER_QUEUES + 4));
    saved->awaits_event = is_process(word_at(reader, VPMT_T_EVENT));
}

bool saved_state_read(struct saved_state *saved, struct tree *tree, uint32_t node,
                      const struct snapshot *snapshot)
{
    const struct state_reader reader = {tree, node, snapshot};
    const struct agent_greeting *registers = &snapshot->registers;
    uint32_t notes[NOTE_WORDS];
    *saved = (struct saved_state){0};
    if (snapshot->held_agent) {
        for (uint32_t i = 0; i < NOTE_WORDS; i++)
            notes[i] = word_at(&reader, AGENT_BASE + AGENT_NOTES + 4 * i);
        if (notes[0])
            memcpy(saved, notes, sizeof notes);
        saved->wait_count = MIN(saved->wait_count, VPMT_WAITS);
    } else if (registers->was_analysed) {
        saved->is_known = true;
        saved->has_error = !registers->has_no_error;
        saved->is_halted = saved->has_error && registers->halts_on_error;
        saved->iptr = registers->iptr - (saved->is_halted ? ERROR_OVERRUN : 0);
        find_link_waits(saved, &reader);
        find_other_processes(saved, &reader);
    }
    memcpy(notes, saved, sizeof notes);
    return tree_store(tree, node, AGENT_BASE + AGENT_NOTES, notes, NOTE_WORDS);
}

/* A monitor that samples is one high-priority process, which is either ready or asleep. */
static bool has_process(const struct vpmt_config *config)
{
    return config->sample_period && !(config->options & VPMT_OBSERVED);
}

/* The monitor stores the time of each sample, and sleeps until just after the next is due. */
bool saved_state_shows_monitor(const struct saved_state *saved, const struct region_header *header)
{
    return saved->high_sleepers && has_process(&header->config) && !header->frozen &&
           saved->high_alarm - (uint32_t)header->now <= header->config.sample_period + 1;
}

bool saved_state_lacks_monitor(const struct saved_state *saved, const struct region_header *header)
{
    return saved->is_known && has_process(&header->config) && !header->frozen &&
           !saved->high_sleepers && !saved->high_ready;
}

static uint32_t other_wait(const struct saved_state *saved, const struct vpmt_config *config)
{
    const uint32_t monitors = has_process(config);
    const uint32_t asleep = saved->high_ready ? 0 : monitors;
    uint32_t what = 0;
    if (saved->has_low_sleeper || saved->high_sleepers > asleep)
        what |= VPMT_WAIT_TIMER;
    if (saved->is_low_busy || saved->high_ready > monitors || saved->awaits_event)
        what |= WAIT_OF_UNKNOWN_KIND;
    return what;
}

void saved_state_apply(const struct saved_state *saved, struct region *region)
{
    struct region_header *header = &region->header;
    /* A monitor that has frozen its log has recorded the end, and caused the halt itself. */
    if (!saved->is_known || header->frozen || header->status >= VPMT_FINISHED)
        return;
    if (saved->is_halted) {
        header->status = VPMT_HALTED;
        header->halt = (struct vpmt_place){.address = saved->iptr};
        snprintf(header->reason, sizeof header->reason, "its error flag is set");
        return;
    }
    if (saved->is_low_busy)
        header->halt = (struct vpmt_place){.address = saved->iptr};
    struct saved_state all = *saved;
    const uint32_t other = other_wait(saved, &header->config);
    if (other || all.wait_count == 0)
        add_wait(&all, other | VPMT_WAIT_ANY, 0);
    if (header->wait_count == 0)
        header->waiting_since = header->opened;
    region->has_exact_waits = true;
    header->wait_count = all.wait_count;
    for (uint32_t i = 0; i < all.wait_count; i++)
        header->waits[i] =
            (struct vpmt_wait){.lanes = {all.waits[i].what >> VPMT_LINK_CLOCK_BITS, 0},
                               .flags = all.waits[i].what & VPMT_LINK_CLOCK_MASK,
                               .peer = VPMT_NO_PEER,
                               .place.address = all.waits[i].address};
}
