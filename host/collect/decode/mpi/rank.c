#include "host/collect/decode/mpi/rank.h"

#include "host/collect/decode/event_log.h"
#include "host/collect/sources/mpi/ranks.h"

#include <stdlib.h>
#include <string.h>

bool rank_read(struct rank *rank, struct decoded_node *node, struct error *error)
{
    const struct region *region = node->region;
    *rank = (struct rank){.node = node};
    if (!ranks_read_facts(region, &rank->facts, error))
        return false;
    /* A call is logged before its slot is freed, and a kill may come between. */
    const uint32_t count = rank_call_count(rank);
    const struct vpmt_call newest = count ? rank_call(rank, count - 1) : (struct vpmt_call){0};
    for (size_t i = 0; i < rank->facts.open.count; i++) {
        struct vpmt_open_call open;
        memcpy(&open, region->bytes + rank->facts.open.offset + i * sizeof open, sizeof open);
        const bool is_open =
            (call_is_message(&open.call) || call_kind(&open.call) == VPMT_CALL_COLLECTIVE) &&
            call_compare_beginnings(&open.call, &newest) != 0;
        if (is_open && !array_push(&rank->open, open))
            return fail_memory(error);
    }
    return true;
}

void rank_free(struct rank *rank)
{
    free(rank->open.items);
    free(rank->sites);
}

struct call_site rank_site(const struct rank *rank, uint32_t site)
{
    return rank->sites[site <= event_log_site_count(rank->node->region) ? site : 0];
}

uint32_t rank_call_count(const struct rank *rank)
{
    return event_log_count(rank->node->region);
}

struct vpmt_call rank_call(const struct rank *rank, uint32_t number)
{
    struct vpmt_call call;
    memcpy(&call, event_log_record(rank->node->region, number), sizeof call);
    return call;
}

int call_compare_streams(const struct vpmt_call *a, const struct vpmt_call *b)
{
    if (call_kind(a) != call_kind(b))
        return ORDER(call_kind(a), call_kind(b));
    if (a->event.peer != b->event.peer)
        return ORDER(a->event.peer, b->event.peer);
    if (a->event.channel != b->event.channel)
        return ORDER(a->event.channel, b->event.channel);
    return ORDER(a->event.tag, b->event.tag);
}

/* `order` may have wrapped in a long run, so it only breaks ties. */
int call_compare_beginnings(const struct vpmt_call *a, const struct vpmt_call *b)
{
    const uint64_t first = vpmt_wide_get(&a->start), second = vpmt_wide_get(&b->start);
    return first != second ? ORDER(first, second) : ORDER((int32_t)(a->order - b->order), 0);
}
