#include "host/collect/clocks/fit.h"

#include "base/array.h"

#include <math.h>

#define IMPLAUSIBLE_DRIFT 0.1 /* one of the clocks must have started again */

/* Measuring the drift is preferred to assuming it, unless that makes the bound this much worse. */
#define PRICE_OF_MEASURING 10

#define AS_GOOD 1.05

static double error_at(const struct reading *a, const struct reading *b, double ticks)
{
    const double share = (ticks - a->ticks) / (b->ticks - a->ticks);
    return fabs(1 - share) * a->error + fabs(share) * b->error;
}

static struct line fit_one(const struct reading *readings, size_t count, double last_tick,
                           double rate)
{
    struct line best = {.error = INFINITY};
    for (const struct reading *at = readings; at < readings + count; at++) {
        const double reach = fmax(fabs(at->ticks), fabs(last_tick - at->ticks));
        const double error = at->error + reach * rate * FIT_ASSUMED_DRIFT;
        if (error < best.error)
            best = (struct line){at->ns - at->ticks * rate, rate, error};
    }
    return best;
}

/* The score is infinite if no true clock could give those readings. */
static inline struct line line_through(const struct reading *a, const struct reading *b,
                                       double last_tick, double nominal_rate, double *score)
{
    *score = INFINITY;
    if (b->ticks <= a->ticks)
        return (struct line){0};
    const double rate = (b->ns - a->ns) / (b->ticks - a->ticks);
    const double first = error_at(a, b, 0), last = error_at(a, b, last_tick);
    if (fabs(rate / nominal_rate - 1) < IMPLAUSIBLE_DRIFT)
        *score = first + last;
    return (struct line){a->ns - a->ticks * rate, rate, MAX(first, last)};
}

/* The mean of the best lines: rounding that would add up hop by hop cancels in it. */
static struct line fit_two(const struct reading *readings, size_t count, double last_tick,
                           double nominal_rate)
{
    double best = INFINITY, score, used = 0;
    const struct reading *const end = readings + count;
    for (const struct reading *a = readings; a < end; a++) {
        for (const struct reading *b = readings; b < end; b++) {
            line_through(a, b, last_tick, nominal_rate, &score);
            best = MIN(best, score);
        }
    }
    if (isinf(best))
        return (struct line){.error = INFINITY};
    struct line mean = {0};
    for (const struct reading *a = readings; a < end; a++) {
        for (const struct reading *b = readings; b < end; b++) {
            const struct line line = line_through(a, b, last_tick, nominal_rate, &score);
            if (score > best * AS_GOOD)
                continue;
            used++;
            mean.origin += (line.origin - mean.origin) / used;
            mean.rate += (line.rate - mean.rate) / used;
            mean.error = MAX(mean.error, line.error);
        }
    }
    return mean;
}

struct line fit_line(const struct reading *readings, size_t count, double last_tick,
                     double nominal_rate)
{
    const struct line assumed = fit_one(readings, count, last_tick, nominal_rate);
    const struct line measured = fit_two(readings, count, last_tick, nominal_rate);
    return measured.error <= assumed.error * PRICE_OF_MEASURING ? measured : assumed;
}

bool line_agrees(const struct line *line, const struct reading *readings, size_t count,
                 double last_tick)
{
    for (const struct reading *at = readings; at < readings + count; at++) {
        /* Beyond the ends, the line can stray further. */
        const double reach = fmax(1, fabs(2 * at->ticks / fmax(last_tick, 1) - 1));
        if (fabs(line->origin + at->ticks * line->rate - at->ns) > at->error + line->error * reach)
            return false;
    }
    return true;
}
