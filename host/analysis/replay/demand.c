/* No time gains more than all that its nodes and links save, and none gets shorter than what its
 * busiest node or line then needs. */
#include "host/analysis/replay/demand.h"

#define SURE_TRANSFERS 0.8 /* they are only estimated, so a bound counts no more of them */
#define FRAMING 1.5        /* at most, a line's time over that of the bytes alone */
#define UNEVENNESS 0.1     /* of a gain: rounds differ, and another node may hold some up */

/* Time that is needed, and how much of it the change would save. */
struct need {
    double time, saved;
};

struct sums {
    struct need busiest;
    struct need all;      /* a transfer counts half at each end */
    struct need possible; /* all that can be on the critical path */
    struct need hidden;   /* transfers on that path which keep no node idle */

    /* What the busiest would need: likely, at least, and if no sleep gets shorter. */
    double after, least_after, most_after;
    double most_saved, most_added;
    double transfers, on_links;
    double fastest, slowest; /* of the factors */
};

static void add_user(struct sums *sums, struct need work, struct need transfers, double sleep)
{
    const struct need need = {work.time + transfers.time, work.saved + transfers.saved};
    const double new_work = work.time - work.saved,
                 new_transfers = transfers.time - transfers.saved;
    sums->busiest = need.time > sums->busiest.time ? need : sums->busiest;
    sums->after = fmax(sums->after, new_work + new_transfers);
    sums->least_after = fmax(sums->least_after, new_work + SURE_TRANSFERS * new_transfers);
    sums->most_after = fmax(sums->most_after, new_work + new_transfers + sleep);
}

static void add_limit(struct sums *sums, double time, double factor)
{
    sums->most_saved += fmax(time * (1 - factor), 0);
    sums->most_added += fmax(time * (factor - 1), 0);
    sums->fastest = fmin(sums->fastest, factor);
    sums->slowest = fmax(sums->slowest, factor);
}

static void add_node(struct sums *sums, struct slice_load load, double factor, double link_factor)
{
    const struct need work = {load.least_work, load.least_work * (1 - factor)},
                      transfers = {load.transfers, load.transfers * (1 - link_factor)};
    add_user(sums, work, transfers, load.sleep);
    add_limit(sums, load.most_work, factor);
    sums->all.time += work.time + transfers.time / 2;
    sums->all.saved += work.saved + transfers.saved / 2;
    sums->possible.time += load.most_work + transfers.time + load.other_idle;
    sums->possible.saved += work.saved + transfers.saved;
    sums->transfers += transfers.time;
    sums->on_links += load.on_links;
}

static struct sums sum_up(const struct time_use *use, const struct speeds *speeds,
                          const struct node_work *works, const struct slice *slice,
                          bool has_functions)
{
    const struct overview *overview = &use->overview;
    const double bytes = speeds->bytes, latency = speeds->latency;
    struct sums sums = {.fastest = 1, .slowest = 1};
    add_user(&sums, (struct need){0}, (struct need){slice->line_use, slice->line_use * (1 - bytes)},
             0);
    for (uint32_t node = 0; node < use->graph.run->nodes.count; node++) {
        const double share = overview->habits.nodes[node].latency_share;
        const double functions = has_functions
                                     ? function_speeds_in_slice(&speeds->functions, node, slice)
                                     : 1 / speeds->functions.nodes[node];
        add_node(&sums, slice->loads[node], works[node].after / works[node].before * functions,
                 share * latency + (1 - share) * bytes);
    }
    const double hidden = fmax(overview->habits.transfer * slice_length(slice) - sums.transfers, 0);
    const double on_lines = fmax(FRAMING * overview->all_line_use, sums.transfers);
    sums.hidden = (struct need){hidden, hidden * (1 - bytes)};
    sums.possible.time += hidden;
    if (latency == 1)
        add_limit(&sums, fmin(sums.on_links, on_lines), bytes);
    else
        add_limit(&sums, sums.on_links, fmin(bytes, latency));
    return sums;
}

static struct gain find_bounds(const struct sums *sums, double length)
{
    const double most =
        fmin(sums->most_saved, length - fmax(sums->least_after, length * sums->fastest));
    return (struct gain){.least = fmin(fmax(-sums->most_added, length * (1 - sums->slowest)), most),
                         .most = most};
}

/* The busiest is taken to be on the path throughout, and the rest to fill its spare time. */
static double gain_on_path(const struct sums *sums, double spare)
{
    const double hidden = fmin(sums->hidden.time, spare),
                 rest = sums->all.time - sums->busiest.time;
    return sums->busiest.saved +
           (hidden > 0 ? hidden / sums->hidden.time * sums->hidden.saved : 0) +
           (rest > 0 ? fmin((spare - hidden) / rest, 1) * (sums->all.saved - sums->busiest.saved)
                     : 0);
}

/* Even a path through all that does not get faster must have some that does. */
static double gain_on_any_path(const struct sums *sums, double length)
{
    return sums->most_added > 0
               ? -INFINITY
               : sums->possible.saved - (1 - sums->fastest) * (sums->possible.time - length);
}

/* A profile shows which of a node's functions are on the path, and the totals speak for the rest.
 */
static double likely_gain_on_path(const struct time_use *use, const struct speeds *speeds,
                                  const struct node_work *works, const struct slice *slice,
                                  struct sums sums)
{
    const struct habits *habits = &use->overview.habits;
    const double length = slice_length(slice), spare = fmax(length - sums.busiest.time, 0);
    const double asleep = habits->doubts_sleep ? 0 : fmin(habits->sleep * length, spare);
    if (!speeds->functions.attribution)
        return gain_on_path(&sums, spare - asleep);
    sums = sum_up(use, speeds, works, slice, false);
    return gain_on_path(&sums, spare - asleep) + function_speeds_saving(&speeds->functions, slice);
}

/* The time that the busiest has to spare may stay, or may vanish. */
static struct gain estimate(const struct sums *sums, double on_path, double length)
{
    const double spare = fmax(length - sums->busiest.time, 0);
    const double lighter = sums->busiest.time - sums->after;
    const double likely = fmin(on_path, lighter + spare / 2);
    const double least =
        fmin(lighter - spare, length - sums->most_after) - UNEVENNESS * fabs(lighter);
    return (struct gain){likely, fmin(fmax(least, gain_on_any_path(sums, length)), likely),
                         .most = INFINITY};
}

struct demand demand_find(const struct time_use *use, const struct speeds *speeds,
                          const struct node_work *works, const struct slice *slice)
{
    const struct sums sums = sum_up(use, speeds, works, slice, true);
    const double length = slice_length(slice);
    return (struct demand){
        find_bounds(&sums, length),
        estimate(&sums, likely_gain_on_path(use, speeds, works, slice, sums), length),
        sums.all.saved, sums.busiest.time, fmax(1 - sums.fastest, sums.slowest - 1)};
}
