#include "host/analysis/predicted/moved_sessions.h"

#include <stdlib.h>

struct session {
    uint32_t peer;
    int64_t chosen_at, accepted_at; /* by the replay's own clock */
    struct slot idle;               /* for a call that has none here */
    size_t first, count;            /* among the uses */
};

struct use {
    struct moved_call *call;
    struct slot slot;
};

struct peer {
    uint32_t id;
    size_t session, offer; /* the next of each */
    size_t turn;           /* when it was last chosen */
};

struct chooser {
    struct moved_node *node;
    const offer_list *offers;
    ARRAY(struct session) sessions;
    ARRAY(struct use) uses;
    ARRAY(struct peer) peers;
};

static bool is_on_offers(const struct event_graph *graph, const struct step *step)
{
    const struct resource *resource = session_resource(graph, step);
    return resource && resource->offers == step->argument && resource->is_free;
}

static int by_peer(const void *first, const void *second)
{
    const struct offer *a = first, *b = second;
    return a->peer != b->peer ? ORDER(a->peer, b->peer) : ORDER(a->step, b->step);
}

bool offers_read(offer_list *offers, const struct event_graph *graph)
{
    bool ok = true;
    for (uint32_t i = 1; ok && i < graph->step_count; i++) {
        graph_sets_aside(graph, i);
        if (graph->steps[i].kind == STEP_RELEASE && is_on_offers(graph, &graph->steps[i]))
            ok = array_push(offers, (struct offer){graph->steps[i].offerer, i});
    }
    array_sort(offers, by_peer);
    return ok;
}

static void add_peer(struct chooser *chooser, uint32_t id)
{
    for (size_t i = 0; i < chooser->peers.count; i++)
        if (chooser->peers.items[i].id == id)
            return;
    const struct offer *offers = chooser->offers->items;
    const struct step *steps = chooser->node->replayed->graph->steps;
    const int64_t from = chooser->node->replayed->graph->detail.start;
    size_t offer;
    array_bisect(offer, 0, chooser->offers->count,
                 offers[offer].peer < id ||
                     (offers[offer].peer == id && steps[offers[offer].step].end < from));
    chooser->node->failed |= !array_push(
        &chooser->peers, (struct peer){id, chooser->sessions.count - 1, .offer = offer});
}

static void read_sessions(struct chooser *chooser, const time_map *map)
{
    struct moved_node *node = chooser->node;
    const struct event_graph *graph = node->replayed->graph;
    for (size_t i = 0; i < map->count && !node->failed; i++) {
        const struct time_point *point = &map->items[i];
        const struct step *step = point->step;
        const struct resource *resource = session_resource(graph, step);
        const int64_t time = node->replayed->times[step - graph->steps], at = point->after;
        if (step->kind == STEP_ACQUIRE && is_on_offers(graph, step))
            node->failed |=
                !array_push(&chooser->sessions, (struct session){.chosen_at = time,
                                                                 .idle = {at, at, at, at, at, 0},
                                                                 .first = chooser->uses.count});
        if (!resource || step->peer != PEER_CHOSEN || chooser->sessions.count == 0)
            continue;
        struct session *session = &chooser->sessions.items[chooser->sessions.count - 1];
        if (!session->peer) {
            session->accepted_at = time;
            add_peer(chooser, session->peer = step->argument - resource->place);
        }
        if (point->call && resource->place >= PLACE_OF_DONE) {
            struct moved_call *call = &node->calls.items[point->call - 1];
            node->failed |= !array_push(&chooser->uses, (struct use){call, call->slot});
            session->count++;
            session->idle = (struct slot){at, at, at, at, at, 0};
        }
    }
}

/* A sender that waits to be accepted shows when it was. A buffered one is only known to be there.
 */
static bool may_be_chosen(const struct chooser *chooser, const struct peer *peer,
                          const struct session *session)
{
    const struct replayed *replayed = chooser->node->replayed;
    if (peer->offer == chooser->offers->count ||
        chooser->offers->items[peer->offer].peer != peer->id)
        return false;
    const uint32_t offer = chooser->offers->items[peer->offer].step;
    const bool waits = offer + 1 < replayed->graph->step_count &&
                       replayed->graph->steps[offer + 1].previous == offer;
    return waits ? replayed->times[offer + 1] <= session->accepted_at
                 : replayed->times[offer] <= session->chosen_at;
}

/* An ALT takes the link that it chose longest ago. NULL if every session has had its turn. */
static struct peer *find_chosen(const struct chooser *chooser, const struct session *session)
{
    struct peer *best = NULL;
    bool is_best_there = false;
    for (size_t i = 0; i < chooser->peers.count; i++) {
        struct peer *peer = &chooser->peers.items[i];
        if (peer->session == chooser->sessions.count)
            continue;
        const bool is_there = may_be_chosen(chooser, peer, session);
        if (!best || is_there > is_best_there ||
            (is_there == is_best_there &&
             (is_there ? peer->turn < best->turn : peer->session < best->session)))
            best = peer, is_best_there = is_there;
    }
    return best;
}

static void reorder(struct chooser *chooser)
{
    const struct session *sessions = chooser->sessions.items;
    const struct use *uses = chooser->uses.items;
    for (size_t i = 0; i < chooser->sessions.count; i++) {
        struct peer *peer = sessions[i].peer ? find_chosen(chooser, &sessions[i]) : NULL;
        if (!peer)
            continue;
        const struct session *served = &sessions[peer->session];
        for (size_t j = 0; j < served->count; j++)
            uses[served->first + j].call->slot =
                j < sessions[i].count ? uses[sessions[i].first + j].slot : sessions[i].idle;
        peer->turn = i + 1;
        peer->offer += peer->offer < chooser->offers->count;
        do
            peer->session++;
        while (peer->session < chooser->sessions.count && sessions[peer->session].peer != peer->id);
    }
}

void moved_sessions_reorder(struct moved_node *node, const offer_list *offers)
{
    for (uint32_t chain = 0; offers->count > 0 && chain < node->chain_count; chain++) {
        struct chooser chooser = {node, .offers = offers};
        read_sessions(&chooser, &node->chains[chain]);
        if (!node->failed)
            reorder(&chooser);
        free(chooser.sessions.items);
        free(chooser.uses.items);
        free(chooser.peers.items);
    }
}
