#include "host/collect/symbols/stacks.h"

#include "host/collect/region/profile.h"
#include "host/collect/symbols/step.h"

#include <inttypes.h>
#include <stdio.h>

#define MOST_ADDRESSES 256U

static uint32_t add_call(struct places *places, struct resolver *resolver, const char *program,
                         uint32_t address, uint32_t caller)
{
    const struct source_frames found =
        program ? resolver_find_frames(resolver, program, address) : (struct source_frames){0};
    if (found.count == 0) {
        char text[16];
        snprintf(text, sizeof text, "0x%" PRIx32, address);
        return places_add(places, (struct stack_frame){FRAME_ADDRESS, .function = text}, caller);
    }
    for (const struct source_frame *each = found.items; each < found.items + found.count; each++)
        if (!each->is_vpmts)
            caller = places_add(places, each->frame, caller);
    return caller;
}

uint32_t stacks_name_chain(struct places *places, struct resolver *resolver, const char *program,
                           struct call_chain chain)
{
    const uint32_t gap =
        chain.gap ? places_add(places, (struct stack_frame){FRAME_GAP, .function = chain.gap}, 0)
                  : 0;
    uint32_t stack = gap;
    for (uint32_t i = chain.count; i-- > 0;)
        stack = add_call(places, resolver, program, chain.addresses[i], stack);
    return stack == gap ? 0 : stack;
}

/* Code with no name is better known by its caller. */
static void add_proved_caller(struct call_chain *chain, uint32_t *addresses, uint32_t link,
                              struct resolver *resolver, const char *program)
{
    const struct code *code = program ? resolver_code(resolver, program) : NULL;
    const uint32_t caller = code ? step_caller_by_link(code, addresses[0], link) : 0;
    if (!caller)
        return;
    chain->count = resolver_find_frames(resolver, program, addresses[0]).count ? 2 : 1;
    addresses[chain->count - 1] = caller;
}

static uint32_t name_entry(struct places *places, struct resolver *resolver, const char *program,
                           const struct region_profile *profile, uint32_t entry)
{
    uint32_t addresses[MOST_ADDRESSES];
    struct call_chain chain = {addresses,
                               region_profile_addresses(profile, entry, addresses, MOST_ADDRESSES),
                               STACKS_NOT_SAMPLED};
    if (addresses[chain.count - 1] == VPMT_PROFILE_GAP)
        chain.count--;
    else if (profile->head.layout.kind == VPMT_PROFILE_OF_REGISTERS)
        add_proved_caller(&chain, addresses, profile->entries[entry].caller, resolver, program);
    else if (chain.count < MOST_ADDRESSES)
        chain.gap = NULL;
    const uint32_t stack = stacks_name_chain(places, resolver, program, chain);
    return stack ? stack
                 : places_add(places,
                              (struct stack_frame){FRAME_CALLED, .function = STACKS_OWN_CODE}, 0);
}

void stacks_name_profile(struct places *places, struct resolver *resolver, const char *program,
                         const struct region *region)
{
    struct region_profile profile;
    if (!region_read_profile(region, &profile, &(uint32_t){0}))
        return;
    for (uint32_t entry = profile.head.layout.task_count; entry < profile.head.count; entry++)
        if (vpmt_wide_get(&profile.entries[entry].weight))
            places->stacks->failed |= !stack_list_set(
                &places->entries, entry, name_entry(places, resolver, program, &profile, entry));
}
