#include "host/cmd/sim/places.h"

#include "host/collect/region/read.h"
#include "host/collect/symbols/naming.h"
#include "host/collect/symbols/stacks.h"

/* A program that froze its log has gone on since, so only its halt is where the log says. */
static void name_stacks(struct places *places, struct resolver *resolver,
                        const struct sim_state *state, const struct region_header *header)
{
    const bool has_gone_on = header->frozen == VPMT_FROZEN_BY_PROGRAM &&
                             (header->status != VPMT_HALTED || region_halted_late(header));
    for (const struct sim_stack *each = state->stacks; each; each = each->next) {
        if (has_gone_on && (each != state->stacks || state->status != SIM_HALTED))
            return;
        const uint32_t stack =
            stacks_name_chain(places, resolver, state->program,
                              (struct call_chain){each->addresses, each->count, each->gap});
        if (each == state->stacks)
            places->node = stack;
        if (!has_gone_on && !stack_list_get(&places->tasks, each->task))
            places->stacks->failed |= !stack_list_set(&places->tasks, each->task, stack);
    }
}

static bool give_places(struct board *board, const struct sim_state *state,
                        struct resolver *resolver, struct names *texts)
{
    struct region region = {.bytes = board->region};
    if ((!state->stacks && !board->monitor->directory[VPMT_SECTION_PROFILE]) ||
        region_read_header(&region.header, region.bytes, board->region_size, &(struct error){0}) !=
            REGION_FOUND)
        return true;
    struct stack_table stacks = {0};
    struct places places = {.stacks = &stacks, .texts = texts};
    name_stacks(&places, resolver, state, &region.header);
    stacks_name_profile(&places, resolver, state->program, &region);
    struct buffer bytes = {0};
    places_write(&bytes, &places, &region.header);
    board->places = (uint8_t *)bytes.data;
    board->places_size = bytes.size;
    places_free(&places);
    stack_table_free(&stacks);
    return !bytes.failed;
}

bool places_name_all(const struct network *network, const struct sim_outcome *outcome,
                     const struct warnings *warnings)
{
    struct resolver resolver = {.warnings = warnings};
    struct names texts = {0};
    bool ok = true;
    for (size_t id = 0; ok && id < network->net->nodes.count; id++) {
        struct board *board = &network->boards[id];
        if (!board->monitor)
            continue;
        naming_name_region((struct vpmt_region *)board->monitor, &resolver,
                           outcome->states[id].program);
        ok = give_places(board, &outcome->states[id], &resolver, &texts);
    }
    names_free(&texts);
    resolver_free(&resolver);
    return ok;
}
