#include "host/collect/postmortem/success.h"

#include <string.h>

/* How many words below a call's parameter its return address can be. */
enum { FRAME_WORDS = 4 };

static bool leads_to_host(const struct postmortem *found, uint32_t host_link, uint32_t channel)
{
    return channel == VPMT_T_LINK_WORDS + 4 * host_link ||
           channel == VPMT_T_LINK_WORDS + 4 * (VPMT_T_LINKS + host_link) ||
           postmortem_is_relayed(&found->routing, channel);
}

/* Nothing has gone wrong, and nothing has more to say to the host. */
static bool is_done_with_host(const struct postmortem *found, uint32_t host_link)
{
    /* The user of a virtual channel is on another node. */
    bool is_done =
        found->has_processes && !found->halt_reason &&
        postmortem_find_virtual(&found->routing, found->routing.host_requests) == NET_NONE;
    for (size_t i = 0; i < found->processes.count; i++)
        is_done &= found->processes.items[i].status != TASK_HALTED;
    for (size_t i = 0; i < found->waits.count; i++)
        is_done &= !leads_to_host(found, host_link, found->waits.items[i].channel);
    for (size_t i = 0; i < found->uses.count; i++)
        is_done &= !leads_to_host(found, host_link, found->uses.items[i].channel);
    return is_done;
}

/* Any program that can exit has the word among its constants. With no map, only the addresses that
 * are beside it in a workspace tell it from those. */
static bool is_data(const struct examiner *examiner, const struct stopped_chip *chip,
                    uint32_t address)
{
    if (examiner->program) {
        const enum inmos_owner owner = inmos_program_place(examiner->program, address).owner;
        return owner == INMOS_NO_CODE || owner == INMOS_SYSTEM; /* which workspaces overlay */
    }
    for (uint32_t i = 1, word; i <= FRAME_WORDS; i++)
        if (inmos_read_word(&chip->memory, address - 4 * i, &word) &&
            range_holds((struct address_range){VPMT_T414_MEMSTART, chip->top}, word))
            return true;
    return false;
}

static bool is_of_ended_process(const struct examiner *examiner, uint32_t address)
{
    const char *owner =
        examiner->program ? inmos_program_space_owner(examiner->program, address) : NULL;
    for (size_t i = 0; owner && i < examiner->workspaces.count; i++) {
        const char *live =
            inmos_program_space_owner(examiner->program, examiner->workspaces.items[i]);
        if (!live || strcmp(live, owner) == 0)
            return false;
    }
    return owner;
}

bool success_was_told(const struct examiner *examiner, const struct stopped_chip *chip,
                      uint32_t host_link,
                      uint32_t (*find)(void *context, uint32_t address, uint32_t top,
                                       uint32_t word))
{
    if (!is_done_with_host(&examiner->found, host_link))
        return false;
    for (uint32_t at = VPMT_T414_MEMSTART;
         (at = find(chip->memory.context, at, chip->top, SUCCESS_STATUS)) < chip->top; at += 4)
        if (is_data(examiner, chip, at) &&
            (!examiner->may_miss_uses || is_of_ended_process(examiner, at)))
            return true;
    return false;
}
