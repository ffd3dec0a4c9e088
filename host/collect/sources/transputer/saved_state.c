#include "host/collect/sources/transputer/saved_state.h"

#include "host/collect/postmortem/stopped.h"

#include <string.h>
#include <vpmt/region_v1.h>

enum { NOTE_WORDS = sizeof(struct saved_notes) / 4 };
_Static_assert(sizeof(struct saved_notes) <= AGENT_NOTES_END - AGENT_NOTES, "the notes must fit");
_Static_assert(AGENT_END <= VPMT_SAMPLER_SPARE_BYTES && AGENT_END % AGENT_CHUNK == 0,
               "and so must the copy");

static void get_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = vpmt_get32(bytes + 4 * i);
}

static bool store_notes(const struct saved_state *saved, struct tree *tree, uint32_t node)
{
    uint32_t words[NOTE_WORDS];
    memcpy(words, &saved->notes, sizeof words);
    return tree_store(tree, node, AGENT_BASE + AGENT_NOTES, words, NOTE_WORDS);
}

static uint32_t high_sleeper(const struct saved_state *saved)
{
    return saved->notes.lowest[(VPMT_T_TIMER_QUEUES - AGENT_BASE) / 4];
}

bool saved_state_has_high_sleeper(const struct saved_state *saved)
{
    return stopped_may_be_process(high_sleeper(saved), AGENT_BASE + VPMT_MAX_RESERVE);
}

static uint32_t read_high_alarm(const struct saved_state *saved, struct tree *tree, uint32_t node)
{
    const uint32_t address = (high_sleeper(saved) & ~3U) + (uint32_t)VPMT_T_SLOT_TIME;
    uint8_t bytes[4];
    if (address - AGENT_BASE < AGENT_END)
        return vpmt_get32(saved->low + (address - AGENT_BASE));
    return tree_read(tree, node, address, bytes, 4) ? vpmt_get32(bytes) : 0;
}

static void take_earlier_notes(struct saved_state *saved, struct tree *tree, uint32_t node)
{
    uint32_t words[NOTE_WORDS];
    get_words(words, saved->low + AGENT_NOTES, NOTE_WORDS);
    if (!words[0])
        return;
    memcpy(&saved->notes, words, sizeof words);
    if (saved->notes.copy && tree_read(tree, node, saved->notes.copy, saved->low, AGENT_END))
        return;
    for (uint32_t i = 0; i < SAVED_LOWEST_WORDS; i++)
        vpmt_put32(saved->low + 4 * i, saved->notes.lowest[i]);
    saved->low_size = sizeof saved->notes.lowest;
}

bool saved_state_read(struct saved_state *saved, struct tree *tree, uint32_t node,
                      const struct agent_greeting *greeting, bool held_agent)
{
    saved->notes = (struct saved_notes){0};
    saved->low_size = AGENT_END;
    if (held_agent) {
        take_earlier_notes(saved, tree, node);
    } else if (greeting->was_analysed) {
        saved->notes = (struct saved_notes){true, .state = greeting->state};
        get_words(saved->notes.lowest, saved->low, SAVED_LOWEST_WORDS);
        if (saved_state_has_high_sleeper(saved))
            saved->notes.high_alarm = read_high_alarm(saved, tree, node);
    }
    return store_notes(saved, tree, node);
}

bool saved_state_keep(struct saved_state *saved, struct tree *tree, uint32_t node, uint32_t address)
{
    if (!saved->notes.is_known || saved->notes.copy || saved->low_size < AGENT_END)
        return true;
    for (uint32_t at = 0; at < AGENT_END; at += AGENT_CHUNK) {
        uint32_t words[AGENT_CHUNK / 4];
        get_words(words, saved->low + at, COUNT_OF(words));
        if (!tree_store(tree, node, address + at, words, COUNT_OF(words)))
            return false;
    }
    saved->notes.copy = address;
    return store_notes(saved, tree, node);
}
