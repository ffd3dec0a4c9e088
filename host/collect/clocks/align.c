#include "host/collect/clocks/align.h"

#include "host/collect/clocks/fit.h"
#include "host/collect/clocks/sampled.h"

#include <math.h>
#include <stdlib.h>

enum { BOOTS = VPMT_RESETS + 1, MOST_READINGS = 96 };

/* The tree's vertices are boots, numbered node * BOOTS + boot. */
struct side {
    uint32_t vertex, link;
    double ticks; /* since the boot began */
};

/* A sample, as seen from `near`. Each is listed from both sides. */
struct tie {
    struct side near, far;
    double error;
    bool is_loose; /* used only where no other kind leads */
};

struct aligner {
    struct node_table *table;
    ARRAY(struct tie) ties;
    size_t *first_tie; /* for each vertex, and one more */
    uint32_t *queue;
    bool *is_reached;
};

struct readings {
    struct reading items[MOST_READINGS];
    size_t count;
};

static struct decoded_node *decoded_of(const struct aligner *aligner, uint32_t vertex)
{
    return &aligner->table->nodes.items[vertex / BOOTS];
}

static struct boot *boot_of(const struct aligner *aligner, uint32_t vertex)
{
    return &decoded_of(aligner, vertex)->boots[vertex % BOOTS];
}

/* False if the clock was reset between the log and that time. */
static bool locate(const struct aligner *aligner, uint32_t node, uint64_t ticks, struct side *side)
{
    const struct decoded_node *decoded = &aligner->table->nodes.items[node];
    for (uint32_t i = 0; i < decoded->boot_count; i++) {
        const struct boot *boot = &decoded->boots[i];
        const bool was_held =
            decoded->reset_count && !(decoded->config.options & VPMT_CONTINUE_ON_RESET);
        const uint64_t last = i + 1 < decoded->boot_count ? boot->to
                              : was_held                  ? decoded->frozen_at
                                                          : LOG_LATEST_TIME;
        /* A re-armed log begins after its first samples, on the same clock. */
        if (ticks <= last &&
            (ticks >= boot->from || (i == 0 && decoded->reset_count <= VPMT_RESETS))) {
            side->vertex = node * BOOTS + i;
            side->ticks = (double)(int64_t)(ticks - boot->from);
            return true;
        }
    }
    return false;
}

static bool add_tie(struct aligner *aligner, struct tie tie)
{
    return array_push(&aligner->ties, tie) &&
           array_push(&aligner->ties, (struct tie){tie.far, tie.near, tie.error, tie.is_loose});
}

static bool add_wire_reading(struct aligner *aligner, const struct net_wire *wire,
                             const struct reading *reading, bool is_loose)
{
    const uint32_t a = wire->a.node * BOOTS, b = wire->b.node * BOOTS;
    return add_tie(aligner, (struct tie){{a, wire->a.link, reading->ticks},
                                         {b, wire->b.link, reading->ns / boot_of(aligner, b)->rate},
                                         reading->error,
                                         is_loose});
}

static bool add_sampled_wire(struct aligner *aligner, const struct net_wire *wire)
{
    struct sampled_ties ties;
    struct reading starts;
    bool ok = sampled_tie_wire(aligner->table, wire, &ties);
    for (size_t i = 0; ok && i < ties.count; i++)
        ok = add_wire_reading(aligner, wire, &ties.items[i], false);
    return ok && (!sampled_tie_starts(aligner->table, wire, &starts) ||
                  add_wire_reading(aligner, wire, &starts, true));
}

static uint32_t nth_from_host(const struct aligner *aligner, size_t n)
{
    const uint32_t host = aligner->table->net->host.node;
    return (uint32_t)(((host == NET_NONE ? 0 : host) + n) % aligner->table->nodes.count);
}

/* Each node is tied to the first that the signal stopped, counting from the host's. */
static bool add_stop_signal(struct aligner *aligner, enum stop_signal signal)
{
    const size_t count = aligner->table->nodes.count;
    struct side first = {NET_NONE, NET_NONE, 0};
    double first_error = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = nth_from_host(aligner, i);
        struct reading moment;
        if (sampled_find_stop(&aligner->table->nodes.items[node], &moment) != signal)
            continue;
        const struct side side = {node * BOOTS, NET_NONE, moment.ticks};
        if (first.vertex == NET_NONE) {
            first = side;
            first_error = moment.error;
        } else if (!add_tie(aligner,
                            (struct tie){first, side, first_error + moment.error, false})) {
            return false;
        }
    }
    return true;
}

static bool add_sample(struct aligner *aligner, uint32_t node, uint32_t link,
                       const struct clock_sample *sample)
{
    const uint32_t peer = node_table_find(aligner->table, sample->id);
    struct side near = {.link = link}, far = {.link = sample->link};
    if (!sample->round_trip || peer == NET_NONE || peer == node ||
        !locate(aligner, node, sample->local, &near) ||
        !locate(aligner, peer, sample->remote, &far))
        return true;
    near.ticks += sample->round_trip / 2.0;
    far.ticks += 0.5;
    const double error = sample->round_trip / 2.0 * boot_of(aligner, near.vertex)->rate +
                         0.5 * boot_of(aligner, far.vertex)->rate;
    return add_tie(aligner, (struct tie){near, far, error, false});
}

static int by_vertices(const void *first, const void *second)
{
    const struct tie *a = first, *b = second;
    if (a->near.vertex != b->near.vertex)
        return ORDER(a->near.vertex, b->near.vertex);
    if (a->is_loose != b->is_loose)
        return ORDER(a->is_loose, b->is_loose);
    if (a->far.vertex != b->far.vertex)
        return ORDER(a->far.vertex, b->far.vertex);
    return a->near.link != b->near.link ? ORDER(a->near.link, b->near.link)
                                        : ORDER(a->near.ticks, b->near.ticks);
}

static bool list_ties(struct aligner *aligner, size_t vertex_count)
{
    for (uint32_t node = 0; node < aligner->table->nodes.count; node++) {
        for (uint32_t link = 0; link < aligner->table->nodes.items[node].link_count; link++) {
            const struct neighbour *neighbour = &aligner->table->nodes.items[node].neighbours[link];
            if (!add_sample(aligner, node, link, &neighbour->samples[VPMT_SYNC_BEFORE]) ||
                !add_sample(aligner, node, link, &neighbour->samples[VPMT_SYNC_AFTER]))
                return false;
        }
    }
    for (size_t i = 0; i < aligner->table->net->wires.count; i++)
        if (!add_sampled_wire(aligner, &aligner->table->net->wires.items[i]))
            return false;
    if (!add_stop_signal(aligner, STOPPED_BY_HOST) || !add_stop_signal(aligner, STOPPED_BY_ROOT))
        return false;
    array_sort(&aligner->ties, by_vertices);
    for (size_t i = 0; i < aligner->ties.count; i++)
        aligner->first_tie[aligner->ties.items[i].near.vertex + 1]++;
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        aligner->first_tie[vertex + 1] += aligner->first_tie[vertex];
    return true;
}

static void add_reading(struct readings *readings, const struct boot *parent, double parent_ticks,
                        double child_ticks, double error)
{
    if (readings->count < MOST_READINGS)
        readings->items[readings->count++] =
            (struct reading){child_ticks, parent->origin + parent_ticks * parent->rate, error};
}

/* The nth transfer ends at one moment on both sides, if they agree on how many there were. */
static void add_transfers(struct readings *readings, const struct decoded_node *parent,
                          const struct transfers *a, const struct decoded_node *child,
                          const struct transfers *b)
{
    const double error = (parent->config.skew + 0.5) * parent->boots->rate +
                         (child->config.skew + 0.5) * child->boots->rate;
    for (size_t i = 0, j = 0; a->count == b->count && i < a->ends.count && j < b->ends.count;) {
        const struct transfer_end *near = &a->ends.items[i], *far = &b->ends.items[j];
        if (near->number == far->number)
            add_reading(readings, parent->boots, (double)(near->time - parent->boots->from) + 0.5,
                        (double)(far->time - child->boots->from) + 0.5, error);
        i += near->number <= far->number;
        j += far->number <= near->number;
    }
}

static bool has_paired_transfers(const struct aligner *aligner, const struct side *side)
{
    const struct net *net = aligner->table->net;
    const struct decoded_node *decoded = decoded_of(aligner, side->vertex);
    if (decoded->reset_count || decoded->config.sample_period)
        return false;
    const struct net_wire *wire = net_wire_on(net, side->vertex / BOOTS, side->link);
    return decoded->config.options & VPMT_PAIRED_TRANSFERS && wire && !wire->is_buffered;
}

/* `ties` all lead from one boot of the tree to the same one outside it. */
static void align_child(const struct aligner *aligner, const struct tie *ties, size_t count)
{
    const struct boot *parent = boot_of(aligner, ties->near.vertex);
    struct boot *child = boot_of(aligner, ties->far.vertex);
    const double last_tick = (double)(child->to - child->from);
    struct readings readings = {.count = 0};
    for (const struct tie *tie = ties; tie < ties + count; tie++)
        add_reading(&readings, parent, tie->near.ticks, tie->far.ticks, tie->error);
    struct line line = fit_line(readings.items, readings.count, last_tick, child->rate);

    if (has_paired_transfers(aligner, &ties->near) && has_paired_transfers(aligner, &ties->far)) {
        const struct decoded_node *a = decoded_of(aligner, ties->near.vertex);
        const struct decoded_node *b = decoded_of(aligner, ties->far.vertex);
        add_transfers(&readings, a, summary_transfers(&a->summary, VPMT_SENT, ties->near.link), b,
                      summary_transfers(&b->summary, VPMT_RECEIVED, ties->far.link));
        add_transfers(&readings, a, summary_transfers(&a->summary, VPMT_RECEIVED, ties->near.link),
                      b, summary_transfers(&b->summary, VPMT_SENT, ties->far.link));
        const struct line refined =
            fit_line(readings.items, readings.count, last_tick, child->rate);
        if (line_agrees(&refined, readings.items, readings.count, last_tick))
            line = refined;
    }
    child->origin = line.origin;
    child->rate = line.rate;
    child->error = parent->error + line.error;
    child->is_aligned = parent->is_aligned;
}

/* Adds to the queue of `count` boots those that one kind of tie leads to, and gives its length. */
static size_t add_children(struct aligner *aligner, uint32_t parent, bool is_loose, size_t count)
{
    const size_t end = aligner->first_tie[parent + 1];
    for (size_t i = aligner->first_tie[parent], same; i < end; i += same) {
        const struct tie *ties = &aligner->ties.items[i];
        for (same = 1; i + same < end && ties[same].far.vertex == ties->far.vertex &&
                       ties[same].is_loose == ties->is_loose;)
            same++;
        if (ties->is_loose != is_loose || aligner->is_reached[ties->far.vertex])
            continue;
        align_child(aligner, ties, same);
        aligner->is_reached[ties->far.vertex] = true;
        aligner->queue[count++] = ties->far.vertex;
    }
    return count;
}

/* Breadth first, which keeps the chains short. Returns how many boots are in the queue. */
static size_t grow_tree(struct aligner *aligner, uint32_t root)
{
    size_t count = 0;
    aligner->queue[count++] = root;
    aligner->is_reached[root] = true;
    for (size_t next = 0, next_loose = 0; next_loose < count;) {
        const bool is_loose = next == count;
        const uint32_t parent = aligner->queue[is_loose ? next_loose++ : next++];
        count = add_children(aligner, parent, is_loose, count);
    }
    return count;
}

static void align_tree(struct aligner *aligner, uint32_t root, bool is_global)
{
    struct boot *first = boot_of(aligner, root);
    first->is_aligned = is_global;
    if (root % BOOTS > 0) /* all we know is that it came after the boot before */
        first->origin = (double)boot_time(first - 1, first[-1].to);
    const size_t count = grow_tree(aligner, root);
    if (root % BOOTS > 0)
        return;
    double zero = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const struct boot *boot = boot_of(aligner, aligner->queue[i]);
        const uint64_t start =
            MAX(decoded_of(aligner, aligner->queue[i])->summary.start, boot->from);
        zero = fmin(zero, boot->origin + (double)(start - boot->from) * boot->rate);
    }
    for (size_t i = 0; i < count; i++)
        boot_of(aligner, aligner->queue[i])->origin -= zero;
}

static bool has_ties(const struct aligner *aligner, uint32_t vertex)
{
    return aligner->first_tie[vertex + 1] > aligner->first_tie[vertex];
}

/* Counting from the host's node, the first that is tied well; else loosely; else the first. */
static uint32_t choose_root(const struct aligner *aligner)
{
    const size_t count = aligner->table->nodes.count;
    uint32_t lone = NET_NONE;
    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = nth_from_host(aligner, i) * BOOTS;
        const bool is_tied = has_ties(aligner, vertex);
        if (is_tied && !aligner->ties.items[aligner->first_tie[vertex]].is_loose)
            return vertex;
        if (lone == NET_NONE ? decoded_of(aligner, vertex)->boot_count > 0
                             : is_tied && !has_ties(aligner, lone))
            lone = vertex;
    }
    return lone;
}

/* A sampled node that nothing ties to the others is no more aligned than they are. */
static bool is_isolated(const struct aligner *aligner, uint32_t vertex)
{
    return aligner->ties.count == 0 && aligner->table->nodes.count > 1 &&
           decoded_of(aligner, vertex)->config.sample_period;
}

bool align_clocks(struct node_table *table, struct error *error)
{
    const size_t count = table->nodes.count * BOOTS;
    struct aligner aligner = {.table = table,
                              .first_tie = calloc(count + 1, sizeof(size_t)),
                              .queue = calloc(count + 1, sizeof(uint32_t)),
                              .is_reached = calloc(count + 1, sizeof(bool))};
    const bool ok =
        aligner.first_tie && aligner.queue && aligner.is_reached && list_ties(&aligner, count);
    const uint32_t root = ok ? choose_root(&aligner) : NET_NONE;
    if (root != NET_NONE) {
        align_tree(&aligner, root, !is_isolated(&aligner, root));
        for (uint32_t vertex = 0; vertex < count; vertex++)
            if (vertex % BOOTS < decoded_of(&aligner, vertex)->boot_count &&
                !aligner.is_reached[vertex])
                align_tree(&aligner, vertex, false);
    }
    free(aligner.ties.items);
    free(aligner.first_tie);
    free(aligner.queue);
    free(aligner.is_reached);
    return ok || fail_memory(error);
}
