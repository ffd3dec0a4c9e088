#include "host/trace/partners.h"

#include "host/trace/groups.h"
#include "netdesc/layout/layout.h"

#include <stdio.h>
#include <stdlib.h>

#define MESSAGE_WEIGHT 64 /* in bytes, so that empty messages count too */
#define MOST_WEIGHT (1U << 30)
#define MINOR_SHARE 16 /* a partner with less than 1/16 of the main one's traffic is left out */

bool partners_add(struct partners *partners, uint32_t from, uint32_t to, int64_t bytes)
{
    if (from == to || from >= NET_MAX_NODES || to >= NET_MAX_NODES)
        return true;
    while (partners->table.count < ((size_t)from + 1) * PARTNERS_KEPT)
        if (!array_push(&partners->table, (struct partner){0}))
            return false;
    struct partner *own = &partners->table.items[(size_t)from * PARTNERS_KEPT], *least = own;
    const uint64_t weight = MESSAGE_WEIGHT + (uint64_t)CLAMP(bytes, 0, MOST_WEIGHT);
    for (struct partner *partner = own; partner < own + PARTNERS_KEPT; partner++) {
        if (partner->weight && partner->to == to) {
            partner->weight += weight;
            return true;
        }
        least = partner->weight < least->weight ? partner : least;
    }
    if (weight >= least->weight)
        *least = (struct partner){from, to, weight};
    else
        least->weight -= weight;
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct partner *a = left, *b = right;
    if (a->weight != b->weight)
        return ORDER(b->weight, a->weight);
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
}

static void drop_minor(struct partners *partners)
{
    for (size_t first = 0; first < partners->table.count; first += PARTNERS_KEPT) {
        struct partner *own = &partners->table.items[first];
        array_qsort(own, PARTNERS_KEPT, sizeof *own, heaviest_first);
        for (size_t i = 1; i < PARTNERS_KEPT; i++)
            if (own[i].weight < own->weight / MINOR_SHARE)
                own[i].weight = 0;
    }
}

/* Its link is NET_NONE if it has none free, or is already wired to the other. */
static struct net_end free_end(const struct net *net, uint32_t node, uint32_t other)
{
    for (uint32_t link = 0; link < NET_BANK_LINKS && net_peer(net, node, link).node != other;
         link++)
        if (net_is_free(net, node, link))
            return (struct net_end){node, link};
    return (struct net_end){node, NET_NONE};
}

static bool wire_up(struct net *net, const struct partners *partners, struct error *error)
{
    for (size_t i = 0; i < partners->table.count && partners->table.items[i].weight; i++) {
        const struct partner *pair = &partners->table.items[i];
        if (MAX(pair->from, pair->to) >= net->nodes.count)
            continue;
        const struct net_wire wire = {free_end(net, pair->from, pair->to),
                                      free_end(net, pair->to, pair->from), NET_DEFAULT_SPEED, false,
                                      0};
        if (wire.a.link != NET_NONE && wire.b.link != NET_NONE && !net_add_wire(net, wire, error))
            return false;
    }
    return true;
}

bool partners_place(struct partners *partners, struct run *run, struct error *error)
{
    struct net net;
    net_init(&net);
    uint32_t *firsts = groups_find_firsts(run);
    bool ok = firsts || fail_memory(error);
    size_t count = run->nodes.count;
    while (ok && count > 0 && firsts[count - 1] != count - 1)
        count--;
    free(firsts);
    for (size_t id = 0; ok && id < count; id++) {
        char name[24];
        snprintf(name, sizeof name, "n%zu", id);
        ok = net_add_node(&net, name, 0, error);
    }
    drop_minor(partners);
    array_sort(&partners->table, heaviest_first);
    ok = ok && wire_up(&net, partners, error) && net_lay_out(&net, error);
    for (size_t id = 0; ok && id < count; id++)
        run->nodes.items[id].position = net.nodes.items[id].position;
    net_free(&net);
    return ok;
}
