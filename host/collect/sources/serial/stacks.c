#include "host/collect/sources/serial/stacks.h"

#include "host/collect/region/places.h"
#include "host/collect/region/stacks.h"

#include <string.h>

/* It lasts as long as the raw regions. */
struct fetch {
    struct peer *peer;
    struct raw_stacks *stacks;
    uint32_t start; /* the request's offset of the first of the bytes */
    uint8_t *bytes;
    uint32_t size, awaited;
    void (*finish)(const struct fetch *fetch); /* once all have come */
};

static void take_piece(const struct request *request, const uint8_t *bytes)
{
    struct fetch *fetch = request->context;
    fetch->peer->remote->exchange.done += request->size;
    if (!bytes)
        return;
    memcpy(fetch->bytes + (request->offset - fetch->start), bytes, request->size);
    fetch->awaited -= request->size;
    if (fetch->awaited == 0)
        fetch->finish(fetch);
}

/* Asks for all but the first bytes. */
static void begin(struct fetch model, uint32_t skipped)
{
    struct remote_net *remote = model.peer->remote;
    struct fetch *fetch = (void *)raw_regions_allocate(remote->raw, sizeof *fetch + model.size);
    if (!fetch)
        return;
    *fetch = model;
    fetch->bytes = (uint8_t *)(fetch + 1);
    fetch->awaited = model.size - skipped;
    remote->exchange.total += fetch->awaited;
    exchange_add(&remote->exchange, (struct request){.route = &model.peer->route,
                                                     .kind = VPMT_ASK_STACK,
                                                     .offset = model.start + skipped,
                                                     .size = fetch->awaited,
                                                     .take = take_piece,
                                                     .context = fetch});
}

static void finish_stack(const struct fetch *fetch)
{
    region_complete_stack(&fetch->peer->copy.region, fetch->stacks,
                          fetch->start >> VPMT_STACK_OFFSET_BITS, fetch->bytes);
}

static void want_stacks(struct peer *peer)
{
    struct region *region = &peer->copy.region;
    struct raw_stacks *stacks = (void *)raw_regions_allocate(peer->remote->raw, sizeof *stacks);
    if (!stacks || !region_read_snapshot(region, stacks))
        return;
    region->raw_stacks = stacks;
    for (uint32_t number = 0; number < MOST_STACKS; number++) {
        const uint32_t room = region_stack_room(&stacks->items[number]);
        if (room)
            begin((struct fetch){peer, stacks, number << VPMT_STACK_OFFSET_BITS, .size = room,
                                 .finish = finish_stack},
                  stacks->items[number].size);
    }
}

static void finish_places(const struct fetch *fetch)
{
    fetch->peer->copy.region.places = fetch->bytes;
    fetch->peer->copy.region.places_size = fetch->size;
}

static void finish_header_of_places(const struct fetch *fetch)
{
    const uint32_t size = (uint32_t)places_size(fetch->bytes);
    if (size)
        begin((struct fetch){fetch->peer, .size = size, .finish = finish_places}, 0);
}

void stacks_download(struct remote_net *remote)
{
    for (size_t i = 0; i < remote->reached.count; i++) {
        struct peer *peer = remote->reached.items[i];
        const struct region *region = &peer->copy.region;
        if (peer->stage != STAGE_WHOLE || !(peer->capabilities & VPMT_SERVES_STACKS))
            continue;
        if (region->header.config.options & VPMT_SIMULATED)
            begin((struct fetch){peer, .size = PLACES_HEADER_BYTES,
                                 .finish = finish_header_of_places},
                  0);
        else if (region->image.path)
            want_stacks(peer);
    }
    exchange_run(&remote->exchange, SILENCE_IS_SKIPPED);
}
