/* A stretch of the side with fewer ends, the probes, votes on every offset and drift that would put
 * one of them on an end of the other side. A clear winner is then followed through the rest. */
#include "host/collect/clocks/match.h"

#include "host/collect/clocks/fit.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_PROBES = 8, USUAL_PROBES = 32, MOST_PROBES = 128, MOST_VOTES = 1 << 21 };

/* Ends agree within this many skews. The excess covers the steps between the drifts tried. */
#define TOLERANCE 1.25

/* A winner leads by this many standard deviations of its best rival's votes. */
#define CLEAR_LEAD 4

struct stretch {
    const double *times;
    size_t count;
};

/* The other clock reads time + offset + (time - pivot) * drift. */
struct guess {
    double pivot, offset, drift;
    size_t votes;
};

struct matcher {
    struct stretch few, many;
    double skew;
    moment_list scratch; /* offsets while voting; then the probes that agree */
};

static double predict(const struct guess *guess, double time)
{
    return time + guess->offset + (time - guess->pivot) * guess->drift;
}

static size_t count_before(struct stretch stretch, double time)
{
    size_t count;
    array_bisect(count, 0, stretch.count, stretch.times[count] < time);
    return count;
}

static double middle_of(struct stretch probes)
{
    return probes.times[probes.count / 2];
}

static double reach_of(struct stretch probes)
{
    return fmax(middle_of(probes) - probes.times[0],
                probes.times[probes.count - 1] - middle_of(probes));
}

/* On each side of no drift. */
static double drift_steps(const struct matcher *matcher, struct stretch probes)
{
    return round(reach_of(probes) * FIT_ASSUMED_DRIFT / (2 * (TOLERANCE - 1) * matcher->skew));
}

/* As many of the first or last ends as the limit on work allows. */
static struct stretch choose_probes(const struct matcher *matcher, size_t most, bool is_last)
{
    for (size_t count = MIN(matcher->few.count, most); count >= FEWEST_PROBES; count--) {
        const struct stretch probes = {
            matcher->few.times + (is_last ? matcher->few.count - count : 0), count};
        if ((2 * drift_steps(matcher, probes) + 1) * (double)(count * matcher->many.count) <=
            MOST_VOTES)
            return probes;
    }
    return (struct stretch){NULL, 0};
}

static int by_time(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static void list_offsets(struct matcher *matcher, struct stretch probes, const struct guess *guess)
{
    matcher->scratch.count = 0;
    for (size_t i = 0; i < probes.count; i++)
        for (size_t j = 0; j < matcher->many.count; j++)
            matcher->scratch.items[matcher->scratch.count++] =
                matcher->many.times[j] - predict(guess, probes.times[i]);
    array_sort(&matcher->scratch, by_time);
}

/* The guess with most votes, leaving out those that are much the same as `winner`, if given. */
static struct guess vote(struct matcher *matcher, struct stretch probes, const struct guess *winner)
{
    const double width = 2 * TOLERANCE * matcher->skew;
    const int steps = (int)drift_steps(matcher, probes);
    const double *offsets = matcher->scratch.items;
    struct guess best = {0};
    for (int step = -steps; step <= steps; step++) {
        const struct guess tried = {middle_of(probes), 0, step * FIT_ASSUMED_DRIFT / (steps + 0.5),
                                    0};
        list_offsets(matcher, probes, &tried);
        for (size_t first = 0, last = 0; last < matcher->scratch.count; last++) {
            while (offsets[last] - offsets[first] > width)
                first++;
            const double offset = (offsets[first] + offsets[last]) / 2;
            if (last - first >= best.votes && (!winner || fabs(offset - winner->offset) > width))
                best = (struct guess){tried.pivot, offset, tried.drift, last - first + 1};
        }
    }
    return best;
}

/* Lists the probes within `reach` of the pivot that agree with the guess, and gives the guess that
 * fits those best, by least squares. `*tried` is how many probes there were. */
static struct guess refit(struct matcher *matcher, const struct guess *guess, double reach,
                          size_t *tried)
{
    const double tolerance = TOLERANCE * matcher->skew;
    const size_t first = count_before(matcher->few, guess->pivot - reach - 1);
    double x = 0, y = 0, xx = 0, xy = 0;
    *tried = count_before(matcher->few, guess->pivot + reach + 1) - first;
    matcher->scratch.count = 0;
    for (size_t i = first; i < first + *tried; i++) {
        const double time = matcher->few.times[i], expected = predict(guess, time);
        const size_t j = count_before(matcher->many, expected - tolerance);
        if (j == matcher->many.count || matcher->many.times[j] > expected + tolerance)
            continue;
        const double along = time - guess->pivot, miss = matcher->many.times[j] - expected;
        matcher->scratch.items[matcher->scratch.count++] = time;
        x += along;
        y += miss;
        xx += along * along;
        xy += along * miss;
    }
    const double n = (double)matcher->scratch.count, spread = n * xx - x * x;
    const double slope = spread > 0 ? (n * xy - x * y) / spread : 0;
    return (struct guess){guess->pivot, guess->offset + (y - slope * x) / fmax(n, 1),
                          guess->drift + slope, matcher->scratch.count};
}

/* Doubles the reach for as long as `share` of the new probes agree. Leaves those that do listed. */
static struct guess follow(struct matcher *matcher, struct guess guess, double reach, double share)
{
    size_t tried, more;
    guess = refit(matcher, &guess, reach, &tried);
    for (;; tried = more, reach *= 2) {
        const struct guess wider = refit(matcher, &guess, 2 * reach, &more);
        if (more == tried ||
            (double)wider.votes - (double)guess.votes < share * (double)(more - tried))
            break;
        guess = wider;
    }
    refit(matcher, &guess, reach, &tried);
    return guess;
}

static void match_probes(struct matcher *matcher, struct stretch probes, struct match *match)
{
    const struct guess winner = vote(matcher, probes, NULL);
    const double votes = (double)winner.votes;
    const double rival = (double)vote(matcher, probes, &winner).votes;
    if (votes < rival + CLEAR_LEAD * sqrt(rival + 1))
        return;
    const struct guess guess =
        follow(matcher, winner, reach_of(probes), (votes + rival) / 2 / (double)probes.count);
    /* At a true pair, the guess is within the tolerance and the truth within the skew. Some pairs
     * agree by chance, but not a whole quarter at either end. */
    const size_t count = matcher->scratch.count;
    match->is_found = count >= FEWEST_PROBES;
    for (size_t i = 0; match->is_found && i < COUNT_OF(match->points); i++) {
        const double time = matcher->scratch.items[(2 * i + 1) * count / 4];
        match->points[i] =
            (struct match_point){time, predict(&guess, time), (TOLERANCE + 1) * matcher->skew};
    }
}

bool match_ends(const moment_list *near, const moment_list *far, double skew, struct match *match)
{
    const bool is_swapped = far->count < near->count;
    const moment_list *few = is_swapped ? far : near, *many = is_swapped ? near : far;
    struct matcher matcher = {{few->items, few->count}, {many->items, many->count}, skew, {0}};
    bool ok = true;
    *match = (struct match){0};
    /* Rings have the end of the run in common, and stopped logs its start. A few probes are much
     * quicker, and mostly enough. */
    for (int turn = 0; ok && turn < 4 && !match->is_found; turn++) {
        const struct stretch probes =
            choose_probes(&matcher, turn < 2 ? USUAL_PROBES : MOST_PROBES, turn % 2 == 0);
        ok = array_reserve(&matcher.scratch, probes.count * many->count);
        if (ok && probes.count > 0)
            match_probes(&matcher, probes, match);
    }
    for (struct match_point *at = match->points; is_swapped && at < match->points + 2; at++)
        *at = (struct match_point){at->far, at->near, at->error};
    free(matcher.scratch.items);
    return ok;
}
