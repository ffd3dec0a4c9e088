#include "netdesc/link_index.h"

#include <stdlib.h>

static uint64_t key_of(uint32_t node, uint32_t link)
{
    return (uint64_t)node * NET_LINKS + link;
}

bool link_index_set(struct link_index *index, uint32_t node, uint32_t link, enum link_medium medium,
                    uint32_t number)
{
    while (index->nodes.count <= node)
        if (!array_push(&index->nodes, (struct node_links){0}))
            return false;
    struct node_links *links = &index->nodes.items[node];
    if (link < NET_BANK_LINKS)
        links->first_bank[link] = number;
    else if (!id_map_set(&index->other_banks, key_of(node, link), number))
        return false;
    links->used[LINK_WIRE] &= ~(1U << link);
    links->used[LINK_BUS] &= ~(1U << link);
    links->used[medium] |= 1U << link;
    return true;
}

void link_index_free(struct link_index *index)
{
    free(index->nodes.items);
    id_map_free(&index->other_banks);
    *index = (struct link_index){0};
}

uint32_t link_index_get(const struct link_index *index, uint32_t node, uint32_t link,
                        enum link_medium medium)
{
    if (link >= NET_LINKS || !(link_index_used(index, node, medium) >> link & 1))
        return NET_NONE;
    return link < NET_BANK_LINKS ? index->nodes.items[node].first_bank[link]
                                 : id_map_get(&index->other_banks, key_of(node, link));
}
