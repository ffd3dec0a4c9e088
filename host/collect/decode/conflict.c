#include "host/collect/decode/conflict.h"

#include <math.h>

#define MOST_DRIFT 0.25 /* between two clocks; a description allows each a tenth */

/* Between samples that are further apart than this, in seconds, a debugger may have held a node. */
#define UNBROKEN_TIME 0.5

#define MOST_BUS_DRIFT 0.02 /* or they could not talk on one line */

#define BEGAN_AFTER_END "one log began after the other was frozen"

static bool has_option(const struct decoded_node *node, enum vpmt_option option)
{
    return node->config.options & option;
}

/* A simulated transputer's own monitor behaves as a real one. */
static bool is_simulated(const struct decoded_node *node)
{
    return has_option(node, VPMT_SIMULATED) && !node->config.sample_period;
}

static double ticks_between(uint64_t from, uint64_t to)
{
    return (double)(int64_t)(to - from);
}

static double seconds(const struct decoded_node *node, double ticks)
{
    return ticks / node->config.clock_hz;
}

bool conflict_saw_simulation_end(const struct decoded_node *node)
{
    bool saw = is_simulated(node) && node->frozen == VPMT_FROZEN_BY_HOST &&
               !(node->summary.damage & DAMAGED_SAMPLES);
    for (uint32_t link = 0; link < node->link_count; link++) {
        const struct clock_sample *last = &node->neighbours[link].samples[VPMT_SYNC_AFTER];
        saw &= !node->neighbours[link].was_met ||
               (last->round_trip && ticks_between(node->frozen_at, last->local) == 0);
    }
    return saw;
}

bool conflict_is_generated(const struct decoded_node *node)
{
    bool has_met = false;
    for (uint32_t link = 0; link < node->link_count; link++) {
        const struct clock_sample *first = &node->neighbours[link].samples[VPMT_SYNC_BEFORE];
        has_met |= first->round_trip && ticks_between(node->opened, first->local) >= 0 &&
                   ticks_between(first->local, node->started) > 0;
    }
    return has_met && has_option(node, VPMT_COUNTS_TRAFFIC) && !is_simulated(node) &&
           node->config.build > UINT16_MAX && node->config.tick_hz && node->config.name[0];
}

const char *conflict_of_kind(const struct decoded_node *a, const struct decoded_node *b)
{
    const uint32_t differing = a->config.options ^ b->config.options;
    if (differing & VPMT_SIMULATED)
        return "only one of them was simulated";
    const uint32_t shared = VPMT_MODE_STOP | VPMT_EVENTS | VPMT_CONTINUE_ON_RESET | VPMT_OBSERVED;
    if (is_simulated(a) && is_simulated(b) && (differing & shared || a->run != b->run))
        return "they come from different simulations";
    return NULL;
}

const char *conflict_of_length(const struct decoded_node *a, const struct decoded_node *b)
{
    if (has_option(a, VPMT_OBSERVED)) /* each such log begins once its node has been loaded */
        return NULL;
    const double one = seconds(a, ticks_between(a->opened, a->frozen_at));
    const double other = seconds(b, ticks_between(b->opened, b->frozen_at));
    const double slack = seconds(a, 2) + seconds(b, 2) + MOST_DRIFT * fmax(one, other);
    return fabs(one - other) > slack ? "their simulations differ in length" : NULL;
}

/* The two ends of a wire. Each has met the other. */
struct end {
    const struct decoded_node *node;
    uint32_t link;
    const struct clock_sample *samples;
};

/* Each side has read both clocks at some moment, so both must have gone as far between the two. */
static bool samples_conflict(struct end a, struct end b, enum vpmt_sync_phase phase)
{
    const struct clock_sample *own = &a.samples[phase], *far = &b.samples[phase];
    if (!own->round_trip || !far->round_trip)
        return false;
    const double on_a =
        seconds(a.node, ticks_between(own->local, far->remote) - own->round_trip / 2.0);
    const double on_b =
        seconds(b.node, ticks_between(own->remote, far->local) + far->round_trip / 2.0);
    const double error_a = seconds(a.node, own->round_trip / 2.0 + 1);
    const double error_b = seconds(b.node, far->round_trip / 2.0 + 1);
    /* The simulator has both ask at once, and a message takes as long as its answer. */
    if (conflict_saw_simulation_end(a.node) && is_simulated(b.node) &&
        fabs(on_a) > (has_option(a.node, VPMT_OBSERVED) ? error_a : seconds(a.node, 2)))
        return true;
    const bool knows_rates =
        a.node->clock_share < 1 + MOST_DRIFT && b.node->clock_share < 1 + MOST_DRIFT;
    if (knows_rates && fmin(fabs(on_a), fabs(on_b)) < UNBROKEN_TIME)
        return fabs(on_a - on_b) > error_a + error_b + MOST_DRIFT * fmax(fabs(on_a), fabs(on_b));
    /* A later sample may be from after a reset that the other dump came too early to show. */
    return phase == VPMT_SYNC_BEFORE && on_a * on_b < 0 && fabs(on_a) > error_a + error_b &&
           fabs(on_b) > error_a + error_b;
}

/* A re-armed log keeps the samples from the last collection. */
static bool began_after_end(struct end a, struct end b)
{
    const struct clock_sample *first = &a.samples[VPMT_SYNC_BEFORE];
    const struct decoded_node *other = b.node;
    return first->round_trip && ticks_between(first->local, a.node->opened) > 0 && other->frozen &&
           ticks_between(other->frozen_at, first->remote) >= 0;
}

/* No later transfer can be missing from its log. */
static bool has_all_transfers(const struct decoded_node *node)
{
    const bool has_finished =
        node->status == NODE_FINISHED && node->summary.last_event <= node->finished;
    const bool has_halted = node->status == NODE_HALTED && !node->halted_late;
    return !node->summary.lacks_transfers &&
           (has_finished || has_halted || conflict_saw_simulation_end(node));
}

static const struct transfers *transfers_of(struct end end, enum vpmt_direction direction)
{
    return summary_transfers(&end.node->summary, direction, end.link);
}

static enum vpmt_direction opposite(enum vpmt_direction direction)
{
    return direction == VPMT_SENT ? VPMT_RECEIVED : VPMT_SENT;
}

static bool are_paired(struct end a, struct end b)
{
    return has_option(a.node, VPMT_PAIRED_TRANSFERS) && has_option(b.node, VPMT_PAIRED_TRANSFERS) &&
           !a.node->config.sample_period && !b.node->config.sample_period;
}

/* Whether all that `a` moved in that direction went over this wire, and is more than `b` moved. */
static bool has_more_bytes(struct end a, struct end b, enum vpmt_direction direction)
{
    for (uint32_t link = 0; link < a.node->link_count; link++)
        if (link != a.link && transfers_of((struct end){a.node, link, NULL}, direction)->count)
            return false;
    const int64_t far_bytes = b.node->traffic[opposite(direction)].bytes;
    return b.node->status == NODE_FINISHED && !a.node->summary.lacks_transfers &&
           far_bytes != RUN_UNKNOWN && a.node->traffic[direction].bytes > far_bytes;
}

/* Generated firmware takes a piece in several parts, and a buffered link holds what was sent. */
static bool has_more_transfers(struct end a, struct end b, enum vpmt_direction direction)
{
    const bool are_generated = conflict_is_generated(a.node) && conflict_is_generated(b.node);
    const bool are_simulated = conflict_saw_simulation_end(a.node) && is_simulated(b.node);
    const uint64_t in_flight = conflict_saw_simulation_end(b.node) ? 0 : 1;
    if (!has_all_transfers(b.node))
        return false;
    if ((are_generated || (are_simulated && direction == VPMT_RECEIVED)) &&
        has_more_bytes(a, b, direction))
        return true;
    return (are_paired(a, b) || (are_generated && direction == VPMT_SENT)) &&
           transfers_of(a, direction)->count >
               transfers_of(b, opposite(direction))->count + in_flight;
}

/* A simulated clock is steady, so two samples give the neighbour's clock at any time between. */
static bool transfer_times_conflict(struct end a, struct end b)
{
    const struct clock_sample *first = &a.samples[VPMT_SYNC_BEFORE], *last = first + 1;
    const double span = ticks_between(first->local, last->local);
    if (!conflict_saw_simulation_end(a.node) || !is_simulated(b.node) || !are_paired(a, b) ||
        !first->round_trip || span <= 0)
        return false;
    const double rate = ticks_between(first->remote, last->remote) / span;
    const double slack = (MAX(first->round_trip, last->round_trip) + 4.0) * rate + 4;
    const struct transfers *sent = transfers_of(a, VPMT_SENT),
                           *taken = transfers_of(b, VPMT_RECEIVED);
    for (size_t i = 0, j = 0; i < sent->ends.count && j < taken->ends.count;) {
        const struct transfer_end *near = &sent->ends.items[i], *far = &taken->ends.items[j];
        const double on_a = (double)(int64_t)(near->time - first->local);
        const double on_b = (double)(int64_t)(far->time - first->remote);
        if (near->number == far->number && fabs(on_a * rate - on_b) > slack)
            return true;
        i += near->number <= far->number;
        j += far->number <= near->number;
    }
    return false;
}

/* Both ages are in seconds, at one moment. */
static bool began_after_freeze(double age_of_start, const struct decoded_node *frozen,
                               double age_of_freeze)
{
    return frozen->frozen == VPMT_FROZEN_BY_HOST && age_of_freeze > 0 &&
           age_of_start < (1 - MOST_BUS_DRIFT) * age_of_freeze;
}

/* Only one of two members has a sample of the other. */
static const char *conflict_on_bus(const struct decoded_node *a, uint32_t link,
                                   const struct decoded_node *b)
{
    const struct clock_sample *last = &a->neighbours[link].samples[VPMT_SYNC_AFTER];
    if (!last->round_trip || a->reset_count || b->reset_count || !a->boot_count || !b->boot_count)
        return NULL;
    const uint64_t back = last->local + last->round_trip;
    return began_after_freeze(seconds(a, ticks_between(a->opened, back)), b,
                              seconds(b, ticks_between(b->frozen_at, last->remote))) ||
                   began_after_freeze(seconds(b, ticks_between(b->opened, last->remote)), a,
                                      seconds(a, ticks_between(a->frozen_at, last->local)))
               ? BEGAN_AFTER_END
               : NULL;
}

const char *conflict_on_link(const struct decoded_node *a, uint32_t link,
                             const struct decoded_node *b)
{
    if (decoded_is_on_bus(a, link))
        return conflict_on_bus(a, link, b);
    const struct neighbour *there = decoded_neighbour(a, link);
    const struct neighbour *back = decoded_neighbour(b, there->link);
    if (!back->was_met)
        return is_simulated(a) && is_simulated(b) && conflict_saw_simulation_end(b)
                   ? "they recorded different wiring"
                   : NULL;
    if (back->id != a->id || back->link != link)
        return "they recorded different wiring";
    /* After a reset, a clock starts again and a transfer may be repeated. */
    if (a->reset_count || b->reset_count || !a->boot_count || !b->boot_count)
        return NULL;
    const struct end near = {a, link, there->samples}, far = {b, there->link, back->samples};
    if (began_after_end(near, far))
        return BEGAN_AFTER_END;
    if (samples_conflict(near, far, VPMT_SYNC_BEFORE) ||
        samples_conflict(near, far, VPMT_SYNC_AFTER))
        return "their clock samples contradict each other";
    if (has_more_transfers(near, far, VPMT_SENT) || has_more_transfers(near, far, VPMT_RECEIVED))
        return "they disagree on how much passed between them";
    return transfer_times_conflict(near, far) ? "they disagree on when their transfers ended"
                                              : NULL;
}
